"""Reading a slot's value from the user's words, and checking it."""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date, timedelta
from typing import Any

from longthread.flows.dates import Lean, read_bound, read_date
from longthread.flows.definition import Slot, Value, every
from longthread.flows.numbers import Unreadable, read_number
from longthread.language import fold, yes_or_no

HIDDEN = "••••"
MAX_TEXT_CHARACTERS = 200
MAX_SENTENCES_CHARACTERS = 4000
EMAIL = re.compile(r"(?<![\w.%+'-])\w[\w.%+'-]{0,63}@(?:[^\W_][\w-]{0,62}\.)+[^\W\d_]{2,}(?![\w@])")

_ORDINALS = (
    "1|first|premier|premiere|перв(?:ыи|ая|ое|ую)|erste[rns]?|primer[oa]",
    "2|second|deuxieme|seconde|втор(?:ои|ая|ое|ую)|zweite[rns]?|segund[oa]",
    "3|third|troisieme|трет(?:ии|ья|ье|ью)|dritte[rns]?|tercer[oa]",
)
_NEGATION = re.compile(
    r"\b(?:not|don't(?: want| need| like)?|instead of|rather than|from|"
    r"pas|au lieu d[eu]|не|вместо|nicht|statt)"
    r" (?:(?:the|a|le|la|de) |l')?$"
)
_SAVED_AS: dict[str, tuple[type, ...]] = {"integer": (int,), "number": (int, float), "yes_no": (bool,)}


def read_value(slot: Slot, text: str, languages: list[str], today: date) -> Value:
    """The value that the text gives the slot. The user's language comes first in `languages`."""
    text = " ".join(unicodedata.normalize("NFC", text).split())
    if len(text) > MAX_SENTENCES_CHARACTERS:
        raise Unreadable("too_long", limit=_longest(slot))
    value = _read(slot, text, languages, today)
    check_value(slot, value, today)
    return value


def _read(slot: Slot, text: str, languages: list[str], today: date) -> Value:
    match slot.type:
        case "integer" | "number":
            number = read_number(text, languages[0])
            return int(number) if number == int(number) else float(number)
        case "date":
            return read_date(text, languages, today, _lean(slot, today)).isoformat()
        case "choice":
            if text in slot.choices:
                return text
            named = find_choices(slot, text)
            # Where the choices are figures themselves, "2" is not "the second".
            if not named and not any(map(str.isdigit, slot.choices)):
                named = pick_by_order(list(slot.choices), text)
            return _only(named, "not_choice")
        case "yes_no":
            answer = {"true": True, "false": False}.get(text.lower(), yes_or_no(text))
            if answer is None:
                raise Unreadable("not_yes_no")
            return answer
        case "email":
            return _only(EMAIL.findall(text), "not_email")
    return text


def _only(found: list[str], reason: str) -> str:
    if len(set(found)) != 1:
        raise Unreadable(reason)
    return found[0]


def _lean(slot: Slot, today: date) -> Lean:
    if slot.max is None or read_bound(slot.max, today) > today:
        return "future"
    is_recent = slot.min is not None and today - read_bound(slot.min, today) <= timedelta(days=5 * 366)
    return "past" if is_recent else "birth"


def _longest(slot: Slot) -> int:
    if slot.type == "text" and slot.max is not None:
        return min(int(slot.max), MAX_SENTENCES_CHARACTERS)
    return MAX_SENTENCES_CHARACTERS if slot.sentences else MAX_TEXT_CHARACTERS


def find_choices(slot: Slot, text: str) -> list[str]:
    """The choices that the text names and does not turn down: "premium, not basic" names one."""
    folded, spans = fold(text), []
    for key, labels in slot.choices.items():
        for label in {key.replace("_", " "), *every(labels)}:
            # Russian adjectives change their last two letters: "базовый", "базовую".
            stem = re.sub(r"(?<=[а-я]{3})(?:ыи|ии|ои|ая)$", r"\\w{2,3}", re.escape(fold(label)))
            spans += [(*match.span(), key) for match in re.finditer(rf"(?<!\w){stem}(?!\w)", folded)]
    return list(
        dict.fromkeys(
            key
            for start, end, key in sorted(spans)
            if not any(s <= start and end <= e and e - s > end - start for s, e, _ in spans)
            and not _NEGATION.search(folded[max(0, start - 30) : start])
        )
    )


def pick_by_order(options: Iterable[str], text: str) -> list[str]:
    """The option that "2" or "the second one" means, if that is all the text says."""
    shape = r"(?:(?:the|le|la|der|die|das|el|option|number) )?(?:{})(?: one| option| вариант)?(?:,? please)?"
    folded = fold(text).strip(" .!")
    return [
        option
        for index, option in enumerate(options)
        if re.fullmatch(shape.format(_ORDINALS[index] if index < len(_ORDINALS) else index + 1), folded)
    ]


def check_value(slot: Slot, value: Value, today: date | None) -> None:
    """Raise `Unreadable` unless the slot can hold the value. Without `today`, dates have no bounds."""
    if type(value) not in _SAVED_AS.get(slot.type, (str,)):
        raise Unreadable("not_whole" if slot.type == "integer" else "invalid")
    if slot.type == "choice" and value not in slot.choices:
        raise Unreadable("not_choice")
    if slot.type == "email" and not EMAIL.fullmatch(str(value)):
        raise Unreadable("not_email")
    if slot.type == "text":
        if len(str(value)) > _longest(slot):
            raise Unreadable("too_long", limit=_longest(slot))
        if len(str(value)) < int(slot.min or 1):
            raise Unreadable("invalid")
    elif slot.type != "date" or today:
        _check_bounds(slot, value, today or date.min)
    if slot.pattern and not slot.pattern.fullmatch(str(value)):
        raise Unreadable("invalid")
    try:
        is_valid = (argument := typed(slot, value)) is not None and (not slot.check or slot.check(argument))
    except ValueError:
        is_valid = False
    if not is_valid:
        raise Unreadable("invalid")


def _check_bounds(slot: Slot, value: Any, today: date) -> None:
    low, high = ("too_early", "too_late") if slot.type == "date" else ("too_small", "too_large")
    if slot.min is not None and value < (limit := read_constant(slot, slot.min, today)):
        raise Unreadable(low, bound=limit)
    if slot.max is not None and value > (limit := read_constant(slot, slot.max, today)):
        raise Unreadable(high, bound=limit)


def read_constant(slot: Slot, text: str, today: date) -> Value:
    """A bound, default or compared value as the definition spells it. Raises ValueError."""
    match slot.type:
        case "integer":
            return int(text)
        case "number":
            return float(text)
        case "date":
            return read_bound(text, today).isoformat()
        case "yes_no":
            return _read(slot, text, ["en"], today)
        case "choice" if text not in slot.choices:
            raise Unreadable("not_choice")
    return text


def typed(slot: Slot, value: Value) -> Any:
    """The value as the user's Python code gets it."""
    return date.fromisoformat(str(value)) if slot.type == "date" else value
