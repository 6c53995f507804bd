"""The first tables."""

from typing import Any

from alembic import op
from sqlalchemy import JSON, BigInteger, Boolean, Column, Integer, LargeBinary, Text

revision = "0001"
down_revision = None


def _create(table: str, key: dict[str, Any], required: dict[str, Any], **optional: Any) -> None:
    op.create_table(
        table,
        *(Column(name, kind, primary_key=True) for name, kind in {"user_id": Text, **key}.items()),
        *(Column(name, kind, nullable=False) for name, kind in required.items()),
        *(Column(name, kind) for name, kind in optional.items()),
    )


def upgrade() -> None:
    _create(
        "users", {}, {"last_seq": BigInteger, "epoch": BigInteger, "facts_version": BigInteger}, embedder=Text
    )
    _create(
        "messages",
        {"seq": BigInteger},
        {"thread_id": Text, "id": Text, "role": Text, "time": BigInteger, "text": Text},
        name=Text,
        terms=LargeBinary,
        vectors=LargeBinary,
        trace=JSON,
    )
    op.create_index("messages_by_id", "messages", ["user_id", "id", "thread_id"], unique=True)
    op.create_index("messages_by_thread", "messages", ["user_id", "thread_id", "seq"])
    _create(
        "facts",
        {"id": Text},
        {
            "subject": Text,
            "subject_key": Text,
            "attribute": Text,
            "value": Text,
            "many": Boolean,
            "valid_from": BigInteger,
            "stated": BigInteger,
            "quote": Text,
            "sources": JSON,
            "version": BigInteger,
        },
        valid_to=BigInteger,
        embedder=Text,
        vector=LargeBinary,
    )
    op.create_index("facts_by_attribute", "facts", ["user_id", "subject_key", "attribute"])
    op.create_index("facts_by_version", "facts", ["user_id", "version"])
    _create("extractions", {"thread_id": Text, "message_id": Text}, {"attempts": Integer, "due": BigInteger})
    _create("threads", {"key": Text}, {"thread_id": Text, "used": BigInteger, "compacted": Boolean})
    op.create_index("threads_by_key", "threads", ["key"], unique=True)
    op.create_index("threads_by_name", "threads", ["user_id", "thread_id"])
    _create("erasures", {"id": Text}, {"plan": JSON})
    _create("erasure_marks", {"mark": Text}, {})
    _create("actions", {"key": Text}, {}, result=JSON)
    _create("provider_caches", {"digest": Text}, {"name": Text, "expires": BigInteger})
