"""How well messages match a query, by words and by meaning."""

import math

import numpy as np
from numpy.typing import NDArray

from longthread.embeddings import Vectors
from longthread.memory.search.index import Index
from longthread.memory.search.postings import Entries, join
from longthread.memory.search.query import Query
from longthread.memory.search.vectors import Rows

_MOST_TERMS = 16
_SATURATION, _LENGTH_EFFECT, _THREAD_SATURATION = 0.9, 0.25, 1.2
_FAMILY_WEIGHT = 0.5
_FEW_HOLDERS = 3
_STRENGTH_POWER = 0.75
_GIST_PASSAGES = 4


class WordMatch:
    """BM25, kept term by term, so that a message and its neighbours can answer a query between them."""

    def __init__(self, index: Index, query: Query, shown: NDArray[np.bool_]) -> None:
        self._index = index
        self._rare: list[tuple[NDArray[np.int32], float]] = []
        self.possible = 1e-6
        """The sum of the terms' rarities, those of unknown terms included."""
        families, exacts, rarities = [], [], []
        for key, family in sorted(
            ((x, index.postings.family(x)) for x in query.keys), key=lambda x: len(x[1].rows)
        ):
            if not (visible := shown.take(family.rows)).all():
                family = family.take(visible)
            exact = family.keys == key
            holders = int(np.count_nonzero(exact))
            rarity = _rarity(holders or len(exact), len(index))
            self.possible += rarity
            if len(exact):
                families.append(family)
                exacts.append(exact)
                rarities.append(rarity)
            if key in query.exact and 0 < holders <= _FEW_HOLDERS:
                self._rare.append((family.rows[exact], rarity))
            if len(rarities) == _MOST_TERMS:
                break
        self.rarities = np.array(rarities, np.float32)
        self._score(join(families), np.concatenate([np.zeros(0, np.bool_), *exacts]), [*map(len, exacts)])
        self.scores = np.bincount(self._rows, self._scores, len(index) + 1).astype(np.float32)
        self.best = float(self.scores.max()) + 1e-6
        self.strength: float = (self.best / self.possible) ** _STRENGTH_POWER
        """How much of the query the best message holds. A lone common word is often there by chance."""

    def _score(self, entries: Entries, exact: NDArray[np.bool_], sizes: list[int]) -> None:
        """The entries are those of all the terms' families, which have these sizes."""
        index, threads = self._index, len(self._index.threads) + 1
        self._rows, self._terms = entries.rows.astype(np.intp), np.arange(len(sizes)).repeat(sizes)
        stretch = _LENGTH_EFFECT * len(index) / max(index.total_length, 1)
        damping = index["length"][self._rows] * (_SATURATION * stretch) + _SATURATION * (1 - _LENGTH_EFFECT)
        relatives = np.array([_FAMILY_WEIGHT * _rarity(size, len(index)) for size in sizes], np.float32)
        worth = np.where(exact, self.rarities.repeat(sizes), relatives.repeat(sizes))
        self._scores = entries.counts / (entries.counts + damping) * worth
        cells = (self._terms * threads + index["thread"][self._rows])[exact]
        counts = np.bincount(cells, minlength=len(sizes) * threads).reshape(-1, threads).astype(np.float32)
        across = np.array([_rarity(np.count_nonzero(line), threads - 1) for line in counts], np.float32)
        self.by_thread: Vectors = np.einsum("t,tn", across, counts / (counts + _THREAD_SATURATION))

    def by_term(self, rows: Rows) -> Vectors:
        """A line for each term, and a column for each of the distinct rows."""
        places = np.full(len(self.scores), -1, np.int32)
        places[rows] = np.arange(len(rows))
        columns = places[self._rows]
        held = np.flatnonzero(columns >= 0)
        table = np.zeros(len(self.rarities) * len(rows), np.float32)
        np.maximum.at(table, self._terms[held] * len(rows) + columns[held], self._scores[held])
        return table.reshape(-1, len(rows))

    def unique(self, rows: Rows) -> Vectors:
        """The share of the query that is rare names and codes which the message holds."""
        share = np.zeros(len(rows), np.float32)
        for holders, rarity in self._rare:
            share += (rows == holders[:, None]).any(axis=0) * (rarity / self.possible)
        return share


def _rarity(holders: int | np.intp, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


class MeaningMatch:
    """How far the passages of some messages lie along a direction, from the middle of the history."""

    def __init__(self, index: Index, direction: Vectors, rows: Rows) -> None:
        self._counts = index["passages"][rows].astype(np.intp)
        self._starts = self._counts.cumsum() - self._counts
        self._embedded = self._counts > 0
        self._numbers = np.arange(self._counts.sum()) - self._starts.repeat(self._counts)
        places = index["first_passage"][rows].repeat(self._counts) + self._numbers
        self._unscaled, self._scales, self.asks = index.vectors.read(places)
        self._centre = index.vectors.centre
        self.scores = self.along(direction)

    def along(self, direction: Vectors) -> Vectors:
        # Unlike `@`, `vecdot` wakes no threads, which cost more than they save here.
        lengths: Vectors = np.vecdot(self._unscaled, direction) * self._scales - self._centre @ direction
        return lengths

    def per_message(self, values: Vectors) -> Vectors:
        """The highest of its passages' values. Zero for a message that has no vectors."""
        result = np.zeros(len(self._counts), values.dtype)
        result[self._embedded] = np.maximum.reduceat(values, self._starts[self._embedded])
        return result

    def nearest_passages(self) -> Rows:
        nearest = self.scores == self.per_message(self.scores).repeat(self._counts)
        return self.per_message(self._numbers * nearest).astype(np.intp)

    def gists(self, messages: Rows) -> Vectors:
        """The mean of each message's first passages, which tell its subject."""
        counts, starts = self._counts[messages], self._starts[messages]
        present = np.arange(_GIST_PASSAGES) < counts[:, None]
        if not present.any():
            return np.zeros((len(messages), len(self._centre)), np.float32)
        places = (starts[:, None] + np.arange(_GIST_PASSAGES)) * present
        weights = self._scales[places] * present / counts.clip(1, _GIST_PASSAGES).astype(np.float32)[:, None]
        # A product, since NumPy sums groups of rows slowly.
        means: Vectors = (weights[:, None] @ self._unscaled[places])[:, 0]
        return means
