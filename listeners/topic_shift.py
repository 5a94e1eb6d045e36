"""Brings context for a new subject."""

from collections.abc import AsyncIterator
from dataclasses import replace

from hippo.loop import Mind, Prompt, Proposal, Sensitivity, Silence, Stop, Thought, Utterance, listener


@listener(Prompt, Stop, settings=Sensitivity)
async def topic_shift(event: Utterance, mind: Mind) -> AsyncIterator[Thought]:
    """A significant change of subject brings context for the new one."""
    cue = mind.cue(event.text)
    sureness = await mind.recall.shift(cue)
    if sureness <= 0.5:
        yield Silence("same subject", score=round(sureness, 3))
        return
    # What went before is no guide to a new subject, so it is heard as if it opened the session.
    opening = replace(cue, conversation={})
    found = await mind.recall.associate(opening, mind.settings(Sensitivity).sensitivity)
    for match in found.matches:
        # Half the score, so that what another listener is sure of comes first.
        yield Proposal.of(match, reason=f"new subject; {match.reason}", score=match.score / 2)
    if not found.matches:
        yield Silence(f"new subject, but {found.doubt}", score=round(sureness, 3))
