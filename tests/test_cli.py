import json
import os
import pty
import select
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from longthread import InputError, Memory
from longthread.cli import app
from tests.fakes import fact, texts, values

COMMAND = [sys.executable, "-m", "longthread"]


def run(*arguments, **variables):
    return subprocess.run([*COMMAND, *arguments], capture_output=True, text=True, env=os.environ | variables)


def call(*arguments, stdin=None):
    """In this process, which is quicker."""
    return CliRunner().invoke(app, arguments, input=stdin)


@pytest.fixture
def memory():
    with Memory() as opened:
        yield opened


def test_a_new_user_is_remembered_in_a_new_thread_with_no_key_and_no_network():
    run("chat", "My name is Viktor", "--thread", "a", HF_HUB_OFFLINE="1")
    result = run("chat", "What is my name?", "--thread", "b", HF_HUB_OFFLINE="1")
    assert result.stdout == "Your name is Viktor.\n"
    assert len(result.stderr.splitlines()) == 1
    assert "starter model" in result.stderr


def test_help_imports_nothing_heavy():
    heavy = {"langgraph", "numpy", "sqlalchemy", "pydantic"}
    check = f"import sys, longthread.cli; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True) == "set()\n"


@pytest.mark.parametrize(
    ("arguments", "variables", "remedy"),
    [
        (["Hello"], {"MISTRAL_API_KEY": "wrong"}, "Check MISTRAL_API_KEY"),
        (["Hello", "--model", "mistralai:nope"], {}, "LONGTHREAD_MODEL"),
        (["Hello"], {"LONGTHREAD_DATABASE": "/dev/null/memory.db"}, "LONGTHREAD_DATABASE"),
        (["Hello", "--model", "local:some/absent-model"], {"HF_HUB_OFFLINE": "1"}, "Cannot download"),
        ([" "], {}, "empty"),
        (["x" * 100_001], {}, "limit is 100,000"),
    ],
    ids=["key", "model", "database", "download", "empty", "oversized"],
)
def test_a_failure_is_a_short_message_with_the_remedy(use, arguments, variables, remedy):
    use("mistral")
    result = run("chat", *arguments, "--thread", "a", **variables)
    assert (result.returncode, result.stdout) == (1, "")
    assert remedy in result.stderr.splitlines()[-1]
    assert len(result.stderr) < 600
    if arguments[0] == "Hello" and "LONGTHREAD_DATABASE" not in variables:
        assert texts(Memory().history("default", "a")) == ["Hello"]


def test_piped_lines_and_commands(use, server, memory):
    use("mistral")
    server.script.facts = {"I keep bees": [fact("hobby", "bees", "I keep bees")]}
    lines = "\ufeffI keep bees\r\n\r\n/new\nDo I keep bees?\n/why\n/facts\n/help\n/nope\n/quit\nUnsent\n"
    result = call("chat", stdin=lines)
    assert result.exit_code == 0
    for expected in ["Route: answer", "user: I keep bees", "hobby: bees (since 2", "route: ", "/new "]:
        assert expected in result.stdout
    assert "no /nope" in result.stderr
    assert [thread.title for thread in memory.threads("default")] == ["Do I keep bees?", "I keep bees"]


def test_control_characters_never_reach_the_terminal(use, server):
    use("mistral")
    server.script.replies = hostile = "tulip \x1b]52;c;aGk=\x07\x9b2J"
    shown = [
        call(*c).stdout for c in [("chat", hostile), ("search", "tulip"), ("threads",), ("threads", "--json")]
    ]
    assert all("tulip" in text and not set(text) & set("\x1b\x07\x9b") for text in shown)
    assert json.loads(call("search", "tulip", "--json").stdout)[0]["text"] == hostile


def test_facts_are_added_corrected_and_listed_with_their_history(memory):
    call("facts", "--add", "city", "Porto", "--user", "ana")
    call("facts", "--correct", memory.facts("ana")[0].id, "Graz", "--user", "ana")
    assert [row["value"] for row in json.loads(call("facts", "--user", "ana", "--json").stdout)] == ["Graz"]
    assert "Porto (since" in call("facts", "--user", "ana", "--history").stdout
    assert call("facts", "--json").stdout == "[]\n"


def test_forget_shows_what_would_go_and_asks_unless_told_not_to(memory):
    for thread in "ab":
        memory.add(
            "default",
            [{"role": "user", "content": f"Text {n}", "id": f"{thread}{n}"} for n in (1, 2)],
            thread,
        )
    memory.add_fact("default", "city", "Graz")
    for refused in [call("forget", "a1", stdin=""), call("forget", "a1", "typo", "--yes"), call("forget")]:
        assert isinstance(refused.exception, InputError)
    assert "Text 1" in call("forget", "a1", stdin="y\n").stdout
    call("forget", "--thread", "b", "--yes")
    assert ([m.id for m in memory.archive.scan("default")], values(memory.facts("default"))) == (
        ["a2"],
        ["Graz"],
    )
    call("forget", "--all", "--yes")
    assert (memory.threads("default"), memory.facts("default")) == ([], [])


def test_in_a_terminal_ctrl_c_stops_a_reply_and_the_arrow_key_recalls_input(use, server, memory):
    def stalling(said):
        yield "**Bold** <T> start "
        server.closing.wait(60)

    use("mistral")
    server.script.replies = stalling
    ours, theirs = pty.openpty()
    # As a session's leader with this terminal, so that Ctrl-C becomes a signal.
    start = "import os; os.login_tty(0); from longthread.cli import main; main()"
    variables = os.environ | {"TERM": "xterm", "PROMPT_TOOLKIT_NO_CPR": "1"}
    process = subprocess.Popen([sys.executable, "-c", start, "chat", "-t", "a"], stdin=theirs, env=variables)

    def type_then_wait(keys, *expected):
        os.write(ours, keys)
        screen = b""
        for text in expected:
            while text not in screen:
                assert select.select([ours], [], [], 60)[0], screen
                screen += os.read(ours, 4096)
            screen = screen.partition(text)[2]

    try:
        type_then_wait(b"", b"you>")
        type_then_wait(b"Tell me\r", b"\x1b[1mBold\x1b[0m <T> start")
        server.script.replies = "Second reply"
        type_then_wait(b"\x03", b"Stopped.", b"you>")
        type_then_wait(b"\x1b[A", b"Tell me")
        type_then_wait(b" again\r", b"Second reply", b"you>")
        type_then_wait(b"\x04", b"--thread a")
        assert process.wait(30) == 0
    finally:
        process.kill()
    assert texts(memory.history("default", "a")) == [
        "Tell me",
        "**Bold** <T> start ",
        "Tell me again",
        "Second reply",
    ]
