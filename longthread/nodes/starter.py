"""Keeps a very small model honest. It invents memories, so questions about them are answered by quoting."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from babel.dates import format_date
from langchain_core.messages import BaseMessage, HumanMessage, SystemMessage

from longthread.language import detect_language
from longthread.memory.facts.stance import could_state_a_fact, is_small_talk
from longthread.memory.records import USER, Fact, Hit
from longthread.memory.search.keywords import terms
from longthread.models.local import STARTER
from longthread.nodes.recall import find, likeness
from longthread.prompts.answer import SYSTEM_PROMPT, alternating
from longthread.prompts.phrases import LANGUAGES, phrase
from longthread.prompts.quoting import quoted, sections
from longthread.rules.questions import asks_about_memory, facts_named, key_terms, topic
from longthread.rules.statements import stated_facts
from longthread.state import State
from longthread.tokens import clip
from longthread.turn import Turn

_SYSTEM_PROMPT = "You are a friendly assistant. Reply briefly."
_WINDOW_MESSAGES = 4
_MESSAGE_TOKENS = 400
_PINNED_TOKENS = 1200
_PROMPT_FACTS, _PROMPT_MESSAGES, _LISTED_FACTS = 6, 2, 12
_SAME_MEANING = 0.62
_LATIN_LANGUAGES = ("en", "fr", "de", "es", "it", "pt")
_ADDRESSES_ASSISTANT = re.compile(
    r"\b(?:you|tu|vous|ты|вы)\b(?! (?:remember|recall|know|te souviens|sais))", re.I
)


@dataclass(frozen=True)
class Draft:
    """The finished reply or else a prompt for the model, with the memories that went into it."""

    reply: str | None
    facts: Sequence[Fact] = ()
    hits: Sequence[Hit] = ()
    prompt: Sequence[BaseMessage] = ()


def draft(state: State, turn: Turn) -> Draft:
    text, language = state["messages"][-1].text, state.get("language", "en")
    if asks_about_memory(text):
        return _from_memory(state, turn, text, language)
    if "?" not in text and (claims := stated_facts(text)):
        names = [claim.value for claim in claims if (claim.subject, claim.attribute) == (USER, "name")]
        greeting = phrase("greeting", language, value=names[0]) if names else ""
        return Draft(f"{greeting} {phrase('noted', language)}".strip())
    # In other scripts the starter writes minutes of nonsense.
    if language not in _LATIN_LANGUAGES and turn.models.answerer.label == f"local:{STARTER}":
        return Draft(phrase("starter_only", language))
    return _prompt(state, turn)


def _still_true(turn: Turn, hits: Sequence[Hit]) -> list[Hit]:
    """Such a model prefers a stale statement to a newer one, so it is shown none."""
    ended = [fact for fact in turn.memory.facts(turn.user_id, history=True) if fact.valid_to]
    outdated = {source for fact in ended for source in fact.sources}
    return [hit for hit in hits if (hit.thread_id, hit.id) not in outdated]


def _is_statement(hit: Hit) -> bool:
    return hit.role == "user" and could_state_a_fact(hit.text) and not asks_about_memory(hit.text)


def _prompt(state: State, turn: Turn) -> Draft:
    """Short and plain: such a model reads slowly, and recites any markup that it is shown."""
    *before, message = state["messages"]
    facts, hits = find(turn, message.text, state["messages"])
    facts = [fact for fact in facts if fact.valid_to is None][-_PROMPT_FACTS:]
    covered = {source for fact in facts for source in fact.sources}
    said = [
        hit
        for hit in _still_true(turn, hits)
        if _is_statement(hit) and (hit.thread_id, hit.id) not in covered
    ]
    hits = sorted(said, key=lambda hit: -hit.score)[:_PROMPT_MESSAGES]
    notes = [f"{'my' if f.subject == USER else f.subject} {f.attribute}: {quoted(f.value)}" for f in facts]
    notes += [f"I said {quoted(clip(hit.text, 60))}" for hit in hits]
    instructions = _SYSTEM_PROMPT if turn.system_prompt == SYSTEM_PROMPT else turn.system_prompt
    background = sections(clip(turn.agent.pinned.text(), _PINNED_TOKENS), "; ".join(notes))
    recent = [*before[-_WINDOW_MESSAGES:], message]
    turns = [said.model_copy(update={"content": clip(said.text, _MESSAGE_TOKENS)}) for said in recent]
    if background:
        turns[-1] = HumanMessage(f"(Background, if useful: {background})\n\n{turns[-1].text}")
    return Draft(None, facts, hits, [SystemMessage(instructions), *alternating(turns)])


def _from_memory(state: State, turn: Turn, question: str, language: str) -> Draft:
    current = turn.memory.facts(turn.user_id)
    if guide := turn.agent.guide:
        held = {fact.attribute for fact in current if fact.subject == USER}
        answers = guide.answers_as_facts(state.get("progress"), turn.now())
        current += [fact for fact in answers if fact.attribute not in held]
    if facts := facts_named(question, current)[:_LISTED_FACTS]:
        return Draft(" ".join(dict.fromkeys(_worded(fact, language) for fact in facts)), facts)
    _, hits = find(turn, question, state["messages"][-1:])
    evidence = _evidence(turn, question, language, _still_true(turn, hits))
    if evidence is None:
        return Draft(phrase("nothing", language))
    day = evidence.time.astimezone(turn.memory.settings.zone)
    date = format_date(day, "long", locale=language if language in LANGUAGES else "en")
    key = "you_said" if evidence.role == "user" else "i_said"
    return Draft(phrase(key, language, date=date, text=clip(evidence.text, 150)), hits=[evidence])


def _worded(fact: Fact, language: str) -> str:
    key = fact.attribute if fact.subject == USER and fact.attribute in ("name", "city") else "fact"
    quote = fact.quote if fact.sources else f"{fact.attribute.replace('_', ' ')}: {fact.value}"
    if key == "city":
        # "Moved from Porto to Graz" would name the old city too.
        before = quote.rpartition(fact.value)[0].split()
        quote = " ".join([*before[-1:], fact.value])
    return phrase(key, language, value=fact.value, quote=quote)


def _evidence(turn: Turn, question: str, language: str, hits: Sequence[Hit]) -> Hit | None:
    """The newest message that speaks of everything the question does, in its own exchange or language."""
    wanted = topic(question) or key_terms(question)
    of_assistant = bool(_ADDRESSES_ASSISTANT.search(question))
    matches = []
    for before, hit in zip([None, *hits], hits, strict=False):
        asked = before.text if before and before.thread_id == hit.thread_id and hit.role != "user" else ""
        # The model's own replies are no evidence about the user, only about what it said.
        own = (
            of_assistant
            and hit.role != "user"
            and not is_small_talk(hit.text)
            and not asks_about_memory(asked)
        )
        missing = wanted - set(terms(f"{asked} {hit.text}"))
        covered = bool(wanted) and len(missing) <= (len(wanted) > 2)
        if (own or _is_statement(hit)) and (covered or _translates(turn, question, language, hit)):
            matches.append(hit)
    return max(matches, key=lambda hit: (hit.role != "user", hit.time, hit.seq), default=None)


def _translates(turn: Turn, question: str, language: str, hit: Hit) -> bool:
    if detect_language(hit.text, language) == language:
        return False
    return likeness(turn, question, hit.text) >= _SAME_MEANING
