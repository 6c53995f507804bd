"""LangGraph's SQLite saver, in our database file."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import TYPE_CHECKING

from langgraph.checkpoint.sqlite import SqliteSaver

from longthread.storage.checkpointer import Checkpointer

if TYPE_CHECKING:
    from longthread.storage.sqlite import SqliteDatabase

_TRIM = """
DELETE FROM {table} WHERE thread_id = :thread AND checkpoint_id < (
    SELECT checkpoint_id FROM checkpoints AS kept
    WHERE thread_id = :thread AND kept.checkpoint_ns = {table}.checkpoint_ns
    ORDER BY checkpoint_id DESC LIMIT 1 OFFSET :keep - 1
)
"""


class SqliteCheckpointer(Checkpointer, SqliteSaver):
    def __init__(self, database: "SqliteDatabase") -> None:
        connection = database.connect()
        connection.isolation_level = "IMMEDIATE"
        super().__init__(connection)
        self._database = database
        self.setup()

    @contextmanager
    def cursor(self, transaction: bool = True) -> Iterator[sqlite3.Cursor]:
        writer = self._database.writer if transaction else nullcontext()
        # The inner `with` rolls a failed write back, where the saver would commit half of it.
        with self._database.explained(), writer, super().cursor(False) as cursor, self.conn:
            yield cursor

    def trim(self, thread_ids: Sequence[str], keep: int) -> None:
        with self.cursor() as cursor:
            for table in ("writes", "checkpoints"):
                cursor.executemany(
                    _TRIM.format(table=table), [{"thread": t, "keep": keep} for t in thread_ids]
                )

    def prune(self, thread_ids: Sequence[str], *, strategy: str = "keep_latest") -> None:
        if strategy == "keep_latest":
            self.trim(thread_ids, 1)
        elif strategy in ("delete", "delete_all"):
            for thread_id in thread_ids:
                self.delete_thread(thread_id)
        else:
            raise ValueError(f'Unknown prune strategy {strategy!r}. Use "keep_latest" or "delete".')

    def close(self) -> None:
        with self.lock:
            self.conn.close()
