"""Runs the cascade's stages against the index and the store, for every kind of question."""

import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hippo.phrases.calendar import Day
from hippo.recall.cascade.conversation import Thread
from hippo.recall.cascade.duplicates import SAME_MEANING, says_the_same
from hippo.recall.cascade.shortlist import JUDGE, WORDS, Candidate, Probe
from hippo.recall.cascade.view import View
from hippo.recall.cue import Cue, Match
from hippo.recall.index.packed_vectors import sign_groups
from hippo.recall.index.passages import passages
from hippo.recall.index.postings import Rows
from hippo.recall.index.table import Index
from hippo.recall.model.calibration import Calibration
from hippo.recall.model.embedder import Reading
from hippo.recall.triggers import Watch
from hippo.recall.words import term_id
from hippo.store.records import Memory, Scope
from hippo.store.vectors import DIARY, INSTRUCTION, NOTE, QUIET, SESSION

NOTES, DIARIES, DELIBERATE = (NOTE,), (DIARY,), (NOTE, DIARY)
ASKED_FOR = (*DELIBERATE, QUIET, INSTRUCTION, SESSION)
AMONG_ROWS = 2_000
KEPT_VIEWS = 16
# The last ones used, which are those of one project's hooks.
RENEWED_VIEWS = 6
SHOWN_WHOLE = 600
# A newer retelling takes the place of the best one, unless it fits the cue this much worse.
RETELLING_GAP = 0.1


@dataclass(frozen=True)
class Judged:
    memory: Memory
    candidate: Candidate
    fit: float
    cued: float
    """How near the cue is to the nearest of those that the note states."""
    strength: float

    @cached_property
    def passage(self) -> str:
        text = self.memory.text
        # A note with triggers was written for this moment, as a whole.
        longest = SHOWN_WHOLE * 2 if self.memory.when else SHOWN_WHOLE
        pieces = [text] if self.memory.source == "session" or len(text) <= longest else passages(text)
        at = min(self.candidate.passage, len(pieces) - 1)  # The text may have been edited a moment ago.
        name = f"{self.memory.tags[0]}: " if self.memory.id < 0 else ""
        before = "… " if at > 0 else ""
        after = " …" if at < len(pieces) - 1 else ""
        return f"{name}{before}{pieces[at]}{after}"

    @cached_property
    def watch(self) -> Watch:
        return Watch.of(self.memory, self.passage)

    @property
    def reason(self) -> str:
        candidate = self.candidate
        reason = f"strength {self.strength:.2f}: meaning {candidate.meaning:.2f}"
        shared = ", ".join(f"“{term}”" for term in candidate.exact[:1] or candidate.shared[:3])
        return f"{reason}, shares {shared}" if shared else reason

    @property
    def recency(self) -> tuple[float, int]:
        return self.memory.created_at.timestamp(), self.memory.id

    def match(self, score: float, occasion: str = "") -> Match:
        reason = f"{occasion}; {self.reason}" if occasion else self.reason
        return Match(self.memory, round(score, 3), self.passage, reason)


class Stages:
    def __init__(
        self,
        index: Index,
        calibration: Calibration,
        read: Callable[[str], Awaitable[Reading]],
        with_words: Callable[[Sequence[int]], Awaitable[list[tuple[Memory, bytes]]]],
    ) -> None:
        self.index = index
        self.calibration = calibration
        self.read = read
        self._with_words = with_words
        self._views: dict[tuple[Scope, tuple[int, ...], bool], View] = {}
        self._viewed_version = index.version
        self.watches: dict[int, Watch] = {}
        """Those of the rows that a tool step looked up. A changed memory gets new rows."""

    def renew_views(self) -> None:
        """After a change to the index, so that the next hook need not wait for them."""
        for scope, tiers, entries in list(self._views)[-RENEWED_VIEWS:]:
            self.view(scope, tiers, entries=entries)

    def view(self, scope: Scope, tiers: tuple[int, ...], *, entries: bool = True) -> View:
        index = self.index
        if self._viewed_version != index.version or len(self._views) > KEPT_VIEWS:
            self._views, self._viewed_version = {}, index.version
        key = scope, tiers, entries
        if key not in self._views:
            is_of_tier = np.any([index.tiers == tier for tier in tiers], axis=0)
            visible = index.visible(scope) & is_of_tier & (entries | (index.memory_ids >= 0))
            self._views[key] = View(index, visible, self.calibration)
        self._views[key] = view = self._views.pop(key)
        return view

    def thread(self, cue: Cue) -> Thread | None:
        return Thread.from_json(cue.conversation, len(self.calibration.centre))

    async def of_day(
        self, probe: Probe, day: Day, cue: Cue, count: int, *, only_mentions: bool = False
    ) -> list[Judged]:
        """What happened on that day or mentions it, the latest first."""
        visible = probe.view.visible
        rows = self.index.holding_any([term_id(term) for term in day.sought_terms], visible)
        if not only_mentions:
            edges = np.array(list(day.spans(cue.now.tzinfo, cue.now.year))).ravel()
            within = edges.searchsorted(self.index.times, side="right") % 2 == 1
            rows = np.union1d(rows, np.flatnonzero(within & visible))
        return latest_first(await self.among(probe, rows, count))

    async def among(self, probe: Probe, rows: Rows, count: int) -> list[Judged]:
        """Of these rows' memories, `count` that fit the cue best and as many of the latest."""
        by_time = rows[np.lexsort((-rows, -self.index.times[rows]))]
        fitting = probe.best_of(by_time[:AMONG_ROWS], count)
        return distinct(await self.judge(probe, [*probe.best_of(by_time[:count], count), *fitting]))

    async def look_up(self, view: View, rows: Rows) -> list[Judged]:
        """These rows' memories, with no cue to hold them against."""
        probe = Probe(view, None)
        return await self.judge(probe, probe.best_of(rows, len(rows))) if len(rows) else []

    async def judge(self, probe: Probe, candidates: Sequence[Candidate]) -> list[Judged]:
        """The strongest first. Those forgotten since the index heard of them fall out here."""
        by_id = {candidate.memory_id: candidate for candidate in candidates}
        live = await self._with_words(list(by_id)) if by_id else []
        words, cues = [], {}
        for memory, signs in live:
            groups = sign_groups(signs, len(self.calibration.centre))
            words.append(groups[min(by_id[memory.id].passage, len(groups) - 1)])
            if "cues" in memory.when:
                cues[memory.id] = groups[-1]
        fits = probe.fits([by_id[memory.id] for memory, _ in live], words)
        cued = dict(zip(cues, probe.nearest_cues(list(cues.values())), strict=True))
        judged = []
        for (memory, _), fit in zip(live, fits, strict=True):
            candidate, strength = by_id[memory.id], 0.0
            if probe.reading:
                strength = candidate.meaning + WORDS * math.log1p(candidate.shared_weight) + JUDGE * fit
            judged.append(Judged(memory, candidate, fit, cued.get(memory.id, 0.0), strength))
        return sorted(judged, key=lambda one: (-one.strength, -one.memory.id))


def distinct(judged: Sequence[Judged]) -> list[Judged]:
    """In the same order, with each set of near-duplicates in one place."""
    vectors = np.array([one.candidate.vector for one in judged], ndmin=2)
    are_alike = (vectors @ vectors.T >= SAME_MEANING).tolist()
    kept: dict[int, Judged] = {}
    for at, one in enumerate(judged):
        alike = (first for first in kept if are_alike[at][first])
        first = next((first for first in alike if says_the_same(kept[first].passage, one.passage)), at)
        best = kept.setdefault(first, one)
        if one.recency > best.recency and best.strength - one.strength < RETELLING_GAP:
            kept[first] = replace(one, strength=best.strength)
    return list(kept.values())


def latest_first(judged: Sequence[Judged]) -> list[Judged]:
    return sorted(judged, key=lambda one: one.recency, reverse=True)
