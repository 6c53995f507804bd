"""A scripted chat model that answers, routes, extracts and summarises without a network."""

import json
import re
import subprocess
import sys
import zlib
from typing import Any

from langchain_core.embeddings import Embeddings
from langchain_core.language_models import BaseChatModel
from langchain_core.language_models.chat_models import generate_from_stream
from langchain_core.messages import AIMessageChunk
from langchain_core.outputs import ChatGenerationChunk
from langchain_core.runnables import RunnableLambda
from pydantic import Field


def kind_of(prompt_text):
    """Which of our prompts this is, from its instructions."""
    starts = {
        "Route the": "route",
        "List the lasting": "extract",
        "Rewrite <s": "summarize",
        "Translate <": "translate",
    }
    return next((kind for start, kind in starts.items() if prompt_text.startswith(start)), "answer")


def said_in(kind, last_turn):
    """The user's new message, taken back out of the last turn of a prompt."""
    if kind in ("route", "extract"):
        lines = re.search(r"<message>\n(.*)\n</message>", last_turn, re.S)[1]
        return "\n".join(json.loads(line) for line in lines.split("\n"))
    return last_turn.rpartition("</memory>\n\n")[2]


def fact(attribute, value, quote=None, **rest):
    return {
        "subject": "user",
        "attribute": attribute,
        "value": value,
        "quote": quote or value,
        "many": False,
        "ended": False,
    } | rest


def decision(**fields):
    return {
        "route": "answer",
        "remember": False,
        "query": "",
        "question": "",
        "language": "",
        "commands": [],
    } | fields


def scripted(script, said, default):
    """A script is a value, a dict by the user's message, or a function of it. An exception is raised."""
    result = script(said) if callable(script) else script.get(said) if isinstance(script, dict) else script
    if isinstance(result, BaseException):
        raise result
    return default if result is None else result


class ScriptedModel(BaseChatModel):
    """`routes` gives fields of a decision. `facts` gives lists of `fact(...)`, and sets `remember`."""

    replies: Any = None
    routes: Any = None
    facts: Any = None
    summaries: Any = None
    calls: Any = Field(default_factory=list)

    @property
    def _llm_type(self):
        return "scripted"

    def prompts(self, kind="answer"):
        """Each prompt of this kind so far, as one text."""
        return ["\n".join(m.text for m in messages) for called, messages in self.calls if called == kind]

    def respond(self, kind, said):
        if kind == "route":
            remember = said in self.facts if isinstance(self.facts, dict) else self.facts is not None
            return json.dumps(decision(remember=remember) | scripted(self.routes, said, {}))
        if kind == "extract":
            return json.dumps({"facts": scripted(self.facts, said, [])})
        if kind == "summarize":
            return scripted(self.summaries, said, "A summary.")
        return f"Translated: {said}" if kind == "translate" else scripted(self.replies, said, "Understood.")

    def _stream(self, messages, stop=None, run_manager=None, **options):
        kind = kind_of(messages[0].text)
        self.calls.append((kind, messages))
        text = self.respond(kind, said_in(kind, messages[-1].text))
        # A reply may be a generator of pieces, for tests that pause in the middle of one.
        for piece in re.findall(r"\s*\S+\s*", text) if isinstance(text, str) else text:
            yield ChatGenerationChunk(message=AIMessageChunk(content=piece))
        tokens = sum(len(message.text) for message in messages) // 4
        usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
        yield ChatGenerationChunk(message=AIMessageChunk("", usage_metadata=usage))

    def _generate(self, messages, stop=None, run_manager=None, **options):
        return generate_from_stream(self._stream(messages))

    def with_structured_output(self, schema, **options):
        return self | RunnableLambda(lambda raw: {"raw": raw, "parsed": schema.model_validate_json(raw.text)})


class WordEmbeddings(Embeddings):
    """Instant vectors from hashed words, for tests that are not about recall."""

    def __init__(self, size=64):
        self.size = size

    def embed_query(self, text):
        vector = [0.01] * self.size
        for word in re.findall(r"\w+", text.lower()):
            vector[zlib.crc32(word.encode()) % self.size] += 3
        return vector

    def embed_documents(self, texts):
        return [self.embed_query(text) for text in texts]


def config(thread="t1", user="ana"):
    return {"configurable": {"thread_id": thread, "user_id": user}}


def chat(graph, text, thread="t1", user="ana"):
    return graph.invoke({"messages": [("user", text)]}, config(thread, user))


def texts(messages):
    return [message.text for message in messages]


def values(facts):
    return sorted(fact.value for fact in facts)


def stored_bytes(database):
    """Every byte in a SQLite database's folder, or every row of a Postgres one. In lower case."""
    if "://" not in database:
        # From another process: closing a descriptor of the file would drop this one's SQLite locks.
        read = "import sys, pathlib; [sys.stdout.buffer.write(p.read_bytes()) for p in pathlib.Path(sys.argv[1]).parent.rglob('*') if p.is_file()]"  # noqa: E501
        return subprocess.run(
            [sys.executable, "-Sc", read, database], capture_output=True, check=True
        ).stdout.lower()
    import psycopg

    with psycopg.connect(database) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'").fetchall()
        rows = [row for (table,) in tables for row in connection.execute(f"SELECT * FROM {table}")]
    return b" ".join(
        cell if isinstance(cell, bytes) else str(cell).encode() for row in rows for cell in row
    ).lower()
