"""Numbers as people type them: "1 500,50", "€1,500.50", "2k", "trois"."""

import re
from decimal import Decimal

from babel import Locale, localedata
from babel.numbers import get_decimal_symbol, get_group_symbol

from longthread.language import fold

_SCALES = {
    10**2: "hundred",
    10**3: "k|thousand|grand|mille|mil|tausend|к|тыс|тысяч[аи]?",
    10**6: "mln|millions?|millionen|mio|millón|millones|млн|миллион(?:а|ов)?",
    10**9: "bn|billion|milliards?|млрд",
}
NUMBER = re.compile(
    r"(?<![\w.,])(?P<sign>[-−](?=\d|[$€£]\d))?[$€£]?"
    r"(?P<digits>\d{1,3}(?:[ \u00a0\u202f'’]\d{3}(?!\d))+(?:[.,]\d+)?|\d+(?:[.,]\d+)*|[.,]\d+)"
    rf"(?:\s?(?P<scale>{'|'.join(_SCALES.values())})\b)?",
    re.IGNORECASE,
)
_SPELLED = {
    word: number
    for words in (
        "zero one two three four five six seven eight nine ten eleven twelve",
        "zéro un/une deux trois quatre cinq six sept huit neuf dix onze douze",
        "ноль один/одна два/две три четыре пять шесть семь восемь девять десять одиннадцать двенадцать",
        "null eins zwei drei vier fünf sechs sieben acht neun zehn elf zwölf",
        "cero uno/una dos tres cuatro cinco seis siete ocho nueve diez once doce",
    )
    for number, forms in enumerate(fold(words).split())
    for word in forms.split("/")
}
_MAX_DIGITS = 15  # What a JSON number holds exactly.


class Unreadable(ValueError):
    """A value cannot be accepted. `reason` names the sentence that says why, and `details` fill it."""

    def __init__(self, reason: str, **details: str | float) -> None:
        super().__init__(reason)
        self.reason, self.details = reason, details


def locale_of(language: str) -> Locale:
    return Locale.parse(language if localedata.exists(language) else "en")


def read_number(text: str, language: str) -> Decimal:
    """The one number in the text. Words around it, such as a unit, do not matter."""
    if (spelled := _SPELLED.get(fold(text).strip(" .!"))) is not None:
        return Decimal(spelled)
    found = list(NUMBER.finditer(text))
    if len(found) != 1 or sum(map(str.isdigit, text)) > _MAX_DIGITS:
        raise Unreadable("not_number")
    match = found[0]
    if re.search(r"\d", text[: match.start()] + text[match.end() :]):
        raise Unreadable("not_number")
    unit = (match["scale"] or "").lower()
    scale = next((n for n, words in _SCALES.items() if re.fullmatch(words, unit)), 1)
    if re.match(r"m\b", text[match.end() :], re.IGNORECASE):  # Metres, minutes or millions.
        raise Unreadable("not_number")
    number = _read_digits(re.sub(r"[^\d.,]", "", match["digits"]), language) * scale
    return -number if match["sign"] else number


def _read_digits(digits: str, language: str) -> Decimal:
    marks = re.findall("[.,]", digits)
    if not marks:
        return Decimal(digits)
    whole, _, tail = digits.rpartition(marks[-1])
    if len(marks) > 1:
        is_decimal = marks[-1] != marks[0]
    elif len(tail) != 3 or not 0 < len(whole) <= 3 or whole.startswith("0"):
        is_decimal = True
    else:
        # Only the language tells what "1,500" is.
        is_decimal = marks[0] == get_decimal_symbol(locale_of(language))
        if not is_decimal and marks[0] != get_group_symbol(locale_of(language)):
            raise Unreadable("unclear_number")
    if not is_decimal:
        whole, tail = digits, "0"
    if not re.fullmatch(r"\d*|\d{1,3}(?:([.,])(?:\d{2,3}\1)*\d{3})", whole):
        raise Unreadable("unclear_number")
    return Decimal(f"0{re.sub('[.,]', '', whole)}.{tail}")
