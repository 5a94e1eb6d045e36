"""A newer note that changes an older one comes with it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import AMONG_ROWS, NOTES, Judged, Stages
from hippo.recall.cascade.wording import weigh
from hippo.recall.cue import Match
from hippo.recall.words import CHANGED, SUBJECT_TERMS, term_id, terms
from hippo.store.records import Scope

# A note that says something has changed must be this near the older one, and share a telling word.
SAME_MATTER = 0.1
LEAST_WEIGHT = 0.2


async def with_changes(stages: Stages, scope: Scope, passed: Sequence[tuple[Judged, Match]]) -> list[Match]:
    """The best first."""
    matches = {match.memory.id: match for _, match in passed}
    for old, match in passed:
        if newer := await _change_to(stages, scope, old):
            reason = f"newer than {match.key}, which it changes"
            change = replace(newer.match(match.score + 0.001), reason=reason)
            if (known := matches.get(change.memory.id)) is None or known.score < change.score:
                matches[change.memory.id] = replace(known, score=change.score) if known else change
    return sorted(matches.values(), key=lambda it: -it.score)


async def _change_to(stages: Stages, scope: Scope, old: Judged) -> Judged | None:
    view, index = stages.view(scope, NOTES, entries=False), stages.index
    subject = terms(old.passage)[:SUBJECT_TERMS]
    if not len(index.holding_any([term_id(CHANGED + term) for term in subject], view.visible)):
        return None
    telling = [
        term for term, weight in zip(subject, weigh(subject, view)[1], strict=True) if weight >= LEAST_WEIGHT
    ]
    rows = index.holding_any([term_id(CHANGED + term) for term in telling], view.visible)
    rows = rows[index.times[rows] > old.memory.created_at.timestamp() + 1e-4][-AMONG_ROWS:]
    nearness = view.centred(index.vectors(rows)) @ view.centred(old.candidate.vector)
    if not len(rows := rows[nearness >= SAME_MATTER]):
        return None
    probe = Probe(view, None)
    latest = await stages.judge(probe, probe.best_of(rows[np.argsort(index.times[rows])[-1:]], 1))
    return next((it for it in latest if it.passage != old.passage), None)
