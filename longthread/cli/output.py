"""Printing that keeps users' and models' text from acting on the terminal."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: str) -> str:
    """The text without control characters, which could move the cursor or set the clipboard."""
    return _CONTROL.sub("", text)
