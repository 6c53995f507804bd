"""The exports of ChatGPT and Claude. Both keep edited and regenerated messages as branches of a tree."""

import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from longthread.importers.conversations import Conversation, Entry, Reading, at, optional_id, shaped, text_of
from longthread.memory.validation import ROLES, check_id

_OTHER_BRANCHES = "messages replaced by an edit or a retry"
# ChatGPT marks citations and named entities with private-use characters, which its page renders.
_ENTITY = re.compile('\ue200entity\ue202\\["[^"]*",\\s*"([^"]*)"[^\ue200\ue201]*\ue201')
_MARKUP = re.compile("\ue200[^\ue200\ue201]*\ue201|[\ue203\ue204\ue206]")


def read_chatgpt(record: dict[str, Any], place: str, reading: Reading) -> Conversation:
    nodes = {
        key: shaped(node, dict, "A node") for key, node in shaped(record["mapping"], dict, "mapping").items()
    }
    messages = {key: shaped(node.get("message"), dict, "A message") for key, node in nodes.items()}
    parents = {key: str(node.get("parent")) for key, node in nodes.items()}

    def written(key: str) -> float:
        time = reading.time(messages[key].get("create_time"))
        return time.timestamp() if time else 0

    last = str(record.get("current_node"))
    if last not in nodes:
        inner = set(parents.values())
        last = max([key for key in reversed(nodes) if key not in inner] or nodes, key=written, default="")
    shown = [key for key in _path_to(last, parents) if messages[key]]
    reading.skipped.add(_OTHER_BRANCHES, place, sum(map(bool, messages.values())) - len(shown))
    entries = [_chatgpt_entry(key, messages[key], f"{place}, message {key:.40}", reading) for key in shown]
    identifier = record.get("conversation_id") or record.get("id")
    return _conversation("chatgpt", identifier, entries, reading.time(record.get("create_time")))


def _chatgpt_entry(key: str, message: dict[str, Any], place: str, reading: Reading) -> Entry | None:
    with at(place):
        role = shaped(message.get("author"), dict, "author").get("role")
        content = shaped(message.get("content"), dict, "content")
        if shaped(message.get("metadata"), dict, "metadata").get("is_visually_hidden_from_conversation"):
            reading.skipped.add("hidden messages", place)
            return None
        known = str(role).strip().lower() in (*ROLES, "system")
        if not known or message.get("recipient") not in (None, "", "all"):
            role = "tool"
        text = _MARKUP.sub("", _ENTITY.sub(r"\1", text_of(content.get("parts"))))
        return reading.entry(place, role, text, message.get("create_time"), key)


def read_claude(record: dict[str, Any], place: str, reading: Reading) -> Conversation:
    messages = [shaped(each, dict, "A message") for each in shaped(record["chat_messages"], list, "messages")]
    shown = _claude_branch(messages)
    reading.skipped.add(_OTHER_BRANCHES, place, len(messages) - len(shown))
    entries = []
    for number, message in enumerate(shown, 1):
        with at(here := f"{place}, message {number}"):
            content = _claude_text(message)
            entries.append(
                reading.entry(
                    here, message.get("sender"), content, message.get("created_at"), message.get("uuid")
                )
            )
    return _conversation("claude", record.get("uuid"), entries, reading.time(record.get("created_at")))


def _claude_text(message: dict[str, Any]) -> Any:
    """`text` repeats the blocks, thinking included, so it serves only where they hold neither."""
    blocks = shaped(message.get("content"), list, "content")
    thinks = any(isinstance(block, dict) and block.get("type") == "thinking" for block in blocks)
    return text_of(blocks) or (None if thinks else message.get("text"))


def _claude_branch(messages: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The branch of the last message. Older exports name no parents and are one straight line."""
    if not messages or not all(message.get("parent_message_uuid") for message in messages[1:]):
        return messages
    by_id = {str(message.get("uuid")): message for message in messages}
    parents = {key: str(message.get("parent_message_uuid")) for key, message in by_id.items()}
    if len(set(parents.values()) - set(by_id)) > 1:  # a gap in the tree would cut off all before it
        return messages
    return [by_id[key] for key in _path_to(str(messages[-1].get("uuid")), parents)]


def _path_to(key: str, parents: Mapping[str, str]) -> list[str]:
    path: dict[str, None] = {}
    while key in parents and key not in path:
        path[key] = None
        key = parents[key]
    return list(reversed(path))


def _conversation(
    vendor: str, identifier: object, entries: list[Entry | None], started: datetime | None
) -> Conversation:
    given = optional_id(identifier, "conversation id")
    name = given and check_id(f"{vendor}-{given}", "conversation id")
    return Conversation(name, list(filter(None, entries)), started, unique_ids=bool(name))
