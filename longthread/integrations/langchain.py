"""LangChain tools and a retriever. The user comes from the run's config, which no model can write to."""

import json
from collections.abc import Callable, Iterable
from typing import Any

from langchain_core.documents import Document
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage
from langchain_core.retrievers import BaseRetriever
from langchain_core.runnables import RunnableConfig, ensure_config
from langchain_core.runnables.config import run_in_executor
from langchain_core.tools import BaseTool, StructuredTool, ToolException

from longthread.errors import ConfigError, InputError
from longthread.integrations.operations import Limit, Note, Operations, Query
from longthread.memory.store import Memory


def _user(config: RunnableConfig | None) -> str:
    """No default user here: an application that forgot to name one would pool everybody's memories."""
    if (user_id := ensure_config(config).get("configurable", {}).get("user_id")) in (None, ""):
        raise ConfigError('Name the user in the config: {"configurable": {"user_id": "ana"}}.')
    return str(user_id)


def memory_tools(memory: Memory) -> list[BaseTool]:
    """`search_memory`, `remember` and `list_facts`. None of them erases anything."""

    def search_memory(query: Query, config: RunnableConfig, k: Limit = 8) -> str:
        return json.dumps(Operations(memory, _user(config)).search(query, k), ensure_ascii=False)

    def remember(text: Note, config: RunnableConfig) -> str:
        try:
            return Operations(memory, _user(config)).remember(text)
        except InputError as error:
            raise ToolException(str(error)) from None

    def list_facts(config: RunnableConfig) -> str:
        return json.dumps(Operations(memory, _user(config)).facts(), ensure_ascii=False)

    described: dict[Callable[..., str], object] = {
        search_memory: Operations.search,
        remember: Operations.remember,
        list_facts: Operations.facts,
    }
    return [
        StructuredTool.from_function(function, description=operation.__doc__, handle_tool_error=True)
        for function, operation in described.items()
    ]


def archive_messages(memory: Memory, messages: Iterable[BaseMessage], config: RunnableConfig) -> None:
    """Store the latest turn of another agent's state: the last user message and the replies to it.

    Earlier turns are left out, since that agent's checkpoint may still hold what was erased here.
    """
    turn: list[dict[str, Any]] = []
    for message in messages:
        if isinstance(message, HumanMessage):
            turn = []
        if isinstance(message, HumanMessage | AIMessage) and message.text.strip():
            turn.append({"role": message.type, "content": str(message.text), "id": message.id})
    memory.add(_user(config), turn, thread_id=config["configurable"].get("thread_id") or "default")


class MemoryRetriever(BaseRetriever):
    """The user's past messages that best match a query, as documents."""

    memory: Memory
    k: int = 10

    def invoke(self, input: str, config: RunnableConfig | None = None, **kwargs: Any) -> list[Document]:
        # The base class hands no config down to the search.
        return super().invoke(input, config, **kwargs | {"user_id": _user(config)})

    async def ainvoke(
        self, input: str, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Document]:
        return await run_in_executor(config, self.invoke, input, config, **kwargs)

    def _get_relevant_documents(self, query: str, *, run_manager: Any, **kwargs: Any) -> list[Document]:
        return [
            Document(
                hit.text,
                id=hit.id,
                metadata={
                    "thread_id": hit.thread_id,
                    "role": hit.role,
                    "time": hit.time.isoformat(),
                    "score": hit.score,
                },
            )
            for hit in self.memory.search(kwargs["user_id"], query, kwargs.get("k", self.k))
        ]
