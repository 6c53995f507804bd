"""Cuts a message into the passages that get a vector each.

Stored vectors are matched to passages by position, so a change here needs a new `encoding.FORMAT`.
"""

import math
import re

Span = tuple[int, int]

# A sentence or two embeds best. A long message gets longer passages, or its vectors would outweigh it.
_SHORTEST, _LONGEST, _GROWTH = 100, 400, 8

_SENTENCE = re.compile(r"\S.{0,299}?(?:[.!?…؟।](?=\s)|[。！？]|$)|\S.{0,299}(?=\s)|\S.{0,149}", re.MULTILINE)


def sentences(text: str) -> list[Span]:
    """Spans that cover all but white space. An endless sentence is cut between words, if it has any."""
    return [match.span() for match in _SENTENCE.finditer(text)]


def spans(text: str) -> list[Span]:
    """At least one span, each of whole sentences."""
    size = min(max(_GROWTH * math.sqrt(len(text)), _SHORTEST), _LONGEST)
    found: list[Span] = []
    for start, end in sentences(text):
        if found and end - found[-1][0] <= size:
            start = found.pop()[0]
        found.append((start, end))
    return found or [(0, len(text))]


def passages(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]
