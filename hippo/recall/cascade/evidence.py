"""Draw up the candidates for an utterance, each with what the gate is to know of it.

The bounds here say when each of the gate's reasons could apply. `benchmarks.sessions` and
`benchmarks.recall` set them.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from hippo.phrases.calendar import months_in
from hippo.recall.cascade.conversation import substance
from hippo.recall.cascade.focus import focus
from hippo.recall.cascade.gate import Evidence
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import AMONG_ROWS, Judged, Stages, distinct
from hippo.recall.cascade.view import View
from hippo.recall.index.postings import Rows
from hippo.recall.triggers import INFERRED, STATED, Firing, Happening
from hippo.recall.words import is_lookup, is_question, term_ids

SHORTLIST = 10
# The very nearest may just be retellings of the best, so the rivals are these.
RIVALS = slice(3, 8)
# Past this a longer cue is no more specific. Past a sentence it is about many things.
MOST_TERMS = 16
SENTENCE_CHARACTERS = 120
# A larger store holds a better match by chance. A smaller one is given no credit for that.
USUAL_STORE = 50
# A month is too wide to be a cue, but it tells apart memories that are otherwise alike.
MONTH_STRENGTH = 0.2
# When the rivals are this near in meaning they are a crowd, and being near is no longer enough.
CROWD = 0.3
LOOSE_CROWD = 0.35
RESTATING_STRENGTH = 1.3
# Under these reasons the best match speaks for the runners-up that are at most this far behind it.
COMPANIONS = {"stands alone": 0.1, "restates": 0.15, "answers": 0.5}
# An utterance this near the conversation is wholly a part of it.
SAME_SUBJECT = 0.2
RESTATED_CUE = 0.75
NAMED_PLACE = 0.3
# In a store of no more notes, an inferred trigger is taken at its word.
SMALL_STORE = 20


@dataclass(frozen=True, slots=True)
class Weighed:
    judged: Judged
    evidence: Evidence
    firings: list[Firing]


@dataclass(frozen=True, slots=True)
class Suspects:
    """The rows whose triggers a happening may set off: by a stated one, and by an inferred one."""

    happening: Happening
    stated: Rows
    inferred: Rows

    @classmethod
    def of(cls, happening: Happening, view: View) -> "Suspects":
        sought = (term_ids(happening.keys, mark) for mark in (STATED, INFERRED))
        return cls(happening, *(view.index.holding_any(ids, view.visible)[-AMONG_ROWS:] for ids in sought))

    @property
    def rows(self) -> Rows:
        return np.concatenate([self.stated, self.inferred])


async def of_utterance(
    stages: Stages, probe: Probe, text: str, suspects: Suspects, also: Rows | None = None
) -> list[Weighed]:
    """`probe` has read the gist of `text`. The rows of `also` are sure of a place."""
    gist = probe.reading.text if probe.reading else ""
    rows = suspects.rows if also is None else np.concatenate([suspects.rows, also[-AMONG_ROWS:]])
    judged = distinct(await stages.judge(probe, probe.shortlist(SHORTLIST, rows)))
    if not judged:
        return []
    months = months_in(gist)
    if months:
        judged = sorted((_timely(one, months) for one in judged), key=lambda one: -one.strength)
    # With no model to go by, a short cue is as telling as a long one.
    words = min(substance(gist), MOST_TERMS) if probe.wording.legible else MOST_TERMS // 2
    crowd = rivals(sorted((one.candidate.meaning for one in judged), reverse=True))
    is_asked = crowd >= CROWD and is_lookup(text)
    applies = {
        "answers": is_asked,
        "stands alone": not is_asked and crowd < LOOSE_CROWD,
        "restates": not is_asked and crowd >= CROWD and judged[0].strength >= RESTATING_STRENGTH,
    }
    shared = {
        "in conversation": float(not is_asked),
        "conversation": probe.thread.weight if probe.thread else 0.0,
        "words": math.log1p(words),
        "long": math.log(max(sum(map(len, focus(text).prose)) / SENTENCE_CHARACTERS, 1)),
        "asks": float(is_question(gist)),
        "rivals": rivals([one.strength for one in judged]),
        "store": math.log10(max(probe.view.rows, USUAL_STORE)),
        "cohesion": probe.view.cohesion,
        "under way": min(max(probe.carries_on / SAME_SUBJECT, 0), 1),
        **{f"best {name}": value for name, value in _likeness(judged[0]).items()},
    }
    suspected = set(probe.view.index.memory_ids[suspects.rows].tolist())
    nearer = probe.nearer_the_conversation([one.candidate for one in judged])
    weighed = []
    for one, outranked in zip(judged, nearer, strict=True):
        firings = one.watch.firings(suspects.happening) if one.memory.id in suspected else []
        firings.sort(key=lambda firing: firing.is_broad)
        evidence = shared | _of_note(one, firings, probe.view) | {"outranked": math.log1p(outranked)}
        if words:  # "Run the tests" restates many a note, and is about none of them.
            behind = judged[0].strength - one.strength
            evidence |= {**_likeness(one), "behind": behind}
            evidence |= {reason: applies[reason] and behind < gap for reason, gap in COMPANIONS.items()}
        weighed.append(Weighed(one, evidence, firings))
    return weighed


def rivals(values: Sequence[float]) -> float:
    return sum(values[RIVALS]) / (RIVALS.stop - RIVALS.start)


def _of_note(judged: Judged, firings: list[Firing], view: View) -> dict[str, float]:
    return {
        "as stated": judged.cued >= RESTATED_CUE or any(_is_meant(one, judged, view) for one in firings),
        "in context": judged.candidate.in_context,
        "rule": judged.memory.kind == "rule",
        "has cues": "cues" in judged.memory.when,
        "cued": judged.cued,
        "stated": bool(firings) and judged.watch.is_stated,
        **{"broad" if firing.is_broad else firing.way: 1.0 for firing in firings},
    }


def _likeness(judged: Judged) -> dict[str, float]:
    return {
        "strength": judged.strength,
        "meaning": judged.candidate.meaning,
        "distinctive": judged.candidate.distinctive,
        "fit": judged.fit,
        "shared": math.log1p(judged.candidate.shared_weight),
        "coverage": judged.candidate.coverage,
        "exact": float(bool(judged.candidate.exact)),
        "pointed at": float(judged.candidate.pointed_at),
    }


def _is_meant(firing: Firing, judged: Judged, view: View) -> bool:
    """Of a trigger that an utterance names. A note is wanted before its command is run, not after."""
    if firing.is_broad:
        return False
    if firing.way == "command":
        return judged.watch.is_stated or (judged.memory.kind == "rule" and view.rows <= SMALL_STORE)
    if firing.way == "read":
        return "/" in firing.trigger and judged.candidate.distinctive >= NAMED_PLACE
    return True


def _timely(judged: Judged, months: Sequence[tuple[int, int | None]]) -> Judged:
    made = judged.memory.created_at
    is_of_month = any(month == made.month and year in (None, made.year) for month, year in months)
    return replace(judged, strength=judged.strength + MONTH_STRENGTH) if is_of_month else judged
