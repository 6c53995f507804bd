"""An MCP server over one user's memory. The SDK keeps stray output off the protocol's standard output."""

from collections.abc import Callable
from functools import wraps
from importlib.metadata import version
from typing import Any

from mcp.server import MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations

from longthread.errors import LongthreadError
from longthread.integrations.operations import Operations
from longthread.memory.store import Memory
from longthread.memory.validation import check_id

_INSTRUCTIONS = (
    "The user's long-term memory. Search it, or list its facts, before asking for something that they may "
    "have said before. Remember what they will want known in later conversations."
)


def create_server(memory: Memory, user_id: str) -> MCPServer:
    server = MCPServer(
        "longthread", instructions=_INSTRUCTIONS, version=version("longthread"), log_level="WARNING"
    )
    operations = Operations(memory, check_id(user_id, "user id"))
    reads = ToolAnnotations(read_only_hint=True, open_world_hint=False)
    adds = ToolAnnotations(destructive_hint=False, idempotent_hint=True, open_world_hint=False)
    server.add_tool(_explained(operations.search), annotations=reads)
    server.add_tool(_explained(operations.remember), annotations=adds)
    server.add_tool(_explained(operations.facts), annotations=reads)
    return server


def _explained(operation: Callable[..., Any]) -> Callable[..., Any]:
    """The SDK shows the client a ToolError's message, and logs any other error instead."""

    @wraps(operation)
    def tool(**arguments: Any) -> Any:
        try:
            return operation(**arguments)
        except LongthreadError as error:
            raise ToolError(str(error)) from None

    return tool
