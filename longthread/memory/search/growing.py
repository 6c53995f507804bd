"""An array that takes new rows at a constant cost."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_GROWTH = 1.25


class Growing:
    values: NDArray[Any]

    def __init__(self, dtype: DTypeLike, zeros: int = 0) -> None:
        self.values = self._room = np.zeros(zeros, dtype)

    def extend(self, rows: NDArray[Any]) -> None:
        old, size = len(self.values), len(self.values) + len(rows)
        if size > len(self._room):
            self._room = np.empty(int(size * _GROWTH), self._room.dtype)
            self._room[:old] = self.values
        self._room[old:size] = rows
        self.values = self._room[:size]
