"""A newer note that changes an older one comes with it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import AMONG_ROWS, NOTES, Judged, Stages, latest_first
from hippo.recall.cascade.wording import weigh
from hippo.recall.cue import Match
from hippo.recall.index.postings import Rows
from hippo.recall.words import CHANGED, SUBJECT_TERMS, changed_thing, term_id, terms
from hippo.store.records import Scope

# A note that says something has changed must be this near the older one, and share a telling word.
SAME_MATTER = 0.1
LEAST_WEIGHT = 0.2
# Or else the older one says where or how that very thing is kept, which has a rare word and few notes.
LEAST_RARITY = 0.3
MOST_NOTES = 10
LATEST_CHANGES = 5
_PLACED = re.compile(r"\b(?:(?:is|are|hosted|kept|lives?|runs?) (?:on|in|at)|uses?)\b", re.IGNORECASE)
_ROLE = re.compile(r"\bis (now )?an? ", re.IGNORECASE)


async def with_changes(stages: Stages, scope: Scope, passed: Sequence[tuple[Judged, Match]]) -> list[Match]:
    """The best first."""
    matches = {match.memory.id: match for _, match in passed}
    for old, match in passed:
        change = await change_to(stages, scope, match, old.candidate.row)
        if change and ((known := matches.get(change.memory.id)) is None or known.score < change.score):
            matches[change.memory.id] = replace(known, score=change.score) if known else change
    return sorted(matches.values(), key=lambda it: -it.score)


async def change_to(stages: Stages, scope: Scope, old: Match, row: int | None = None) -> Match | None:
    """`row` is that of the older note's passage, if it is at hand."""
    view, index = stages.view(scope, NOTES, entries=False), stages.index
    subject = terms(old.passage)[:SUBJECT_TERMS]

    def changing(sought: Sequence[str]) -> Rows:
        rows = index.holding_any([term_id(CHANGED + term) for term in sought], view.visible)
        rows = rows[index.times[rows] > old.memory.created_at.timestamp() + 1e-4]
        return rows[np.argsort(index.times[rows])]

    if not len(any_change := changing(subject)):
        return None
    own = index.rows_of([old.memory.id])[:1] if row is None else np.array([row])
    weights = zip(subject, weigh(subject, view)[1], strict=True)
    near = changing([term for term, weight in weights if weight >= LEAST_WEIGHT])[-AMONG_ROWS:]
    nearness = view.centred(index.vectors(near)) @ view.centred(index.vectors(own)).T
    near = near[nearness.max(axis=1, initial=0) >= SAME_MATTER]
    latest, is_placed = any_change[-LATEST_CHANGES:], bool(_PLACED.search(old.passage))
    if not len(rows := np.union1d(latest if is_placed else np.intersect1d(latest, near), near[-1:])):
        return None
    probe = Probe(view, None)
    judged = latest_first(await stages.judge(probe, probe.best_of(rows, len(rows))))
    judged = [it for it in judged if it.passage != old.passage and not _is_mere_news(it.passage, old.passage)]

    def is_of_that_thing(it: Judged) -> bool:
        thing = [*changed_thing(it.passage)]
        if not (thing and {*thing} <= {*subject} and is_placed):
            return False
        notes = min(map(len, weigh(thing, view)[0]))
        return notes <= MOST_NOTES and bool(view.calibration.rarities(thing).max() >= LEAST_RARITY)

    found = [*filter(is_of_that_thing, judged), *(it for it in judged if it.candidate.row in near)]
    reason = f"newer than {old.key}, which it changes"
    return replace(found[0].match(old.score + 0.001), reason=reason) if found else None


def _is_mere_news(newer: str, older: str) -> bool:
    """That someone "is now a manager" changes only what they were said to be."""
    role = _ROLE.search(newer)
    return bool(role and role[1]) and not _ROLE.search(older)
