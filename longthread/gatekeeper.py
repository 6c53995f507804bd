"""What must hold before a turn starts, and what is tidied when it ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.types import Command, StateUpdate

from longthread.admission import identify, parse_messages, plain_message
from longthread.errors import InputError, StorageError
from longthread.nodes.intake import to_archive
from longthread.state import Context
from longthread.storage.checkpointer import Checkpointer
from longthread.storage.locks import Ticket
from longthread.turn import Agent, Turn, warn

KEPT_CHECKPOINTS = 50
ACTIVE_THREADS = 5
"""A user's older threads keep only their latest checkpoint."""


@dataclass(frozen=True)
class Gatekeeper:
    agent: Agent
    saver: BaseCheckpointSaver[Any] | None
    served: bool = False
    """The LangGraph server runs the graph. It names no user when it reads or edits a thread."""

    def turn(self, config: RunnableConfig, context: Context, *, streaming: bool) -> Turn:
        user_id, key = identify(config, context)
        is_fork = bool(config["configurable"].get("checkpoint_id"))
        return Turn(
            self.agent, user_id, key, context, streaming, is_fork=is_fork, checkpointed=self.saver is not None
        )

    def edit(self, config: RunnableConfig) -> Turn:
        turn = self.turn(config, Context(), streaming=False)
        if self.served:
            turn.user_id = self.agent.memory.owners.owner(turn.key) or turn.user_id
        return turn

    def resumes(self, given: Any) -> bool:
        if isinstance(given, Command) and given.update:
            raise InputError('Send a new message as {"messages": […]}, and change state with update_state.')
        return given is None or isinstance(given, Command)

    def allow_reading(self, config: RunnableConfig) -> str | None:
        if self.served:
            return None
        user_id, key = identify(config)
        self.agent.memory.owners.check(user_id, key)
        self._require_checkpoint(config)
        return user_id

    def queue(self, turn: Turn) -> Ticket:
        return turn.memory.owners.queue_turn(turn.key)

    def try_enter(self, turn: Turn, ticket: Ticket, config: RunnableConfig) -> bool:
        memory = turn.memory
        if memory.eraser.is_pending(turn.user_id):
            memory.eraser.finish(turn.user_id)
        name = memory.owners.try_start_turn(ticket, turn.user_id, turn.key)
        if name is not None:
            turn.thread_id = name
            self._require_checkpoint(config)
        return name is not None

    def leave(self, turn: Turn, ticket: Ticket) -> None:
        try:
            if turn.thread_id and isinstance(self.saver, Checkpointer):
                self.saver.trim([turn.key], 1 if turn.drops_secret else KEPT_CHECKPOINTS)
                if idle := turn.memory.owners.touch(turn.user_id, turn.key, ACTIVE_THREADS):
                    self.saver.trim(idle, 1)
        except StorageError as error:
            warn("Old checkpoints were not pruned.", error)
        finally:
            ticket.release()
        if turn.drops_secret:
            turn.memory.eraser.schedule_scrub()
        if turn.erases or turn.drops_secret:
            turn.memory.eraser.finish(turn.user_id)

    def archive_edit(self, turn: Turn, update: StateUpdate) -> StateUpdate:
        """Messages that `update_state` adds or changes belong in the archive like any others."""
        if not isinstance(update.values, Mapping) or not update.values.get("messages"):
            return update
        messages = [
            m if m.type == "remove" else plain_message(m) for m in parse_messages(update.values["messages"])
        ]
        turn.memory.archive.add(
            turn.user_id, [to_archive(m, turn.thread_id) for m in messages if m.type != "remove"]
        )
        return update._replace(values={**update.values, "messages": messages})

    def _require_checkpoint(self, config: RunnableConfig) -> None:
        """LangGraph would take an unknown checkpoint for an empty thread, and start it afresh."""
        checkpoint_id = config["configurable"].get("checkpoint_id")
        if (
            checkpoint_id
            and self.saver
            and self.saver.get_tuple({"configurable": {"checkpoint_ns": "", **config["configurable"]}})
            is None
        ):
            raise InputError(
                f"This thread has no checkpoint {checkpoint_id}: old ones are pruned. Pick one from "
                "get_state_history, or leave checkpoint_id out to go on from the latest."
            )
