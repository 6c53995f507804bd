"""What goes into the graph, what flows through it, what comes out, and the settings of a run."""

from typing import Annotated, Any, Literal, TypeVar

from langchain_core.messages import AnyMessage
from langgraph.channels import UntrackedValue
from langgraph.graph.message import add_messages
from pydantic import BaseModel, Field

# Before Python 3.12, pydantic can publish a schema only for this TypedDict.
from typing_extensions import TypedDict

from longthread.flows import Progress
from longthread.models.usage import Usage
from longthread.prompts.answer import SYSTEM_PROMPT

Route = Literal["answer", "clarify", "flow", "forget"]
Update = dict[str, Any]

_Value = TypeVar("_Value")


class Recalled(TypedDict):
    """A memory that was in the prompt. Its text stays in the database, where erasure can reach it."""

    kind: Literal["message", "fact"]
    id: str
    thread_id: str | None
    time: str
    score: float | None


class Notes(TypedDict):
    """Recalled memory as the models read it."""

    facts: str
    messages: str
    known: str
    """A shorter form, for the router."""
    seqs: list[int]


class Plan(TypedDict, total=False):
    """The router's decision, once code has checked it."""

    extract: bool
    remember: bool
    query: str
    question: str
    commands: list[dict[str, str]]


# Nodes that run side by side both write these. None starts a turn afresh.
def _merged(old: dict[str, _Value], new: dict[str, _Value] | None) -> dict[str, _Value]:
    return {} if new is None else old | new


def _joined(old: list[_Value], new: list[_Value] | None) -> list[_Value]:
    return [] if new is None else old + new


class Input(TypedDict):
    messages: Annotated[list[AnyMessage], add_messages]


class Output(Input, total=False):
    route: Route
    recalled: list[Recalled]
    usage: Annotated[dict[str, Usage], _merged]
    warnings: Annotated[list[str], _joined]
    flow: dict[str, Any] | None


class State(Output, total=False):
    summary: str
    language: str
    progress: Progress | None
    forgetting: dict[str, Any] | None
    """An erasure that awaits a yes, by id."""
    last_reply: str
    stamp: str
    """In a caller's own checkpointer: whose thread this is, and how much they had erased."""
    # These two hold remembered text, so they last for one run and are never checkpointed.
    notes: Annotated[Notes, UntrackedValue]
    plan: Annotated[Plan, UntrackedValue]


class Context(BaseModel):
    """The settings of one run. Studio shows them as a form, and sends "" for a field left empty."""

    user_id: str = Field(default="", title="User", description='Whose memory to use. Empty means "default".')
    model: str = Field(
        default="",
        description="The answering model, as provider:name. Empty means the graph's own.",
        json_schema_extra={"langgraph_nodes": ["answer"]},
    )
    router_model: str = Field(
        default="",
        description="The model that routes, extracts and summarises. Empty means the graph's own.",
        json_schema_extra={"langgraph_nodes": ["route", "extract", "summarize"]},
    )
    system_prompt: str = Field(
        default=SYSTEM_PROMPT,
        description="The answering model's instructions.",
        json_schema_extra={"langgraph_nodes": ["answer"], "langgraph_type": "prompt"},
    )
