"""Brings up the memory that bears on what Claude has just done."""

from collections.abc import AsyncIterator

from pydantic import BaseModel, Field

from hippo.journal.rules import rules_in_force, rules_within
from hippo.loop import Mind, Proposal, SessionStart, Silence, SubagentStart, Thought, ToolStep, listener
from hippo.store.records import Page, Scope

RULE_CHARACTERS = 2000


class Options(BaseModel):
    sensitivity: float = Field(default=0.5, ge=0, le=1)


@listener(ToolStep, SessionStart, SubagentStart, settings=Options)
async def lookout(event: ToolStep | SessionStart | SubagentStart, mind: Mind) -> AsyncIterator[Thought]:
    """A command, a file or an error brings the note that bears on it, and another project its rules."""
    if not isinstance(event, ToolStep):
        if not (isinstance(event, SessionStart) and event.source == "resume"):
            mind.state["briefed_in"] = [event.project]
        return
    briefed_in = mind.state.get("briefed_in") or [event.above or event.project]
    if event.project not in briefed_in:
        mind.state["briefed_in"] = [*briefed_in, event.project]
        in_force = await rules_in_force(mind.store, Scope(event.project), event.place)
        own = [rule for rule in in_force.items if rule.project]
        rules = rules_within(Page(own, len(own)), RULE_CHARACTERS, event.at.tzinfo, event.place)
        if rules.text:
            key = f"rules:{event.project}"[:500]
            yield Proposal(
                key, rules.text, "it entered the project", covers=rules.covers, form="verbatim", asked=True
            )
    turn = f"{event.session_id} {event.agent_id}", mind.turn
    sensitivity = mind.settings(Options).sensitivity
    found = await mind.recall.watch(mind.cue(""), event.calls, sensitivity, mind.has_said, turn)
    for match in found.matches:
        yield Proposal.of(match)
    if not found.matches:
        yield Silence(found.doubt, found.nearest_key, found.score)
