"""Asks a system every question, and averages the share of the evidence that it finds."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from statistics import fmean, median

from benchmarks.recall.datasets import History

Finder = Callable[[str, int], list[str]]
"""Maps a question and a number to that many message ids, best first."""

_THREADS, _DEPTH_FOR_THREADS = 5, 100


def depth(dataset: str) -> int:
    """The model-written histories are short, so ten places would be too easy."""
    return 3 if dataset in ("multilingual", "unseen") else 10


class Scores:
    def __init__(self, k: int) -> None:
        self._k = k
        self._shares: dict[str, list[float]] = defaultdict(list)
        self._seconds: list[float] = []

    def ask(self, history: History, find: Finder) -> None:
        thread_of = {turn.id: turn.thread for turn in history.turns}
        find("A first search loads models and caches.", self._k)
        for question in history.questions:
            if not question.evidence:
                continue
            start = time.perf_counter()
            found = find(question.text, self._k)
            self._seconds.append(time.perf_counter() - start)
            for row in ("all", question.kind):
                self.note(row, share(question.evidence, found))
            if question.threads:
                threads = dict.fromkeys(thread_of[x] for x in find(question.text, _DEPTH_FOR_THREADS))
                held = share(question.threads, list(threads)[:_THREADS])
                self.note("any right conversation in 5", held > 0)
                self.note("all right conversations in 5", held == 1)

    def note(self, row: str, value: float) -> None:
        self._shares[row].append(value)

    def summary(self) -> dict[str, float]:
        rows = {row: round(100 * fmean(values), 1) for row, values in sorted(self._shares.items())}
        return rows | {"median search, ms": round(1000 * median(self._seconds), 1)}


def share(wanted: frozenset[str], found: Iterable[str]) -> float:
    return len(wanted.intersection(found)) / len(wanted)
