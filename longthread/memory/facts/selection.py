"""Chooses the facts for a prompt: a small profile always, and others by relevance."""

import json
import threading
from collections import OrderedDict
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from functools import cached_property

import numpy as np
from sqlalchemy import bindparam, select, update

from longthread.embeddings import Embedder
from longthread.errors import ProviderError
from longthread.memory.facts import attributes
from longthread.memory.facts.store import FACT_COLUMNS, describe, to_fact
from longthread.memory.records import USER, Fact
from longthread.memory.search.keywords import terms
from longthread.storage.database import Database
from longthread.storage.tables import facts, users
from longthread.tokens import count_tokens

PROFILE_TOKENS = 150
RELEVANT_TOKENS = 200
MIN_RELEVANCE = 0.4
CACHED_FACTS = 20_000

_VERSION = select(users.c.epoch, users.c.facts_version).where(users.c.user_id == bindparam("user"))


def render_fact(fact: Fact, zone: tzinfo | None) -> str:
    span = f"since {fact.valid_from.astimezone(zone):%Y-%m-%d}"
    if fact.valid_to:
        span = f"NO LONGER TRUE, ended {fact.valid_to.astimezone(zone):%Y-%m-%d}"
    subject = "" if fact.subject == USER else f"{json.dumps(fact.subject, ensure_ascii=False)} "
    return f"{subject}{fact.attribute}: {json.dumps(fact.value, ensure_ascii=False)} ({span})"


@dataclass(frozen=True)
class _Entry:
    fact: Fact
    terms: frozenset[str]
    vector: np.ndarray | None


@dataclass(frozen=True)
class _Snapshot:
    epoch: int = -1
    version: int = 0
    entries: dict[str, _Entry] = field(default_factory=dict)

    @cached_property
    def profile(self) -> list[Fact]:
        rank = {name: place for place, name in enumerate(attributes.PROFILE)}
        mine = [e.fact for e in self.entries.values() if e.fact.subject == USER and e.fact.valid_to is None]
        mine.sort(key=lambda fact: (rank.get(fact.attribute, len(rank)), -fact.stated.timestamp()))
        return _within(PROFILE_TOKENS, mine)

    @cached_property
    def matrix(self) -> np.ndarray | None:
        vectors = [entry.vector for entry in self.entries.values()]
        blank = next((np.zeros_like(vector) for vector in vectors if vector is not None), None)
        if blank is None:
            return None
        return np.array([blank if vector is None else vector for vector in vectors], dtype=np.float32)


class FactSelector:
    def __init__(self, database: Database, embedder: Embedder) -> None:
        self._database, self._embedder = database, embedder
        self._snapshots: OrderedDict[str, _Snapshot] = OrderedDict()
        self._cached = 0
        self._mutex = threading.Lock()

    def select(self, user_id: str, query: str, recalled: Collection[tuple[str, str]] = ()) -> list[Fact]:
        """The profile, then what bears on the query. `recalled` names the messages that go with them."""
        snapshot = self._snapshot(user_id)
        shown = {fact.id for fact in snapshot.profile}
        if len(shown) == len(snapshot.entries):
            return snapshot.profile
        ranked = self._ranked(snapshot, query, set(recalled))
        return snapshot.profile + _within(RELEVANT_TOKENS, (fact for fact in ranked if fact.id not in shown))

    def related(self, user_id: str, text: str) -> list[Fact]:
        """What bears on the text, best first, then the profile."""
        snapshot = self._snapshot(user_id)
        ranked = _within(RELEVANT_TOKENS, self._ranked(snapshot, text, set()))
        return list(dict.fromkeys(ranked + snapshot.profile))

    def _ranked(self, snapshot: _Snapshot, query: str, recalled: set[tuple[str, str]]) -> Iterator[Fact]:
        entries, wanted = list(snapshot.entries.values()), set(terms(query))
        scores = np.array([0.25 * min(2, len(wanted & entry.terms)) for entry in entries])
        if snapshot.matrix is not None:
            with suppress(ProviderError):
                scores += snapshot.matrix @ self._embedder.embed_query(query)
        # A recalled message that is out of date must come with the fact that says so.
        scores += [bool(e.fact.valid_to and recalled.intersection(e.fact.sources)) for e in entries]
        return (entries[i].fact for i in np.argsort(-scores) if scores[i] >= MIN_RELEVANCE)

    def drop(self, user_id: str) -> None:
        with self._mutex:
            self._cached -= len(self._snapshots.pop(user_id, _Snapshot()).entries)

    def _snapshot(self, user_id: str) -> _Snapshot:
        old = self._snapshots.get(user_id, _Snapshot())
        with self._database.read() as connection:
            epoch, version = connection.execute(_VERSION, {"user": user_id}).first() or (-1, 0)
            if (epoch, version) == (old.epoch, old.version) or not version:
                return old if version else _Snapshot()
            old = old if epoch == old.epoch else _Snapshot()
            changed = select(*FACT_COLUMNS, facts.c.embedder, facts.c.vector).filter_by(user_id=user_id)
            rows = connection.execute(changed.where(facts.c.version > old.version)).all()
        vectors = {row.id: row.vector for row in rows if row.embedder == self._embedder.name}
        loaded = [to_fact(row) for row in rows]
        vectors |= self._embed(user_id, [fact for fact in loaded if fact.id not in vectors])
        entries = old.entries | {
            fact.id: _Entry(
                fact,
                frozenset(terms(describe(fact).removeprefix(USER))),
                np.frombuffer(vectors[fact.id], np.float16) if fact.id in vectors else None,
            )
            for fact in loaded
        }
        return self._keep(user_id, _Snapshot(epoch, version, entries))

    def _keep(self, user_id: str, snapshot: _Snapshot) -> _Snapshot:
        with self._mutex:
            self._cached += len(snapshot.entries) - len(self._snapshots.pop(user_id, _Snapshot()).entries)
            self._snapshots[user_id] = snapshot
            while self._cached > CACHED_FACTS and len(self._snapshots) > 1:
                self._cached -= len(self._snapshots.popitem(last=False)[1].entries)
        return snapshot

    def _embed(self, user_id: str, stale: list[Fact]) -> dict[str, bytes]:
        """New vectors for facts that have none, or another embedder's."""
        if not stale:
            return {}
        try:
            rows = self._embedder.embed([describe(fact) for fact in stale]).astype(np.float16)
        except ProviderError:
            return {}
        vectors = {fact.id: row.tobytes() for fact, row in zip(stale, rows, strict=True)}
        with self._database.write(user_id) as connection:
            for fact_id, vector in vectors.items():
                stored = update(facts).filter_by(user_id=user_id, id=fact_id)
                connection.execute(stored.values(vector=vector, embedder=self._embedder.name))
        return vectors


def _within(budget: int, candidates: Iterable[Fact]) -> list[Fact]:
    chosen = []
    for fact in candidates:
        budget -= count_tokens(render_fact(fact, None)) + 1
        if budget < 0:
            break
        chosen.append(fact)
    return chosen
