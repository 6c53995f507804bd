"""A thread's lasting state as plain JSON, for export and import."""

from collections.abc import Iterable, Mapping
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, HumanMessage
from langgraph.checkpoint.base import empty_checkpoint

from longthread.storage.checkpointer import Checkpointer, latest_values, thread_config

_CHECKPOINT_FORMAT = 4
_LASTING = ("summary", "progress", "flow", "language")


def chat_message(message_id: str, role: str, text: str) -> AnyMessage:
    return HumanMessage(text, id=message_id) if role == "user" else AIMessage(text, id=message_id)


def read_state(saver: Checkpointer, key: str) -> dict[str, Any]:
    values = latest_values(saver, key)
    if not values.get("messages") and not values.get("progress"):
        return {}
    window = [message.id for message in values.get("messages", [])]
    return {"window": window} | {name: values[name] for name in _LASTING if values.get(name)}


def write_state(
    saver: Checkpointer, key: str, state: Mapping[str, Any], window: Iterable[tuple[str, str, str]]
) -> None:
    if saver.get_tuple(thread_config(key)):
        return
    values = {name: state[name] for name in _LASTING if state.get(name)}
    values["messages"] = [chat_message(*message) for message in window]
    checkpoint = empty_checkpoint()
    # As the format that it claims, LangGraph would migrate it, and drop the channel named like a node.
    checkpoint["v"] = _CHECKPOINT_FORMAT
    checkpoint["channel_values"] = values
    checkpoint["channel_versions"] = {name: saver.get_next_version(None, None) for name in values}
    saver.put(thread_config(key), checkpoint, {"source": "update", "step": 0}, checkpoint["channel_versions"])
