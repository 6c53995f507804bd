"""Runs a turn on a worker thread, so that a client that leaves cannot cancel it in the middle of a write."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Generator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from typing import Any

from fastapi.encoders import jsonable_encoder
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from longthread.errors import BusyError, LongthreadError
from longthread.server.problems import problem_body, status_of

MAX_RUNNING_TURNS = 64
_CLOSING = "The server is shutting down. Try again when it is back."

Event = dict[str, Any] | str


class Turns:
    """Threads apart from the server's own, so that slow models never hold up the rest of the API."""

    def __init__(self) -> None:
        self.workers = ThreadPoolExecutor(MAX_RUNNING_TURNS, thread_name_prefix="turn")
        self.closing = threading.Event()

    def finish(self) -> None:
        """Stop every reply, and wait until what each had said is stored."""
        self.closing.set()
        self.workers.shutdown()


class Turn:
    """The items of a blocking generator, as an async iterator. `stop` closes it at its next item."""

    def __init__(self, turns: Turns, items: Generator[Event, None, None]) -> None:
        if turns.closing.is_set():
            raise BusyError(_CLOSING)
        self._closing = turns.closing
        self._loop = asyncio.get_running_loop()
        self._queue: asyncio.Queue[Event | Exception] = asyncio.Queue()
        self._stopped = threading.Event()
        self._held: list[Event] = []
        turns.workers.submit(self._run, items)

    def _run(self, items: Generator[Event, None, None]) -> None:
        end: Exception = StopAsyncIteration()
        try:
            with closing(items):
                for item in items:
                    if self._stopped.is_set():
                        break
                    if self._closing.is_set():
                        raise BusyError(_CLOSING)
                    self._loop.call_soon_threadsafe(self._queue.put_nowait, item)
        except Exception as error:
            end = error
        self._loop.call_soon_threadsafe(self._queue.put_nowait, end)

    def stop(self) -> None:
        self._stopped.set()

    async def begun(self) -> None:
        """Wait for the first item, so that a failure before it can still set the response's status."""
        self._held.append(await anext(self))

    def __aiter__(self) -> "Turn":
        return self

    async def __anext__(self) -> Event:
        item = self._held.pop() if self._held else await self._queue.get()
        if isinstance(item, Exception):
            raise item
        return item


class EventStream(StreamingResponse):
    """A turn as server-sent events. A failure is the last event; disconnecting stops the reply."""

    media_type = "text/event-stream"

    def __init__(self, turn: Turn, status_code: int = 200) -> None:  # FastAPI's schema reads this default
        super().__init__(self._lines(), status_code, headers={"X-Accel-Buffering": "no"})
        self._turn = turn

    async def _lines(self) -> AsyncIterator[str]:
        try:
            async for event in self._turn:
                yield _line(event)
        except LongthreadError as error:
            yield _line(problem_body(status_of(error), str(error)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            self._turn.stop()


def _line(event: Event) -> str:
    return f"data: {event if isinstance(event, str) else json.dumps(jsonable_encoder(event))}\n\n"
