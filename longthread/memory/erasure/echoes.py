"""Recognises the later replies that repeat erased text."""

import re
from collections.abc import Collection, Sequence

from longthread.memory.facts.words import flatten, locate
from longthread.memory.records import Fact, Message
from longthread.memory.search.keywords import terms

# A code (zq-plum, 4B, a@b.c, 75011) or a capitalised word inside a sentence identifies a text on its own.
_CODE = re.compile(r"(?<!\w)(?:\w++(?:[-_@./]\w++)++|(?=\w*\d)\w++)")
_NAME = re.compile(r"(?<=[\w,] )[^\W\d_]{3,}")
_SAID_OF_THE_USER = re.compile(
    r"\b(?:your?|vous|votre|tu|ton|ta|вы|вам|ваш\w*|ты|тебе)\b((?:[^\w.!?]+\w+){1,6})"
)
_SHORT_NUMBER = re.compile(r"\d{1,4}")


def said_in(originals: Sequence[Message], facts: Sequence[Fact]) -> set[str]:
    return {
        term for text in [*(m.text for m in originals), *(f.value for f in facts)] for term in terms(text)
    }


class Echoes:
    """`common` are the terms that the memory has from elsewhere; the others came with the erased text.

    A reply that had the text in its prompt goes for one such word. Any other needs more: it may be chance.
    """

    def __init__(self, originals: Sequence[Message], facts: Sequence[Fact], common: Collection[str]) -> None:
        # What the assistant said of Paris is nothing of the user's, unless it alone was chosen.
        own = [message for message in originals if message.role == "user"] or originals
        self._private = {t for t in said_in(own, facts) if t not in common and not _SHORT_NUMBER.fullmatch(t)}
        self._seqs = {message.seq for message in originals}
        self._threads = {message.thread_id for message in originals}
        self._fact_ids = {fact.id for fact in facts}
        self._value_terms = said_in([], facts)
        texts = [message.text for message in own]
        marks = {mark for text in texts for mark in _CODE.findall(text)}
        marks |= {name for text in texts for name in _NAME.findall(text) if name.istitle()}
        self._phrases = [
            (phrase, needed)
            for phrase in marks | {fact.value for fact in facts}
            if (needed := set(terms(phrase))) & self._private
        ]
        self._gists = [gist for text in texts if len(gist := set(terms(text)) & self._private) > 1]
        self._sentences = [flatten(m.text).strip(" .!") for m in originals if len(terms(m.text)) > 2]

    def repeats(self, reply: Message) -> bool:
        """Ask in order of arrival: a reply that repeats the text passes it on to those that read it."""
        said, flat = set(terms(reply.text)), flatten(reply.text)
        if (self._was_shown(reply) and self._alludes(said, flat)) or self._quotes(reply, said, flat):
            self._seqs.add(reply.seq)
            self._threads.add(reply.thread_id)
            return True
        return False

    def _was_shown(self, reply: Message) -> bool:
        trace = reply.trace or {}
        return (
            reply.thread_id in self._threads
            or not self._seqs.isdisjoint(trace.get("messages", ()))
            or not self._fact_ids.isdisjoint(trace.get("facts", ()))
        )

    def _alludes(self, said: set[str], flat: str) -> bool:
        # A common value counts only where it is said of the user: "you are 30", not "bake for 30 minutes".
        of_the_user = (term for words in _SAID_OF_THE_USER.findall(flat) for term in terms(words))
        return not said.isdisjoint(self._private) or not self._value_terms.isdisjoint(of_the_user)

    def _quotes(self, reply: Message, said: set[str], flat: str) -> bool:
        return any(sentence in flat for sentence in self._sentences) or (
            not said.isdisjoint(self._private)
            and (
                any(needed <= said and locate(phrase, reply.text) for phrase, needed in self._phrases)
                or any(2 * len(said & gist) > len(gist) for gist in self._gists)
            )
        )
