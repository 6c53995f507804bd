"""Fits recalled messages into the prompt."""

import json
from collections.abc import Sequence
from datetime import tzinfo

from longthread.memory.records import Hit


def render(hits: Sequence[Hit], zone: tzinfo) -> str:
    """One dated line a message, oldest first. No text can start a line or a tag of its own."""
    return "\n".join(_line(hit, zone) for hit in sorted(hits, key=lambda hit: (hit.time, hit.seq)))


def _line(hit: Hit, zone: tzinfo) -> str:
    speaker = f"{hit.role} {_quote(hit.name)}" if hit.name else hit.role
    return f"[{hit.time.astimezone(zone):%Y-%m-%d %a %H:%M}] {speaker}: {_quote(hit.text)}"


_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<\x85\u2028\u2029"}


def _quote(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).translate(_ESCAPES)
