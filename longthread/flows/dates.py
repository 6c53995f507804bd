"""Dates as people type them: "3 mars", "March 3rd, 2027", "03.03.2027", "завтра"."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Literal

from longthread.flows.numbers import Unreadable, locale_of

Lean = Literal["past", "future", "birth"]
"""Which year a date without one is in. A date far in the past, such as a birth, must give its year."""

_NUMERIC = r"(?<![\d./-])(?:\d{4}[-/.]\d{1,2}[-/.]\d{1,2}|\d{1,2}[-/.]\d{1,2}[-/.](?:\d{4}|\d{2}))(?!\d)"
_DAY_AND_MONTH = re.compile(r"(\d{1,2})[-/.](\d{1,2})(?:[-/.](\d{4}|\d{2}))?")
_RELATIVE = (
    r"day after tomorrow|day before yesterday|today|tomorrow|yesterday|aujourd['’]hui|après-demain|demain|"
    r"avant-hier|hier|сегодня|послезавтра|завтра|позавчера|вчера|heute|übermorgen|morgen|vorgestern|gestern|"
    r"hoy|pasado mañana|mañana|anteayer|ayer|oggi|domani|ieri|hoje|amanhã|ontem|"
    r"(?:in|dans|через) \w+ (?:days?|weeks?|months?|jours?|semaines?|mois|дн\w+|день|недел\w+|месяц\w*)|"
    r"\w+ (?:days?|weeks?) ago|il y a \w+ (?:jours?|semaines?)|\w+ (?:дн\w+|недел\w+) назад"
)
_NEXT = r"next|prochain|следующ\w+|nächsten|próximo"
_LAST = r"last|dernier|прошл\w+|letzten|pasado"
_BOUND = re.compile(r"today(?:\s*([+-])\s*(\d{1,4})\s*([dy]))?")


def read_bound(text: str, today: date) -> date:
    """A date in a definition: "2027-03-01", "today", "today+90d" or "today-18y"."""
    if not (match := _BOUND.fullmatch(text)):
        return date.fromisoformat(text)
    amount = int(match[1] + match[2]) if match[1] else 0
    if match[3] != "y":
        return today + timedelta(days=amount)
    return today.replace(year=today.year + amount, day=min(today.day, 28) if today.month == 2 else today.day)


@cache
def _date_pattern(languages: frozenset[str]) -> re.Pattern[str]:
    months, weekdays = set(), set()
    for locale in map(locale_of, languages):
        for context in ("format", "stand-alone"):
            for width in ("wide", "abbreviated"):
                months |= {name.rstrip(".") for name in locale.months[context][width].values()}
        # Russian declines them: "в пятницу".
        weekdays |= {re.sub("а$", "[ау]", name) for name in locale.days["format"]["wide"].values()}
    month = rf"(?:{'|'.join(map(re.escape, sorted(months, key=len, reverse=True)))})\b\.?"
    day = r"\d{1,2}(?!\d)(?:st|nd|rd|th|er|-?го|-?е|\.)?"
    year = r"(?:,? (?:de )?\d{4}(?: ?(?:года|г\b\.?))?| '?\d{2}(?=[.!]?$))?"
    weekday = rf"(?:(?:{_NEXT}|{_LAST}) )?(?:{'|'.join(sorted(weekdays))})(?: (?:{_NEXT}|{_LAST}))?"
    written = rf"(?:(?:{weekday}),? )?(?:the )?(?:{day} (?:of |de )?{month}|{month} (?:the )?{day}){year}"
    return re.compile(rf"{_NUMERIC}|\b(?:{written}|(?:{_RELATIVE}|{weekday})\b)", re.IGNORECASE)


def find_dates(text: str, languages: Iterable[str]) -> list[re.Match[str]]:
    return list(_date_pattern(frozenset({"en", *languages})).finditer(text))


def read_date(text: str, languages: list[str], today: date, lean: Lean) -> date:
    """The one date in the text. The user's language comes first in `languages`."""
    found = find_dates(text, languages)
    if len(found) > 1:
        raise Unreadable("not_date")
    text = (found[0][0] if found else text).strip(" .!")
    try:
        if re.fullmatch(r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}", text):
            return date(*map(int, re.split("[-/.]", text)))
        if match := _DAY_AND_MONTH.fullmatch(text):
            return _read_figures(match, languages[0], today, lean)
    except Unreadable:
        raise
    except ValueError:
        raise Unreadable("not_date") from None
    # dateparser would make a day and a month out of a bare "3" or "2027".
    if not re.search(r"[^\W\d]", text):
        raise Unreadable("not_date")
    if re.search(rf"\b(?:{_LAST})\b", text, re.IGNORECASE) and found and "mañana" not in text:
        lean = "past"
    if found and "mañana" not in text:
        text = re.sub(rf"\b(?:{_NEXT}|{_LAST})\b", "", text, flags=re.IGNORECASE)
    return _read_words(text, languages, today, lean, is_certain=bool(found))


def _read_figures(match: re.Match[str], language: str, today: date, lean: Lean) -> date:
    day, month = int(match[1]), int(match[2])
    if month > 12:
        day, month = month, day
    elif day <= 12 and day != month and not locale_of(language).date_formats["short"].pattern.startswith("d"):
        # English is written both ways round, and the language does not tell the country.
        raise Unreadable("unclear_date")
    if match[3]:
        year = int(match[3]) + (2000 if len(match[3]) == 2 else 0)
        return date(
            year - 100 if len(match[3]) == 2 and lean != "future" and year > today.year else year, month, day
        )
    if lean == "birth":
        raise Unreadable("no_year")
    if lean == "past":
        return date(today.year - ((month, day) > (today.month, today.day)), month, day)
    return date(today.year + ((month, day) < (today.month, today.day)), month, day)


def _read_words(text: str, languages: list[str], today: date, lean: Lean, *, is_certain: bool) -> date:
    from dateparser.data.languages_info import language_order
    from dateparser.date import DateDataParser  # Takes a third of a second.

    parser = DateDataParser(
        languages=[language for language in dict.fromkeys([*languages, "en"]) if language in language_order],
        use_given_order=True,
        settings={
            "RELATIVE_BASE": datetime.combine(today, time(12)),
            "PREFER_DATES_FROM": "future" if lean == "future" else "past",
            "PARSERS": ["relative-time", "absolute-time"],
            "REQUIRE_PARTS": [] if is_certain else ["day", "month"],
        },
    )
    try:
        parsed = parser.get_date_data(text)
    except (ValueError, OverflowError):
        raise Unreadable("not_date") from None
    if parsed.date_obj is None or (parsed.period != "day" and not is_certain):
        raise Unreadable("not_date")
    day = parsed.date_obj.date()
    figures = [int(figure) for figure in re.findall(r"\d+", text)]
    # It reads "31 February" as a day in 2031.
    if figures and day.day not in figures and not re.fullmatch(_RELATIVE, text, re.IGNORECASE):
        raise Unreadable("not_date")
    if lean == "birth" and len(figures) < 2:
        raise Unreadable("no_year")
    # Today's own date, given without a year, is neither next year's nor last year's.
    is_today = is_certain and len(figures) == 1 and (day.month, day.day) == (today.month, today.day)
    return today if is_today else day
