"""Longthread's memory in other agents."""

from longthread.integrations.langchain import MemoryRetriever, archive_messages, memory_tools

__all__ = ["MemoryRetriever", "archive_messages", "memory_tools"]
