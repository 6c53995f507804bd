"""How well messages match a query, by words and by meaning."""

import math
from dataclasses import dataclass

import numpy as np

from longthread.embeddings import Vectors
from longthread.memory.search.index import Index
from longthread.memory.search.vectors import Rows

_MOST_TERMS = 16
_SATURATION, _LENGTH_EFFECT = 0.9, 0.4
_FAMILY_WEIGHT = 0.5


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


class WordMatch:
    """BM25, term by term, so that a message and its neighbours can answer a query between them."""

    def __init__(self, index: Index, keys: list[int], hidden: Rows) -> None:
        size, lengths = len(index), index["length"]
        average = max(index.total_length / size, 1)
        families = sorted(((key, index.postings.family(key)) for key in keys), key=lambda x: len(x[1].rows))
        self.scores = np.zeros(size + 1, np.float32)
        self.by_thread = np.zeros(len(index.threads) + 1, np.float32)
        self.possible = 1e-6
        """The sum of the terms' rarities, those of unknown terms included."""
        self._terms: list[tuple[Rows, Vectors]] = []
        shown = np.ones(size + 1, np.bool_)
        shown[hidden] = False
        rarities = []
        for key, (members, rows, counts) in families:
            if len(hidden):
                members, rows, counts = (column[shown[rows]] for column in (members, rows, counts))
            exact = members == key
            rarity = _rarity(int(np.count_nonzero(exact)) or len(rows), size)
            self.possible += rarity
            if not len(rows):
                continue
            rows = rows.astype(np.intp)
            damping = lengths[rows] * (_SATURATION * _LENGTH_EFFECT / average) + _SATURATION * (
                1 - _LENGTH_EFFECT
            )
            scores = counts / (counts + damping) * np.float32(rarity)
            scores[~exact] *= _FAMILY_WEIGHT * _rarity(len(rows), size) / rarity
            self._terms.append((rows, scores))
            rarities.append(rarity)
            np.add.at(self.scores, rows, scores)
            in_thread = np.bincount(index["thread"][rows[exact]], minlength=len(self.by_thread))
            self.by_thread += (
                in_thread / (in_thread + 1.2) * _rarity(int(np.count_nonzero(in_thread)), len(index.threads))
            )
            if len(self._terms) == _MOST_TERMS:
                break
        self.rarities = np.array(rarities, np.float32)

    def by_term(self, rows: Rows) -> Vectors:
        """A line for each of the distinct rows, and a column for each term."""
        places = np.zeros(len(self.scores), np.int32)
        places[rows] = np.arange(1, len(rows) + 1)
        table = np.zeros((len(self._terms), len(rows) + 1), np.float32)
        for line, (holders, scores) in zip(table, self._terms, strict=True):
            np.maximum.at(line, places[holders], scores)
        return table.T[1:]


@dataclass(frozen=True, slots=True)
class MeaningMatch:
    """The cosines of some messages' passages with the query."""

    unscaled: Vectors
    scales: Vectors
    asks: np.ndarray
    cosines: Vectors
    starts: Rows
    counts: Rows

    @classmethod
    def of(cls, index: Index, vector: Vectors, rows: Rows) -> "MeaningMatch":
        counts = index["passages"][rows].astype(np.intp)
        starts = counts.cumsum() - counts
        numbers = (index["first_passage"][rows] - starts).repeat(counts) + np.arange(counts.sum())
        unscaled, scales, asks = index.vectors.read(numbers)
        return cls(unscaled, scales, asks, unscaled @ vector * scales, starts, counts)

    def per_message(self, values: Vectors, reduction: np.ufunc = np.maximum) -> Vectors:
        """Zero for a message that has no vectors."""
        embedded = self.counts > 0
        result = np.zeros((len(embedded), *values.shape[1:]), np.float32)
        result[embedded] = reduction.reduceat(values, self.starts[embedded])
        return result

    def best_passages(self, messages: Rows) -> Rows:
        """For each of these messages, the number of its nearest passage."""
        spans = zip(self.starts[messages].tolist(), self.counts[messages].tolist(), strict=True)
        return np.array(
            [self.cosines[at : at + size].argmax() if size > 1 else 0 for at, size in spans], np.intp
        )
