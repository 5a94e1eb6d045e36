"""What is stored for a memory, so that neither a start nor a hook runs the model on it again.

One blob holds each passage's vector and terms, for the index. Another holds each passage's word vectors and
then the vectors of the note's cues, at one bit a dimension. It stays in Postgres until the judge asks for it.
"""

import struct
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hippo.phrases.calendar import date_terms
from hippo.recall.index.passages import passages
from hippo.recall.model.embedder import Embedder, unit
from hippo.recall.model.transformer import Floats
from hippo.recall.triggers import folder_term, states_triggers, trigger_terms
from hippo.recall.words import change_terms, name_terms, term_id, terms
from hippo.store.records import SESSION, Memory

# Raise it when passages or terms change. What is in another format is made again, and serves until then if
# it is laid out alike.
FORMAT = 5
LAID_OUT_ALIKE = (3, 4, FORMAT)
WORDS_A_PASSAGE = 32
# What a note's cues together count for in its vector, beside its text.
CUES_WEIGHT = 0.8
# The format, the dimensions and the number of passages. Then come the passages' int8 vectors,
# their uint16 term counts and their uint32 term ids.
_HEADER = struct.Struct("<HHH")

Signs = NDArray[np.uint8]
"""Vectors at one bit a dimension, a row each."""


@dataclass(frozen=True, slots=True)
class Unpacked:
    """Many memories' passages, end to end."""

    passage_counts: NDArray[np.int64]
    vectors: NDArray[np.int8]
    term_counts: NDArray[np.uint16]
    term_ids: NDArray[np.uint32]


def make(memories: Sequence[Memory], embedder: Embedder) -> list[tuple[bytes, bytes]]:
    """For each memory, its two blobs."""
    cut = [[memory.text] if memory.source == SESSION else passages(memory.text) for memory in memories]
    read = iter(embedder.read_memories([passage for pieces in cut for passage in pieces]))
    made = []
    for memory, pieces in zip(memories, cut, strict=True):
        readings, cues = [next(read) for _ in pieces], embedder.read(memory.when.get("cues", []))
        vectors = np.array([reading.vector for reading in readings])
        groups = [reading.word_vectors[:WORDS_A_PASSAGE] for reading in readings]
        if cues:
            groups.append(np.array([cue.vector for cue in cues]))
            vectors = unit(vectors + CUES_WEIGHT * groups[-1].mean(axis=0))
        signs = b"".join(bytes([len(group)]) + np.packbits(group > 0, axis=1).tobytes() for group in groups)
        made.append((pack(vectors, _terms_held(memory, pieces)), signs))
    return made


def _terms_held(memory: Memory, pieces: Sequence[str]) -> list[list[str]]:
    """For each passage. What belongs to the whole memory goes with the first."""
    if memory.source == SESSION:
        return [[*terms(memory.text), *date_terms(memory.text)]]
    finders = (terms, name_terms, date_terms, change_terms)
    held = [[term for find in finders for term in find(piece)] for piece in pieces]
    if memory.id < 0:
        held[0] += terms(" ".join(memory.tags))
    if memory.folder:
        held[0].append(folder_term(memory.folder))
    if states_triggers(memory.when):
        held[0] += trigger_terms("", memory.when)
    else:
        for own, piece in zip(held, pieces, strict=True):
            own += trigger_terms(piece, {})
    return held


def pack(vectors: Floats, held_terms: Sequence[Sequence[str]]) -> bytes:
    term_ids = [sorted(set(map(term_id, held))) for held in held_terms]
    return b"".join(
        [
            _HEADER.pack(FORMAT, vectors.shape[1], len(vectors)),
            quantize(vectors).tobytes(),
            np.array([len(ids) for ids in term_ids], "<u2").tobytes(),
            np.array([one for ids in term_ids for one in ids], "<u4").tobytes(),
        ]
    )


def quantize(vectors: Floats) -> NDArray[np.int8]:
    largest = np.maximum(np.abs(vectors).max(axis=-1, keepdims=True), 1e-9)
    codes: NDArray[np.int8] = np.rint(vectors * (127 / largest)).astype(np.int8)
    return codes


def readable_prefixes(dimensions: int) -> tuple[bytes, ...]:
    """How the blobs begin that the index can take. The last is the present format's."""
    return tuple(_HEADER.pack(number, dimensions, 0)[:4] for number in LAID_OUT_ALIKE)


def unpack(blobs: Sequence[bytes], dimensions: int) -> Unpacked:
    passage_counts, vectors, term_counts, term_ids = [], [], [], []
    for blob in blobs:
        count = _HEADER.unpack_from(blob)[2]
        counts_at = _HEADER.size + count * dimensions
        passage_counts.append(count)
        vectors.append(blob[_HEADER.size : counts_at])
        term_counts.append(blob[counts_at : counts_at + 2 * count])
        term_ids.append(blob[counts_at + 2 * count :])
    return Unpacked(
        np.array(passage_counts, np.int64),
        np.frombuffer(b"".join(vectors), np.int8).reshape(-1, dimensions),
        np.frombuffer(b"".join(term_counts), "<u2"),
        np.frombuffer(b"".join(term_ids), "<u4"),
    )


def sign_groups(signs: bytes, dimensions: int) -> list[Signs]:
    """The packed signs of each passage's words, and last those of the cues, if the note has any."""
    width, start, groups = -(-dimensions // 8), 0, []
    while start < len(signs):
        groups.append(np.frombuffer(signs, np.uint8, signs[start] * width, start + 1).reshape(-1, width))
        start += 1 + groups[-1].size
    return groups
