"""What a new claim does to the facts that are known: repeats one, ends some, or adds its own."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime, timedelta

from longthread.memory.facts import attributes
from longthread.memory.facts.grounding import Claim
from longthread.memory.facts.words import flatten, locate, same_value
from longthread.memory.records import Fact

_LONG_AGO = timedelta(days=2 * 365)

Sources = tuple[tuple[str, str], ...]


def reconcile(known: Sequence[Fact], claim: Claim, stated: datetime, sources: Sources) -> list[Fact]:
    """The facts that a claim changes, its own last. Claims can arrive out of order, as in an import."""
    since = claim.since or stated
    own = [fact for fact in known if fact.attribute == claim.attribute]
    same = [fact for fact in own if _is_same(claim, fact)]

    def held_then(fact: Fact) -> bool:
        return fact.stated <= stated and (fact.valid_to is None or fact.valid_to > stated)

    def ended(fact: Fact) -> Fact:
        return replace(fact, valid_to=max(since, fact.valid_from))

    def also_from_here(fact: Fact) -> Fact:
        return replace(fact, sources=tuple(dict.fromkeys(fact.sources + sources)))

    if claim.ended:
        meant = same or [fact for fact in own if locate(claim.value, fact.value)]
        return [also_from_here(ended(fact)) for fact in meant if held_then(fact)]
    for fact in same:
        if claim.past or set(sources) & set(fact.sources):
            return [also_from_here(fact)]
        if held_then(fact):
            return [replace(also_from_here(fact), stated=stated)]
    new = Fact(
        id=uuid.uuid4().hex[:12],
        subject=own[0].subject if own else claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        many=claim.many,
        valid_from=since,
        valid_to=None,
        stated=stated,
        quote=claim.quote,
        sources=sources,
    )
    # "In 1995 I moved to Madrid" is no news of where someone lives now, if that is known.
    long_ago = claim.attribute in attributes.CURRENT and stated - since > _LONG_AGO
    if claim.past or (long_ago and any(map(held_then, own))):
        return [replace(new, valid_to=stated)]
    rivals = [
        fact
        for fact in known
        if (not claim.many if fact.attribute == claim.attribute else _is_same(claim, fact))
        # Two values from one message ("a nurse and a teacher") do not replace each other.
        and not (fact.many and set(sources) & set(fact.sources))
    ]
    following = min((f for f in [*rivals, *same] if f.stated > stated), key=lambda f: f.stated, default=None)
    if following and following in same:
        new = replace(also_from_here(following), valid_from=min(since, following.valid_from))
    elif following:
        new = replace(new, valid_to=max(since, following.valid_from))
    return [*(ended(fact) for fact in rivals if held_then(fact)), new]


def _is_same(claim: Claim, fact: Fact) -> bool:
    # Александр and Александра are two people, where Берлин and Берлина are one city.
    if claim.attribute in attributes.NAMES:
        return flatten(claim.value) == flatten(fact.value)
    return same_value(claim.value, fact.value)
