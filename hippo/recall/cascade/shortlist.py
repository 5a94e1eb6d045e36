"""The cascade's shortlist and judge: words and meaning pick a few memories, and each is read word by word."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

import numpy as np

from hippo.recall.cascade.conversation import Thread
from hippo.recall.cascade.view import View
from hippo.recall.cascade.wording import wording_of
from hippo.recall.index.packed_vectors import Signs
from hippo.recall.index.postings import Rows
from hippo.recall.index.table import Mask
from hippo.recall.model.embedder import Reading
from hippo.recall.model.transformer import Floats
from hippo.recall.words import WHOLE, fold, stem

# Strength is meaning + WORDS * log(1 + shared weight) + JUDGE * fit.
WORDS = 0.15
JUDGE = 1.15
# What the conversation counts for in drawing up the shortlist, beside the cue.
CONVERSATION = 0.5
# A vector's signs keep this share of its cosine with another vector.
SIGN_FIDELITY = math.sqrt(2 / math.pi)


@dataclass(frozen=True, slots=True)
class Candidate:
    memory_id: int
    row: int
    passage: int
    tier: int
    vector: Floats
    shared: list[str]
    exact: list[str]
    """The identifiers and paths that it shares with the cue, and that few memories hold."""
    pointed_at: bool
    """Whether it holds something that the cue takes as known, as in "the cat"."""
    meaning: float
    distinctive: float
    """Its meaning, less what it has in common with the whole store."""
    in_context: float
    """The same, against the conversation so far."""
    near_last: float
    """The same, against the utterance before this cue."""
    shared_weight: float
    coverage: float
    """The share of the cue's words, by weight, that it holds."""


class Probe:
    """One cue, held against a view. A tool step has no reading: only the conversation speaks for it."""

    def __init__(self, view: View, reading: Reading | None, thread: Thread | None = None) -> None:
        self.view, self.reading, self.thread = view, reading, thread
        self.wording = wording_of(view, reading.text if reading else "")
        nothing = np.zeros_like(view.calibration.centre)
        self._vector = reading.vector if reading else nothing
        so_far = thread or Thread(nothing, nothing, weight=0)
        weights = np.array([bool(reading), so_far.weight, so_far.weight], np.float32)
        self._centred = view.centred(np.array([self._vector, so_far.subject, so_far.last])) * weights[:, None]
        self._distinctive, self._context, _ = self._centred

    def shortlist(self, count: int, also: Rows | None = None) -> list[Candidate]:
        """The most promising memories, best first, each by its best passage. Those of `also` are added."""
        rows = self.wording.sharing_most(3 * count)
        if self.wording.legible:
            sought = self._distinctive + CONVERSATION * self._context
            nearest = self.view.index.nearest(sought, self.view.visible, 3 * count)
            rows = np.array(sorted({*rows.tolist(), *nearest.tolist()}), np.int64)
        chosen = self.best_of(rows, count)
        added = self.best_of(also, count) if also is not None and len(also) else []
        return list({one.memory_id: one for one in (*added, *chosen)}.values())

    def nearest(self) -> float:
        """How distinctively near the cue the view's nearest memory is. Far cheaper than a shortlist."""
        rows = self.view.index.nearest(self._distinctive, self.view.visible, 3)
        return float((self.view.centred(self.view.index.vectors(rows)) @ self._distinctive).max(initial=0))

    def best_of(self, rows: Rows, count: int) -> list[Candidate]:
        index, wording = self.view.index, self.wording
        holds, vectors = wording.held_by(rows), index.vectors(rows)
        shared = holds @ wording.weights
        coverages = shared / max(wording.weights.sum(), 1e-6)
        meanings = self.view.calibration.text_similarity(vectors @ self._vector)
        distinctive, in_context, near_last = self._centred @ self.view.centred(vectors).T
        if not wording.legible:
            meanings = distinctive = np.sqrt(coverages)
            in_context = np.zeros_like(meanings)
        order = np.argsort(-distinctive - WORDS * np.log1p(shared) - CONVERSATION * in_context)
        candidates: dict[int, Candidate] = {}
        figures = np.array([meanings, distinctive, in_context, near_last, shared, coverages]).T
        for memory_id, at in zip(index.memory_ids[rows[order]].tolist(), order.tolist(), strict=True):
            if len(candidates) < count and memory_id not in candidates:
                candidates[memory_id] = self._candidate(int(rows[at]), vectors[at], figures[at], holds[at])
        return list(candidates.values())

    def fits(self, candidates: Sequence[Candidate], word_signs: Sequence[Signs]) -> list[float]:
        """The judge asks of each word of the cue how near each memory's nearest word comes to it."""
        if not (self.reading and self.wording.legible and candidates):
            return [candidate.coverage for candidate in candidates]
        rarities = self.wording.weights_of(self._stems) + 1e-3
        # Half by rarity and half alike: one rare word alone does not make a fit.
        shares = (rarities / rarities.sum() + 1 / len(rarities)) / 2
        nearest = _best_cosines(self.reading.word_vectors, word_signs)
        return list((shares @ self.view.calibration.word_similarity(nearest)).tolist())

    def nearest_cues(self, cue_signs: Sequence[Signs]) -> list[float]:
        if not (self.reading and cue_signs):
            return [0.0] * len(cue_signs)
        nearest = _best_cosines(self._vector[None], cue_signs)[0]
        return list(self.view.calibration.text_similarity(nearest).tolist())

    @property
    def carries_on(self) -> float:
        """How near the cue is to the conversation so far."""
        if not self.thread:
            return 0
        cosine = np.array([self._vector @ self.thread.subject])
        return float(self.view.calibration.text_similarity(cosine)[0]) * self.thread.weight

    def nearer_the_conversation(self, candidates: Sequence[Candidate]) -> list[int]:
        """For each, how many of the view's sample are nearer the conversation than it is."""
        others = np.sort(self.view.sample @ self._context)
        places = others.searchsorted([candidate.in_context + 1e-3 for candidate in candidates])
        return list((len(others) - places).tolist())

    @cached_property
    def _stems(self) -> list[str]:
        return [stem(fold(word)) for word in self.reading.words] if self.reading else []

    @cached_property
    def _as_typed(self) -> dict[str, str]:
        return dict(zip(self._stems, self.reading.words, strict=True)) if self.reading else {}

    def _candidate(self, row: int, vector: Floats, figures: Floats, holds: Mask) -> Candidate:
        index, wording = self.view.index, self.wording
        held = [wording.terms[column] for column in wording.weightiest if holds[column]]
        shared = [self._as_typed.get(term, term.removeprefix(WHOLE)) for term in held]
        exact = [term.removeprefix(WHOLE) for term in held if term in wording.exact]
        place = int(index.memory_ids[row]), row, int(index.passages[row]), int(index.tiers[row])
        is_pointed_at = not wording.pointed_at.isdisjoint(held)
        return Candidate(*place, vector, shared, exact, is_pointed_at, *figures.tolist())


def _best_cosines(vectors: Floats, groups: Sequence[Signs]) -> Floats:
    """For each vector, its cosine with the nearest member of each group."""
    dimensions = vectors.shape[1]
    bits = np.unpackbits(np.concatenate(groups), axis=1, count=dimensions).astype(np.float32)
    starts = list(accumulate(map(len, groups[:-1]), initial=0))
    # A sign is twice its bit, less one.
    products = 2 * np.maximum.reduceat(vectors @ bits.T, starts, axis=1) - vectors.sum(axis=1, keepdims=True)
    cosines: Floats = products / np.float32(SIGN_FIDELITY * dimensions**0.5)
    return cosines
