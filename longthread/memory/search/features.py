"""Picks the messages worth scoring, and describes each by the numbers that the weights apply to."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longthread.embeddings import Vectors
from longthread.embeddings.base import unit
from longthread.memory.encoding import padded
from longthread.memory.search.index import Index
from longthread.memory.search.matching import MeaningMatch, WordMatch
from longthread.memory.search.query import Query
from longthread.memory.search.vectors import Rows

_SEEDS = 48
_REACH = 6
_DAY = 86_400


@dataclass(frozen=True, slots=True)
class Candidates:
    rows: Rows
    features: dict[str, NDArray[Any]]
    cosine: Vectors
    coverage: Vectors
    """The share of the query's terms, by rarity, that the message holds."""
    meaning: MeaningMatch
    gists: Vectors
    """A unit vector for each whole message, without what all of the history has in common."""
    places: Rows
    """Where each candidate is in `meaning` and `gists`."""

    def table(self) -> Vectors:
        """A line for each feature, and a column for each candidate."""
        return np.array(list(self.features.values()), np.float32)


def find_candidates(
    index: Index, query: Query, vector: Vectors | None, hidden: Rows, wanted: int
) -> Candidates:
    """`hidden` rows are neither candidates nor context. Without a vector, words alone count."""
    vector = np.zeros_like(index.vectors.centre) if vector is None else padded(vector)
    words = WordMatch(index, query.keys, hidden)
    ordinary = index.vectors.sample @ vector if len(index.vectors) else np.zeros(1, np.float32)
    # In standard deviations of this history, so that the weights suit any embedder. A few passages
    # understate the spread.
    middle, spread = ordinary.mean(), ordinary.std() * (1 + 4 / len(ordinary)) + 1e-3

    seeds = _seeds(index, query, vector, words, hidden, max(_SEEDS, wanted), spread)
    rows = np.setdiff1d(index.around(seeds, 2)[1:], [0, *hidden])
    context = index.around(rows, _REACH)
    context[np.isin(context, hidden)] = 0
    involved, places = np.unique(context, return_inverse=True)
    meaning = MeaningMatch.of(index, vector, involved)
    by_term = words.by_term(involved)
    own = places[_REACH]

    features = _by_meaning(meaning, (meaning.cosines - middle) / spread, places)
    features |= _by_words(index, words, by_term, context, places)
    features |= _by_kind(index, query, context)
    features |= _by_date(query, index["time"][rows])
    centre = index.vectors.centre
    gists = unit(meaning.per_message(meaning.unscaled * meaning.scales[:, None] - centre, np.add))
    direction = (vector - centre) / spread * vector.any()
    features |= _by_gist(gists, direction, index["length"][involved], places)
    features["meaning_at_length"] = features["meaning"] * features["length"]
    features["meaning_squared"] = features["meaning"].clip(0, 5) ** 2
    coverage = (by_term[own] > 0) @ words.rarities / words.possible
    return Candidates(
        rows, features, meaning.per_message(meaning.cosines)[own], coverage, meaning, gists, own
    )


def _seeds(
    index: Index, query: Query, vector: Vectors, words: WordMatch, hidden: Rows, count: int, spread: float
) -> Rows:
    """The best messages by a rough score, from those near in meaning, in words or in time."""
    pools = [index.vectors.nearest(vector, 2 * count + len(hidden))]
    matching = np.flatnonzero(words.scores > 0)
    pools.append(_best(matching, words.scores[matching] + _favour(index, query, matching), 2 * count))
    if query.window:
        dated = np.flatnonzero((index["time"] >= query.window[0]) & (index["time"] < query.window[1]))
        pools.append(_best(dated, words.scores[dated] + np.log1p(index["length"][dated]), 2 * count))
    pool = np.setdiff1d(np.concatenate(pools), [0, *hidden])
    meaning = MeaningMatch.of(index, vector, pool)
    rough = meaning.per_message(meaning.cosines) / spread + 3 * words.scores[pool] / (
        words.scores.max() + 1e-6
    )
    return _best(pool, rough + _favour(index, query, pool), count)


def _favour(index: Index, query: Query, rows: Rows) -> Vectors:
    if query.subjects.any():
        favour: Vectors = query.subjects[index["speaker"][rows]]
    else:
        favour = (index["by_user"][rows] != query.wants_reply).astype(np.float32) * index.is_chat
    if query.window:
        times = index["time"][rows]
        favour += 2 * ((times >= query.window[0]) & (times < query.window[1] + 2 * _DAY))
    return favour


def _best(rows: Rows, scores: NDArray[Any], count: int) -> Rows:
    return rows if len(rows) <= count else rows[np.argpartition(scores, -count)[-count:]]


def _by_meaning(meaning: MeaningMatch, unusual: Vectors, places: Rows) -> dict[str, NDArray[Any]]:
    near = meaning.per_message(unusual)[places]
    asked = meaning.per_message(np.where(meaning.asks, unusual, 0).clip(0))[places]
    return {
        "meaning": near[_REACH],
        "meaning_stated": meaning.per_message(unusual - 1.5 * meaning.asks)[places[_REACH]],
        "meaning_overall": (meaning.per_message(unusual, np.add) / np.maximum(meaning.counts, 1))[
            places[_REACH]
        ],
        "meaning_asked_before": asked[_REACH - 1],
        "meaning_before": near[_REACH - 1],
        "meaning_two_before": near[_REACH - 2],
        "meaning_after": near[_REACH + 1],
        "meaning_around": near.mean(axis=0),
        "meaning_best_around": near.max(axis=0),
        "meaning_best_before": near[:_REACH].max(axis=0),
    }


def _by_words(
    index: Index, words: WordMatch, by_term: Vectors, context: Rows, places: Rows
) -> dict[str, NDArray[Any]]:
    best = words.scores.max() + 1e-6
    near = by_term[places] / best
    totals = near.sum(axis=2)
    earlier = near[:_REACH].max(axis=0)
    return {
        "words": totals[_REACH],
        "words_absolute": np.log1p(totals[_REACH] * best),
        "words_covered": (near[_REACH] > 0) @ words.rarities / words.possible,
        "words_introduced": (near[_REACH] * (earlier == 0)).sum(axis=1),
        "words_before": totals[_REACH - 1],
        "words_asked_before": totals[_REACH - 1] * (index["traits"]["asking"][context[_REACH - 1]] > 0),
        "words_after": totals[_REACH + 1],
        "words_with_two_before": near[_REACH - 2 : _REACH + 1].max(axis=0).sum(axis=1),
        "words_close": near[_REACH - 2 : _REACH + 3].max(axis=0).sum(axis=1),
        "words_around": near.max(axis=0).sum(axis=1),
        "words_in_thread": words.by_thread[index["thread"][context[_REACH]]] / (words.by_thread.max() + 1e-6),
    }


def _by_kind(index: Index, query: Query, context: Rows) -> dict[str, NDArray[Any]]:
    before, rows, after = context[_REACH - 1 : _REACH + 2]
    traits, by_user, lengths = index["traits"][rows], index["by_user"][rows], index["length"]
    chat = index.is_chat
    return {
        "named_speaker": query.subjects[index["speaker"][rows]],
        "user_wanted": by_user * float(chat and not query.wants_reply),
        "reply_wanted": ~by_user * float(query.wants_reply),
        "asking": traits["asking"] / 100,
        "about_self": np.log1p(traits["selves"].clip(max=4), dtype=np.float32),
        "capitals": np.log1p(traits["capitals"].clip(max=4), dtype=np.float32),
        "tells_time": traits["times"] > 0,
        "tells_when": (traits["times"] > 0) & query.asks_when,
        "length": np.log1p(lengths[rows].clip(max=40)),
        "length_before": np.log1p(lengths[before].clip(max=40)),
        "length_after": np.log1p(lengths[after].clip(max=40)),
        "place": np.log1p(index["place"][rows].clip(max=30)),
        "goes_on": index["speaker"][before] == index["speaker"][rows],
    }


def _by_date(query: Query, times: NDArray[np.float64]) -> dict[str, NDArray[Any]]:
    start, end = query.window or (np.inf, np.inf)
    return {
        "in_window": (times >= start) & (times < end),
        # People tell of things some days after they happen.
        "after_window": np.exp(-np.abs(times - end) / (7 * _DAY)) * (times >= end),
        "before_window": np.exp(-np.abs(start - times) / _DAY) * (times < start),
    }


def _by_gist(gists: Vectors, direction: Vectors, lengths: Vectors, places: Rows) -> dict[str, NDArray[Any]]:
    """A short reply means little alone, so a message is also read together with its neighbours."""
    weighted = gists * np.log1p(lengths)[:, None]
    pair = weighted[places[_REACH]] + weighted[places[_REACH - 1]]
    five = pair + weighted[places[_REACH - 2]] + weighted[places[_REACH + 1]] + weighted[places[_REACH + 2]]
    return {
        "gist_with_before": unit(pair) @ direction,
        "gist_close": unit(five) @ direction,
        "same_topic": np.einsum("ij,ij->i", gists[places[_REACH]], gists[places[_REACH - 1]]),
    }
