"""Reads "last month", "mardi dernier" or "в прошлый вторник" as a span of time.

A general date parser takes tens of milliseconds a sentence and finds dates in ordinary words ("may", "sat",
"on"). Every turn comes through here, so these are plain patterns for English, French and Russian.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache

from dateutil.relativedelta import relativedelta

from longthread.memory.search.keywords import fold

Window = tuple[datetime, datetime]
_Days = tuple[date, date]

_MONTHS = (
    "january|jan|janvier|январ[ьяе]",
    "february|feb|fevrier|феврал[ьяе]",
    "march|mar|mars|март[ае]?",
    "april|apr|avril|апрел[ьяе]",
    "may|mai|ма[йяе]",
    "june|jun|juin|июн[ьяе]",
    "july|jul|juillet|июл[ьяе]",
    "august|aug|aout|август[ае]?",
    "september|sept?|septembre|сентябр[ьяе]",
    "october|oct|octobre|октябр[ьяе]",
    "november|nov|novembre|ноябр[ьяе]",
    "december|dec|decembre|декабр[ьяе]",
)
_WEEKDAYS = (
    "monday|lundi|понедельник",
    "tuesday|mardi|вторник",
    "wednesday|mercredi|сред[ау]",
    "thursday|jeudi|четверг",
    "friday|vendredi|пятниц[ау]",
    "saturday|samedi|суббот[ау]",
    "sunday|dimanche|воскресенье",
)
_SEASONS = (
    "winter|hiver|зим(?:а|ой|у)",
    "spring|printemps|весн(?:а|ой|у)",
    "summer|ete|летом?",
    "autumn|fall|automne|осенью?",
)
_UNITS = (
    "days?|jours?|день|дня|дней",
    "week-?ends?|выходны[ех]",
    "weeks?|semaines?|недел[ьиюея]",
    "months?|mois|месяц(?:а|е|ев)?",
    "years?|ans?|annees?|год[ау]?|лет",
)
_DAY, _WEEKEND, _WEEK, _MONTH, _YEAR = range(5)
_NUMBERS = (
    "an?|one|une?|один|одну",
    "two|(?:a )?couple(?: of)?|deux|дв[ае]|пару",
    "three|(?:a )?few|several|trois|quelques|три|несколько",
    "four|quatre|четыре",
    "five|cinq|пять",
    "six|шесть",
    "seven|sept|семь",
    "eight|huit|восемь",
    "nine|neuf|девять",
    "ten|dix|десять",
    "eleven|onze|одиннадцать",
    "twelve|douze|двенадцать",
)
_NAMED_DAYS = {
    "day before yesterday|avant[- ]hier|позавчера": -2,
    "day after tomorrow|apres[- ]demain|послезавтра": 2,
    "yesterday|last night|hier|вчера": -1,
    "today|tonight|this (?:morning|afternoon|evening)|aujourd.hui|ce (?:matin|soir)|сегодня": 0,
    "tomorrow|demain|завтра": 1,
}
_SHIFTS = {
    r"позапрошл\w+": -2,
    r"last|(?:this )?past|previous|derniere?|passee?|прошл\w+": -1,
    r"this|cette|cet?|эт(?:от|ом|ой|им|их|у|и)": 0,
    r"next|prochaine?|следующ\w+": 1,
}
_PARTS = {
    "day": r"(?P<day>\d\d?)(?:st|nd|rd|th|er|-?го)?",
    "month": f"(?P<month>{'|'.join(_MONTHS)})",
    "year": r"(?P<year>(?:19|20)\d\d)",
    "weekday": f"(?P<weekday>{'|'.join(_WEEKDAYS)})",
    "season": f"(?P<season>{'|'.join(_SEASONS)})",
    "unit": f"(?P<unit>{'|'.join(_UNITS)})",
    "count": rf"(?P<count>\d{{1,3}}|{'|'.join(_NUMBERS)})",
    "shift": f"(?P<shift>{'|'.join(_SHIFTS)})",
    "after": "(?P<shift>derniere?|passee?|prochaine?)",
    "in": "(?:in|during|of|since|early|late|mid|en|de|depuis|debut|fin|в|начале|конце|середине)",
    "named": f"(?P<named>{'|'.join(_NAMED_DAYS)})",
}
_RANGE = re.compile(r"\b(?:between|from|entre|du|между|с) (?:le )?(.{1,24}?) (?:and|to|et|au|и|по) (.{1,30})")
_GERMAN_OR_DUTCH = re.compile(r"\b(?:ich|ist|bin|und|nicht|wir|das|ik|het)\b")
_LONGEST_TEXT = 2000

_Found = dict[str, str]


def date_window(text: str, now: datetime) -> Window | None:
    """The days that the text names, from the first midnight to the one after the last, in `now`'s zone.

    A date without a year, or a bare weekday, is the latest one that has begun.
    """
    folded = " ".join(fold(text[:_LONGEST_TEXT]).split())
    if _GERMAN_OR_DUTCH.search(folded):
        folded = folded.replace("hier", "here")
    days = _range(folded, now.date()) or _read(folded, now.date())
    return days and (
        datetime.combine(days[0], time(), now.tzinfo),
        datetime.combine(days[1], time(), now.tzinfo),
    )


def _read(folded: str, today: date) -> _Days | None:
    for pattern, resolve in _rules():
        if match := pattern.search(folded):
            with suppress(ValueError, OverflowError):  # such as 31 February
                return resolve({name: part for name, part in match.groupdict().items() if part}, today)
    return None


def _range(folded: str, today: date) -> _Days | None:
    """In "between 11 and 15 August 2023", the first date takes what it lacks from the second."""
    if not (match := _RANGE.search(folded)) or not (last := _read(f"in {match[2]}", today)):
        return None
    opening = f"in {match[1]}"
    if match[1].isdigit() and len(match[1]) <= 2:
        opening = f"{match[1]}.{last[0].month}.{last[0].year}"
    first = _read(opening, today)
    if first and first[0] > last[0]:
        first = _read(opening, last[0])
    return first and (first[0], last[1])


def _which(word: str, patterns: tuple[str, ...] | dict[str, int]) -> int:
    number, pattern = next(item for item in enumerate(patterns) if re.fullmatch(item[1], word))
    return patterns[pattern] if isinstance(patterns, dict) else number


def _month(found: _Found) -> int:
    return int(found["month"]) if found["month"].isdigit() else _which(found["month"], _MONTHS) + 1


def _count(found: _Found) -> int:
    word = found.get("count", "1")
    return int(word) if word.isdigit() else _which(word, _NUMBERS) + 1


def _days(start: date, count: int = 1) -> _Days:
    return start, start + timedelta(count)


def _step(unit: int) -> relativedelta:
    if unit in (_MONTH, _YEAR):
        return relativedelta(months=1 if unit == _MONTH else 12)
    return relativedelta(days=1 if unit == _DAY else 7)


def _calendar_day(found: _Found, today: date) -> _Days:
    month, day = _month(found), int(found["day"])
    if month > 12:
        month, day = day, month
    latest = today.year - ((month, day) > (today.month, today.day))
    return _days(date(int(found.get("year", latest)), month, day))


def _part_of_year(found: _Found, today: date) -> _Days:
    month, length = (_month(found), 1) if "month" in found else (_which(found["season"], _SEASONS) * 3, 3)
    start = date(int(found.get("year", today.year)), 1, 1) + relativedelta(months=month - 1)
    span, year = relativedelta(months=length), relativedelta(years=1)
    if "year" not in found:
        shift = _which(found["shift"], _SHIFTS) if "shift" in found else None
        if start + year <= today:
            start += year
        if shift != 0 and start > today:
            start -= year
        if shift:
            start += year * (shift + (shift < 0 and start + span <= today))
    return start, start + span


def _whole_year(found: _Found, today: date) -> _Days:
    return date(int(found["year"]), 1, 1), date(int(found["year"]) + 1, 1, 1)


def _named_day(found: _Found, today: date) -> _Days:
    return _days(today + timedelta(_which(found["named"], _NAMED_DAYS)))


def _weekday(found: _Found, today: date) -> _Days:
    ahead = _which(found["weekday"], _WEEKDAYS) - today.weekday()
    shift = _which(found["shift"], _SHIFTS) if "shift" in found else None
    if shift is None:
        ahead = -(-ahead % 7)
    elif shift < 0:
        ahead = ahead % 7 + 7 * shift
    elif shift > 0:
        ahead = ahead % 7 or 7
    return _days(today + timedelta(ahead))


def _period(unit: int, day: date) -> _Days:
    """The calendar day, weekend, week, month or year that goes with the day."""
    monday = day - timedelta(day.weekday())
    if unit == _WEEKEND:
        return _days(monday + timedelta(5), 2)
    start = {_DAY: day, _WEEK: monday, _MONTH: day.replace(day=1), _YEAR: day.replace(month=1, day=1)}[unit]
    return start, start + _step(unit)


def _shifted(found: _Found, today: date) -> _Days:
    unit = _which(found["unit"], _UNITS)
    return _period(unit, today + _step(unit) * _which(found["shift"], _SHIFTS))


def _ago(found: _Found, today: date) -> _Days:
    unit = _which(found["unit"], _UNITS)
    day = today - _step(unit) * _count(found)
    # "Two weeks ago" is loose: the days around that one, whichever calendar week they are in.
    slack = {_WEEK: 3, _MONTH: 15}.get(unit)
    return _days(day - timedelta(slack), 2 * slack + 1) if slack else _period(unit, day)


def _until_now(found: _Found, today: date) -> _Days:
    return today - _step(_which(found["unit"], _UNITS)) * _count(found), today + timedelta(1)


@cache
def _rules() -> list[tuple[re.Pattern[str], Callable[[_Found, date], _Days]]]:
    """The most exact forms come first."""
    rules = (
        (r"{year}-(?P<month>\d\d)-{day}", _calendar_day),
        (r"{day}[./](?P<month>\d\d?)[./]{year}", _calendar_day),
        (r"(?!(?<!on )\d+ may [a-z]){day} (?:of )?{month}(?:\.?,? ?{year})?", _calendar_day),
        (r"{month}\.? (?:the )?{day}(?:, ?| ){year}", _calendar_day),
        (r"{month}\.? (?:the )?{day}", _calendar_day),
        (r"(?:{month}|{season}),? (?:of )?{year}", _part_of_year),
        (r"{named}", _named_day),
        (r"(?:{count} )?{unit} (?:ago|(?:тому )?назад)", _ago),
        (r"il y a {count} {unit}", _ago),
        (
            r"(?:(?:in|over|during|for) the (?:last|past)|за последн\w+) (?:{count} )?{unit}(?! of)",
            _until_now,
        ),
        (r"(?:last|past) {count} {unit}(?! of)", _until_now),
        (r"(?:ces|les) {count} dernie(?:rs|res) {unit}", _until_now),
        (r"{shift} {weekday}", _weekday),
        (r"{weekday} {after}", _weekday),
        (r"(?<!the )(?<!my ){shift} {unit}(?! of)", _shifted),
        (r"{unit} {after}", _shifted),
        (r"(?!this may){shift} (?:{month}|{season})", _part_of_year),
        (r"(?:{month}|{season}) {after}", _part_of_year),
        (r"{in}[ -]{month}", _part_of_year),
        (r"(?:on|во?) {weekday}", _weekday),
        (r"{in} {year}", _whole_year),
    )
    return [(re.compile(rf"\b{pattern.format_map(_PARTS)}\b"), resolve) for pattern, resolve in rules]
