"""The usual spellings of a time. One that could mean two things is refused."""

import re
from contextlib import suppress
from datetime import UTC, datetime, tzinfo

from dateutil import parser, tz

from longthread.errors import InputError
from longthread.memory.validation import check_time

# From 1973 to 2100: a range narrow enough to tell seconds from milli-, micro- and nanoseconds.
_EARLIEST, _LATEST = 1e8, 4.1e9
_YEAR_FIRST = re.compile(r"\d{4}\D")
_DOTTED = re.compile(r"\d\d?\.\d\d?\.\d{4}")
# JavaScript writes "GMT+0100 (Central European Time)", whose sign dateutil would reverse.
_JAVASCRIPT_ZONE = re.compile(r"(?:GMT|UTC)(?=[+-]\d)|\(.*\)$")
_MAX_CHARACTERS = 100


def read_time(value: object, zone: tzinfo) -> datetime | None:
    text = "" if value is None else str(value).strip()
    if text.lower() in ("", "0", "0.0", "nan", "null", "n/a"):
        return None
    return check_time(_since_1970(text) or _written(text) or text, zone)


def _since_1970(text: str) -> datetime | None:
    with suppress(ValueError):
        for per_second in (1, 1e3, 1e6, 1e9):
            if _EARLIEST <= (seconds := float(text) / per_second) < _LATEST:
                return datetime.fromtimestamp(seconds, UTC)
    return None


def _written(text: str) -> datetime | None:
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    if len(text) > _MAX_CHARACTERS or text.replace(".", "", 1).isdigit():
        return None
    orders = [False] if _YEAR_FIRST.match(text) else [True] if _DOTTED.match(text) else [False, True]
    try:
        # Two different defaults show up a date that lacks its year, month or day.
        readings = {
            parser.parse(_JAVASCRIPT_ZONE.sub("", text), default=default, dayfirst=order, tzinfos=_zone)
            for order in orders
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 3))  # noqa: DTZ001
        }
    except (ValueError, OverflowError):
        return None
    if len(readings) > 1:
        raise InputError(
            f"The time {text!r} could be more than one date. Write it year first, as in 2026-03-01 09:00."
        )
    return readings.pop()


def _zone(name: str | None, offset: int | None) -> tzinfo | None:
    if name and offset is None:
        raise ValueError("abbreviations such as CST stand for several zones")
    return None if offset is None else tz.tzoffset(name, offset)
