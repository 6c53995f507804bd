"""Comparing a value with the words that it came from, across case, accents and inflection."""

import re
import unicodedata
from os.path import commonprefix

_WORD = re.compile(r"\w+")
# Scripts that put no space between words, or join particles to them.
_UNSPACED = re.compile(r"[\u05d0-\u06ff\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_CYRILLIC = re.compile(r"[\u0400-\u04ff]")
_CASE_ENDING = re.compile(r"[аеиоуыьюяі]{0,2}(?:[вмх]|го|м[иу])?")
_TYPOGRAPHY = str.maketrans("’‘“”«»„–—‑", '\'\'"""""---')
_ARTICLES = frozenset(["a", "an", "the", "le", "la", "les", "l", "un", "une", "du", "de", "des"])


def _flat_character(character: str) -> str:
    base = character if _UNSPACED.match(character) else unicodedata.normalize("NFKD", character)[0]
    return base.lower()[0]


def flatten(text: str) -> str:
    """Lower case, without accents or typographic quotes. Each character keeps its position."""
    if text.isascii():
        return text.lower()
    return text.translate({ord(c): _flat_character(c) for c in set(text)}).translate(_TYPOGRAPHY)


def cue(pattern: str) -> re.Pattern[str]:
    """Matches the pattern as whole words in flattened text."""
    return re.compile(rf"(?<!\w)(?:{flatten(pattern)})(?!\w)")


def words(text: str) -> list[str]:
    return _WORD.findall(flatten(text))


def same_word(one: str, other: str, *, any_ending: bool = False) -> bool:
    """Equal but for an ending: olive and olives, Москва and Москве. Not Paris and Parma."""
    short, long = sorted((one, other), key=len)
    if one == other or not long.isalpha() or len(short) < 3:
        return one == other
    shared = len(commonprefix((short, long)))  # noqa: RUF071
    if any_ending:
        return shared >= max(4, len(short) - 2)
    if _CYRILLIC.match(long):
        # The shared part may reach into the endings: нов-ый, нов-ым.
        stems = range(max(2, shared - 1), shared + 1)
        return any(all(_CASE_ENDING.fullmatch(word[stem:]) for word in (short, long)) for stem in stems)
    return shared == len(short) and long[shared:] in ("s", "es", "x", "ing", "ed")


def locate(value: str, text: str, *, any_ending: bool = False) -> tuple[int, int] | None:
    """Where the text says every word of the value, or None if it lacks one."""
    flat, needle = flatten(text), flatten(value).strip()
    if _UNSPACED.search(needle):
        start = flat.find(needle)
        return (start, start + len(needle)) if start >= 0 else None
    flat = _UNSPACED.sub(" ", flat)
    if needle and (exact := re.search(rf"(?<!\w){re.escape(needle)}(?!\w)", flat)):
        return exact.span()
    spans = []
    for word in _WORD.findall(needle):
        found = (m.span() for m in _WORD.finditer(flat) if same_word(word, m.group(), any_ending=any_ending))
        if (span := next(found, None)) is None:
            return None
        spans.append(span)
    return (min(spans)[0], max(spans)[1]) if spans else None


def same_value(one: str, other: str) -> bool:
    # Signs tell C from C++ and C#, and A+ from A-.
    first, second = (
        [word for word in re.findall(r"\w+(?:[+#]+|-(?!\w))?", flatten(value)) if word not in _ARTICLES]
        for value in (one, other)
    )
    if not first or not second:
        return flatten(one) == flatten(other)
    return len(first) == len(second) and all(map(same_word, first, second))
