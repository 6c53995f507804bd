"""Flow definitions and the engine that runs them. Pure: no model and no database."""

from longthread.flows.commands import Command
from longthread.flows.definition import ActionCall, ActionRefused, Branch, Condition, Flow, Slot, Step
from longthread.flows.loading import FlowSource, load_flows
from longthread.flows.progress import Progress

__all__ = [
    "ActionCall",
    "ActionRefused",
    "Branch",
    "Command",
    "Condition",
    "Flow",
    "FlowSource",
    "Progress",
    "Slot",
    "Step",
    "load_flows",
]
