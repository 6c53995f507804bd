"""What a new claim does to the facts that are known: repeats one, ends some, or adds its own."""

import uuid
from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime

from longthread.memory.facts.grounding import Claim
from longthread.memory.facts.words import locate, same_value
from longthread.memory.records import Fact


def reconcile(
    known: Sequence[Fact], claim: Claim, stated: datetime, sources: tuple[tuple[str, str], ...]
) -> list[Fact]:
    """The facts that a claim changes, its own last. Claims can arrive out of order, as in an import."""
    since = claim.since or stated
    own = [fact for fact in known if fact.attribute == claim.attribute]

    def held_then(fact: Fact) -> bool:
        return fact.stated <= stated and (fact.valid_to is None or fact.valid_to > stated)

    def ended(fact: Fact) -> Fact:
        return replace(fact, valid_to=max(since, fact.valid_from))

    if claim.ended:
        return [ended(fact) for fact in own if held_then(fact) and locate(claim.value, fact.value)]
    for fact in own:
        if same_value(fact.value, claim.value) and (held_then(fact) or set(sources) & set(fact.sources)):
            merged = tuple(dict.fromkeys(fact.sources + sources))
            return [replace(fact, sources=merged, stated=max(stated, fact.stated))]
    rivals = [
        fact
        for fact in known
        if (not claim.many if fact in own else same_value(fact.value, claim.value))
        # Two values from one message ("a nurse and a teacher") do not replace each other.
        and not (fact.many and set(sources) & set(fact.sources))
    ]
    later = sorted(
        (
            fact
            for fact in [*rivals, *(f for f in own if same_value(f.value, claim.value))]
            if fact.stated > stated
        ),
        key=lambda fact: fact.stated,
    )
    new = Fact(
        id=uuid.uuid4().hex[:12],
        subject=own[0].subject if own else claim.subject,
        attribute=claim.attribute,
        value=claim.value,
        many=claim.many,
        valid_from=since,
        valid_to=max(since, later[0].valid_from) if later else None,
        stated=stated,
        quote=claim.quote,
        sources=sources,
    )
    if later and later[0] in own and same_value(later[0].value, claim.value):
        same = later[0]
        merged = tuple(dict.fromkeys(same.sources + sources))
        new = replace(same, valid_from=min(since, same.valid_from), sources=merged)
    return [*(ended(fact) for fact in rivals if held_then(fact)), new]
