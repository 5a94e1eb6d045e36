"""What a question finds. Someone has asked, so the bar is lower than the gate's."""

import numpy as np

from hippo.phrases.calendar import days_in
from hippo.recall.cascade.changes import with_changes
from hippo.recall.cascade.evidence import rivals
from hippo.recall.cascade.focus import WHOLE_CHARACTERS
from hippo.recall.cascade.gate import chance
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import ASKED_FOR, DELIBERATE, Judged, Stages
from hippo.recall.cue import Cue, Match
from hippo.recall.index.passages import passages
from hippo.recall.words import terms
from hippo.store.records import Memory, Scope

# A search finds what is strong enough, or holds most of its words. The stronger the rivals, the likelier a
# match by chance, so the bar rises with them.
RIVALS = (0.25, 0.65)
STRENGTHS = (0.55, 0.78)
COVERAGE = 0.6
CUED = 0.6
RELATED_STRENGTH = 1.05
MOST_RELATED = 3


async def search(stages: Stages, cue: Cue, limit: int, *, entries: bool) -> list[Match]:
    text = cue.text.strip()[: 4 * WHOLE_CHARACTERS]
    if not text or limit < 1:
        return []
    reading = await stages.read(text)
    found: dict[int, Match] = {}
    for day in days_in(text, cue.now.date())[:1]:
        probe = Probe(stages.view(cue.scope, ASKED_FOR, entries=False), reading)
        judged = await stages.of_day(probe, day, cue, limit)
        if len(terms(text.replace(day.written, " "))) > 1:
            judged.sort(key=lambda one: -one.strength)
        found = {one.memory.id: one.match(1, f"of {day.written}") for one in judged}
    probe = Probe(stages.view(cue.scope, ASKED_FOR, entries=entries), reading)
    nearest = await stages.judge(probe, probe.shortlist(limit + 8))
    bar = float(np.interp(rivals([one.strength for one in nearest]), RIVALS, STRENGTHS))
    passed = [_match(one) for one in nearest if one.strength >= bar or _is_asked_for(one)]
    for match in [*await with_changes(stages, cue.scope, passed[:1]), *passed]:
        found.setdefault(match.memory.id, match)
    return list(found.values())[:limit]


async def related(stages: Stages, memory: Memory) -> list[Match]:
    reading = await stages.read(passages(memory.text)[0])
    probe = Probe(stages.view(Scope(memory.project), DELIBERATE, entries=False), reading)
    judged = await stages.judge(probe, probe.shortlist(MOST_RELATED + 9))
    others = (one for one in judged if one.memory.id != memory.id and one.strength >= RELATED_STRENGTH)
    return list(map(_match, others))[:MOST_RELATED]


def _is_asked_for(judged: Judged) -> bool:
    return judged.candidate.coverage >= COVERAGE or bool(judged.candidate.exact) or judged.cued >= CUED


def _match(judged: Judged) -> Match:
    return judged.match(chance(5 * (judged.strength - STRENGTHS[0])))
