"""Finds the past messages that bear on a query."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from longthread.memory.search.engine import Search

__all__ = ["Search"]


def __getattr__(name: str) -> Any:
    # On first use, since the archive, which the engine reads, needs `keywords` from this package.
    if name != "Search":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from longthread.memory.search.engine import Search

    return Search
