"""What is stored for a memory so that a start need not read its text: each passage's vector and terms."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hippo.recall.embedder import Embedder
from hippo.recall.passages import passages
from hippo.recall.transformer import Floats
from hippo.recall.words import term_id, terms

# Raise it when passages or terms change: imprints in another format are made again.
FORMAT = 1
# The format, the dimensions and the number of passages. Then come the passages' int8 vectors,
# their uint16 term counts and their uint32 term ids.
_HEADER = struct.Struct("<HHH")


@dataclass(frozen=True, slots=True)
class Imprints:
    """Many memories' imprints, end to end."""

    passage_counts: NDArray[np.int64]
    vectors: NDArray[np.int8]
    term_counts: NDArray[np.uint16]
    term_ids: NDArray[np.uint32]


def make(texts: Sequence[str], embedder: Embedder) -> list[bytes]:
    cut = [passages(text) for text in texts]
    vectors = iter(quantize(embedder.embed([passage for pieces in cut for passage in pieces])))
    return [_pack([next(vectors) for _ in pieces], [_term_ids(piece) for piece in pieces]) for pieces in cut]


def quantize(vectors: Floats) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    codes: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return codes


def prefix(dimensions: int) -> bytes:
    """How every imprint that we can read begins."""
    return _HEADER.pack(FORMAT, dimensions, 0)[:4]


def unpack(imprints: Sequence[bytes], dimensions: int) -> Imprints:
    passage_counts, vectors, term_counts, term_ids = [], [], [], []
    for imprint in imprints:
        count = _HEADER.unpack_from(imprint)[2]
        counts_at = _HEADER.size + count * dimensions
        passage_counts.append(count)
        vectors.append(imprint[_HEADER.size : counts_at])
        term_counts.append(imprint[counts_at : counts_at + 2 * count])
        term_ids.append(imprint[counts_at + 2 * count :])
    return Imprints(
        np.array(passage_counts, np.int64),
        np.frombuffer(b"".join(vectors), np.int8).reshape(-1, dimensions),
        np.frombuffer(b"".join(term_counts), "<u2"),
        np.frombuffer(b"".join(term_ids), "<u4"),
    )


def _term_ids(passage: str) -> set[int]:
    return {term_id(term) for term in terms(passage)}


def _pack(vectors: list[NDArray[np.int8]], term_ids: list[set[int]]) -> bytes:
    return b"".join(
        [
            _HEADER.pack(FORMAT, len(vectors[0]), len(vectors)),
            *(vector.tobytes() for vector in vectors),
            np.array([len(ids) for ids in term_ids], "<u2").tobytes(),
            np.array([one for ids in term_ids for one in ids], "<u4").tobytes(),
        ]
    )
