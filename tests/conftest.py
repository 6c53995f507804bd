import os

import pytest


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test sees the developer's keys, settings, `.env` or database."""
    for name in list(os.environ):
        if name.startswith(("LONGTHREAD_", "GOOGLE_", "GEMINI_", "MISTRAL_", "OPENAI_", "LANGSMITH_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("LONGTHREAD_DATABASE", str(tmp_path / "default.db"))
    monkeypatch.setenv("LONGTHREAD_TIMEZONE", "UTC")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def database(tmp_path):
    return str(tmp_path / "data" / "memory.db")


@pytest.fixture
def memory(database):
    from longthread import Memory

    with Memory(database=database) as opened:
        yield opened
