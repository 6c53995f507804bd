"""Picks the backend from a path or URL."""

from pathlib import Path

from longthread.errors import ConfigError, missing_extra
from longthread.storage.database import Database


def open_database(location: str, lock_timeout: float) -> Database:
    if location.startswith(("postgresql://", "postgres://")):
        try:
            from longthread.storage.postgres import PostgresDatabase
        except ModuleNotFoundError as error:
            raise missing_extra("Postgres", "postgres") from error
        return PostgresDatabase(location, lock_timeout)
    if "://" in location or location in ("", ":memory:"):
        raise ConfigError("The database must be a file's path, such as memory.db, or a postgresql:// URL.")
    from longthread.storage.sqlite import SqliteDatabase

    return SqliteDatabase(Path(location), lock_timeout)
