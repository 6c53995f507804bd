"""Comparing a value with the words that it came from, across case, accents and inflection."""

import re
import unicodedata
from os.path import commonprefix

_WORD = re.compile(r"\w+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_INFLECTED = re.compile(r"[\u0370-\u04ff]")
_TYPOGRAPHY = str.maketrans("’‘“”«»„–—‑", '\'\'"""""---')


def _fold_character(character: str) -> str:
    base = character if _UNSPACED.match(character) else unicodedata.normalize("NFKD", character)[0]
    return base.lower()[0]


def fold(text: str) -> str:
    """Lower case, without accents or typographic quotes. Each character keeps its position."""
    if text.isascii():
        return text.lower()
    return text.translate({ord(c): _fold_character(c) for c in set(text)}).translate(_TYPOGRAPHY)


def words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def same_word(one: str, other: str) -> bool:
    """Equal but for an ending: olive and olives, Москва and Москве. Not Paris and Parma."""
    if one == other:
        return True
    short, long = sorted((one, other), key=len)
    if not long.isalpha() or len(short) < 3:
        return False
    shared = len(commonprefix((short, long)))  # noqa: RUF071
    if _INFLECTED.match(long):
        return shared >= max(3, len(short) - 2, len(long) - 3) or (len(long) == 3 and shared == 2)
    return shared == len(short) and long[shared:] in ("s", "es", "x", "ing", "ed")


def locate(value: str, text: str) -> tuple[int, int] | None:
    """Where the text says every word of the value, or None if it lacks one."""
    folded = fold(text)
    needle = fold(value).strip()
    boundary = "" if _UNSPACED.search(needle) else r"(?<!\w)"
    exact = re.search(boundary + re.escape(needle) + boundary.replace("<", ""), folded)
    if exact:
        return exact.span() if needle else None
    spans = []
    for word in _WORD.findall(needle):
        span = next((m.span() for m in _WORD.finditer(folded) if same_word(word, m.group())), None)
        if span is None:
            return None
        spans.append(span)
    return (min(spans)[0], max(spans)[1]) if spans else None


_ARTICLES = frozenset(["a", "an", "the", "le", "la", "les", "l", "un", "une", "du", "de", "des"])


def same_value(one: str, other: str) -> bool:
    # Signs tell C from C++ and C#, and A+ from A-.
    first, second = (
        [word for word in re.findall(r"\w+(?:[+#]+|-(?!\w))?", fold(value)) if word not in _ARTICLES]
        for value in (one, other)
    )
    if not first or not second:
        return fold(one) == fold(other)
    return len(first) == len(second) and all(map(same_word, first, second))
