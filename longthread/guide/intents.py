"""Which flow a message asks for, judged by embeddings of the flows' example phrases."""

from collections.abc import Callable, Sequence

from longthread.embeddings import Embedder
from longthread.flows.definition import Flow, every


class Intents:
    def __init__(self, flows: Sequence[Flow], embedder: Callable[[], Embedder]) -> None:
        self._flows, self._embedder = flows, embedder

    def _scores(self, text: str) -> dict[str, float]:
        query = self._embedder().embed([text])[0]
        return {f.name: float((self._embedder().embed(every(f.examples)) @ query).max()) for f in self._flows}

    def ranked(self, text: str) -> list[str]:
        scores = self._scores(text)
        return sorted(scores, key=lambda name: -scores[name])

    def match(self, text: str, *, is_strict: bool = False) -> list[str]:
        scores = self._scores(text)
        best = max(scores, key=lambda name: scores[name])
        return [best] if scores[best] > (0.9 if is_strict else 0.75) else []
