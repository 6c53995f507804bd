"""Decides whether the best messages bear on a turn at all. A ranking has a first place even if none does."""

from functools import cached_property

import numpy as np

from longthread.embeddings import Embedder, Vectors
from longthread.memory.search.query import Query
from longthread.memory.search.ranking import Ranked

_COVERAGE_WEIGHT = 0.4
_NEEDED = 0.33
_LEADERS = 5
_SCORE_MARGIN = 5.0
_RESUMING = 0.8

# Each embedder has its own cosine for texts that have nothing in common. These measure it.
_UNRELATED = (
    "The committee postponed the vote.",
    "Copper conducts heat well.",
    "Le phare est au bout de la jetée.",
    "Turn the valve clockwise.",
    "Журавли улетают осенью.",
)
_RESUME = "Where did we leave off in our last conversation?"


class Relevance:
    def __init__(self, embedder: Embedder) -> None:
        self._embedder = embedder

    @cached_property
    def _probes(self) -> Vectors:
        return self._embedder.embed([*_UNRELATED, _RESUME])

    def closeness(self, vector: Vectors, cosines: Vectors) -> Vectors:
        """Cosines on a scale from 0, for unrelated texts, to 1."""
        floor = min(max(sorted((self._probes[:-1] @ vector).tolist())[len(_UNRELATED) // 2], 0), 0.99)
        closeness: Vectors = (cosines - np.float32(floor)) / np.float32(1 - floor)
        return closeness

    def resumes(self, vector: Vectors | None) -> bool:
        """Whether it means "Where did we stop?", in a language that has no pattern for that."""
        return vector is not None and bool(self.closeness(vector, self._probes[-1:] @ vector)[0] > _RESUMING)

    def keep(self, query: Query, vector: Vectors | None, ranked: list[Ranked]) -> list[Ranked]:
        if not ranked:
            return []
        cosines = np.array([item.cosine for item in ranked], np.float32)
        evidence = cosines if vector is None else self.closeness(vector, cosines)
        evidence += [_COVERAGE_WEIGHT * x.coverage + (x.dated and query.about_talk) for x in ranked]
        if evidence[:_LEADERS].max() < (_NEEDED if vector is not None else _COVERAGE_WEIGHT / 4):
            return []
        return [item for item in ranked if item.score >= ranked[0].score - _SCORE_MARGIN]
