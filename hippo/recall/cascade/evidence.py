"""Draw up the candidates for an utterance or a tool step, each with what the gate is to know of it.

The bounds here say when each of the gate's reasons could apply. `benchmarks.sessions` and
`benchmarks.recall` set them.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hippo.phrases.calendar import months_in
from hippo.recall.cascade.conversation import substance
from hippo.recall.cascade.focus import focus
from hippo.recall.cascade.gate import Evidence
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import AMONG_ROWS, Judged, Stages, distinct
from hippo.recall.cascade.view import View
from hippo.recall.cue import Cue, key_of
from hippo.recall.index.postings import Rows
from hippo.recall.triggers import INFERRED, STATED, Firing, Happening, states_triggers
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
# A trigger is taken at its word unless the conversation is plainly elsewhere: in a store of some size, it
# has a subject, and more than a few notes are nearer to that.
SMALL_STORE = 20
SOME_SUBJECT = 0.2
FEW_NEARER = 2
KEPT_TRIGGERS = 2_000
_NO_ROWS = np.zeros(0, np.int64)


@dataclass(frozen=True, slots=True)
class Weighed:
    judged: Judged
    evidence: Evidence
    firings: list[Firing]

    @property
    def occasion(self) -> str:
        return ", ".join(map(str, self.firings[:2]))


@dataclass(frozen=True, slots=True)
class Suspects:
    """The rows whose triggers a happening may set off: by a stated one, and by an inferred one."""

    happening: Happening
    stated: Rows
    inferred: Rows

    @classmethod
    def of(cls, happening: Happening, view: View) -> "Suspects":
        if not happening.keys:
            return cls(happening, _NO_ROWS, _NO_ROWS)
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
    if months := months_in(gist):
        judged = sorted((_timely(it, months) for it in judged), key=lambda it: -it.strength)
    # With no model to go by, a short cue is as telling as a long one.
    words = min(substance(gist), MOST_TERMS) if probe.wording.legible else MOST_TERMS // 2
    crowd = rivals(sorted((it.candidate.meaning for it in judged), reverse=True))
    is_asked = crowd >= CROWD and is_lookup(text)
    applies = {
        "answers": is_asked,
        "stands alone": not is_asked and crowd < LOOSE_CROWD,
        "restates": not is_asked and crowd >= CROWD and judged[0].strength >= RESTATING_STRENGTH,
    }
    shared = {
        "in conversation": float(not is_asked),
        "words": math.log1p(words),
        "long": math.log(max(sum(map(len, focus(text).prose)) / SENTENCE_CHARACTERS, 1)),
        "asks": float(is_question(gist)),
        "rivals": rivals([it.strength for it in judged]),
        "store": math.log10(max(probe.view.rows, USUAL_STORE)),
        "cohesion": probe.view.cohesion,
        "under way": min(max(probe.carries_on / SAME_SUBJECT, 0), 1),
        **{f"best {name}": value for name, value in _likeness(judged[0]).items()},
    }
    weighed = []
    for one in _with_triggers(probe, judged, suspects):
        it, behind = one.judged, judged[0].strength - one.judged.strength
        evidence = {**one.evidence, **shared, "cued": it.cued}
        evidence["as stated"] = float(
            it.cued >= RESTATED_CUE or any(_is_meant(firing, it, probe.view) for firing in one.firings)
        )
        if words:  # "Run the tests" restates many a note, and is about none of them.
            evidence |= {**_likeness(it), "behind": behind}
            evidence |= {
                reason: float(applies[reason] and behind < gap) for reason, gap in COMPANIONS.items()
            }
        weighed.append(replace(one, evidence=evidence))
    return weighed


async def of_step(
    stages: Stages, cue: Cue, view: View, suspects: Suspects, is_spent: Callable[[str], bool]
) -> list[Weighed]:
    groups = []
    for rows in (suspects.stated, suspects.inferred):
        ids = stages.index.memory_ids[rows].tolist()
        unsaid = [
            row
            for row, one in zip(rows.tolist(), ids, strict=True)
            if row not in stages.triggers or any(suspects.happening.firings(stages.triggers[row]))
            if not is_spent(key_of(one))
        ]
        if unsaid:
            groups.append(np.array(unsaid))
    if not groups:
        return []
    probe = Probe(view, None, stages.thread(cue))
    candidates = [it for rows in groups for it in probe.best_of(rows, 2 * SHORTLIST)]
    judged = await stages.judge(probe, candidates)
    if len(stages.triggers) > KEPT_TRIGGERS:
        stages.triggers.clear()
    stages.triggers |= {it.candidate.row: it.triggers for it in judged}
    weighed = _with_triggers(probe, judged, suspects)
    fired = {it.judged.memory.id: it for it in weighed if it.firings}
    return [
        _acted(probe, suspects.happening, fired[it.memory.id])
        for it in distinct([it.judged for it in fired.values()])
    ]


def rivals(values: Sequence[float]) -> float:
    return sum(values[RIVALS]) / (RIVALS.stop - RIVALS.start)


def _likeness(it: Judged) -> dict[str, float]:
    return {
        "strength": it.strength,
        "meaning": it.candidate.meaning,
        "distinctive": it.candidate.distinctive,
        "fit": it.fit,
        "shared": math.log1p(it.candidate.shared_weight),
        "coverage": it.candidate.coverage,
        "exact": float(it.candidate.exact is not None),
        "pointed at": float(it.candidate.pointed_at),
    }


def _is_meant(firing: Firing, it: Judged, view: View) -> bool:
    """Of a trigger that an utterance names. A rule is wanted before its command is run, not after."""
    is_rules_command = firing.way == "command" and it.memory.kind == "rule"
    is_trusted = view.rows <= SMALL_STORE or states_triggers(it.memory.when)
    is_its_place = firing.way == "read" and "/" in firing.trigger and it.candidate.distinctive >= NAMED_PLACE
    return not firing.is_broad and (
        firing.way == "error" or is_its_place or (is_rules_command and is_trusted)
    )


def _acted(probe: Probe, happening: Happening, one: Weighed) -> Weighed:
    first, known = one.firings[0], one.evidence
    is_elsewhere = known["conversation"] >= SOME_SUBJECT and known["outranked"] > math.log1p(FEW_NEARER)
    is_unopposed = probe.view.rows <= SMALL_STORE or not (is_elsewhere if known["stated"] else probe.thread)
    acted = {
        "acted": 1.0,
        "as stated": float(not first.is_broad and (first.way == "error" or is_unopposed)),
        "near last": one.judged.candidate.near_last,
        "failed": float(happening.has_failed),
        "glob": float("*" in first.trigger),
        "command words": min(len(first.trigger.split()), 4) * (first.way == "command"),
        "fix": float(one.judged.memory.kind == "fix"),
    }
    return replace(one, evidence={**known, **acted})


def _timely(judged: Judged, months: Sequence[tuple[int, int | None]]) -> Judged:
    made = judged.memory.created_at
    is_of_month = any(month == made.month and year in (None, made.year) for month, year in months)
    return replace(judged, strength=judged.strength + MONTH_STRENGTH) if is_of_month else judged


def _with_triggers(probe: Probe, judged: Sequence[Judged], suspects: Suspects) -> list[Weighed]:
    happening, suspected = suspects.happening, set(probe.view.index.memory_ids[suspects.rows].tolist())
    weighed = []
    for it, outranked in zip(
        judged, probe.nearer_the_conversation([it.candidate for it in judged]), strict=True
    ):
        memory = it.memory
        fired = [*happening.firings(it.triggers)] if memory.id in suspected else []
        fired.sort(key=lambda firing: (firing.is_broad, firing.way != "error"))
        evidence = {
            "conversation": probe.thread.weight if probe.thread else 0.0,
            "in context": it.candidate.in_context,
            "outranked": math.log1p(outranked),
            "rule": float(memory.kind == "rule"),
            "has cues": float("cues" in memory.when),
            "stated": float(bool(fired) and states_triggers(memory.when)),
            **{"broad" if firing.is_broad else firing.way: 1.0 for firing in fired},
        }
        weighed.append(Weighed(it, evidence, fired))
    return weighed
