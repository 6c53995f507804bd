"""Threads and tasks: the sync core for async callers, and streams that a reader cannot hold up."""

import asyncio
import threading
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass
from functools import partial
from queue import Empty, SimpleQueue
from typing import ParamSpec, TypeVar

# asyncio's own pool has six threads on two cores: a seventh conversation would wait for a model call.
_POOL = ThreadPoolExecutor(max_workers=1024, thread_name_prefix="longthread")
# The event loop keeps only weak references to its tasks.
_TASKS: set[asyncio.Task[None]] = set()
_STOP_POLL_SECONDS = 0.05
_GRACE_SECONDS = 2

P = ParamSpec("P")
T = TypeVar("T")


@dataclass
class _End:
    error: BaseException | None = None

    def raise_error(self) -> None:
        if self.error:
            raise self.error


async def in_worker(function: Callable[P, T], *args: P.args, **kwargs: P.kwargs) -> T:
    call = partial(copy_context().run, function, *args, **kwargs)
    return await asyncio.get_running_loop().run_in_executor(_POOL, call)


def pump(
    produce: Callable[[], Iterable[T]], stop: threading.Event, *, abandon: bool = False
) -> Generator[T, None, None]:
    """Iterate in a thread of its own, which a slow or absent reader does not hold up.

    Closing the iterator sets `stop`, and gives the producer a moment to save its work. With `abandon`, there
    is no work to save: `stop` ends the iteration at once, even while the producer waits on a socket.
    """
    queue: SimpleQueue[T | _End] = SimpleQueue()

    def run() -> None:
        try:
            for item in produce():
                if abandon and stop.is_set():
                    break
                queue.put(item)
            queue.put(_End())
        except BaseException as error:
            queue.put(_End(error))

    thread = threading.Thread(target=copy_context().run, args=(run,), daemon=abandon)
    thread.start()
    try:
        while not (abandon and stop.is_set() and queue.empty()):
            try:
                item = queue.get(timeout=_STOP_POLL_SECONDS)
            except Empty:
                continue
            if isinstance(item, _End):
                item.raise_error()
                return
            yield item
    except (GeneratorExit, KeyboardInterrupt):
        stop.set()
        if not abandon and thread is not threading.current_thread():
            thread.join(_GRACE_SECONDS)
        raise


async def apump(produce: AsyncIterator[T], stop: threading.Event) -> AsyncGenerator[T, None]:
    """`pump` for an async producer, which runs as a task."""
    queue: asyncio.Queue[T | _End] = asyncio.Queue()

    async def run() -> None:
        try:
            async for item in produce:
                queue.put_nowait(item)
            queue.put_nowait(_End())
        except BaseException as error:
            queue.put_nowait(_End(error))

    task = asyncio.create_task(run())
    _TASKS.add(task)
    task.add_done_callback(_TASKS.discard)
    try:
        while not isinstance(item := await queue.get(), _End):
            yield item
    except (GeneratorExit, asyncio.CancelledError):
        stop.set()
        await asyncio.wait([task], timeout=_GRACE_SECONDS)
        raise
    item.raise_error()
