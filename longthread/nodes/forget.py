"""Shows what a request to forget would erase, and erases it only after a yes."""

import uuid
from typing import cast

from langchain_core.messages import AIMessage, RemoveMessage

from longthread.memory.erasure.plan import Erasure, Request, Source, source_of
from longthread.memory.records import USER, Fact, Hit
from longthread.memory.search.keywords import terms
from longthread.models.usage import no_usage
from longthread.nodes.quoting import is_statement
from longthread.nodes.recall import likeness
from longthread.nodes.replying import in_users_language, say
from longthread.prompts.phrases import LANGUAGES, phrase
from longthread.rules import forgetting
from longthread.rules.questions import facts_named, key_terms, named_attributes
from longthread.state import State, Update
from longthread.tokens import clip
from longthread.turn import Turn

_SHOWN_MESSAGES = 8
_FEW_MESSAGES = 3
_CANDIDATES = 200
_SAME_MEANING = 0.55


def forget(state: State, turn: Turn) -> Update:
    message = state["messages"][-1]
    if awaited := state.get("forgetting"):
        return _conclude(state, turn, cast(Request, awaited)) | {"forgetting": None}
    if forgetting.makes_an_exception(message.text):
        return _say(state, turn, "forget_exception")
    target = state.get("plan", {}).get("query") or forgetting.forget_target(message.text) or message.text
    request = _request(state, turn, target)
    request["dialogue"] = [(turn.thread_id, str(message.id))]
    items = _listed(state, turn, request)
    if not items:
        return _say(state, turn, "forget_nothing")
    reply_id = uuid.uuid4().hex
    request["dialogue"].append((turn.thread_id, reply_id))
    preview = "\n".join(f"- {item}" for item in items)
    return _say(state, turn, "forget_preview", reply_id, items=preview) | {"forgetting": request}


def _conclude(state: State, turn: Turn, request: Request) -> Update:
    answer = state["messages"][-1]
    if not forgetting.confirms(answer.text):
        return _say(state, turn, "forget_kept")
    request = request | {"dialogue": [*request["dialogue"], (turn.thread_id, str(answer.id))]}
    gone = None if request.get("everything") else turn.memory.eraser.plan(turn.user_id, request)
    update = _say(state, turn, "forget_done")
    # It is carried out when the run has ended, or this run's checkpoint would write the text back.
    turn.memory.eraser.schedule(turn.user_id, request)
    turn.erases = True
    sources = None if gone is None else set(map(source_of, gone.messages))
    removed = [str(m.id) for m in state["messages"] if sources is None or (turn.thread_id, m.id) in sources]
    return update | {"messages": [*map(RemoveMessage, removed), *update["messages"]], "recalled": []}


def _say(state: State, turn: Turn, key: str, reply_id: str | None = None, **values: object) -> Update:
    language, usage = state.get("language", "en"), no_usage()
    written_in = language if language in LANGUAGES else "en"
    text = in_users_language(state, turn, phrase(key, language, **values), written_in, usage)
    return say(state, turn, AIMessage(text, id=reply_id or uuid.uuid4().hex), usage)


def _request(state: State, turn: Turn, target: str) -> Request:
    if forgetting.means_everything(target):
        return {"everything": True}
    if forgetting.means_this_thread(target):
        return {"thread": turn.thread_id}
    if forgetting.means_last_message(target):
        earlier = [message for message in state["messages"][:-1] if message.type == "human"]
        return {"messages": [(turn.thread_id, str(message.id)) for message in earlier[-1:]]}
    subject = forgetting.subject_of(target)
    facts, wanted = _facts(turn, subject), key_terms(subject)
    said = [
        hit
        for hit in turn.memory.search(
            turn.user_id, " ".join([subject, *(f.value for f in facts)]), _CANDIDATES
        )
        if hit.role == "user"
        and not forgetting.forget_target(hit.text)
        and hit.id != state["messages"][-1].id
    ]

    def holding(words: set[str]) -> list[Hit]:
        return [hit for hit in said if words and words <= set(terms(hit.text))]

    matches = [] if facts else holding(wanted)
    # A fact's value takes other messages with it only if it is distinctive: an address, not 30 or Python.
    for words in (set(terms(fact.value)) for fact in facts if not fact.value.isdigit()):
        matches += holding(words) if len(words) > 1 or len(holding(words)) <= _FEW_MESSAGES else []
    if not facts and not matches:
        matches = [
            hit
            for hit in said[:3]
            if is_statement(hit) and likeness(turn, subject, hit.text) >= _SAME_MEANING
        ]
    stating = {source for fact in facts for source in fact.sources}
    sources = [*map(source_of, matches), *_flow_answers(state, turn, subject)]
    return {
        "ids": [f.id for f in facts],
        "messages": [source for source in sources if source not in stating],
    }


def _flow_answers(state: State, turn: Turn, subject: str) -> list[Source]:
    """The messages that gave a flow under way the slots that the subject names."""
    progress, named = (
        state.get("progress"),
        key_terms(subject) | set(terms(" ".join(named_attributes(subject)))),
    )
    sources = [
        pair for frame in (progress["frames"] if progress else []) for pair in frame["sources"].items()
    ]
    return [
        (turn.thread_id, source) for slot, source in sources if named & set(terms(slot.replace("_", " ")))
    ]


def _facts(turn: Turn, subject: str) -> list[Fact]:
    """With their history: forgetting an address means the earlier ones too."""
    known = turn.memory.facts(turn.user_id, history=True)
    # Where no street is known, "my address" means the city.
    if named := facts_named(subject, known) or (
        named_attributes(subject) == {"address"} and facts_named("city", known)
    ):
        return named
    related = turn.memory.fact_selector.related(turn.user_id, subject)[:1]
    return [
        fact for fact in related if likeness(turn, subject, f"{fact.attribute} {fact.value}") >= _SAME_MEANING
    ]


def _listed(state: State, turn: Turn, request: Request) -> list[str]:
    language, memory, zone = state.get("language", "en"), turn.memory, turn.memory.settings.zone
    if request.get("everything"):
        messages = sum(thread.messages for thread in memory.threads(turn.user_id))
        facts = len(memory.facts(turn.user_id, history=True))
        return [phrase("forget_everything", language, messages=messages, facts=facts)]
    erasure: Erasure = memory.eraser.plan(turn.user_id, request)
    going = [message for message in erasure.messages if source_of(message) not in request["dialogue"]]
    # Earlier previews go too, but quoting them would nest one list in another.
    going = [message for message in going if (message.trace or {}).get("route") != "forget"]
    # The user's own words first: they are what a wrong match would cost.
    going.sort(key=lambda message: message.role != "user")
    items = [
        f"{'' if fact.subject == USER else fact.subject + ' '}{fact.attribute}: {fact.value}"
        for fact in erasure.facts
    ]
    items += [
        f"{message.time.astimezone(zone):%Y-%m-%d}: “{' '.join(clip(message.text, 40).split())}”"
        for message in going[:_SHOWN_MESSAGES]
    ]
    hidden = len(going) - _SHOWN_MESSAGES
    return items + ([phrase("forget_more", language, count=hidden)] if hidden > 0 else [])
