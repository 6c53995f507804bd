"""Gives a tool-calling LangGraph agent Longthread's memory. The lines marked `+` are all that it takes.

Run it twice, with GOOGLE_API_KEY set:

    python examples/existing_agent.py "My dog is called Biscuit"
    python examples/existing_agent.py "What is my dog called?"
"""

import sys
import uuid
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from longthread import Memory  # +
from longthread.integrations import archive_messages, memory_tools  # +

PROMPT = "You are a helpful assistant. Search your memory before saying that you do not know the user."


def build_agent(model: BaseChatModel, memory: Memory) -> Any:
    tools = memory_tools(memory)  # + beside the agent's own tools

    def think(state: MessagesState, config: RunnableConfig) -> dict[str, Any]:
        reply = model.bind_tools(tools).invoke([("system", PROMPT), *state["messages"]])
        archive_messages(memory, [*state["messages"], reply], config)  # +
        return {"messages": [reply]}

    builder = StateGraph(MessagesState)
    builder.add_node("think", think)
    builder.add_node("tools", ToolNode(tools))
    builder.add_edge(START, "think")
    builder.add_conditional_edges("think", tools_condition)
    builder.add_edge("tools", "think")
    return builder.compile()


if __name__ == "__main__":
    from langchain_google_genai import ChatGoogleGenerativeAI

    with Memory() as memory:  # +
        agent = build_agent(ChatGoogleGenerativeAI(model="gemini-3.6-flash"), memory)
        config = {"configurable": {"thread_id": uuid.uuid4().hex, "user_id": "ana"}}  # + user_id
        print(agent.invoke({"messages": [("user", " ".join(sys.argv[1:]))]}, config)["messages"][-1].text)
