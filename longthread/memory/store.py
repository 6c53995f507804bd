"""`Memory`: the public face of the archive, facts, search and erasure. It needs no chat model."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING, Any, Self

from longthread.embeddings import load_embedder
from longthread.errors import InputError
from longthread.memory.archive import Archive
from longthread.memory.erasure.eraser import Eraser
from longthread.memory.erasure.plan import Erasure, Request
from longthread.memory.facts.grounding import Claim
from longthread.memory.facts.pending import Pending
from longthread.memory.facts.selection import FactSelector
from longthread.memory.facts.store import FactStore
from longthread.memory.records import USER, Fact, Hit, Message, Thread
from longthread.memory.search import Search
from longthread.memory.validation import check_id, check_text, check_time, to_message
from longthread.settings import load_settings
from longthread.storage.backends import open_database
from longthread.storage.owners import Owners

if TYPE_CHECKING:
    from langchain_core.embeddings import Embeddings
    from langchain_core.messages import BaseMessage
    from langchain_core.runnables import RunnableConfig


@dataclass(frozen=True, slots=True)
class Explanation:
    """Why a reply was what it was. Memories that have since been erased are left out."""

    route: str | None
    usage: dict[str, dict[str, int]]
    messages: list[Message]
    facts: list[Fact]


def _user(user_id: object) -> str:
    return check_id(user_id, "user id")


def _ids(ids: Iterable[str]) -> list[str]:
    return [check_id(one, "id") for one in ([ids] if isinstance(ids, str) else ids)]


class Memory:
    """Every user's messages and facts in one database. Safe to share between threads and processes."""

    def __init__(
        self, database: str | os.PathLike[str] | None = None, embedder: "Embeddings | str | None" = None
    ) -> None:
        self.settings = load_settings(database=None if database is None else os.fspath(database))
        self.embedder = load_embedder(self.settings.embedder if embedder is None else embedder, self.settings)
        self.database = open_database(self.settings.database, self.settings.lock_timeout)
        self.archive = Archive(self.database, self.embedder)
        self.finder = Search(self.database, self.embedder, self.archive, self.settings)
        self.fact_store = FactStore(self.database, self.embedder)
        self.fact_selector = FactSelector(self.database, self.embedder)
        self.pending = Pending(self.database)
        self.owners = Owners(self.database)
        self.eraser = Eraser(self)
        self.eraser.recover()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def add(
        self, user_id: str, messages: Iterable[Mapping[str, Any]], thread_id: str = "default"
    ) -> list[str]:
        """Store messages, all or none, and return their ids. A known id in the thread is an edit."""
        thread_id = check_id(thread_id, "thread id")
        checked = [to_message(raw, thread_id, self.settings.zone) for raw in messages]
        self.archive.add(_user(user_id), checked)
        return [message.id for message in checked]

    def search(self, user_id: str, query: str, k: int = 10, now: datetime | str | None = None) -> list[Hit]:
        """The `k` best messages, best first. Words such as "last month" count back from `now`."""
        if not isinstance(k, int) or k < 0:
            raise InputError(f"k must be a whole number of results, not {k!r}.")
        if k == 0 or (isinstance(query, str) and not query.strip()):
            return []
        zone = self.settings.zone
        moment = None if now is None else check_time(now, zone).astimezone(zone)
        return self.finder.search(_user(user_id), check_text(query), k, moment)

    def history(self, user_id: str, thread_id: str) -> list[Message]:
        return self.archive.history(_user(user_id), check_id(thread_id, "thread id"))

    def threads(self, user_id: str) -> list[Thread]:
        return self.archive.threads(_user(user_id))

    def thread_config(self, user_id: str, name: str) -> "RunnableConfig":
        """A graph config for the user's own thread of this name, whoever else uses the same name."""
        key = self.owners.key_for(_user(user_id), check_id(name, "thread id"))
        return {"configurable": {"thread_id": key, "user_id": user_id}}

    def facts(self, user_id: str, history: bool = False) -> list[Fact]:
        """What is true now; with `history`, also what was."""
        return self.fact_store.all(_user(user_id), history=history)

    def add_fact(
        self, user_id: str, attribute: str, value: str, *, subject: str = USER, many: bool = False
    ) -> Fact:
        return self.fact_store.add(_user(user_id), Claim(subject, attribute, value, value, many))

    def correct_fact(self, user_id: str, fact_id: str, value: str) -> Fact:
        """Give a fact a new value. The old one stays as history."""
        old = next((fact for fact in self.facts(user_id) if fact.id == fact_id), None)
        if old is None:
            raise InputError(
                f"There is no current fact with the id {fact_id!r}. List the facts to see their ids."
            )
        claim = Claim(old.subject, old.attribute, value, value, old.many)
        return self.fact_store.add(_user(user_id), claim, replacing=old.id)

    def explain(self, user_id: str, reply: "Message | BaseMessage | str") -> Explanation:
        """`reply` is a reply from the history or the graph's output, or its id."""
        if not isinstance(reply, Message):
            found = self.archive.get(_user(user_id), [reply if isinstance(reply, str) else str(reply.id)])
            if not found:
                raise InputError("This user has no such reply. Pass one from the output or the history.")
            reply = found[-1]
        trace = reply.trace or {}
        fact_ids = trace.get("facts", [])
        return Explanation(
            route=trace.get("route"),
            usage=trace.get("usage", {}),
            messages=self.archive.by_seq(_user(user_id), trace.get("messages", [])),
            facts=[fact for fact in self.facts(user_id, history=True) if fact.id in fact_ids],
        )

    def plan_forget(self, user_id: str, ids: Iterable[str]) -> Erasure:
        """What `forget` would remove. Changes nothing."""
        return self.eraser.plan(_user(user_id), {"ids": _ids(ids)})

    def forget(self, user_id: str, ids: Iterable[str]) -> Erasure:
        """Erase messages or facts, with the replies that answer or repeat them. Returns what went."""
        return self._erase(user_id, {"ids": _ids(ids)})

    def forget_thread(self, user_id: str, thread_id: str) -> Erasure:
        return self._erase(user_id, {"thread": check_id(thread_id, "thread id")})

    def erase(self, user_id: str) -> None:
        """Erase everything about the user."""
        self._erase(user_id, {"everything": True})

    def has_erased(self, user_id: str) -> bool:
        """False only if the user has never erased anything, so nothing they resend is erased text."""
        return self.eraser.marks.count(_user(user_id)) > 0

    def _erase(self, user_id: str, request: Request) -> Erasure:
        self.eraser.schedule(_user(user_id), request)
        return self.eraser.finish(_user(user_id))

    def drop_caches(self, user_id: str) -> None:
        self.finder.drop(user_id)
        self.fact_selector.drop(user_id)

    def thread_states(self, user_id: str) -> dict[str, dict[str, Any]]:
        """Each thread's summary, flow progress and window ids, as JSON, by name."""
        from longthread.storage.thread_state import read_state

        saver = self.database.checkpointer()
        states = {name: read_state(saver, key) for key, name in self.owners.names(_user(user_id)).items()}
        return {name: state for name, state in states.items() if state}

    def restore_thread_state(self, user_id: str, name: str, state: Mapping[str, Any]) -> None:
        """Put back one of `thread_states`, after its messages. A thread that has state keeps it."""
        from longthread.storage.thread_state import write_state

        key = self.thread_config(user_id, name)["configurable"]["thread_id"]
        window = [m for m in self.archive.get(user_id, state.get("window", [])) if m.thread_id == name]
        turns = [(m.id, m.role, m.text) for m in sorted(window, key=lambda message: message.seq)]
        with self.database.locks.hold(f"thread {key}"):
            write_state(self.database.checkpointer(), key, state, turns)
