"""Search and durable add in mem0 and LangGraph's store, embedding excluded, in the peers' environment."""

import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from langchain_core.embeddings import Embeddings
from langgraph.store.base import PutOp

from benchmarks.peers import DIMENSIONS, open_mem0, open_store

_CALLS, _BATCH = 15, 2000


class InstantEmbeddings(Embeddings):
    """Both peers scan every vector, so what the vectors hold does not change their time."""

    def __init__(self) -> None:
        rows = np.random.default_rng(0).standard_normal((_BATCH, DIMENSIONS))
        self._rows: list[list[float]] = (rows / np.linalg.norm(rows, axis=1, keepdims=True)).tolist()

    def embed_query(self, text: str) -> list[float]:
        return self._rows[hash(text) % _BATCH]

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]


def _median_ms(call: Callable[[str], object], texts: list[str]) -> float:
    seconds = []
    for text in texts[:_CALLS]:
        start = time.perf_counter()
        call(text)
        seconds.append(time.perf_counter() - start)
    return 1000 * median(seconds)


def measure(texts: list[str], queries: list[str]) -> dict[str, float]:
    embeddings = InstantEmbeddings()
    with tempfile.TemporaryDirectory() as folder:
        store, mem0 = open_store(Path(folder), embeddings), open_mem0(Path(folder), embeddings, store="faiss")
        for start in range(0, len(texts), _BATCH):
            store.batch(
                [PutOp(("u",), uuid.uuid4().hex, {"text": text}) for text in texts[start : start + _BATCH]]
            )
        mem0.vector_store.insert(
            embeddings.embed_documents(texts), [{"data": t, "user_id": "u"} for t in texts]
        )
        calls: dict[str, Callable[[str], object]] = {
            "SqliteStore search, ms": lambda text: store.search(("u",), query=text, limit=10),
            "mem0 on FAISS search, ms": lambda text: mem0.search(text, filters={"user_id": "u"}, top_k=10),
            "SqliteStore add, ms": lambda text: store.put(("u",), uuid.uuid4().hex, {"text": text}),
            "mem0 on FAISS add, ms": lambda text: mem0.add(text, user_id="u", infer=False),
        }
        return {name: _median_ms(call, queries) for name, call in calls.items()}
