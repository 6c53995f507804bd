"""Removes erased messages, and what was made from them, from saved thread state."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from langgraph.checkpoint.base import BaseCheckpointSaver

from longthread.storage.checkpointer import Values, rewrite


def purge_threads(
    saver: BaseCheckpointSaver[Any],
    names: Mapping[str, str],
    closed: Collection[str],
    messages: Collection[tuple[str, str]],
    fact_ids: Collection[str],
) -> None:
    """Delete the `closed` threads, and clean the others. `names` maps each thread's key to its name."""
    for key, name in names.items():
        gone = {message_id for thread_id, message_id in messages if thread_id == name}
        if key in closed:
            saver.delete_thread(key)
        # A flow in any thread may have taken a slot from a fact.
        elif gone or fact_ids:
            rewrite(saver, key, partial(_without, gone, set(fact_ids)))


def _without(message_ids: set[str], fact_ids: set[str], values: Values) -> Values:
    window = values.get("messages", [])
    values["messages"] = [message for message in window if message.id not in message_ids]
    if message_ids - {message.id for message in window}:
        values.pop("summary", None)
    gone = message_ids | fact_ids
    values["recalled"] = [item for item in values.get("recalled", []) if item["id"] not in gone]
    for frame in (values.get("progress") or {}).get("frames", []):
        for slot in [slot for slot, source in frame["sources"].items() if source in gone]:
            for held in (frame["sources"], frame["slots"], frame.get("offered") or {}):
                held.pop(slot, None)
            if values.get("flow"):
                values["flow"]["slots"].pop(slot, None)
    return values
