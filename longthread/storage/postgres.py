"""The Postgres backend: pooled connections and advisory locks."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict
from sqlalchemy import Connection, Table, create_engine
from sqlalchemy.dialects.postgresql import insert

from longthread.errors import ConfigError
from longthread.storage.database import Database
from longthread.storage.locks import Locks, Release

if TYPE_CHECKING:
    from longthread.storage.checkpointer import Checkpointer

POOL_SIZE = 5
CONNECT_SECONDS = 10


def _lock_key(name: str) -> int:
    return int.from_bytes(hashlib.sha256(name.encode()).digest()[:8], signed=True)


class PostgresDatabase(Database):
    driver_error = psycopg.Error

    def __init__(self, url: str, lock_timeout: float) -> None:
        try:
            parts = conninfo_to_dict(url)
        except psycopg.Error:
            raise ConfigError(
                "The database URL is malformed. Write postgresql://user:password@host:5432/name, "
                "with special characters percent-encoded."
            ) from None
        self.url = url
        self.label = f"{parts.get('dbname', 'postgres')} on {parts.get('host', 'localhost')}"
        self.locks = Locks(self._try_lock, lock_timeout)
        # All of a process's advisory locks share one connection, so a slow model call holds none.
        self._lock_connection: psycopg.Connection[Any] | None = None
        # A session may take its own advisory lock again, so within the process this set excludes.
        self._held: set[int] = set()
        self._mutex = threading.Lock()
        self._setup = threading.Lock()
        self._checkpointer: Checkpointer | None = None
        self.engine = create_engine(
            "postgresql+psycopg://",
            creator=self._connect,
            pool_size=POOL_SIZE,
            max_overflow=0,
            pool_timeout=lock_timeout,
            pool_pre_ping=True,
            isolation_level="AUTOCOMMIT",
        )
        self.migrate()

    def _connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.url, autocommit=True, connect_timeout=CONNECT_SECONDS)

    @contextmanager
    def _transaction(self, connection: Connection, user_id: str) -> Iterator[None]:
        with connection.execution_options(isolation_level="READ COMMITTED").begin():
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(%s)", (_lock_key(f"write {user_id}"),))
            yield

    def _try_lock(self, name: str) -> Release | None:
        key = _lock_key(name)
        with self._mutex, self.explained():
            if key in self._held:
                return None
            if self._lock_connection:
                # It fails here if the server restarted, and is then replaced.
                with suppress(psycopg.OperationalError):
                    return self._try_lock_on(self._lock_connection, key)
            self._lock_connection = self._connect()
            return self._try_lock_on(self._lock_connection, key)

    def _try_lock_on(self, connection: psycopg.Connection[Any], key: int) -> Release | None:
        taken = connection.execute("SELECT pg_try_advisory_lock(%s)", (key,)).fetchone()
        if taken != (True,):
            return None
        self._held.add(key)
        return partial(self._unlock, connection, key)

    def _unlock(self, connection: psycopg.Connection[Any], key: int) -> None:
        # A lost connection has already given up its locks.
        with self._mutex, suppress(psycopg.OperationalError):
            self._held.discard(key)
            connection.execute("SELECT pg_advisory_unlock(%s)", (key,))

    def insert(self, table: Table) -> Any:
        return insert(table)

    def checkpointer(self) -> "Checkpointer":
        from longthread.storage.postgres_checkpointer import PostgresCheckpointer

        with self._setup, self.explained():
            self._checkpointer = self._checkpointer or PostgresCheckpointer(self)
            return self._checkpointer

    def scrub(self) -> None:
        """Autovacuum reclaims the dead rows. The server's log and backups are out of a client's reach."""

    def close(self) -> None:
        if self._checkpointer:
            self._checkpointer.close()
        if self._lock_connection:
            self._lock_connection.close()
        super().close()

    def _diagnose(self, error: BaseException) -> str:
        # Only the first line: the ones after it can quote a row.
        reason = str(error).strip().partition("\n")[0]
        return (
            f"failed ({reason}). Check that Postgres is up and LONGTHREAD_DATABASE is right, then try again."
        )
