"""What a tool step brings to mind. A stated trigger is a promise, and the gate judges the others."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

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

# Of the stated triggers that may fire, and of the inferred ones: those nearest the conversation.
MOST_LOOKED_UP = 40
KEPT_WATCHES = 4_000
# In log-odds. A promise outlasts all but the lowest sensitivity. Claude has read its instruction files.
PROMISED = 3.0
INSTRUCTION_DOUBT = 1.0


@dataclass(frozen=True, slots=True)
class Fired:
    candidate: Candidate
    firing: Firing
    """The most telling of the note's."""
    evidence: Evidence
    is_promised: bool


async def passing(stages: Stages, gate: Gate, cue: Cue, fired: list[Fired], leaning: float) -> Association:
    if not fired:
        return Association(doubt="it sets off no trigger")
    by_id = {one.candidate.memory_id: one for one in fired}
    odds = {
        memory_id: gate.odds(one.evidence) + leaning - INSTRUCTION_DOUBT * (one.candidate.tier == INSTRUCTION)
        for memory_id, one in by_id.items()
    }
    keeps_promises = PROMISED + leaning > 0
    worthy = [it for it in by_id if odds[it] > 0 or (keeps_promises and by_id[it].is_promised)]
    if not worthy:
        nearest = max(odds, key=odds.__getitem__)
        doubt = (
            f"its trigger is broad or inferred, and the talk is of something else ({by_id[nearest].firing})"
        )
        return Association([], doubt, nearest, round(chance(odds[nearest]), 3))
    probe = Probe(stages.view(cue.scope, NOTES), None)
    judged = distinct(await stages.judge(probe, [by_id[it].candidate for it in worthy]))
    passed = []
    for note in sorted(judged, key=lambda it: it.memory.id):
        one = by_id[note.memory.id]
        # An instruction file's lines come after the notes, in the file's order.
        rank = 0.0
        if one.candidate.tier != INSTRUCTION:
            rank = max(odds[note.memory.id], 0) + PROMISED * one.is_promised + standing(note.memory)
        match = Match(note.memory, round(chance(rank), 3), note.passage, str(one.firing))
        passed.append(replace(match, triggered=True, promised=one.is_promised))
    return Association(await with_changes(stages, cue.scope, passed), "its note is gone")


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
    await _look_up(stages, cue, suspects)
    firings: dict[int, list[Firing]] = {}
    for row in suspects.rows.tolist():
        if row in stages.watches:
            firings[row] = stages.watches[row].firings(happening)
    ids = {row: int(stages.index.memory_ids[row]) for row in firings if firings[row]}
    counts.count_step(*turn, [(ids[row], firing) for row in ids for firing in firings[row]])
    unsaid = [row for row in ids if not is_spent(key_of(ids[row]))]
    if not unsaid:
        return []
    probe = Probe(stages.view(cue.scope, NOTES), None, stages.thread(cue))
    candidates = probe.best_of(np.array(unsaid), len(unsaid))
    return [
        _weighed(
            probe, happening, counts, candidate, stages.watches[candidate.row], firings[candidate.row], nearer
        )
        for candidate, nearer in zip(candidates, probe.nearer_the_conversation(candidates), strict=True)
    ]


async def _look_up(stages: Stages, cue: Cue, suspects: Suspects) -> None:
    if len(stages.watches) > KEPT_WATCHES:
        stages.watches.clear()
    for rows in (suspects.stated, suspects.inferred):
        unknown = [row for row in rows.tolist() if row not in stages.watches]
        if unknown:
            probe = Probe(stages.view(cue.scope, NOTES), None, stages.thread(cue))
            for judged in await stages.judge(probe, probe.best_of(np.array(unknown), MOST_LOOKED_UP)):
                stages.watches[judged.candidate.row] = judged.watch


def _weighed(
    probe: Probe,
    happening: Happening,
    counts: FiringCounts,
    candidate: Candidate,
    watch: Watch,
    firings: list[Firing],
    nearer_notes: int,
) -> Fired:
    memory_id = candidate.memory_id

    def is_broad(firing: Firing) -> bool:
        # In a crowded project most files are only looked at, so the promise waits for a change.
        is_mere_reading = firing.way == "read" and counts.is_crowded
        return (
            firing.is_broad
            or is_mere_reading
            or firing.trigger in watch.broad
            or counts.is_broad(memory_id, firing)
        )

    firing = min(firings, key=is_broad)
    is_command, share = firing.way == "command", counts.share(memory_id, firing)
    # With few notes, or nothing said yet, there is nothing to hold an inferred trigger against.
    is_unopposed = probe.view.rows <= SMALL_STORE or not probe.thread
    is_meant = watch.is_stated or firing.way in ("error", "folder") or (is_command and watch.kind == "rule")
    evidence = {
        "acted": 1.0,
        "as stated": float(is_unopposed and not is_broad(firing)),
        "stated": float(watch.is_stated),
        "command": float(is_command),
        "command words": min(len(firing.trigger.split()), 4) * is_command,
        "glob": float("*" in firing.trigger),
        "broad": float(firing.is_broad),
        "share": share,
        "failed": float(happening.has_failed),
        "fix": float(watch.kind == "fix"),
        "in context": candidate.in_context,
        "near last": candidate.near_last,
        "outranked": math.log1p(nearer_notes),
    }
    return Fired(candidate, firing, evidence, is_meant and not is_broad(firing))
