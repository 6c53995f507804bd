"""The second graph in `langgraph.json`: the same agent and memory, with the insurance flow."""

from pathlib import Path

from longthread.graph import create_server_graph
from longthread.studio import memory

graph = create_server_graph(memory, flows=Path(__file__).with_name("insurance"))
