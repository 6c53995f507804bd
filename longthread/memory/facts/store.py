"""Stores facts. A new value ends the old one and keeps it as history; only erasure deletes."""

import secrets
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Row, delete, select

from longthread.embeddings import Embedder
from longthread.errors import InputError, ProviderError
from longthread.memory.facts import attributes
from longthread.memory.facts.grounding import MAX_NAME_CHARACTERS, MAX_VALUE_CHARACTERS, Claim
from longthread.memory.facts.secrets import looks_secret, names_secret
from longthread.memory.facts.words import fold, locate, same_value
from longthread.memory.records import Fact, Message
from longthread.storage.database import Database
from longthread.storage.tables import extractions, facts, messages, users
from longthread.text import storable

FACT_COLUMNS = [facts.c[field.name] for field in fields(Fact)]


def to_fact(row: Row[*tuple[Any, ...]]) -> Fact:
    values: dict[str, Any] = {column.name: value for column, value in zip(FACT_COLUMNS, row, strict=False)}
    values["sources"] = tuple(map(tuple, row.sources))
    return Fact(**values)


def describe(fact: Fact | Claim) -> str:
    """The text by which a fact is found."""
    return f"{fact.subject} {fact.attribute.replace('_', ' ')}: {fact.value}"


class FactStore:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self._embedder = database, embedder

    def all(self, user_id: str, *, history: bool = False) -> list[Fact]:
        query = select(*FACT_COLUMNS).where(facts.c.user_id == user_id)
        if not history:
            query = query.where(facts.c.valid_to.is_(None))
        with self._database.read() as connection:
            found = [to_fact(row) for row in connection.execute(query)]
        return sorted(
            found, key=lambda f: (f.subject != "user", f.subject, f.attribute, f.valid_from, f.stated)
        )

    def record(self, user_id: str, message: Message, claims: Sequence[Claim]) -> None:
        """Store a message's grounded claims and take it off the pending list, in one transaction."""
        vectors = self._vectors(claims)
        source = (message.thread_id, message.id)
        with self._database.write(user_id) as connection:
            connection.execute(
                delete(extractions).filter_by(user_id=user_id, thread_id=source[0], message_id=source[1])
            )
            # It may have been erased while a model was reading it.
            stored = select(messages.c.seq).filter_by(user_id=user_id, thread_id=source[0], id=source[1])
            if claims and connection.scalar(stored) is not None:
                for claim in claims:
                    self._apply(connection, user_id, claim, message.time, (source,), vectors)

    def add(self, user_id: str, claim: Claim, *, replacing: str | None = None) -> Fact:
        """Store what the user entered directly, ending the fact with the id `replacing`."""
        claim = _checked(claim)
        vectors, now = self._vectors([claim]), datetime.now(UTC)
        with self._database.write(user_id) as connection:
            for old in self._siblings(connection, user_id, claim):
                if old.id == replacing and old.valid_to is None and old.value != claim.value:
                    self.save(connection, user_id, [replace(old, valid_to=now)])
            return self._apply(connection, user_id, claim, now, (), vectors)[-1]

    def restore(self, user_id: str, restored: Sequence[Fact]) -> int:
        """Put back exported facts, leaving alone those that are here. Returns how many were new."""
        known = {fact.id for fact in self.all(user_id, history=True)}
        new = [fact for fact in restored if fact.id not in known]
        vectors = self._vectors(new)
        with self._database.write(user_id) as connection:
            self.save(connection, user_id, new, vectors)
            for fact in new if known else ():
                self._settle(connection, user_id, fact)
        return len(new)

    def _settle(self, connection: Connection, user_id: str, fact: Fact) -> None:
        """Where a restored fact and one that was here cannot both be current, end the earlier."""
        rivals = [
            other
            for other in self._siblings(connection, user_id, fact)
            if other.valid_to is None
            and (same_value(other.value, fact.value) or (other.attribute == fact.attribute and not fact.many))
        ]
        if fact.valid_to is None and rivals:
            *earlier, latest = sorted(rivals, key=lambda rival: rival.stated)
            self.save(connection, user_id, [replace(old, valid_to=latest.stated) for old in earlier])

    def save(
        self,
        connection: Connection,
        user_id: str,
        changed: Sequence[Fact],
        vectors: dict[str, bytes] | None = None,
    ) -> None:
        """Write facts under a new version, which is how other processes' caches learn of them."""
        if not changed:
            return
        last = connection.scalar(select(users.c.facts_version).filter_by(user_id=user_id)) or 0
        # From the clock, so that versions do not start again for a user who was erased.
        version = max(last + 1, time.time_ns())
        bump = self._database.insert(users).values(
            user_id=user_id, epoch=secrets.randbits(62), facts_version=version
        )
        connection.execute(
            bump.on_conflict_do_update(index_elements=["user_id"], set_={"facts_version": version})
        )
        for fact in changed:
            row = asdict(fact) | {"version": version}
            if vector := (vectors or {}).get(describe(fact)):
                row |= {"vector": vector, "embedder": self._embedder.name}
            upsert = self._database.insert(facts).values(user_id=user_id, **row)
            connection.execute(upsert.on_conflict_do_update(index_elements=["user_id", "id"], set_=row))

    def _vectors(self, described: Sequence[Fact | Claim]) -> dict[str, bytes]:
        texts = [describe(item) for item in described]
        # A fact without a vector is still stored and found by its words; it gets one when next loaded.
        with suppress(ProviderError):
            if texts:
                rows = self._embedder.embed(texts).astype("float16")
                return {text: row.tobytes() for text, row in zip(texts, rows, strict=True)}
        return {}

    def _siblings(self, connection: Connection, user_id: str, claim: Claim | Fact) -> list[Fact]:
        names = {claim.attribute, attributes.OPPOSITES.get(claim.attribute, claim.attribute)}
        query = select(*FACT_COLUMNS).where(facts.c.user_id == user_id, facts.c.attribute.in_(names))
        subject = fold(claim.subject)
        return [to_fact(row) for row in connection.execute(query) if fold(row.subject) == subject]

    def _apply(
        self,
        connection: Connection,
        user_id: str,
        claim: Claim,
        stated: datetime,
        sources: tuple[tuple[str, str], ...],
        vectors: dict[str, bytes],
    ) -> list[Fact]:
        changed = reconcile(self._siblings(connection, user_id, claim), claim, stated, sources)
        self.save(connection, user_id, changed, vectors)
        return changed


def reconcile(
    known: Sequence[Fact], claim: Claim, stated: datetime, sources: tuple[tuple[str, str], ...]
) -> list[Fact]:
    """The facts that a claim changes, its own last. Claims can arrive out of order, as in an import."""
    since = claim.since or stated
    own = [fact for fact in known if fact.attribute == claim.attribute]

    def held_then(fact: Fact) -> bool:
        return fact.stated <= stated and (fact.valid_to is None or fact.valid_to > stated)

    def ended(fact: Fact) -> Fact:
        return replace(fact, valid_to=max(since, fact.valid_from))

    if claim.ended:
        return [ended(fact) for fact in own if held_then(fact) and locate(claim.value, fact.value)]
    for fact in own:
        if same_value(fact.value, claim.value) and (held_then(fact) or set(sources) & set(fact.sources)):
            merged = tuple(dict.fromkeys(fact.sources + sources))
            return [replace(fact, sources=merged, stated=max(stated, fact.stated))]
    rivals = [
        fact
        for fact in known
        if (not claim.many if fact in own else same_value(fact.value, claim.value))
        # Two values from one message ("a nurse and a teacher") do not replace each other.
        and not (fact.many and set(sources) & set(fact.sources))
    ]
    later = sorted(
        (
            fact
            for fact in [*rivals, *(f for f in own if same_value(f.value, claim.value))]
            if fact.stated > stated
        ),
        key=lambda fact: fact.stated,
    )
    new = Fact(
        id=uuid.uuid4().hex[:12],
        subject=own[0].subject if own else claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        many=claim.many,
        valid_from=since,
        valid_to=max(since, later[0].valid_from) if later else None,
        stated=stated,
        quote=claim.quote,
        sources=sources,
    )
    if later and later[0] in own and same_value(later[0].value, claim.value):
        same = later[0]
        merged = tuple(dict.fromkeys(same.sources + sources))
        new = replace(same, valid_from=min(since, same.valid_from), sources=merged)
    return [*(ended(fact) for fact in rivals if held_then(fact)), new]


def _checked(claim: Claim) -> Claim:
    subject, value = (storable(" ".join(str(part).split())) for part in (claim.subject, claim.value))
    attribute = attributes.canonical(claim.attribute)
    if not (subject and attribute and value):
        raise InputError("A fact needs a subject, an attribute and a value, such as user, city and Graz.")
    if len(value) > MAX_VALUE_CHARACTERS or max(len(subject), len(attribute)) > MAX_NAME_CHARACTERS:
        raise InputError(
            f"A fact's value is limited to {MAX_VALUE_CHARACTERS} characters, and its subject and attribute "
            f"to {MAX_NAME_CHARACTERS}. Shorten it, or add it as a message."
        )
    if looks_secret(value) or names_secret(f"{subject} {attribute} {value}"):
        raise InputError(
            "Card numbers, passwords and keys are never stored as facts. Use a password manager."
        )
    return Claim(subject, attribute, value, value, attributes.holds_many(attribute, claim.many))
