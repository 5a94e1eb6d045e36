"""The briefing that opens a session."""

from collections.abc import AsyncIterator

from hippo.journal.for_listeners import BriefingOptions, standing_of, waking
from hippo.loop import Mind, Prompt, Proposal, Receipt, SessionStart, Silence, Thought, listener
from hippo.store.records import Scope

BRIEFING = "briefing"
# A briefing that comes with a prompt must fit the default budget of one.
LATE_CHARACTERS = 1500


@listener(SessionStart, Prompt, settings=BriefingOptions)
async def waker(event: SessionStart | Prompt, mind: Mind) -> AsyncIterator[Thought]:
    """Start where the last session stopped: rules, pinned facts, save-state, diaries, threads and todos."""
    is_start = isinstance(event, SessionStart) and event.source != "resume"
    if event.replayed:
        mind.state["missed"] = is_start or mind.state.get("missed")
    if event.replayed or not (mind.state.pop("missed", False) or is_start):
        yield Silence("the session is already under way")
        return
    options = mind.settings(BriefingOptions)
    if isinstance(event, Prompt):
        options.max_characters = min(options.max_characters, LATE_CHARACTERS)
    # Even where recall sees every project, another project's state is not where this one stopped.
    scope, usual = Scope(event.project), await mind.recall.usual_notes(event.project)
    standing = await standing_of(mind.store, scope, event.at, options.diaries, place=event.place, usual=usual)
    briefing = waking(standing, options)
    reason = "the session began" if is_start else "the session began while Hippo was away"
    yield Proposal(BRIEFING, briefing.text, reason, score=10, covers=briefing.covers, form="verbatim")
    if briefing.overflow:
        yield Receipt(briefing.overflow)
    # Claude follows a rule from now on, so a note that changes it cannot wait for its cue.
    for rule in briefing.rules:
        change = await mind.recall.change_to(rule, mind.scope)
        if change and all(change.key != shown.key for shown in briefing.rules):
            yield Proposal.of(change)
