"""What a tool step brings to mind. A stated trigger is a promise, and the gate judges the others."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hippo.recall.cascade.changes import with_changes
from hippo.recall.cascade.evidence import SMALL_STORE, Suspects
from hippo.recall.cascade.gate import Evidence, Gate, chance, standing
from hippo.recall.cascade.shortlist import Candidate, Probe
from hippo.recall.cascade.stages import NOTES, Stages, distinct
from hippo.recall.cue import Association, Cue, Match, key_of
from hippo.recall.firing_counts import FiringCounts
from hippo.recall.triggers import Firing, Happening, Watch
from hippo.store.vectors import INSTRUCTION, NOTE

# How many are proposed at one step. As many new ones are looked up, those nearest the conversation.
MOST_NOTES = 40
KEPT_WATCHES = 4_000
# In log-odds. A promise outlasts all but the lowest sensitivity. Claude has read its instruction files.
PROMISED = 3.0
FILE_DOUBT = 1.0


@dataclass(frozen=True, slots=True, eq=False)
class Fired:
    candidate: Candidate
    firing: Firing
    """The most telling of the note's."""
    evidence: Evidence
    promised: bool


async def passing(stages: Stages, gate: Gate, cue: Cue, fired: list[Fired], leaning: float) -> Association:
    if not fired:
        return Association(doubt="it sets off no trigger")
    odds, worthy = {}, {}
    for one in fired:
        odds[one] = gate.odds(one.evidence) + leaning - FILE_DOUBT * (one.candidate.tier == INSTRUCTION)
        if odds[one] > 0 or (one.promised and PROMISED + leaning > 0):
            worthy[one.candidate.memory_id] = one
    if not worthy:
        nearest = max(fired, key=odds.__getitem__)
        doubt = f"its trigger is broad or inferred, and the talk is of something else ({nearest.firing})"
        return Association([], doubt, nearest.candidate.memory_id, round(chance(odds[nearest]), 3))
    probe = Probe(stages.view(cue.scope, NOTES), None)
    judged = distinct(await stages.judge(probe, [one.candidate for one in worthy.values()]))
    passed = []
    for note in sorted(judged, key=lambda note: note.memory.id):
        one = worthy[note.memory.id]
        rank = max(odds[one], 0) + PROMISED * one.promised + standing(note.memory)
        # An instruction file's lines come after the notes, in the file's order.
        score = 0.5 if one.candidate.tier == INSTRUCTION else round(chance(rank), 3)
        passed.append(Match(note.memory, score, note.passage, str(one.firing), True, one.promised))
    return Association((await with_changes(stages, cue.scope, passed))[:MOST_NOTES], "its note is gone")


async def fired_by(
    stages: Stages,
    cue: Cue,
    happening: Happening,
    counts: FiringCounts,
    turn: tuple[str, int],
    is_spent: Callable[[str], bool],
) -> list[Fired]:
    """`turn` is the context and its turn's number. Postgres is asked about a note only the first time."""
    suspects = Suspects.of(happening, stages.view(cue.scope, (NOTE, INSTRUCTION)))
    watches = await _watches_of(stages, cue, suspects)
    firings = {row: watch.firings(happening) for row, watch in watches.items()}
    ids = {row: int(stages.index.memory_ids[row]) for row in firings if firings[row]}
    counts.count_step(*turn, [(ids[row], firing) for row in ids for firing in firings[row]])
    unsaid = [row for row in ids if not is_spent(key_of(ids[row]))]
    if not unsaid:
        return []
    probe = Probe(stages.view(cue.scope, NOTES), None, stages.thread(cue))
    # With few notes, or nothing said yet, there is nothing to hold an inferred trigger against.
    is_unopposed = probe.view.rows <= SMALL_STORE or not probe.thread
    candidates, fired = probe.best_of(np.array(unsaid), len(unsaid)), []
    for candidate, outranked in zip(candidates, probe.nearer_the_conversation(candidates), strict=True):
        watch, own, memory_id = watches[candidate.row], firings[candidate.row], candidate.memory_id
        narrow = [one for one in own if not (one.trigger in watch.broad or counts.is_broad(memory_id, one))]
        firing = (narrow or own)[0]
        evidence = {
            "acted": 1.0,
            "as stated": is_unopposed and bool(narrow),
            "stated": watch.is_stated,
            "glob": "*" in firing.trigger,
            "broad": firing.is_broad,
            "share": counts.share(memory_id, firing),
            "near last": candidate.near_last,
            "outranked": math.log1p(outranked),
        }
        fired.append(Fired(candidate, firing, evidence, bool(narrow) and watch.means(firing)))
    return fired


async def _watches_of(stages: Stages, cue: Cue, suspects: Suspects) -> dict[int, Watch]:
    known = stages.watches
    if len(known) > KEPT_WATCHES:
        known.clear()
    for rows in (suspects.stated, suspects.inferred):
        unknown = [row for row in rows.tolist() if row not in known]
        if unknown:
            probe = Probe(stages.view(cue.scope, NOTES), None, stages.thread(cue))
            for judged in await stages.judge(probe, probe.best_of(np.array(unknown), MOST_NOTES)):
                known[judged.candidate.row] = judged.watch
    return {row: known[row] for row in suspects.rows.tolist() if row in known}
