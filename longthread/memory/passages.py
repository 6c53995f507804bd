"""Cuts a message into the passages that get a vector each."""

import re

from longthread.tokens import count_tokens

PASSAGE_TOKENS = 80

_SENTENCE = re.compile(r"\S.{0,239}?(?:[.!?…](?=\s)|[。！？]|$)|\S.{0,239}(?=\s)|\S.{0,119}", re.MULTILINE)


def sentences(text: str) -> list[tuple[int, int]]:
    """Spans that cover all but white space. An endless sentence is cut between words, if it has any."""
    return [match.span() for match in _SENTENCE.finditer(text)]


def spans(text: str) -> list[tuple[int, int]]:
    """At least one span, each of whole sentences."""
    found: list[tuple[int, int]] = []
    for start, end in sentences(text):
        if found and count_tokens(text[found[-1][0] : end]) <= PASSAGE_TOKENS:
            start = found.pop()[0]
        found.append((start, end))
    return found or [(0, len(text))]


def passages(text: str) -> list[str]:
    return [text[start:end] for start, end in spans(text)]
