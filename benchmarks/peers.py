"""Runs other memory systems in their own environment (peers-requirements.txt), on Longthread's embedder."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from langchain_core.embeddings import Embeddings

from longthread.embeddings import load_embedder
from longthread.settings import Settings

ROOT = Path(__file__).parent.parent
DIMENSIONS = 384
_NO_TELEMETRY = {
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGSMITH_TRACING": "false",
}


def call_in_peers(python: Path, function: str, *arguments: Any) -> Any:
    """Call "package.module:name" under that interpreter. The arguments and the result pass as JSON."""
    with tempfile.TemporaryDirectory() as folder:
        result = Path(folder, "result.json")
        subprocess.run(
            [python, "-m", "benchmarks.peers", function, result],
            input=json.dumps(arguments).encode(),
            env={**os.environ, **_NO_TELEMETRY, "PYTHONPATH": str(ROOT), "MEM0_DIR": folder},
            check=True,
        )
        return json.loads(result.read_bytes())


class LocalEmbeddings(Embeddings):
    """`prepare` embeds texts ahead in bulk, for systems that would take them one at a time."""

    def __init__(self) -> None:
        self._embedder = load_embedder("local:", Settings())
        self._prepared: dict[str, list[float]] = {}

    def prepare(self, texts: list[str]) -> None:
        self._prepared = dict(zip(texts, self._embedder.embed(texts).tolist(), strict=True))

    def forget_queries(self) -> None:
        """The embedder remembers its last texts, which would spare the next system their cost."""
        self._embedder = load_embedder("local:", Settings())

    def embed_documents(self, texts: list[str]) -> list[list[float]]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> list[float]:
        return self._prepared.get(text) or self._embedder.embed([text])[0].tolist()


def open_mem0(folder: Path, embeddings: Embeddings, model: Any = None, store: str = "qdrant") -> Any:
    """On Qdrant, its search is hybrid. Without a LangChain chat `model`, add with `infer=False`."""
    import spacy
    from langchain_core.language_models import FakeListChatModel
    from mem0 import Memory

    # Without spaCy's model or the BM25 encoder, mem0 falls back to a weaker search and only logs it.
    spacy.load("en_core_web_sm")
    vectors = {"path": str(folder / store), "embedding_model_dims": DIMENSIONS}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": store, "config": vectors},
            "embedder": {"provider": "langchain", "config": {"model": embeddings}},
            "llm": {"provider": "langchain", "config": {"model": model or FakeListChatModel(responses=[""])}},
            "history_db_path": str(folder / "history.db"),
        }
    )
    if store == "qdrant":
        from bm25s.stopwords import STOPWORDS_EN_PLUS
        from fastembed import SparseTextEmbedding

        # The encoder that mem0 would make, with NLTK's stop words given instead of downloaded.
        memory.vector_store._bm25_encoder = SparseTextEmbedding(
            "Qdrant/bm25", specific_model_path=str(folder), stopwords=set(STOPWORDS_EN_PLUS)
        )
    return memory


def open_store(folder: Path, embeddings: Embeddings) -> Any:
    """LangGraph's SqliteStore, indexing the field "text". LangMem searches through such a store."""
    import sqlite3

    from langgraph.store.sqlite import SqliteStore

    connection = sqlite3.connect(folder / "store.db", check_same_thread=False, isolation_level=None)
    # It documents "fields" and reads "text_fields"; with only the first, it embeds the whole JSON.
    index: Any = {"dims": DIMENSIONS, "embed": embeddings, "fields": ["text"], "text_fields": ["text"]}
    store = SqliteStore(connection, index=index)
    store.setup()
    return store


if __name__ == "__main__":
    module, _, name = sys.argv[1].partition(":")
    called: Callable[..., Any] = getattr(import_module(module), name)
    Path(sys.argv[2]).write_text(json.dumps(called(*json.load(sys.stdin))), encoding="utf-8")
