"""Tells the formats apart by each record's keys, and reads plain role/content messages."""

from collections.abc import Iterable, Iterator
from typing import Any

from longthread.errors import InputError
from longthread.importers.conversations import Conversation, Entry, Reading, at, optional_id, shaped
from longthread.importers.json_stream import Record
from longthread.importers.vendors import read_chatgpt, read_claude

# Loose messages are handed on in stretches, so that one endless log needs no more memory than a short one.
STRETCH_MESSAGES = 5000
STRETCH_CHARACTERS = 10_000_000

_LIST_KEYS = ("messages", "contents", "history", "conversation")
_CONTENT_KEYS = ("content", "parts", "text", "message")
_THREAD_KEYS = ("threadid", "conversationid", "sessionid", "chatid", "thread")
_TIME_KEYS = ("time", "timestamp", "createdat", "createtime", "created", "datetime", "date")


def read_conversations(records: Iterable[Record], reading: Reading) -> Iterator[Conversation]:
    loose: list[Entry] = []
    owner: tuple[str | None, int] = (None, 0)
    seen: set[tuple[str | None, int]] = set()
    characters = 0

    def stretch() -> Iterator[Conversation]:
        nonlocal loose, characters
        if loose:
            yield Conversation(owner[0], loose, continues=owner in seen)
            seen.add(owner)
        loose, characters = [], 0

    for record in records:
        with at(record.place):
            fields = _fields(record.value)
            if "role" not in fields and "parts" not in fields:
                yield from stretch()
                yield from _whole_conversations(record.value, record.place, reading)
            elif entry := _entry(fields, record.place, reading):
                name = optional_id(_first(fields, _THREAD_KEYS), "thread id")
                belongs = (name, 0 if name else record.array)
                if belongs != owner or len(loose) >= STRETCH_MESSAGES or characters >= STRETCH_CHARACTERS:
                    yield from stretch()
                owner = belongs
                loose.append(entry)
                characters += len(entry.text)
    yield from stretch()


def _whole_conversations(value: Any, place: str, reading: Reading) -> Iterator[Conversation]:
    fields = _fields(value)
    if isinstance(fields.get("conversations"), list):
        for number, item in enumerate(fields["conversations"], 1):
            with at(here := f"{place}, conversation {number}"):
                yield _conversation(item, here, reading)
    else:
        yield _conversation(value, place, reading)


def _conversation(value: Any, place: str, reading: Reading) -> Conversation:
    if isinstance(value, dict) and "mapping" in value:
        return read_chatgpt(value, place, reading)
    if isinstance(value, dict) and "chat_messages" in value:
        return read_claude(value, place, reading)
    fields = {"messages": value} if isinstance(value, list) else _fields(value)
    if not any(key in fields for key in _LIST_KEYS):
        raise InputError(
            'This is neither a message (with "role" and "content") nor a conversation (with "messages"). '
            "From a ChatGPT or Claude export, import the zip or its conversations.json."
        )
    entries = []
    for number, message in enumerate(shaped(_first(fields, _LIST_KEYS), list, "The messages"), 1):
        with at(here := f"{place}, message {number}"):
            entries.append(_entry(_fields(shaped(message, dict, "A message")), here, reading))
    name = optional_id(_first(fields, _THREAD_KEYS), "thread id")
    # A bare "id" is often just a row number, which another file would use for another conversation.
    return Conversation(name, list(filter(None, entries)), reading.time(_first(fields, _TIME_KEYS)))


def _entry(fields: dict[str, Any], place: str, reading: Reading) -> Entry | None:
    if not any(key in fields for key in (*_CONTENT_KEYS, "toolcalls", "functioncall")):
        raise InputError('The message has no "content" or "parts".')
    # Gemini leaves the role out of a user's turn.
    role = fields.get("role", "user" if "parts" in fields else None)
    content, time = _first(fields, _CONTENT_KEYS), _first(fields, _TIME_KEYS)
    return reading.entry(place, role, content, time, fields.get("id"), fields.get("name"))


def _fields(value: Any) -> dict[str, Any]:
    """An object's fields under one spelling: created_at, createdAt and CreatedAt are the same."""
    if not isinstance(value, dict):
        return {}
    return {key.strip().lower().replace("_", ""): item for key, item in value.items()}


def _first(fields: dict[str, Any], keys: Iterable[str]) -> Any:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "")), None)
