"""Keeps the indexes of recent users in memory, and never hands one out that is behind the database."""

import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from longthread.memory.archive import Archive, State
from longthread.memory.search.index import Index
from longthread.storage.database import Database

_OVERHEAD_BYTES = 20_000


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    index: Index | None = None
    size: int = 0


class IndexCache:
    def __init__(self, database: Database, limit_bytes: int) -> None:
        self._database, self._limit = database, limit_bytes
        self._slots: OrderedDict[str, _Slot] = OrderedDict()
        self._size = 0
        self._mutex = threading.Lock()

    @contextmanager
    def current(self, user_id: str) -> Iterator[Index]:
        """The user's index, for this thread alone. Other users do not wait for it."""
        with self._mutex:
            slot = self._slots.setdefault(user_id, _Slot())
            self._slots.move_to_end(user_id)
        with slot.lock:
            # Out of the slot meanwhile, so that an interrupted update leaves no half-built index.
            index, slot.index = slot.index, None
            with self._database.read() as connection:
                last_seq, epoch, space = Archive.state(connection, user_id) or State()
                if index is None or (index.epoch, index.space) != (epoch, space) or index.last_seq > last_seq:
                    index = Index(user_id, epoch, space)
                index.catch_up(connection, last_seq)
            slot.index = index
            self._account(user_id, slot, index.nbytes + _OVERHEAD_BYTES)
            yield index

    def drop(self, user_id: str) -> None:
        with self._mutex:
            self._size -= self._slots.pop(user_id, _Slot()).size

    def _account(self, user_id: str, slot: _Slot, size: int) -> None:
        with self._mutex:
            if self._slots.get(user_id) is slot:
                self._size += size - slot.size
                slot.size = size
            # The latest user stays, however large.
            while self._size > self._limit and len(self._slots) > 1:
                self._size -= self._slots.popitem(last=False)[1].size
