import asyncio
import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph

from longthread import AccessError, Memory, create_graph
from tests.fakes import chat, config, fact, stored_bytes, texts, values

ADDRESS = "My address is 14 Quillfeather Lane"


@pytest.fixture
def told(graph, model):
    """A user whose address is in a message, a fact, a reply, and a later reply in another thread."""
    model.facts = {
        ADDRESS: [fact("address", "14 Quillfeather Lane", ADDRESS)],
        "I love jazz": [fact("likes", "jazz")],
    }
    model.replies = {ADDRESS: "Quillfeather Lane, noted.", "Where do parcels go?": "To quillfeather lane."}
    model.routes = {"Forget my address": {"route": "forget", "query": "my address"}}
    for text, thread in [
        ("I love jazz", "t1"),
        (ADDRESS, "t1"),
        ("How do I address a letter?", "t1"),
        ("Where do parcels go?", "t2"),
    ]:
        chat(graph, text, thread)
    return graph


def assert_gone(word, graph, model, database):
    assert word.encode() not in stored_bytes(database)
    assert word not in repr(graph.memory.search("ana", word, k=50)).lower()
    model.calls.clear()
    for thread in ["t1", "t2", "t3"]:
        chat(graph, "Tell me what you have on my address", thread)
    assert word not in repr(model.calls).lower()


def assert_rest_intact(memory):
    assert values(memory.facts("ana", history=True)) == ["jazz"]
    assert texts(memory.history("ana", "t1")) == [
        "I love jazz",
        "Understood.",
        "How do I address a letter?",
        "Understood.",
    ]
    assert texts(memory.history("ana", "t2")) == ["Where do parcels go?"]


def test_in_chat_it_shows_what_would_go_and_erases_after_a_yes(told, model, memory, database):
    asked = chat(told, "Forget my address")
    assert asked["route"] == "forget"
    assert "14 Quillfeather Lane" in asked["messages"][-1].text
    assert "letter" not in asked["messages"][-1].text
    assert len(memory.facts("ana")) == 2
    done = chat(told, "yes")
    assert done["messages"][-1].text == "Done, it's erased."
    assert "Quillfeather" not in repr(done)
    assert_rest_intact(memory)
    assert_gone("quillfeather", told, model, database)


@pytest.mark.parametrize("answers", [["no"], ["yes, but keep the number"], ["What time is it?", "yes"]])
def test_anything_but_a_plain_yes_straight_away_erases_nothing(told, model, memory, answers):
    chat(told, "Forget my address")
    model.routes = lambda said: {"route": "forget", "query": "*"} if "but" in said else None
    for text in answers:
        chat(told, text)
    assert ADDRESS in texts(memory.history("ana", "t1"))
    assert len(memory.facts("ana")) == 2


@pytest.mark.parametrize("kind", ["message", "fact"])
def test_forgetting_by_id(told, model, memory, database, kind):
    (address,) = [found for found in memory.facts("ana") if found.attribute == "address"]
    assert b"quillfeather" in stored_bytes(database)
    memory.forget("ana", [address.id if kind == "fact" else address.message_id])
    assert_rest_intact(memory)
    assert texts(told.get_state(config()).values["messages"]) == texts(memory.history("ana", "t1"))
    assert_gone("quillfeather", told, model, database)


def test_another_process_erases_while_this_one_has_everything_cached(told, model, memory, database):
    (address,) = [found for found in memory.facts("ana") if found.attribute == "address"]
    erase = f"from longthread import Memory; Memory({database!r}).forget('ana', [{address.id!r}])"
    subprocess.run([sys.executable, "-c", erase], check=True)
    assert_gone("quillfeather", told, model, database)


def test_a_fact_that_shares_the_message_stays_without_the_erased_words(graph, model, memory, database):
    text = "I'm Ana and I live in Quillfeather"
    model.facts = {text: [fact("name", "Ana", text), fact("city", "Quillfeather", text)]}
    model.replies = {"Greet me": "Hello there, Ana."}
    chat(graph, text), chat(graph, "Greet me")
    memory.forget("ana", [found.id for found in memory.facts("ana") if found.attribute == "city"])
    assert values(memory.facts("ana")) == ["Ana"]
    assert texts(memory.history("ana", "t1")) == ["Greet me", "Hello there, Ana."]
    assert_gone("quillfeather", graph, model, database)


def test_a_summary_that_rested_on_the_message_goes(monkeypatch, database, model):
    monkeypatch.setenv("LONGTHREAD_WINDOW_TOKENS", "100")
    graph, model.summaries = create_graph(database=database, model=model), "They spoke of zq-plum."
    first = chat(graph, "The code word is zq-plum")["messages"][0]
    for n in range(4):
        chat(graph, f"Filler number {n}")
    assert "zq-plum" in graph.get_state(config()).values["summary"]
    graph.memory.forget("ana", [first.id])
    model.summaries = "They spoke of fillers."
    assert_gone("plum", graph, model, database)


def test_erasing_one_user_leaves_no_trace_of_them_and_all_of_the_other(told, model, memory, database):
    chat(told, "Ben keeps ferrets", thread="b", user="ben")
    chat(told, ADDRESS, thread="zelda-thread", user="zelda@example.org")
    memory.erase("zelda@example.org"), memory.erase("ana")
    assert b"zelda" not in stored_bytes(database)
    assert (memory.threads("ana"), memory.facts("ana", history=True), told.get_state(config()).values) == (
        [],
        [],
        {},
    )
    assert (
        memory.search("ben", "ferrets")[0].text
        == told.get_state(config("b", "ben")).values["messages"][0].text
    )
    assert_gone("quillfeather", told, model, database)


def test_forgetting_a_thread(told, model, memory, database):
    memory.forget_thread("ana", "t1")
    assert ([thread.id for thread in memory.threads("ana")], memory.facts("ana")) == (["t2"], [])
    assert_gone("quillfeather", told, model, database)


@pytest.mark.parametrize(("request_", "yes"), [("Oublie tout", "oui"), ("Забудь всё обо мне", "да")])
def test_forgetting_everything_in_chat_when_the_router_is_down(told, model, memory, request_, yes):
    model.routes = RuntimeError("down")
    chat(told, request_)
    assert len(chat(told, yes)["messages"]) == 1
    assert (memory.threads("ana"), memory.facts("ana")) == ([], [])


def test_a_turn_in_flight_cannot_write_the_text_back(told, model, memory, database):
    answering, go_on = threading.Event(), threading.Event()

    def slow(said):
        answering.set()
        go_on.wait(10)
        return "It is 14 Quillfeather Lane."

    model.replies = slow
    with ThreadPoolExecutor() as pool:
        turn = pool.submit(chat, told, "Remind me of my address", "t9")
        answering.wait(10)
        erasure = pool.submit(
            memory.forget, "ana", [f.id for f in memory.facts("ana") if f.attribute == "address"]
        )
        threading.Timer(0.2, go_on.set).start()
        turn.result(), erasure.result()
    model.replies = None
    assert_gone("quillfeather", told, model, database)


@pytest.mark.parametrize("same_memory", [True, False])
def test_a_checkpointer_of_ones_own_forgets_too(memory, model, database, same_memory):
    graph = create_graph(memory=memory, model=model, checkpointer=InMemorySaver())
    first = chat(graph, "The code word is zq-plum")["messages"][0]
    with Memory(database) as other:
        (memory if same_memory else other).forget("ana", [first.id])
    assert not same_memory or "plum" not in repr(list(graph.get_state_history(config())))
    assert_gone("plum", graph, model, database)


@pytest.mark.parametrize("seed", range(3))
def test_random_erasures_remove_exactly_their_words_from_the_files(memory, database, seed):
    chance = random.Random(seed)
    words = [f"zq{chance.getrandbits(48):012x}" for _ in range(60)]
    for word in words:
        padding = "and so on " * chance.choice([0, 20, 500])
        memory.add(
            "ana",
            [{"role": "user", "content": f"{padding}{word}", "id": word[::-1]}],
            f"t{chance.randrange(4)}",
        )
    memory.search("ana", "so on")
    gone = set(chance.sample(words, 20))
    memory.forget("ana", [word[::-1] for word in gone])
    on_disk = stored_bytes(database)
    assert {word for word in words if word.encode() not in on_disk} == gone


@pytest.mark.parametrize("thread", ["t1", "t2"])
@pytest.mark.parametrize(
    ("said", "question", "echo", "word"),
    [
        (
            "Last week the doctor diagnosed me with lupus and gave me pills",
            "My diagnosis?",
            "You have lupus.",
            "lupus",
        ),
        ("我的狗叫豆包", "我的狗叫什么？", "它叫豆包。", "豆包"),
    ],
)
def test_one_telling_word_takes_a_reply_that_had_read_the_text(
    graph, model, database, said, question, echo, word, thread
):
    model.replies = {question: echo}
    first = chat(graph, said)["messages"][0]
    chat(graph, question, thread)
    graph.memory.forget("ana", [first.id])
    assert_gone(word, graph, model, database)


def test_replies_that_only_share_a_common_word_stay(graph, model, memory):
    model.facts = {"I'm 30": [fact("age", "30", "I'm 30")]}
    model.replies = {
        "Holiday ideas?": "Visit Paris in June, for about 100 euros.",
        "Capital of France?": "Paris.",
        "How to bake bread?": "Bake for 30 minutes.",
        "How old am I?": "You are 30.",
    }
    for thread, text in enumerate(["I'm 30", *model.replies]):
        chat(graph, text, str(thread))
    memory.forget_thread("ana", "1"), memory.forget("ana", [memory.facts("ana")[0].id])
    replies = [message.text for message in memory.archive.scan("ana") if message.role == "assistant"]
    assert replies == ["Paris.", "Bake for 30 minutes."]


@pytest.mark.parametrize("yes", ["Yes, delete it", "oui, efface", "да, удали", "erase it"])
@pytest.mark.sqlite_only
def test_a_yes_may_repeat_the_verb(told, memory, yes):
    chat(told, "Forget my address"), chat(told, yes)
    assert values(memory.facts("ana")) == ["jazz"]


def test_a_caller_that_resends_erased_messages_does_not_bring_them_back(graph, model, database):
    window = chat(graph, "The code word is zq-plum")["messages"]
    graph.memory.erase("ana")
    graph.invoke({"messages": [*window, ("user", "Hello")]}, config())
    assert_gone("plum", graph, model, database)


def test_as_a_node_of_another_graph_it_keeps_its_own_state_and_forgets(told, model, memory, database):
    builder = StateGraph(MessagesState).add_node("agent", told).add_edge(START, "agent")
    parent = builder.compile(InMemorySaver())
    for text in ["Hello", "Forget my address", "yes"]:
        out = parent.invoke({"messages": text}, config())
    assert out["messages"][-1].text == "Done, it's erased."
    assert asyncio.run(parent.ainvoke({"messages": "Hello"}, config()))["messages"][-1].text == "Understood."
    assert_gone("quillfeather", told, model, database)


def test_what_another_process_erased_stays_out_of_a_callers_own_checkpointer(monkeypatch, database, model):
    monkeypatch.setenv("LONGTHREAD_WINDOW_TOKENS", "100")
    graph = create_graph(database=database, model=model, checkpointer=InMemorySaver())
    model.summaries = "They spoke of zq-plum."
    for n in range(5):
        chat(graph, f"Number {n}")
    model.summaries = None
    with Memory(database) as other:
        other.erase("ana")
    with pytest.raises(AccessError):
        graph.get_state(config(user="bob"))
    assert_gone("plum", graph, model, database)


def test_a_request_that_was_declined_goes_with_the_one_that_is_confirmed(graph, model, database):
    model.routes = {"Forget zq-plum": {"route": "forget", "query": "zq-plum"}}
    for text in ["The code word is zq-plum", "Forget zq-plum", "no", "Forget zq-plum", "yes"]:
        chat(graph, text)
    assert_gone("plum", graph, model, database)
