"""Carries out erasures. Each is journalled first, by id only, so that a crash cannot leave it half done."""

import hashlib
import logging
import secrets
import uuid
from collections.abc import Callable, Collection
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from sqlalchemy import Connection, bindparam, delete, insert, select, update

from longthread.errors import LongthreadError
from longthread.memory.erasure.plan import Erasure, Source, plan, source_of
from longthread.storage import tables
from longthread.storage.tables import erasures

if TYPE_CHECKING:
    from longthread.memory.store import Memory

logger = logging.getLogger("longthread")

_NOBODY = ""
"""The last stage is journalled under no user, so that an erased user's id is scrubbed as well."""
_JOURNAL = select(erasures.c.id, erasures.c.plan).where(erasures.c.user_id == bindparam("user"))


class Request(TypedDict, total=False):
    ids: list[str]
    """Facts, and messages in whichever thread."""
    messages: list[Source]
    dialogue: list[Source]
    thread: str
    everything: bool


class Eraser:
    def __init__(self, memory: "Memory") -> None:
        self._memory, self._database = memory, memory.database
        self.savers: list[Any] = []
        """Checkpointers other than the database's own that hold these users' threads."""
        self.delete_cache: Callable[[str], None] | None = None
        """Deletes a provider's cache with the chat model's own client, if a graph has one."""

    def plan(self, user_id: str, request: Request) -> Erasure:
        archive, ids = self._memory.archive, request.get("ids", [])
        sources = _sources(request.get("messages", []))
        chosen = archive.get(user_id, ids)
        chosen += [m for m in archive.get(user_id, [id_ for _, id_ in sources]) if source_of(m) in sources]
        if "thread" in request:
            chosen += archive.history(user_id, request["thread"])
        known = self._memory.fact_store.all(user_id, history=True)
        return plan(partial(archive.scan, user_id), known, chosen, ids, _sources(request.get("dialogue", [])))

    def schedule(self, user_id: str, request: Request) -> None:
        with self._database.write(user_id) as connection:
            connection.execute(insert(erasures).values(user_id=user_id, id=uuid.uuid4().hex, plan=request))

    def schedule_scrub(self) -> None:
        """Have the next `finish` clean the files of text that was overwritten."""
        self.schedule(_NOBODY, {})

    def has_erased(self, user_id: str) -> bool:
        with self._database.read() as connection:
            return connection.scalar(select(tables.erasure_marks).filter_by(**_mark(user_id))) is not None

    def is_pending(self, user_id: str) -> bool:
        return bool(self._journal(user_id))

    def finish(self, user_id: str) -> Erasure:
        """Carry out the user's scheduled erasures. The caller must hold no turn's lock."""
        done = Erasure([], [], [])
        with self._memory.owners.without_turns(user_id):
            for entry_id, entry in self._journal(user_id) if user_id != _NOBODY else []:
                if "touched" not in entry:
                    done, entry = self._delete_rows(user_id, entry_id, entry)
                self._purge(user_id, entry_id, entry)
            self._scrub()
        return done

    def recover(self) -> None:
        """Finish what a crashed process left. A failure here must not keep the database from opening."""
        with self._database.read() as connection:
            waiting = list(connection.scalars(select(erasures.c.user_id).distinct()))
        for user_id in waiting:
            try:
                self.finish(user_id)
            except LongthreadError as error:
                logger.warning("An earlier erasure is not finished: %s", error)

    def _journal(self, user_id: str) -> list[Any]:
        with self._database.read() as connection:
            return list(connection.execute(_JOURNAL, {"user": user_id}))

    def _delete_rows(self, user_id: str, entry_id: str, request: Request) -> tuple[Erasure, dict[str, Any]]:
        erasure = Erasure([], [], []) if request.get("everything") else self.plan(user_id, request)
        entry = {
            "everything": request.get("everything", False),
            "thread": request.get("thread"),
            "touched": [source_of(message) for message in erasure.messages],
            "facts": [fact.id for fact in erasure.facts],
        }
        with self._database.write(user_id) as connection:
            if entry["everything"]:
                self._memory.archive.delete_user(connection, user_id)
                for table in (tables.facts, tables.extractions, tables.actions):
                    connection.execute(delete(table).filter_by(user_id=user_id))
            else:
                self._delete_some(connection, user_id, erasure)
            connection.execute(
                self._database.insert(tables.erasure_marks).on_conflict_do_nothing(), _mark(user_id)
            )
            connection.execute(update(erasures).filter_by(user_id=user_id, id=entry_id).values(plan=entry))
        self._memory.drop_caches(user_id)
        return erasure, entry

    def _delete_some(self, connection: Connection, user_id: str, erasure: Erasure) -> None:
        self._memory.archive.delete(connection, user_id, [message.seq for message in erasure.messages])
        for fact in erasure.facts:
            connection.execute(delete(tables.facts).filter_by(user_id=user_id, id=fact.id))
        for message in erasure.messages:
            key = {"user_id": user_id, "thread_id": message.thread_id, "message_id": message.id}
            connection.execute(delete(tables.extractions).filter_by(**key))
        self._memory.fact_store.save(connection, user_id, erasure.detached)
        connection.execute(update(tables.users).filter_by(user_id=user_id).values(epoch=secrets.randbits(62)))

    def _purge(self, user_id: str, entry_id: str, entry: dict[str, Any]) -> None:
        names = self._memory.owners.names(user_id)
        closed = [key for key, name in names.items() if entry["everything"] or name == entry["thread"]]
        if names:
            # Imported here, so that a memory which no graph has used never loads LangGraph.
            from longthread.storage.purge import purge_threads

            savers = [self._database.checkpointer(), *self.savers]
            purge_threads(savers, names, closed, _sources(entry["touched"]), entry["facts"])
        self._delete_provider_caches(user_id)
        with self._database.write(user_id) as connection:
            for key in closed:
                connection.execute(delete(tables.threads).filter_by(user_id=user_id, key=key))
            connection.execute(delete(tables.provider_caches).filter_by(user_id=user_id))
            journalled = update(erasures).filter_by(user_id=user_id, id=entry_id)
            connection.execute(journalled.values(user_id=_NOBODY, plan={}))

    def _delete_provider_caches(self, user_id: str) -> None:
        with self._database.read() as connection:
            names = list(connection.scalars(select(tables.provider_caches.c.name).filter_by(user_id=user_id)))
        for name in names:
            from longthread.gemini import delete_cache

            try:
                (self.delete_cache or partial(delete_cache, self._memory.settings))(name)
            except LongthreadError as error:
                logger.warning("Pinned material stays in Gemini's cache until it expires: %s", error)

    def _scrub(self) -> None:
        if waiting := [entry_id for entry_id, _ in self._journal(_NOBODY)]:
            self._database.scrub()
            with self._database.write(_NOBODY) as connection:
                connection.execute(delete(erasures).where(erasures.c.id.in_(waiting)))


def _mark(user_id: str) -> dict[str, str]:
    return {"user_id": hashlib.sha256(user_id.encode()).hexdigest()[:4]}


def _sources(pairs: Collection[Collection[str]]) -> set[Source]:
    """JSON gives pairs back as lists."""
    return {(thread_id, message_id) for thread_id, message_id in pairs}
