"""Reading, correcting and erasing the caller's memory."""

from itertools import islice
from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, Field
from starlette.responses import StreamingResponse

from longthread.importers.export import export_lines
from longthread.memory.records import USER, Fact, Thread
from longthread.memory.store import Memory
from longthread.memory.validation import check_id
from longthread.server.access import User
from longthread.server.views import Found, HitView, Why


class SearchRequest(BaseModel):
    query: Annotated[str, Field(max_length=10_000)]
    k: Annotated[int, Field(ge=1, le=100)] = 10


class Correction(BaseModel):
    value: str


class NewFact(Correction):
    attribute: str
    subject: str = USER
    many: bool = False


# A misspelt `dry_run` must not erase.
class ForgetRequest(BaseModel, extra="forbid"):
    ids: Annotated[list[str], Field(min_length=1, max_length=1000)]
    dry_run: bool = False


def memory_router(memory: Memory) -> APIRouter:
    router = APIRouter(prefix="/api")

    @router.get("/threads")
    def threads(user: User) -> list[Thread]:
        """The user's conversations, latest first."""
        return memory.threads(user)

    @router.delete("/threads/{name:path}")
    def forget_thread(user: User, name: str) -> Found:
        """Erase a conversation and the facts that came from it. Returns what went."""
        return Found.model_validate(memory.forget_thread(user, name))

    @router.get("/why")
    def why(user: User, thread: str, message: str) -> Why:
        """The route, tokens and memories behind a reply."""
        for reply in memory.archive.get(user, [check_id(message, "message id")]):
            if reply.thread_id == thread:
                return Why.model_validate(memory.explain(user, reply))
        raise HTTPException(404, "There is no such message. It may have been erased.")

    @router.post("/search")
    def search(user: User, body: SearchRequest) -> list[HitView]:
        """Past messages, best first. It is a POST so that no proxy logs the query."""
        return [HitView.model_validate(hit) for hit in memory.search(user, body.query, body.k)]

    @router.get("/facts")
    def facts(user: User, history: bool = False) -> list[Fact]:
        """What is true now; with `history`, also what was."""
        return memory.facts(user, history=history)

    @router.post("/facts", status_code=201)
    def add_fact(user: User, body: NewFact) -> Fact:
        """Enter a fact directly."""
        return memory.add_fact(user, body.attribute, body.value, subject=body.subject, many=body.many)

    @router.put("/facts/{fact_id}")
    def correct_fact(user: User, fact_id: str, body: Correction) -> Fact:
        """Give a fact a new value. The old one stays as history."""
        return memory.correct_fact(user, fact_id, body.value)

    @router.post("/forget")
    def forget(user: User, body: ForgetRequest) -> Found:
        """Erase messages or facts, and what repeats them. `dry_run` only says what would go."""
        return Found.model_validate((memory.plan_forget if body.dry_run else memory.forget)(user, body.ids))

    @router.delete("/memory", status_code=204)
    def erase(user: User) -> None:
        """Erase everything about the user."""
        memory.erase(user)

    @router.get("/export")
    def export(user: User) -> StreamingResponse:
        """Everything about the user, as `longthread export` writes it."""
        lines = export_lines(memory, user)
        # Each piece costs a hop between threads, so a piece is many lines.
        pieces = iter(lambda: b"".join(islice(lines, 500)), b"")
        return StreamingResponse(pieces, media_type="application/jsonl")

    return router
