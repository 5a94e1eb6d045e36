"""The search index: one row a passage. It holds no text, and belongs to the event loop's thread."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import simsimd
from numpy.typing import NDArray

from hippo.recall.index import packed_vectors
from hippo.recall.index.postings import Postings, Rows
from hippo.recall.model.transformer import Floats
from hippo.store.records import Scope
from hippo.store.vectors import NOTE, Filing

Mask = NDArray[np.bool_]

# Only the rows whose signs agree best with the cue's are compared in full: so many, or this share of all.
EXACT_ROWS = 1_000
EXACT_SHARE = 0.05

_GLOBAL = 0
_ERASED = -1


class Index:
    def __init__(self, dimensions: int) -> None:
        self.size = 0
        """How many memories. Entries, whose ids are negative here, are not counted."""
        self.version = 0
        self.notes_changed_at = time.time()
        self._dimensions = dimensions
        self._rows = 0
        self._project_numbers: dict[str | None, int] = {None: _GLOBAL}
        self._postings = Postings()
        self._vectors = np.zeros((0, dimensions), np.int8)
        self._scales = np.zeros(0, np.float32)
        self._projects = np.zeros(0, np.int32)
        self._revisions = np.zeros(0, np.int32)
        self.memory_ids = np.zeros(0, np.int64)
        self.passages = np.zeros(0, np.int32)
        self.times = np.zeros(0, np.float64)
        self.tiers = np.zeros(0, np.int8)
        self._signs = [np.zeros(0, np.uint64) for _ in range(-(-dimensions // 64))]

    def add(self, filings: Sequence[Filing]) -> None:
        """They must have their vectors, and not be here already."""
        if not filings:
            return
        ids, revisions, projects, times, tiers, stored = zip(*filings, strict=True)
        unpacked = packed_vectors.unpack(stored, self._dimensions)
        counts = unpacked.passage_counts
        rows = np.arange(self._rows, self._rows + len(unpacked.vectors))
        numbers = [self._project_numbers.setdefault(name, len(self._project_numbers)) for name in projects]
        lengths = np.sqrt(np.einsum("ij,ij->i", unpacked.vectors, unpacked.vectors, dtype=np.float32))

        self._vectors = self._extended(self._vectors, unpacked.vectors)
        self._scales = self._extended(self._scales, 1 / np.maximum(lengths, 1))
        self._projects = self._extended(self._projects, np.repeat(numbers, counts))
        self._revisions = self._extended(self._revisions, np.repeat(revisions, counts))
        self.memory_ids = self._extended(self.memory_ids, np.repeat(ids, counts))
        first_rows = np.repeat(rows[counts.cumsum() - counts], counts)
        self.passages = self._extended(self.passages, rows - first_rows)
        self.times = self._extended(self.times, np.repeat(times, counts))
        self.tiers = self._extended(self.tiers, np.repeat(tiers, counts))
        self._signs = list(map(self._extended, self._signs, _signs(unpacked.vectors).T))
        self._postings.add(unpacked.term_ids, np.repeat(rows, unpacked.term_counts))
        self._rows += len(rows)
        self.size += sum(one >= 0 for one in ids)
        self._changed(rows)

    def erase(self, ids: Sequence[int]) -> None:
        if not ids:
            return
        rows = self.rows_of(ids)
        self.size -= int(((self.passages[rows] == 0) & (self.memory_ids[rows] >= 0)).sum())
        self._changed(rows)
        self._projects[rows] = _ERASED
        self._vectors[rows] = self.memory_ids[rows] = self.times[rows] = 0
        for column in self._signs:
            column[rows] = 0
        self._postings.keep(self._projects != _ERASED)

    def rows_of(self, ids: Sequence[int]) -> Rows:
        return np.flatnonzero(np.isin(self.memory_ids, ids) & (self._projects != _ERASED))

    def revisions(self, rows: Rows) -> dict[int, int]:
        rows = rows[self._projects[rows] != _ERASED]
        return dict(zip(self.memory_ids[rows].tolist(), self._revisions[rows].tolist(), strict=True))

    def visible(self, scope: Scope) -> Mask:
        if scope.everywhere:
            seen: Mask = self._projects != _ERASED
        else:
            own, above = (self._project_numbers.get(name, _GLOBAL) for name in (scope.project, scope.above))
            seen = (self._projects == _GLOBAL) | (self._projects == own) | (self._projects == above)
        return seen

    def holding(self, term_ids: Sequence[int], visible: Mask) -> list[Rows]:
        """For each term, the visible rows that hold it, in rising order."""
        return [_among(rows, visible) for rows in self._postings.rows(tuple(term_ids))]

    def holding_any(self, term_ids: Sequence[int], visible: Mask) -> Rows:
        return _among(self._postings.rows_of_any(tuple(term_ids)), visible)

    def nearest(self, vector: Floats, visible: Mask, count: int) -> Rows:
        """The closest visible rows, in no set order."""
        code = packed_vectors.quantize(vector)[None]
        rows = self._alike_in_sign(code, visible, max(EXACT_ROWS, int(EXACT_SHARE * self._rows), 4 * count))
        if len(rows) <= count:
            return rows
        dots = np.asarray(simsimd.cdist(code, self._vectors.take(rows, axis=0), "dot"))[0]
        return rows[np.argpartition(-dots * self._scales[rows], count)[:count]]

    def _alike_in_sign(self, code: NDArray[np.int8], visible: Mask, count: int) -> Rows:
        """A rough first cut, several times faster than comparing whole vectors."""
        if np.count_nonzero(visible) <= count:
            return np.flatnonzero(visible)
        distances = ~visible * np.uint16(self._dimensions + 1)
        for column, signs in zip(self._signs, _signs(code)[0], strict=True):
            distances += np.bitwise_count(column[: len(visible)] ^ signs)
        return np.flatnonzero(distances <= np.partition(distances, count)[count])

    def vectors(self, rows: Rows) -> Floats:
        return self._vectors[rows] * self._scales[rows, None]

    def _changed(self, rows: Rows) -> None:
        self.version += 1
        if (self.tiers[rows] == NOTE).any():
            self.notes_changed_at = time.time()

    def _extended(self, column: NDArray[Any], new: NDArray[Any]) -> NDArray[Any]:
        """A column is a view of a roomier array, whose untouched end takes no memory."""
        rows = self._rows + len(new)
        room = column.base
        if room is None or len(room) < rows:
            room = np.zeros((2 * rows, *column.shape[1:]), column.dtype)
            room[: self._rows] = column
        room[self._rows : rows] = new
        return room[:rows]


def _among(rows: Rows, visible: Mask) -> Rows:
    """Rows that were added since the mask was made are out of its sight."""
    if len(rows) and rows[-1] >= len(visible):
        rows = rows[rows < len(visible)]
    return rows[visible[rows]]


def _signs(vectors: NDArray[np.int8]) -> NDArray[np.uint64]:
    bits = np.packbits(vectors > 0, axis=1)
    padded = np.zeros((len(bits), -(-bits.shape[1] // 8) * 8), np.uint8)
    padded[:, : bits.shape[1]] = bits
    return padded.view(np.uint64)
