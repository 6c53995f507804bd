import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from longthread import Memory, create_graph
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
