"""The systems compared with, through their public interfaces. This runs in the peers' environment."""

import tempfile
from pathlib import Path

from tqdm import tqdm

from benchmarks.peers import LocalEmbeddings, open_mem0, open_store
from benchmarks.recall.datasets import READERS, History, Turn
from benchmarks.recall.scoring import Finder, Scores, depth


def _text(turn: Turn) -> str:
    """They do not search a speaker's name unless it is in the text."""
    return f"{turn.name}: {turn.text}" if turn.name else turn.text


def _mem0(history: History, folder: Path, embeddings: LocalEmbeddings) -> Finder:
    memory = open_mem0(folder, embeddings)
    for turn in history.turns:
        message = {"role": turn.role, "content": _text(turn)}
        memory.add([message], user_id="u", metadata={"turn": turn.id}, infer=False)

    def find(question: str, k: int) -> list[str]:
        results = memory.search(question, top_k=k, filters={"user_id": "u"})["results"]
        return [result["metadata"]["turn"] for result in results]

    return find


def _store(history: History, folder: Path, embeddings: LocalEmbeddings) -> Finder:
    store = open_store(folder, embeddings)
    for turn in history.turns:
        store.put(("u",), turn.id, {"text": _text(turn)})
    return lambda question, k: [item.key for item in store.search(("u",), query=question, limit=k)]


def _bm25(history: History, folder: Path, embeddings: LocalEmbeddings) -> Finder:
    import bm25s
    import Stemmer

    options = {"stopwords": "en_plus", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize([_text(turn) for turn in history.turns], **options), show_progress=False)

    def find(question: str, k: int) -> list[str]:
        rows, _ = index.retrieve(bm25s.tokenize(question, **options), k=k, show_progress=False)
        return [history.turns[row].id for row in rows[0]]

    return find


SYSTEMS = {"mem0 hybrid": _mem0, "LangGraph store": _store, "BM25": _bm25}


def measure(dataset: str, path: str) -> dict[str, dict[str, float]]:
    embeddings = LocalEmbeddings()
    scores = {name: Scores(depth(dataset)) for name in SYSTEMS}
    for history in tqdm(list(READERS[dataset](Path(path))), desc=f"{dataset}, peers"):
        embeddings.prepare([_text(turn) for turn in history.turns])
        for name, build in SYSTEMS.items():
            embeddings.forget_queries()
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                scores[name].ask(history, build(history, Path(folder), embeddings))
    return {name: score.summary() for name, score in scores.items()}
