"""What a router may propose. The engine decides what comes of it."""

from typing import Literal

from pydantic import BaseModel

Op = Literal["start", "set", "yes", "no", "goto", "cancel"]


# Part of the router's schema: flat, all fields required, and no docstring, which each turn would pay for.
# `name` is a flow (start), a slot (set) or a step (goto). `value` is the slot's value in the user's words;
# an empty one asks for the slot again. Fields that an op does not use are empty.
class Command(BaseModel):
    op: Op
    name: str
    value: str


def command(op: Op, name: str = "", value: str = "") -> Command:
    return Command(op=op, name=name, value=value)
