"""The tables. Each primary key starts with the user, so that they can be sharded by user."""

from datetime import UTC, datetime, timedelta
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class Instant(TypeDecorator[datetime]):
    """An aware datetime as microseconds since 1970, which both databases compare alike."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> int | None:
        return None if value is None else (value - _EPOCH) // _MICROSECOND

    def process_result_value(self, value: int | None, dialect: Dialect) -> datetime | None:
        return None if value is None else _EPOCH + value * _MICROSECOND


metadata = MetaData()


def _user_table(name: str, *columns: Any) -> Table:
    return Table(name, metadata, Column("user_id", Text, primary_key=True), *columns)


users = _user_table(
    "users",
    # The last `seq` given to a message. Caches catch up from it.
    Column("last_seq", BigInteger, nullable=False, default=0),
    # Replaced by a random value whenever messages go or change, which a counter would miss.
    Column("epoch", BigInteger, nullable=False, default=0),
    Column("facts_version", BigInteger, nullable=False, default=0),
    Column("embedder", Text),
)

messages = _user_table(
    "messages",
    Column("seq", BigInteger, primary_key=True, autoincrement=False),
    Column("thread_id", Text, nullable=False),
    Column("id", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("name", Text),
    Column("time", Instant, nullable=False),
    Column("text", Text, nullable=False),
    Column("terms", LargeBinary),
    Column("vectors", LargeBinary),
    # For a reply: its route, its tokens and what was recalled for it. Never any text.
    Column("trace", JSON(none_as_null=True)),
    Index("messages_by_id", "user_id", "id", "thread_id", unique=True),
    Index("messages_by_thread", "user_id", "thread_id", "seq"),
)

facts = _user_table(
    "facts",
    Column("id", Text, primary_key=True),
    Column("subject", Text, nullable=False),
    # The subject without case or accents, which the two databases would not fold alike.
    Column("subject_key", Text, nullable=False),
    Column("attribute", Text, nullable=False),
    Column("value", Text, nullable=False),
    Column("many", Boolean, nullable=False),
    Column("valid_from", Instant, nullable=False),
    Column("valid_to", Instant),
    Column("stated", Instant, nullable=False),
    Column("quote", Text, nullable=False),
    # [thread id, message id] of each message that stated it, the quoted one first.
    Column("sources", JSON, nullable=False),
    Column("embedder", Text),
    Column("vector", LargeBinary),
    Column("version", BigInteger, nullable=False),
    Index("facts_by_attribute", "user_id", "subject_key", "attribute"),
    Index("facts_by_version", "user_id", "version"),
)

# Messages that still await fact extraction.
extractions = _user_table(
    "extractions",
    Column("thread_id", Text, primary_key=True),
    Column("message_id", Text, primary_key=True),
    Column("attempts", Integer, nullable=False, default=0),
    Column("due", Instant, nullable=False),
)

# Who owns each LangGraph thread id (`key`), and what that user calls it (`thread_id`).
threads = _user_table(
    "threads",
    Column("key", Text, primary_key=True),
    Column("thread_id", Text, nullable=False),
    Column("used", Instant, nullable=False),
    Column("compacted", Boolean, nullable=False, default=False),
    Index("threads_by_key", "key", unique=True),
    Index("threads_by_name", "user_id", "thread_id"),
)

# Erasures that were promised and are not finished, so that a crash cannot leave one half done.
erasures = _user_table(
    "erasures",
    Column("id", Text, primary_key=True),
    Column("plan", JSON, nullable=False),
)

# Hashes of the ids of erased messages. Here `user_id` is a short hash too, since the rows outlive the user.
erasure_marks = _user_table("erasure_marks", Column("mark", Text, primary_key=True))

# Flow actions that took effect, by idempotency key.
actions = _user_table(
    "actions",
    Column("key", Text, primary_key=True),
    Column("result", JSON),
)

# Pinned material held in a provider's cache.
provider_caches = _user_table(
    "provider_caches",
    Column("digest", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("expires", Instant, nullable=False),
)
