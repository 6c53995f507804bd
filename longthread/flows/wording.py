"""Replies, from templates. No model writes them, so they say exactly what the engine did."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cache
from importlib.resources import files
from typing import TypeVar

import yaml
from babel.dates import format_date
from babel.lists import format_list
from babel.numbers import format_decimal

from longthread.flows.definition import ANY_LANGUAGE, Flow, Value
from longthread.flows.numbers import Unreadable, locale_of
from longthread.flows.progress import Position, collected, values_of
from longthread.flows.values import HIDDEN

PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
T = TypeVar("T")


@cache
def stock_wording() -> dict[str, dict[str, str]]:
    text = files(__package__).joinpath("wording.yaml").read_text(encoding="utf-8")
    return dict(yaml.load(text, yaml.BaseLoader))


def _fill(template: str, values: Mapping[str, str]) -> str:
    # One pass, so that braces in a user's answer stay text.
    filled = PLACEHOLDER.sub(lambda match: values.get(match[1], match[0]), template)
    # A Russian date ends in "г.", which then also ends the sentence.
    return filled.replace("г..", "г.")


@dataclass(frozen=True)
class Voice:
    """Speaks for one flow, or for none, in the user's language if the flow has it."""

    flow: Flow | None
    wanted: str

    @property
    def language(self) -> str:
        if self.flow is None:
            return self.wanted if self.wanted in stock_wording()["idle"] else "en"
        return self.wanted if self.wanted in self.flow.languages else self.flow.language

    def pick(self, text: Mapping[str, T]) -> T:
        return text.get(self.language) or text.get(ANY_LANGUAGE) or next(iter(text.values()))

    def stock(self, sentence: str, **values: str) -> str:
        own = self.flow.wording.get(sentence, {}) if self.flow else {}
        is_own = self.language in own or ANY_LANGUAGE in own
        return _fill(self.pick(own if is_own else stock_wording()[sentence]), values)

    def either(self, options: Iterable[str]) -> str:
        return format_list(list(options), "or", locale_of(self.language))


@dataclass(frozen=True)
class FlowVoice(Voice):
    flow: Flow

    @property
    def title(self) -> str:
        return self.pick(self.flow.title) if self.flow.title else self.flow.name.replace("_", " ")

    def label(self, name: str) -> str:
        labels = self.flow.slots[name].label
        return self.pick(labels)[0] if labels else name.replace("_", " ")

    def labels(self, names: Iterable[str]) -> str:
        return ", ".join(map(self.label, names))

    def show(self, name: str, value: Value) -> str:
        slot = self.flow.slots.get(name)
        return HIDDEN if slot and slot.sensitive else self._spell(name, value)

    def _spell(self, name: str, value: Value) -> str:
        slot, locale = self.flow.slots.get(name), locale_of(self.language)
        if isinstance(value, bool):
            return self.stock("affirmative" if value else "negative")
        if slot and slot.type == "date":
            return format_date(date.fromisoformat(str(value)), "long", locale)
        if slot and slot.type == "choice":
            return self.pick(slot.choices[str(value)])[0]
        # An integer may be a year or a code, which take no separators.
        if isinstance(value, float) or (slot and slot.type == "number"):
            pattern = "#,##0" if value == int(value) else "#,##0.00#############"
            return format_decimal(value, pattern, locale)
        return str(value)

    def pairs(self, values: Mapping[str, Value]) -> str:
        return ", ".join(f"{self.label(name)} – {self.show(name, value)}" for name, value in values.items())

    def say(self, text: Mapping[str, str], values: Mapping[str, Value]) -> str:
        return _fill(self.pick(text), {name: self.show(name, value) for name, value in values.items()})

    def complaint(self, name: str, problem: Unreadable) -> str:
        slot, label = self.flow.slots[name], self.label(name)
        if slot.invalid and problem.reason == "invalid":
            return self.pick(slot.invalid)
        details = {
            key: self._spell(name, detail) if key == "bound" else str(detail)
            for key, detail in problem.details.items()
        }
        label = label[0].upper() + label[1:]
        return self.stock(problem.reason, label=label, options=self._options(name), **details)

    def _options(self, name: str) -> str:
        return self.either(self._spell(name, key) for key in self.flow.slots[name].choices)

    def question(self, position: Position) -> str:
        frame, values = position.frame, values_of(self.flow, position.frame)
        if position.need == "offer":
            offered = {name: frame["offered"][name] for name in position.offered}
            return self.stock("offer", values=self.pairs(offered))
        if name := position.asked_slot:
            if ask := self.flow.slots[name].ask:
                return self.say(ask, values)
            options = self._options(name)
            return self.stock("ask", label=self.label(name) + (f" ({options})" if options else ""))
        if position.need == "amend":
            return self.stock("amend", labels=self.labels(collected(position.path)))
        if position.need == "confirm" and position.step.confirm:
            answers = f"{self.stock('affirmative')}/{self.stock('negative')}"
            return f"{self.say(position.step.confirm, values)} ({answers})"
        return ""


def choice_question(flows: list[Flow], language: str) -> str:
    voice = FlowVoice(flows[0], language)
    titles = (f"({index}) {FlowVoice(flow, voice.language).title}" for index, flow in enumerate(flows, 1))
    return voice.stock("choose", options=voice.either(titles))
