"""A newer note that changes an older one comes with it."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hippo.recall.cascade.stages import AMONG_ROWS, NOTES, Stages, latest_first
from hippo.recall.cascade.view import View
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


async def with_changes(stages: Stages, scope: Scope, passed: Sequence[Match]) -> list[Match]:
    """The best first."""
    matches = {match.key: match for match in passed}
    for match in passed:
        change = await change_to(stages, scope, match)
        if change:
            known = matches.get(change.key, change)
            matches[change.key] = replace(known, score=max(known.score, change.score))
    return sorted(matches.values(), key=lambda match: -match.score)


async def change_to(stages: Stages, scope: Scope, old: Match) -> Match | None:
    view, index = stages.view(scope, NOTES, entries=False), stages.index
    subject = terms(old.passage)[:SUBJECT_TERMS]

    def changing(sought: Sequence[str]) -> Rows:
        rows = index.holding_any([term_id(CHANGED + term) for term in sought], view.visible)
        rows = rows[index.times[rows] > old.memory.created_at.timestamp() + 1e-4]
        return rows[np.argsort(index.times[rows])]

    latest = changing(subject)[-LATEST_CHANGES:]
    if not len(latest):
        return None
    weights = zip(subject, weigh(subject, view)[1], strict=True)
    near = changing([term for term, weight in weights if weight >= LEAST_WEIGHT])[-AMONG_ROWS:]
    own = view.centred(index.vectors(index.rows_of([old.memory.id])))
    near = near[(view.centred(index.vectors(near)) @ own.T).max(axis=1, initial=0) >= SAME_MATTER]
    is_placed = _PLACED.search(old.passage)
    rows = np.union1d(latest if is_placed else np.intersect1d(latest, near), near[-1:])
    judged = latest_first(await stages.look_up(view, rows))
    news = [one for one in judged if not _is_mere_news(one.passage, old.passage)]
    found = [one for one in news if is_placed and _is_of_that_thing(one.passage, subject, view)]
    found += [one for one in news if one.candidate.row in near]
    reason = f"newer than {old.key}, which it changes"
    return replace(found[0].match(old.score + 0.001), reason=reason) if found else None


def _is_of_that_thing(newer: str, subject: list[str], view: View) -> bool:
    thing = list(changed_thing(newer))
    if not thing or not set(thing) <= set(subject):
        return False
    notes = min(map(len, weigh(thing, view)[0]))
    return notes <= MOST_NOTES and bool(view.calibration.rarities(thing).max() >= LEAST_RARITY)


def _is_mere_news(newer: str, older: str) -> bool:
    """That someone "is now a manager" changes only what they were said to be."""
    role = _ROLE.search(newer)
    return newer == older or (bool(role and role[1]) and not _ROLE.search(older))
