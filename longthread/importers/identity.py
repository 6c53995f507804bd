"""Gives imported messages a thread, an id and a time that come out the same on every run."""

import hashlib
import json
from collections.abc import Iterator
from datetime import datetime

from longthread.importers.conversations import Conversation
from longthread.memory.records import Message
from longthread.memory.store import Memory

_DERIVED = "import-"


class Identities:
    """A message's id digests it and all before it, so a second "ok" is not mistaken for the first.

    A conversation without a name is named after its last id. When a longer version of it comes, one of its
    ids is therefore the name of the thread to continue, while two that merely open alike stay apart.
    """

    def __init__(self, memory: Memory, user_id: str, undated: datetime) -> None:
        self._memory, self._user_id, self._undated = memory, user_id, undated
        self._threads = {thread.id for thread in memory.threads(user_id)}
        self._ends: dict[str | None, tuple[str, str, datetime]] = {}

    def messages(self, conversation: Conversation) -> Iterator[Message]:
        if not conversation.entries:
            return
        first_time = next((entry.time for entry in conversation.entries if entry.time), None)
        thread, last_id, time = conversation.name, "", conversation.started or first_time or self._undated
        if conversation.continues:
            thread, last_id, time = self._ends[conversation.name]
        ids = []
        for entry in conversation.entries:
            # Plain files number their messages from 1, and `forget` takes an id to mean every thread's.
            anchor = entry.id if entry.id and conversation.name else last_id
            last_id = _digest(conversation.name, anchor, entry.role, entry.text, entry.time)
            ids.append(entry.id if conversation.unique_ids and entry.id else last_id)
        thread = thread or self._thread_for(ids)
        for entry, message_id in zip(conversation.entries, ids, strict=True):
            time = entry.time or time
            yield Message(
                id=message_id, thread_id=thread, role=entry.role, text=entry.text, time=time, name=entry.name
            )
        self._ends[conversation.name] = thread, last_id, time

    def _thread_for(self, ids: list[str]) -> str:
        for name in filter(self._threads.__contains__, reversed(ids)):
            held = {m.id for m in self._memory.history(self._user_id, name) if m.id.startswith(_DERIVED)}
            if name == ids[-1] or ids[-1] in held or held.issubset(ids):
                self._threads.remove(name)  # one conversation of a file may continue it, not two
                return name
        return ids[-1]


def _digest(*parts: object) -> str:
    return _DERIVED + hashlib.sha256(json.dumps(parts, default=str).encode()).hexdigest()[:16]
