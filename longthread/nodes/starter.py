"""Keeps a very small model honest. It invents memories, so questions about them are answered by quoting."""

from collections.abc import Sequence

from babel.dates import format_date
from langchain_core.messages import BaseMessage, SystemMessage

from longthread.language import detect_language
from longthread.memory.facts.grounding import could_state_a_fact, is_small_talk
from longthread.memory.records import USER, Fact, Message
from longthread.memory.search.keywords import terms
from longthread.nodes.recall import find
from longthread.prompts.answer import SYSTEM_PROMPT, alternating
from longthread.prompts.phrases import LANGUAGES, phrase
from longthread.prompts.quoting import sections
from longthread.rules.questions import asks_about_memory, facts_named, key_terms, topic
from longthread.rules.statements import stated_facts
from longthread.state import State
from longthread.tokens import clip
from longthread.turn import Turn

_SYSTEM_PROMPT = "You are a friendly assistant. Reply briefly."
_WINDOW_MESSAGES = 5
_MESSAGE_TOKENS = 400
_PINNED_TOKENS = 1200
_MAX_FACTS = 12
_SAME_MEANING = 0.62


def prompt(state: State, turn: Turn) -> list[BaseMessage]:
    """Short and plain: such a model reads slowly, and recites any markup that it is shown."""
    profile = [f for f in turn.memory.fact_selector.select(turn.user_id, "") if f.attribute == "name"]
    name = next((f"The user's name is {fact.value}." for fact in profile if fact.subject == USER), "")
    instructions = _SYSTEM_PROMPT if turn.system_prompt == SYSTEM_PROMPT else turn.system_prompt
    recent = [
        message.model_copy(update={"content": clip(message.text, _MESSAGE_TOKENS)})
        for message in state["messages"][-_WINDOW_MESSAGES:]
    ]
    pinned = clip(turn.agent.pinned.text(), _PINNED_TOKENS)
    return [SystemMessage(sections(instructions, name, pinned)), *alternating(recent)]


def answer_without_model(state: State, turn: Turn) -> str | None:
    text, language = state["messages"][-1].text, state.get("language", "en")
    if asks_about_memory(text):
        return _from_memory(state, turn, text, language)
    claims = stated_facts(text)
    if not claims or "?" in text:
        return None
    names = [claim.value for claim in claims if (claim.subject, claim.attribute) == (USER, "name")]
    greeting = phrase("greeting", language, value=names[0]) if names else ""
    return f"{greeting} {phrase('noted', language)}".strip()


def _from_memory(state: State, turn: Turn, question: str, language: str) -> str:
    everything = turn.memory.facts(turn.user_id, history=True)
    current = [fact for fact in everything if fact.valid_to is None]
    if guide := turn.agent.guide:
        held = {fact.attribute for fact in current if fact.subject == USER}
        current += [
            f for f in guide.answers_as_facts(state.get("progress"), turn.now()) if f.attribute not in held
        ]
    if facts := facts_named(question, current)[:_MAX_FACTS]:
        return " ".join(dict.fromkeys(_worded(fact, language) for fact in facts))
    outdated = {source for fact in everything if fact.valid_to for source in fact.sources}
    _, hits = find(turn, question, state["messages"][-1:])
    usable = [hit for hit in hits if (hit.thread_id, hit.id) not in outdated]
    evidence = _evidence(turn, question, language, usable)
    if evidence is None:
        return phrase("nothing", language)
    day = evidence.time.astimezone(turn.memory.settings.zone)
    date = format_date(day, "long", locale=language if language in LANGUAGES else "en")
    key = "you_said" if evidence.role == "user" else "i_said"
    return phrase(key, language, date=date, text=clip(evidence.text, 150))


def _worded(fact: Fact, language: str) -> str:
    key = fact.attribute if fact.subject == USER and fact.attribute in ("name", "city") else "fact"
    quote = fact.quote if fact.sources else f"{fact.attribute.replace('_', ' ')}: {fact.value}"
    if key == "city":
        # "Moved from Porto to Graz" would name the old city too.
        before = quote.rpartition(fact.value)[0].split()
        quote = " ".join([*before[-1:], fact.value])
    return phrase(key, language, value=fact.value, quote=quote)


def _evidence(turn: Turn, question: str, language: str, hits: Sequence[Message]) -> Message | None:
    """The newest message that speaks of everything the question does, in its own exchange or language."""
    wanted = topic(question) or key_terms(question)
    of_assistant = any(word in question.lower() for word in ("you ", "tu ", "-tu", "vous ", "ты ", "вы "))
    matches = []
    for before, hit in zip([None, *hits], hits, strict=False):
        asked = before.text if before and before.thread_id == hit.thread_id and hit.role != "user" else ""
        if hit.role == "user":
            eligible = could_state_a_fact(hit.text) and not asks_about_memory(hit.text)
        else:
            # The model's own replies are no evidence about the user.
            eligible = of_assistant and not is_small_talk(hit.text) and not asks_about_memory(asked)
        said = set(terms(f"{asked} {hit.text}"))
        covered = wanted <= said or (len(wanted) > 2 and len(wanted - said) == 1)
        if eligible and ((wanted and covered) or _translates(turn, question, language, hit)):
            matches.append(hit)
    if of_assistant and any(hit.role != "user" for hit in matches) and "remember" not in question.lower():
        matches = [hit for hit in matches if hit.role != "user"]
    return matches[-1] if matches else None


def _translates(turn: Turn, question: str, language: str, hit: Message) -> bool:
    if detect_language(hit.text, language) == language:
        return False
    embedder = turn.memory.embedder
    return float(embedder.embed([hit.text])[0] @ embedder.embed_query(question)) >= _SAME_MEANING
