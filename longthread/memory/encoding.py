"""What is stored beside a message's text for the index: its terms and its passages' vectors."""

import zlib
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from longthread.embeddings import Embedder, Vectors
from longthread.memory.passages import passages
from longthread.memory.search.keywords import terms

TERM = np.dtype("<u4")


def term_keys(words: Iterable[str]) -> NDArray[np.uint32]:
    """Numbers load into an index many times faster than words do."""
    return np.array([zlib.crc32(word.encode()) for word in words], TERM)


def encode_terms(text: str) -> bytes:
    return term_keys(terms(text)).tobytes()


def encode_vectors(embedder: Embedder, texts: Sequence[str]) -> tuple[str, list[bytes]]:
    """The label of the vector space, and each text's vectors."""
    parts = [passages(text) for text in texts]
    vectors = embedder.embed([passage for part in parts for passage in part])
    codes = quantize(vectors)
    bounds = accumulate(map(len, parts), initial=0)
    return space_label(embedder, vectors), [codes[start:end].tobytes() for start, end in pairwise(bounds)]


def space_label(embedder: Embedder, vectors: Vectors) -> str:
    return f"{embedder.name} {vectors.shape[-1]}"


def space_width(label: str) -> int:
    return int(label.rpartition(" ")[2])


def quantize(vectors: Vectors) -> NDArray[np.int8]:
    """No scale is kept: a reader restores the unit length."""
    peaks = np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)
    return np.rint(vectors * (127 / peaks)).astype(np.int8)
