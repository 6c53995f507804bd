"""What every embedder does: unit rows, and no second run for a text it has just seen."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

_REMEMBERED = 256


def unit(vectors: NDArray[np.number]) -> Vectors:
    rows = vectors.astype(np.float32)
    rows /= np.maximum(np.sqrt(np.einsum("...i,...i", rows, rows)), 1e-12)[..., None]
    return rows


class Embedder(ABC):
    name: str
    """Stored beside the vectors: those made under another name are made again."""

    def __init__(self, name: str) -> None:
        self.name = name
        # By digest, so that erased text is not kept.
        self._recent: dict[bytes, Vectors] = {}
        self._mutex = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One row for each text. A turn stores a message and then searches with it, hence the memo."""
        if not texts:
            return np.zeros((0, 0), np.float32)
        keys = [hashlib.sha256(text.encode(errors="replace")).digest() for text in texts]
        with self._mutex:
            known = {key: self._recent[key] for key in keys if key in self._recent}
        missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in known}
        if missing:
            fresh = dict(zip(missing, unit(self._encode(list(missing.values()))), strict=True))
            known |= fresh
            with self._mutex:
                self._recent |= fresh
                for key in list(self._recent)[:-_REMEMBERED]:
                    del self._recent[key]
        return np.stack([known[key] for key in keys])

    def embed_query(self, text: str) -> Vectors:
        vector: Vectors = self.embed([text])[0]
        return vector

    @abstractmethod
    def _encode(self, texts: list[str]) -> Vectors:
        """Rows of any length. A failure is a ProviderError."""
