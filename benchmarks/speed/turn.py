"""Time a turn and size on disk in a long thread, beside a one-node graph with no memory."""

import sqlite3
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.graph import START, MessagesState, StateGraph

from benchmarks.conversation import Exchange, exchanges
from longthread import create_graph
from tests.fakes import ScriptedModel, config, kind_of, said_in

_SAMPLE = 50


class InstantModel(ScriptedModel):
    """Answers in one piece, so that little of a turn's time is the stand-in's own."""

    def _generate(self, messages: list[BaseMessage], *_: Any, **options: Any) -> ChatResult:
        kind = kind_of(messages[0].text)
        reply = AIMessage(self.respond(kind, said_in(kind, messages[-1].text)))
        return ChatResult(generations=[ChatGeneration(message=reply)])


def instant_model(turns: list[Exchange]) -> ScriptedModel:
    replies = {turn.said: turn.reply for turn in turns}
    return InstantModel(replies=replies, facts={turn.said: [turn.fact] for turn in turns if turn.fact})


def bare_graph(path: Path, turns: list[Exchange]) -> Any:
    replies = {turn.said: turn.reply for turn in turns}
    builder = StateGraph(MessagesState)
    builder.add_node("answer", lambda state: {"messages": AIMessage(replies[state["messages"][-1].text])})
    builder.add_edge(START, "answer")
    return builder.compile(SqliteSaver(sqlite3.connect(path, check_same_thread=False)))


def timed(call: Callable[..., object], *arguments: object) -> tuple[float, float]:
    cpu, wall = time.process_time(), time.perf_counter()
    call(*arguments)
    return 1000 * (time.process_time() - cpu), 1000 * (time.perf_counter() - wall)


def measure(count: int = 1000, characters: int = 500) -> dict[str, dict[str, float]]:
    """`characters` is a whole turn: the message and its reply."""
    turns = list(exchanges(count, characters * 2 // 5, characters * 3 // 5, seed=1))
    figures = {}
    with tempfile.TemporaryDirectory() as folder:
        graphs = {
            "Longthread": create_graph(database=Path(folder, "Longthread.db"), model=instant_model(turns)),
            "one node on SqliteSaver": bare_graph(Path(folder, "one node on SqliteSaver.db"), turns),
        }
        for name, graph in graphs.items():
            times = [timed(graph.invoke, {"messages": turn.said}, config()) for turn in turns]
            size = sum(path.stat().st_size for path in Path(folder).glob(f"{name}.db*") if path.is_file())
            figures[name] = {
                "CPU ms, turn 100": median(cpu for cpu, _ in times[100 - _SAMPLE : 100]),
                f"CPU ms, turn {count}": median(cpu for cpu, _ in times[-_SAMPLE:]),
                f"wall ms, turn {count}": median(wall for _, wall in times[-_SAMPLE:]),
                "MB on disk": size / 1e6,
            }
    return figures
