"""Failures as HTTP responses, all in OpenAI's shape so that its clients can show them."""

from http import HTTPStatus
from typing import Any

from fastapi import Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse

from longthread.errors import AccessError, BusyError, InputError, ProviderError, StorageError

_STATUSES = {InputError: 400, AccessError: 403, BusyError: 409, ProviderError: 502, StorageError: 503}


def status_of(error: Exception) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 500)


def problem_body(status: int, message: str) -> dict[str, Any]:
    return {
        "error": {"message": message, "type": HTTPStatus(status).name.lower(), "param": None, "code": None}
    }


def problem(status: int, message: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse(problem_body(status, message), status, headers)


async def explain_failure(request: Request, error: Exception) -> JSONResponse:
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return problem(400, f"{'.'.join(map(str, first['loc']))}: {first['msg']}.")
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail, dict(error.headers or {}))
    # Without this header OpenAI's clients repeat every 5xx, even one caused by a wrong key.
    hopeless = isinstance(error, ProviderError) and not error.retryable
    return problem(status_of(error), str(error), {"X-Should-Retry": "false"} if hopeless else None)
