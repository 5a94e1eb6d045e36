"""The briefing that opens a session."""

from collections.abc import AsyncIterator

from hippo.journal.standing import BriefingOptions, standing_of
from hippo.journal.waking import waking
from hippo.loop import Mind, Proposal, SessionStart, Silence, Thought, listener
from hippo.store.records import Scope

BRIEFING = "briefing"


@listener(SessionStart, settings=BriefingOptions)
async def waker(event: SessionStart, mind: Mind) -> AsyncIterator[Thought]:
    """Start where the last session stopped: pinned facts, save-state, diaries, threads and todos."""
    if event.source == "resume" or event.replayed:
        yield Silence("the session is already under way")
        return
    options = mind.settings(BriefingOptions)
    # Even where recall sees every project, another project's state is not where this one stopped.
    standing = await standing_of(mind.store, Scope(event.project), event.at, options.diaries)
    briefing = waking(standing, options)
    reason = f"the session began ({event.source or 'startup'})"
    yield Proposal(BRIEFING, briefing.text, reason, score=10, covers=briefing.covers, form="verbatim")
