"""LangGraph's Postgres saver, on a pool that outlives a restart of the server."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any, cast

from langgraph.checkpoint.postgres import PostgresSaver
from psycopg import Connection, Cursor
from psycopg.rows import DictRow, dict_row
from psycopg_pool import ConnectionPool

from longthread.storage.checkpointer import Checkpointer
from longthread.storage.postgres import CONNECT_SECONDS, POOL_SIZE, PostgresDatabase

_OLDER = """
thread_id = %(thread)s AND checkpoint_id < (
    SELECT checkpoint_id FROM checkpoints WHERE thread_id = %(thread)s AND checkpoint_ns = ''
    ORDER BY checkpoint_id DESC LIMIT 1 OFFSET %(keep)s - 1
)
"""
_TRIM = (
    f"DELETE FROM checkpoint_writes WHERE {_OLDER}",
    f"DELETE FROM checkpoints WHERE {_OLDER}",
    """
    DELETE FROM checkpoint_blobs WHERE thread_id = %(thread)s AND (channel, version) NOT IN (
        SELECT used.key, used.value FROM checkpoints, jsonb_each_text(checkpoint -> 'channel_versions') used
        WHERE thread_id = %(thread)s
    )
    """,
)


class PostgresCheckpointer(Checkpointer, PostgresSaver):
    def __init__(self, database: PostgresDatabase) -> None:
        self._database = database
        self._pool = ConnectionPool(
            database.url,
            connection_class=Connection[DictRow],
            kwargs={"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row},
            min_size=1,
            max_size=POOL_SIZE,
            timeout=CONNECT_SECONDS,
            check=ConnectionPool.check_connection,
            open=True,
        )
        super().__init__(self._pool)
        # The saver's lock guards a single connection; with a pool it would only make threads queue.
        self.lock = cast(Any, nullcontext())
        with database.locks.hold("checkpointer setup"):
            self.setup()

    @contextmanager
    def _cursor(self, *, pipeline: bool = False) -> Iterator[Cursor[DictRow]]:
        with self._database.explained(), super()._cursor(pipeline=pipeline) as cursor:
            yield cursor

    def trim(self, thread_ids: Sequence[str], keep: int) -> None:
        with self._cursor(pipeline=True) as cursor:
            for statement in _TRIM:
                cursor.executemany(statement, [{"thread": t, "keep": keep} for t in thread_ids])

    def close(self) -> None:
        self._pool.close()
