"""An import: every file is checked to its end, and only then stored, in batches that each commit."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any

from longthread.errors import InputError
from longthread.importers import extracted, restore
from longthread.importers.backup import (
    Saved,
    SavedAction,
    SavedFact,
    SavedMessage,
    SavedThread,
    is_header,
    read_backup,
)
from longthread.importers.conversations import Conversation, Reading, Skipped
from longthread.importers.files import file_records
from longthread.importers.formats import read_conversations
from longthread.importers.identity import Identities
from longthread.memory.records import Message
from longthread.memory.store import Memory
from longthread.memory.validation import check_id

BATCH_RECORDS = 200
BATCH_CHARACTERS = 500_000


@dataclass
class Report:
    found: int = 0
    """Messages in the files, whether new or not."""
    added: int = 0
    facts: int = 0
    skipped: Skipped = field(default_factory=Skipped)


class Import:
    """Call `check`, then `store`. Both yield numbers of messages as they go, and fill in `report`."""

    def __init__(self, memory: Memory, user_id: str, paths: Sequence[Path]) -> None:
        self._memory, self._user_id, self._paths = memory, check_id(user_id, "user id"), paths
        self.report = Report()

    def check(self) -> Iterator[int]:
        for path in self._paths:
            for item in self._read(path, self.report.skipped):
                count = len(item.entries) if isinstance(item, Conversation) else int(item.type == "message")
                self.report.found += count
                yield count

    def store(self) -> Iterator[int]:
        memory, user_id, report = self._memory, self._user_id, self.report
        for batch in self._batches():
            match batch[0]:
                case Message():
                    report.added += memory.archive.add(user_id, batch, replace=False)
                    yield len(batch)
                case SavedMessage():
                    report.added += restore.restore_messages(memory, user_id, batch)
                    yield len(batch)
                case SavedFact():
                    report.facts += restore.restore_facts(memory, user_id, batch)
                case SavedThread():
                    restore.restore_threads(memory, user_id, batch)
                case SavedAction():
                    restore.restore_actions(memory, user_id, batch)

    def unextracted(self) -> dict[int, restore.Source]:
        """The user's own stored messages from these files that extraction has not been given, by number."""
        done = extracted.marked(self._memory, self._user_id)
        found: dict[int, restore.Source] = {}
        for batch in self._batches():
            said = [
                (each.thread_id, each.id)
                for each in batch
                if isinstance(each, Message) and each.role == "user"
            ]
            known = restore.stored(self._memory, self._user_id, said)
            found |= {message.seq: source for source, message in known.items() if message.seq not in done}
        return found

    def _read(self, path: Path, skipped: Skipped) -> Iterator[Conversation | Saved]:
        records = file_records(path, skipped)
        if (first := next(records, None)) is None:
            raise InputError(f"{path} holds no conversations or messages.")
        if is_header(first.value):
            return read_backup(chain([first], records))
        return read_conversations(chain([first], records), Reading(self._memory.settings.zone, skipped))

    def _records(self, path: Path) -> Iterator[Message | Saved]:
        items = self._read(path, Skipped())
        identities = Identities(
            self._memory, self._user_id, datetime.fromtimestamp(path.stat().st_mtime, UTC)
        )
        for item in items:
            yield from identities.messages(item) if isinstance(item, Conversation) else [item]

    def _batches(self) -> Iterator[list[Any]]:
        """Runs of records of one type."""
        for path in self._paths:
            batch: list[Message | Saved] = []
            characters = 0
            for record in self._records(path):
                full = len(batch) >= BATCH_RECORDS or characters >= BATCH_CHARACTERS
                if batch and (full or type(record) is not type(batch[0])):
                    yield batch
                    batch, characters = [], 0
                batch.append(record)
                characters += len(getattr(record, "text", ""))
            if batch:
                yield batch
