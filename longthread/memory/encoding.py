"""What is stored beside a message's text for the index: its terms and its passages' vectors."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longthread.embeddings import Embedder, Vectors
from longthread.embeddings.passages import passages, sentences
from longthread.memory.search import cues
from longthread.memory.search.keywords import fold, term_key, term_keys

FORMAT = 1
"""Part of a vector space's label, so that vectors of an older layout are made again."""

KEY = np.dtype("<u4")
TRAITS = np.dtype([("asking", "u1"), ("times", "u1"), ("selves", "<u2")])
"""The first key's place: the percentage of the text that is questions, and counts of words of time
and of words such as "I"."""

_QUESTION_MARKS = ("?", "？", "؟")
_LEVELS = 7.49
_ZERO = 8


def encode_terms(text: str) -> bytes:
    folded = fold(text)
    asking = sum(end - start for start, end in sentences(text) if text[end - 1] in _QUESTION_MARKS)
    counts = (
        -(-100 * asking // max(len(text), 1)),
        len(cues.TIME.findall(folded)),
        len(cues.SELF.findall(folded)),
    )
    keys = term_keys(text).tolist()
    if greeting := cues.GREETING.match(folded):
        keys.append(greeting_key(greeting[1]))
    traits = np.array(tuple(min(count, 255) for count in counts), TRAITS)
    return traits.tobytes() + np.array(keys, KEY).tobytes()


def greeting_key(name: str) -> int:
    """Marks a message that greets someone by this name, which shows whose name it is."""
    return term_key(f"@{name}")


def space_label(embedder: Embedder, vectors: Vectors) -> str:
    """Vectors are comparable if their labels are equal."""
    return f"{embedder.name} v{FORMAT} {vectors.shape[-1]}"


@cache
def passage_type(space: str) -> np.dtype[np.void]:
    """Four bits a dimension: it ranks as well as eight do, and leaves room for short passages."""
    width = int(space.rpartition(" ")[2])
    return np.dtype([("scale", "<f2"), ("asks", "?"), ("codes", "u1", (-(-width // 2),))])


def encode_vectors(embedder: Embedder, texts: Sequence[str]) -> tuple[str, list[bytes]]:
    """The label of the vector space, and each text's passages."""
    parts = [passages(text) for text in texts]
    flat = [passage for part in parts for passage in part]
    vectors = embedder.embed(flat)
    space = space_label(embedder, vectors)
    records = np.empty(len(flat), passage_type(space))
    records["codes"], records["scale"] = quantize(vectors)
    records["asks"] = [passage.endswith(_QUESTION_MARKS) for passage in flat]
    bounds = accumulate(map(len, parts), initial=0)
    return space, [records[start:end].tobytes() for start, end in pairwise(bounds)]


def quantize(vectors: Vectors) -> tuple[NDArray[np.uint8], Vectors]:
    """The codes, two dimensions a byte, and the scales that bring them back to unit length."""
    vectors = padded(vectors)
    levels = np.rint(vectors * (_LEVELS / np.maximum(np.abs(vectors).max(axis=1, keepdims=True), 1e-12)))
    low, high = np.hsplit((levels + _ZERO).astype(np.uint8), 2)
    return low | high << 4, 1 / np.maximum(np.linalg.norm(levels, axis=1), 1)


def levels(codes: NDArray[np.uint8]) -> NDArray[np.int8]:
    """Codes as whole numbers from -7 to 7; times their scale, they are the vectors."""
    return np.concatenate([codes & 15, codes >> 4], axis=1).view(np.int8) - np.int8(_ZERO)


def padded(vectors: NDArray[Any]) -> NDArray[Any]:
    """With an even number of dimensions."""
    return np.concatenate([vectors, vectors[..., :1] * 0], axis=-1) if vectors.shape[-1] % 2 else vectors
