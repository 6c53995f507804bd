"""Orders the candidates: a weighted sum of their features, then room for what is not a repeat."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np
from numpy.typing import NDArray

from longthread.embeddings.base import unit
from longthread.memory.search.features import Candidates
from longthread.memory.search.index import Index
from longthread.memory.search.vectors import Rows

_CHECKED_FOR_REPEATS = 128
_ALIKE = 0.8
_ASKING = 0.5
_REPEAT_PENALTY = 12.0


@dataclass(frozen=True, slots=True)
class Ranked:
    row: int
    seq: int
    score: float
    cosine: float
    coverage: float
    dated: bool
    """Whether it is from the time that the query names."""
    asks: bool
    passage: int
    """The number of its passage that is nearest to the query."""


@cache
def fitted_weights() -> dict[str, float]:
    """Written by `benchmarks/recall/fit.py`."""
    weights: dict[str, float] = json.loads(files(__package__).joinpath("weights.json").read_bytes())
    return weights


def rank(
    index: Index, found: Candidates, weights: dict[str, float], count: int, floor: float
) -> list[Ranked]:
    """`floor` is the embedder's cosine for unrelated texts."""
    scores = np.array([weights[name] for name in found.features], np.float32) @ found.table()
    # Of equals, the newer comes first.
    order = np.lexsort((-index["time"][found.rows], -scores))[: max(count, _CHECKED_FOR_REPEATS)]
    scores = scores[order]
    scores[:_CHECKED_FOR_REPEATS] -= _REPEAT_PENALTY * _repeats(
        index, found, order[:_CHECKED_FOR_REPEATS], floor
    )
    best = np.argsort(-scores, kind="stable")[:count]
    kept, rows = order[best], found.rows[order[best]]
    columns = (
        *(rows, index["seq"][rows], scores[best], found.cosines[kept], found.features["words_covered"][kept]),
        *(found.features["in_window"][kept], found.features["asking"][kept] >= _ASKING, found.passages[kept]),
    )
    return [Ranked(*values) for values in zip(*(column.tolist() for column in columns), strict=True)]


def _repeats(index: Index, found: Candidates, order: Rows, floor: float) -> NDArray[np.bool_]:
    """Whether better messages say the same, as the replies to "What do you know about me?" do.

    What a person states is a repeat only word for word, and later: like statements are often other events.
    """
    rows = found.rows[order]
    speakers, wordings = index["speaker"][rows], index["wording"][rows]
    derived = (~index["by_user"][rows] & index.is_chat) | (found.features["asking"][order] >= _ASKING)
    gists = unit(found.gists[order[derived]])
    twins = wordings == wordings[:, None]
    twins[np.ix_(derived, derived)] |= np.vecdot(gists, gists[:, None]) > floor + _ALIKE * (1 - floor)
    twins &= speakers == speakers[:, None]
    repeats: NDArray[np.bool_] = np.tril(twins, -1).sum(axis=1) >= np.where(derived, 2, 5)
    repeats &= found.features["words_unique"][order] == 0
    return repeats
