"""Keeping sensitive values out of the archive, the window and prompts, even when they are mistyped."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from longthread.flows.commands import Command
from longthread.flows.definition import Flow, Slot
from longthread.flows.numbers import Unreadable
from longthread.flows.progress import Position, Progress
from longthread.flows.reconcile import current
from longthread.flows.values import HIDDEN, MAX_SENTENCES_CHARACTERS, read_value
from longthread.guide import phrases
from longthread.guide.answers import DIGIT_RUN, find_answers, shaped_spans

_WORD_WITH_DIGIT = re.compile(r"(?<!\S)(?=\S*\d)\S{3,}")
_SECRET_DIGITS = 12  # More than a date, a sum or most telephone numbers have.


def asked_secret(position: Position | None) -> Slot | None:
    """The sensitive slot that the current step still lacks, if any."""
    slots = [position.flow.slots[name] for name in position.missing] if position else []
    return next((slot for slot in slots if slot.sensitive), None)


def mask(
    flows: Mapping[str, Flow], progress: Progress | None, text: str, commands: Sequence[Command], today: date
) -> str:
    guarded = [flow for flow in flows.values() if any(slot.sensitive for slot in flow.slots.values())]
    if not guarded or _only_steers(text):
        return text
    position, frames = current(flows, progress), progress["frames"] if progress else []
    in_play = {frame["flow"] for frame in frames} | {c.name for c in commands if c.op == "start"}
    sets = [command for command in commands if command.op == "set" and command.value.strip()]
    secrets: set[str] = set()
    given: set[str] = set()
    for flow in guarded:
        names = {name for name, slot in flow.slots.items() if slot.sensitive}
        if flow.name in in_play:
            given |= {command.value for command in sets if command.name in names}
        for frame in frames:
            secrets |= {
                str(v) for n, v in frame["slots"].items() if n in names and frame["flow"] == flow.name
            }
        at = position if position and position.flow is flow else None
        secrets.update(_volunteered(flow, at, text, today, is_in_play=flow.name in in_play))
    if slot := asked_secret(position):
        suspects = [*DIGIT_RUN.findall(text), *_WORD_WITH_DIGIT.findall(text)]
        harmless = [command.value for command in sets if command.value not in given]
        secrets |= {
            s for s in suspects if len(s) > 2 and not any(s.strip(".,") in value for value in harmless)
        }
        # Nothing tells which words of a sentence are the secret if it has no shape.
        if slot.type == "text" and not slot.pattern and not commands and not phrases.is_question(text):
            return HIDDEN
    # A model may hand over a value in another form than the user's, and then there is no finding it.
    if any(value != HIDDEN and not _any_spacing(value).search(text) for value in given):
        return HIDDEN
    for secret in sorted((secrets | given) - {""}, key=len, reverse=True):
        text = _any_spacing(secret).sub(HIDDEN, text)
    return text


def _only_steers(text: str) -> bool:
    gist = phrases.core(text)
    is_move = phrases.GO_BACK.fullmatch(gist) or phrases.CARRY_ON.fullmatch(gist)
    is_cancel = phrases.cancels(text, []) and not phrases.SEPARATOR.search(gist)
    return bool(is_move or is_cancel)


def without_strays(flows: Mapping[str, Flow], commands: Sequence[Command], today: date) -> list[Command]:
    """The commands, less any card number or the like that was typed into a slot that is shown and kept."""
    slots = [(name, slot) for flow in flows.values() for name, slot in flow.slots.items()]
    guarded = [slot for _, slot in slots if slot.sensitive]
    exempt = {name for name, slot in slots if slot.sensitive or (slot.pattern and not slot.sentences)}

    def hide(run: re.Match[str]) -> str:
        is_long = sum(map(str.isdigit, run[0])) >= _SECRET_DIGITS
        return HIDDEN if is_long and any(_is_shaped(slot, run[0], today) for slot in guarded) else run[0]

    return [
        c if c.name in exempt else c.model_copy(update={"value": DIGIT_RUN.sub(hide, c.value)})
        for c in commands
    ]


def _any_spacing(secret: str) -> re.Pattern[str]:
    """The secret however it is grouped, with any digits that run on from it."""
    letters = [re.escape(letter) for letter in secret if letter not in " \u00a0\n.-"] or [re.escape(secret)]
    body = r"[\s.-]{0,3}".join(letters)
    return re.compile(body if len(letters) >= _SECRET_DIGITS else rf"(?<!\w){body}(?!\w)", re.IGNORECASE)


def _volunteered(
    flow: Flow, position: Position | None, text: str, today: date, *, is_in_play: bool
) -> Iterator[str]:
    languages = sorted(flow.languages)
    answers = find_answers(flow, position, text[:MAX_SENTENCES_CHARACTERS], flow.language, today)
    for name, slot in flow.slots.items():
        if not slot.sensitive:
            continue
        # Outside its flow, a slot's type or label alone would hide every date and every "my code is …".
        if is_in_play and name in answers and not phrases.is_question(text):
            yield answers[name]
        if is_in_play and slot.type == "text":
            yield from shaped_spans(slot, text, languages)
        for run in DIGIT_RUN.findall(text):
            is_long = sum(map(str.isdigit, run)) >= _SECRET_DIGITS
            if is_long and (is_in_play or run in answers.get(name, "") or _is_shaped(slot, run, today)):
                yield run


def _is_shaped(slot: Slot, text: str, today: date) -> bool:
    """Whether it is a value of the slot, or would be but for the slot's `check`."""
    try:
        read_value(slot.model_copy(update={"check": None}), text, ["en"], today)
    except Unreadable:
        return False
    return slot.pattern is not None
