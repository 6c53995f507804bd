"""Works out everything that must go with the messages and facts that a user wants forgotten."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

from longthread.memory.facts.words import fold, locate
from longthread.memory.records import Fact, Message
from longthread.memory.search.keywords import terms

Source = tuple[str, str]

# Codes (zq-plum, 4B, a@b.c) and capitalised words inside a sentence identify a text on their own.
_CODE = re.compile(r"\w+(?:[-_@./]\w+)+|\w*\d\w*")
_NAME = re.compile(r"(?<=[\w,] )[^\W\d_]{3,}")


@dataclass(frozen=True, slots=True)
class Erasure:
    messages: list[Message]
    facts: list[Fact]
    detached: list[Fact]
    """Facts that stay, without the quote or source that goes."""


def source_of(message: Message) -> Source:
    return message.thread_id, message.id


def plan(
    archive: Callable[[], Iterable[Message]],
    known: Sequence[Fact],
    chosen: Sequence[Message],
    fact_ids: Collection[str],
    dialogue: Collection[Source] = (),
) -> Erasure:
    """`archive` streams the user's messages in order. `dialogue` goes too, but is not searched for echoes."""
    named = set(map(source_of, chosen))
    going = [f for f in known if f.id in fact_ids or (f.sources and named.issuperset(f.sources))]
    roots = named | {source for fact in going for source in fact.sources}
    everything = list(archive())
    originals = [message for message in everything if source_of(message) in roots]
    gone = roots | set(dialogue)
    gone |= _replies(everything, gone)
    # Of a message that goes for one fact's sake, the user asked to forget only that fact.
    staying = [fact for fact in known if fact not in going]
    echoes = _Echoes(originals, going, staying, [m for m in everything if source_of(m) not in gone])
    doomed = [message for message in everything if source_of(message) in gone or echoes.repeats(message)]
    detached = [_detach(fact, gone) for fact in staying if gone.intersection(fact.sources)]
    return Erasure(doomed, going, detached)


def _replies(everything: Sequence[Message], gone: Collection[Source]) -> set[Source]:
    replies, answering = set(), {}
    for message in everything:
        if message.role == "user":
            answering[message.thread_id] = source_of(message) in gone
        elif answering.get(message.thread_id):
            replies.add(source_of(message))
    return replies


def _detach(fact: Fact, gone: Collection[Source]) -> Fact:
    sources = tuple(source for source in fact.sources if source not in gone)
    return replace(fact, sources=sources, quote=fact.value if fact.sources[0] in gone else fact.quote)


class _Echoes:
    """Recognises later replies that repeat erased text, by the words that only that text brought in."""

    def __init__(
        self,
        originals: Sequence[Message],
        going: Sequence[Fact],
        staying: Sequence[Fact],
        rest: Sequence[Message],
    ) -> None:
        self._after = min(
            [m.time for m in originals] + [f.valid_from for f in going if not f.sources], default=None
        )
        if self._after is None:
            return
        independent = [m.text for m in rest if m.role == "user" or m.time < self._after]
        independent += [fact.value for fact in staying]
        common = {term for text in independent for term in terms(text)}
        self._private = [private for message in originals if (private := set(terms(message.text)) - common)]
        self._any_private = set().union(*self._private)
        marks = {
            mark
            for message in originals
            for mark in [*_CODE.findall(message.text), *filter(str.istitle, _NAME.findall(message.text))]
            if len(mark) > 2 and set(terms(mark)) - common
        }
        # The whole of a short text ("ok", "thank you") says nothing about where a reply got it.
        sentences = {m.text.strip(" .!") for m in originals if len(terms(m.text)) > 2}
        self._phrases = [(phrase, set(terms(phrase))) for phrase in marks | {fact.value for fact in going}]
        self._sentences = [fold(sentence) for sentence in sentences]

    def repeats(self, message: Message) -> bool:
        if self._after is None or message.role == "user" or message.time < self._after:
            return False
        said, folded = set(terms(message.text)), fold(message.text)
        return (
            any(needed <= said and locate(phrase, message.text) for phrase, needed in self._phrases)
            or any(sentence in folded for sentence in self._sentences)
            or (
                not said.isdisjoint(self._any_private)
                and any(2 * len(said & private) > len(private) for private in self._private)
            )
        )
