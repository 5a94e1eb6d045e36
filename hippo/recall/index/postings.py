"""Which rows hold each term: a few sorted runs of (term, row) pairs, eight bytes a pair."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.int64]

_ROW_BITS = np.uint64(32)
_ROW_MASK = np.uint64(0xFFFFFFFF)
_FIRST_AND_LAST_ROW = np.array([0, _ROW_MASK], np.uint64)
# Runs stop merging at this size, so that no merge holds up a hook or doubles the memory in use.
_LONGEST_RUN = 400_000
KEPT_ANSWERS = 8


class Postings:
    def __init__(self) -> None:
        self._runs: list[NDArray[np.uint64]] = []
        # One cue is held against several views.
        self.rows = lru_cache(KEPT_ANSWERS)(self._rows)
        self.rows_of_any = lru_cache(KEPT_ANSWERS)(self._rows_of_any)

    def add(self, term_ids: NDArray[np.uint32], rows: Rows) -> None:
        """Rows are only ever appended, so each term's rows stay in order across the runs."""
        run = np.sort(term_ids.astype(np.uint64) << _ROW_BITS | rows.astype(np.uint64))
        while self._runs and len(self._runs[-1]) <= min(2 * len(run), _LONGEST_RUN - len(run)):
            run = np.concatenate([self._runs.pop(), run])
            run.sort(kind="stable")
        self._runs.append(run)
        self._forget_answers()

    def keep(self, alive: NDArray[np.bool_]) -> None:
        for at, run in enumerate(self._runs):
            kept = alive[(run & _ROW_MASK).view(np.int64)]
            if not kept.all():
                self._runs[at] = run[kept]
        self._forget_answers()

    def _forget_answers(self) -> None:
        self.rows.cache_clear()
        self.rows_of_any.cache_clear()

    def _rows(self, term_ids: tuple[int, ...]) -> list[Rows]:
        """For each term, its rows in rising order."""
        found: list[list[NDArray[np.uint64]]] = [[] for _ in term_ids]
        for run, spans in self._spans(term_ids):
            for slices, (start, end) in zip(found, spans, strict=True):
                if end > start:
                    slices.append(run[start:end])
        return list(map(_rows_in, found))

    def _rows_of_any(self, term_ids: tuple[int, ...]) -> Rows:
        """In rising order. Quick for many terms, few of which are held."""
        slices = []
        for run, spans in self._spans(term_ids):
            slices += [run[start:end] for start, end in spans if end > start]
        return np.array(sorted(set(_rows_in(slices).tolist())), np.int64)

    def _spans(self, term_ids: tuple[int, ...]) -> Iterator[tuple[NDArray[np.uint64], list[list[int]]]]:
        """Each run, with where each term starts and ends in it."""
        edges = np.array(term_ids, np.uint64)[:, None] << _ROW_BITS | _FIRST_AND_LAST_ROW
        return ((run, run.searchsorted(edges).tolist()) for run in self._runs)


def _rows_in(slices: list[NDArray[np.uint64]]) -> Rows:
    return (np.concatenate(slices) & _ROW_MASK).view(np.int64) if slices else np.zeros(0, np.int64)
