"""Archives a turn's messages before any model sees them, and squares the window with the archive."""

from collections.abc import Sequence
from datetime import UTC, datetime

from langchain_core.messages import AnyMessage, BaseMessage

from longthread.memory.records import Message
from longthread.state import State
from longthread.storage.thread_state import chat_message
from longthread.tokens import count_tokens
from longthread.turn import Turn

WITHHELD = "[withheld]"
_CATCH_UP_MESSAGES = 40


def to_archive(message: BaseMessage, thread_id: str, text: str | None = None) -> Message:
    return Message(
        id=str(message.id),
        thread_id=thread_id,
        role="user" if message.type == "human" else "assistant",
        text=str(message.text) if text is None else text,
        time=datetime.now(UTC),
        name=message.name,
    )


def awaits_secret(state: State, turn: Turn) -> bool:
    guide = turn.agent.guide
    return bool(guide and guide.awaits_secret(state.get("progress")))


def storable_text(state: State, turn: Turn, message: BaseMessage) -> str:
    """The text without a flow's secrets. Where one is expected, the route node fills it in, masked."""
    guide = turn.agent.guide
    if guide is None or message.type != "human":
        return str(message.text)
    return WITHHELD if awaits_secret(state, turn) else guide.mask(state.get("progress"), message.text, [])


def take_in(state: State, turn: Turn) -> tuple[list[AnyMessage], bool]:
    """The window as it should be, and whether messages had to leave it because they were erased."""
    archive, new_ids = turn.memory.archive, turn.new_ids
    old = [message for message in state["messages"] if message.id not in new_ids]
    new = [message for message in state["messages"] if message.id in new_ids]
    stored = archive.get(turn.user_id, [str(message.id) for message in state["messages"]])
    # Erasure cleans the checkpointers that it knows of; this covers any other.
    surviving = {message.id for message in stored}
    kept = [message for message in old if message.id in surviving]
    known = {message.id: message for message in stored if message.thread_id == turn.thread_id}
    # A client that resends the conversation brings back turns that have left the window.
    window = [m for m in state["messages"] if m.id in known or (m.id in surviving and m.id not in new_ids)]
    fresh = [message for message in new if message.id not in known]
    last = archive.history(turn.user_id, turn.thread_id, last=1)
    if last and not turn.is_fork and last[0].id not in {state.get("last_reply"), *(m.id for m in window)}:
        window += _missed(state, turn, window)
    unanswered = [message.text for message in last if message.role == "user"]
    if turn.may_be_retry and unanswered == [storable_text(state, turn, message) for message in fresh]:
        window = [message for message in window if message.id != last[0].id]
        fresh = new = [fresh[0].model_copy(update={"id": last[0].id})]
    archive.add(turn.user_id, [to_archive(m, turn.thread_id, storable_text(state, turn, m)) for m in new])
    return window + fresh, len(kept) < len(old)


def _missed(state: State, turn: Turn, window: Sequence[AnyMessage]) -> list[AnyMessage]:
    """What the archive has after the window: imported, added through Memory, or saved just before a crash."""
    seen = {state.get("last_reply"), *(message.id for message in window)}
    budget = turn.memory.settings.window_tokens
    missed: list[AnyMessage] = []
    for message in reversed(
        turn.memory.archive.history(turn.user_id, turn.thread_id, last=_CATCH_UP_MESSAGES)
    ):
        budget -= count_tokens(message.text)
        if message.id in seen or (budget < 0 and len(missed) >= 2):
            break
        missed.insert(0, chat_message(message.id, message.role, message.text))
    return missed
