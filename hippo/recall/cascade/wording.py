"""A cue's words, held against a view. None of this needs the model, so it can be done while that runs."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from hippo.recall.cascade.view import UNSEEN_ROWS, View
from hippo.recall.index.postings import Rows
from hippo.recall.model.transformer import Floats
from hippo.recall.words import identifiers, is_foreign, pointed_at, term_id, terms

EXACT_HOLDERS = 5


class Wording:
    def __init__(self, view: View, text: str) -> None:
        self._view = view
        self.terms = terms(text)
        self.legible = bool(view.calibration.multilingual) or not is_foreign(text)
        """Whether the model knows its language. If not, only its words count."""
        self.pointed_at = pointed_at(text)
        holding, self.weights = weigh(self.terms, view)
        self.weightiest: list[int] = np.argsort(-self.weights, kind="stable").tolist()
        """The places of its terms, in that order."""
        holders = dict(zip(self.terms, map(len, holding), strict=True))
        self.exact = {term for term in identifiers(text) if 0 < holders.get(term, 0) <= EXACT_HOLDERS}
        """Its identifiers and paths that only a few memories hold."""
        shared = np.zeros(len(view.visible), np.float32)
        for rows, weight in zip(holding, self.weights, strict=True):
            shared[rows] += weight
        self._sharing = np.flatnonzero(shared > shared.max(initial=0) / 3)
        self._shared = shared[self._sharing]
        # Each pair of a term and a row that holds it, as one number, in rising order.
        self._starts = np.arange(len(self.terms)) << 32
        self._pairs = np.concatenate([[-1], *map(np.add, holding, self._starts)])

    def sharing_most(self, count: int) -> Rows:
        rows = self._sharing
        return rows if len(rows) <= count else rows[np.argpartition(-self._shared, count)[:count]]

    def held_by(self, rows: Rows) -> NDArray[np.bool_]:
        """For each of these rows, which terms it holds."""
        sought = self._starts[:, None] + rows
        held: NDArray[np.bool_] = self._pairs.take(self._pairs.searchsorted(sought), mode="clip") == sought
        return held.T

    def weights_of(self, sought: Sequence[str]) -> Floats:
        known = dict(zip(self.terms, self.weights.tolist(), strict=True))
        others = [term for term in sought if term not in known]
        if others:
            known.update(zip(others, weigh(others, self._view)[1].tolist(), strict=True))
        return np.array([known[term] for term in sought], np.float32)


wording_of = lru_cache(maxsize=8)(Wording)


def weigh(sought: Sequence[str], view: View) -> tuple[list[Rows], Floats]:
    """Each term's rows, and its weight from 0 to 1: high if it is rare both here and in the language."""
    holding = view.index.holding([term_id(term) for term in sought], view.visible)
    total = view.rows + UNSEEN_ROWS + 1
    counts = np.array([len(rows) for rows in holding], np.float32)
    rarities_here = np.log(total / (counts + 0.5)) / math.log(2 * total)
    return holding, (rarities_here * view.calibration.rarities(sought)).astype(np.float32)
