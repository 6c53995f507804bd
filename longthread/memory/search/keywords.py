"""Words as the keyword index sees them: folded, stemmed and without stop words."""

import re
import threading
import unicodedata
from functools import lru_cache

import Stemmer

from longthread.memory.search.wordlists import IRREGULAR, STOP_WORDS

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul: no spaces, or particles joined to the word.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7af"
# `\w` leaves out the vowel signs of Indic scripts.
_LETTER = f"(?:[^\\W_{_UNSPACED}]|[\u0900-\u0963\u0966-\u0dff])"
_WORD = re.compile(f"([{_UNSPACED}]+)|({_LETTER}+)")
_NEGATION = re.compile(r"\b\w+n['’]t\b")
# Accents, and the optional vowel points of Hebrew and Arabic. The breve of й makes another letter.
_MARKS = re.compile("(?<!и)\u0306|[\u0300-\u0305\u0307-\u036f\u0591-\u05c7\u064b-\u065f\u00ad]")
_LIGATURES = str.maketrans({"œ": "oe", "æ": "ae", "ø": "o", "ł": "l", "đ": "d", "ı": "i"})
_LONGEST_WORD = 64

_STEMMERS = {
    # A short text does not tell its language, and a word must get the same stem wherever it stands.
    "LATIN": (Stemmer.Stemmer("english", 0), Stemmer.Stemmer("french", 0)),
    "CYRILLIC": (Stemmer.Stemmer("russian", 0),),
    "GREEK": (Stemmer.Stemmer("greek", 0),),
    "ARABIC": (Stemmer.Stemmer("arabic", 0),),
    "DEVANAGARI": (Stemmer.Stemmer("hindi", 0),),
}
_stemming = threading.Lock()


def fold(text: str) -> str:
    """Lower case, without accents; ё becomes е."""
    if text.isascii():
        return text.lower()
    bare = _MARKS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_LIGATURES)


def terms(text: str) -> list[str]:
    """The content words, in order. A script without spaces gives its pairs of characters."""
    found: list[str] = []
    for run, word in _WORD.findall(_NEGATION.sub(" ", fold(text))):
        if run:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
        elif word not in STOP_WORDS:
            found.append(_stem(word[:_LONGEST_WORD]))
    return found


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    if not word.isalpha() and any(map(str.isdigit, word)):
        return word
    word = IRREGULAR.get(word, word)
    with _stemming:
        for stemmer in _STEMMERS.get(unicodedata.name(word[0], "").partition(" ")[0], ()):
            word = stemmer.stemWord(word)
    return word
