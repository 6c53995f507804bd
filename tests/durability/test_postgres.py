import psycopg
import pytest

from longthread import Memory, StorageError, create_graph
from tests.fakes import chat, texts

pytestmark = pytest.mark.postgres_only


def test_workers_see_each_others_writes_and_erasures_on_their_next_turn(database, model):
    first, second = (create_graph(database=database, model=model) for _ in range(2))
    said = chat(first, "My boat is called Petrel")["messages"][0]
    assert len(chat(second, "Hello again")["messages"]) == 4
    chat(second, "What is my boat called?", "t2")
    assert "Petrel" in model.prompts()[-1]
    first.memory.forget("ana", [said.id])
    chat(second, "What is my boat called?", "t3")
    assert "Petrel" not in model.prompts()[-1]


def test_a_worker_goes_on_after_losing_every_connection(graph, database):
    chat(graph, "Before")
    with psycopg.connect(database, autocommit=True) as connection:
        others = "FROM pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        assert len(connection.execute(f"SELECT pg_terminate_backend(pid, 5000) {others}").fetchall()) >= 3
    assert texts(chat(graph, "After")["messages"])[::2] == ["Before", "After"]


def test_a_failure_to_connect_names_the_remedy_and_not_the_password(database):
    with pytest.raises(StorageError, match="LONGTHREAD_DATABASE") as raised:
        Memory(f"{database}_absent?password=hunter2")
    assert "hunter2" not in str(raised.value)
