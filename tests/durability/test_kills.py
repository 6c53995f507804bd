"""200 kills at random moments: 50 each during turns, erasure, re-embedding and migration."""

import random
import signal
import sqlite3
import time
from contextlib import closing

import pytest

from longthread import Memory
from tests.durability import workers
from tests.fakes import WordEmbeddings, chat, config, stored_bytes, texts

KILLS = 50


def kill_during(chance, seconds, work, *arguments):
    """What the process had reported when it was killed."""
    process, reports = workers.start(work, *arguments)
    time.sleep(chance.uniform(0, seconds))
    process.kill()
    process.join()
    assert process.exitcode in (0, -signal.SIGKILL)
    return workers.reported(reports)


def time_of(work, *arguments):
    """How long the work takes here, so that kills land inside it on a machine of any speed."""
    process, reports = workers.start(work, *arguments)
    started = time.monotonic()
    reports.recv()
    taken = time.monotonic() - started
    process.join()
    return taken


def assert_sound(database):
    if "://" not in database:
        with closing(sqlite3.connect(database)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_turns(database):
    chance, returned = random.Random(1), []
    turn = time_of(workers.talk, database, "first", 1)
    for round_ in range(KILLS):
        returned += kill_during(chance, 2 * turn, workers.talk, database, round_)
    graph = workers.open_graph(database)
    window = texts(chat(graph, "turn last")["messages"])
    history = texts(graph.memory.history("ana", "t1"))
    assert returned
    assert len(set(history)) == len(history)
    assert [text for text in history if text in returned] == returned
    assert all(history[history.index(text) + 1] == f"Re {text}" for text in returned)
    assert window == history[-len(window) :]
    assert set(returned) <= {fact.value for fact in graph.memory.facts("ana")}
    assert_sound(database)


def test_erasure(database):
    chance, graph = random.Random(2), workers.open_graph(database)
    words = {}

    def say_more():
        word = f"zq{chance.getrandbits(40):010x}"
        words[chat(graph, word, f"t{len(words) % 2}")["messages"][-2].id] = word

    say_more()
    erasure = time_of(workers.forget, database, list(words))
    words.clear()
    for _ in range(KILLS):
        while len(words) < 4:
            say_more()
        returned = kill_during(chance, 1.5 * erasure, workers.forget, database, list(words)[:2])
        with Memory(database, WordEmbeddings()) as restarted:
            kept = {message.id for message in restarted.archive.get("ana", list(words))}
            noted = {fact.value for fact in restarted.facts("ana")}
        assert not kept & set(returned)
        assert kept >= set(list(words)[2:])
        assert noted == {words[message_id] for message_id in kept}
        if gone := [words.pop(message_id) for message_id in list(words) if message_id not in kept]:
            on_disk = stored_bytes(database)
            assert not any(word.encode() in on_disk for word in gone)
    windows = [text for t in ("t0", "t1") for text in texts(graph.get_state(config(t)).values["messages"])]
    assert set(words.values()) <= set(windows)
    assert_sound(database)


def test_re_embedding(database):
    chance = random.Random(3)
    said = [{"role": "user", "content": f"note w{n}a w{n}b w{n}c", "id": str(n)} for n in range(300)]
    with Memory(database, WordEmbeddings(64)) as memory:
        memory.add("ana", said)
    whole = time_of(workers.re_embed, database, 72)
    for round_ in range(KILLS):
        size = 80 + 8 * (round_ % 3)
        kill_during(chance, whole, workers.re_embed, database, size)
        if round_ % 5 == 0:
            with Memory(database, WordEmbeddings(size)) as restarted:
                n = chance.randrange(300)
                assert restarted.search("ana", f"w{n}a w{n}b w{n}c")[0].id == str(n)
                assert len(restarted.history("ana", "default")) == 300
    assert_sound(database)


@pytest.mark.sqlite_only
def test_migration(database):
    chance = random.Random(4)
    whole = time_of(workers.migrate, database)
    for round_ in range(KILLS):
        fresh = f"{database}-{round_}"
        kill_during(chance, whole, workers.migrate, fresh)
        graph = workers.open_graph(fresh)
        assert texts(chat(graph, "hello")["messages"]) == ["hello", "Re hello"]
        graph.memory.close()
        assert_sound(fresh)
