"""Reads JSON or JSON Lines one record at a time, so that memory does not grow with the file."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TextIO

from longthread.errors import InputError

MAX_RECORD_CHARACTERS = 100_000_000
_READ_CHARACTERS = 1 << 20
# A number, literal or escape that the buffer cuts short fails within this distance of its end.
_CUT_MARGIN = 16
# Files joined with `cat` keep their byte-order marks.
_BLANK = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)


@dataclass(frozen=True, slots=True)
class Record:
    value: Any
    place: str
    array: int
    """Which of the file's top-level arrays holds it, from 1; 0 if it stands alone."""


def read_records(stream: TextIO, name: str) -> Iterator[Record]:
    """Each top-level value, with the items of a top-level array taken one by one."""
    cursor, arrays = _Cursor(stream, name), 0
    while cursor.peek():
        if not cursor.take("["):
            place = cursor.place()
            yield Record(cursor.value(), place, 0)
            cursor.take(",")
            continue
        arrays += 1
        items = 0
        while not cursor.take("]"):
            items += 1
            place = f"{cursor.place()}, item {items}"
            yield Record(cursor.value(), place, arrays)
            if not cursor.take(",") and cursor.peek() != "]":
                raise cursor.malformed("Expecting ',' or ']'")


class _Cursor:
    def __init__(self, stream: TextIO, name: str) -> None:
        self._stream, self._name = stream, name
        self._buffer, self._position, self._line = "", 0, 1

    def place(self) -> str:
        return f"{self._name}, line {self._line}"

    def peek(self) -> str:
        """The next character that is not blank, or "" at the end."""
        while True:
            blank = _BLANK.match(self._buffer, self._position)
            self._advance(blank.end() if blank else self._position)
            if self._position < len(self._buffer) or not self._read_more():
                return self._buffer[self._position : self._position + 1]

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._position += found
        return found

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._position)
            except json.JSONDecodeError as error:
                cut = error.pos > len(self._buffer) - _CUT_MARGIN or error.msg.startswith("Unterminated")
                if not (cut and self._read_more()):
                    self._advance(error.pos)
                    raise self.malformed(error.msg.removesuffix(" at").removesuffix(" starting")) from None
            except RecursionError:
                raise InputError(f"{self.place()}: nested far deeper than any chat history is.") from None
            except ValueError:
                raise self.malformed("A number has thousands of digits") from None
            else:
                self._advance(end)
                return value

    def malformed(self, cause: str) -> InputError:
        if cause.startswith("Unterminated") or not self.peek():
            return InputError(f"{self.place()}: the file ends too early. Download or export it again.")
        found = self._buffer[self._position : self._position + 20]
        return InputError(f"{self.place()}: not valid JSON. {cause}, at {found!r}.")

    def _advance(self, position: int) -> None:
        self._line += self._buffer.count("\n", self._position, position)
        self._position = position

    def _read_more(self) -> bool:
        held = len(self._buffer) - self._position
        if held >= MAX_RECORD_CHARACTERS:
            raise InputError(
                f"{self.place()}: one record is over {MAX_RECORD_CHARACTERS:,} characters. "
                "Save the history as an array of conversations, or as JSON Lines."
            )
        # Doubling keeps the time spent on parsing a long record again in line with its length.
        more = self._stream.read(min(max(held, _READ_CHARACTERS), MAX_RECORD_CHARACTERS - held))
        if more:
            self._buffer, self._position = self._buffer[self._position :] + more, 0
        return bool(more)
