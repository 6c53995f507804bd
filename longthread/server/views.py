"""What the API sends back."""

from datetime import datetime
from typing import Self

from pydantic import BaseModel

from longthread.memory.records import Fact, Message, Role
from longthread.server.markdown import to_html


class Session(BaseModel):
    user: str
    model: str
    banner: str | None


class MessageView(BaseModel, from_attributes=True):
    id: str
    thread_id: str
    role: Role
    text: str
    time: datetime


class HitView(MessageView):
    score: float


class ShownMessage(MessageView):
    html: str | None = None
    route: str | None = None

    @classmethod
    def of(cls, message: Message) -> Self:
        shown = cls.model_validate(message)
        if message.role == "assistant":
            shown.html, shown.route = to_html(message.text), (message.trace or {}).get("route")
        return shown


class Step(BaseModel):
    step: str
    status: str


class FlowView(BaseModel):
    name: str
    steps: list[Step]


class ThreadPage(BaseModel):
    messages: list[ShownMessage]
    earlier: int | None
    """Pass it as `before` to get the page before this one; null on the first page."""
    flow: FlowView | None


class Found(BaseModel, from_attributes=True):
    messages: list[MessageView]
    facts: list[Fact]


class Why(Found):
    route: str | None
    usage: dict[str, dict[str, int]]
