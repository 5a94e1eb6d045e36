"""Brings up the memory that bears on what Claude has just done."""

from collections.abc import AsyncIterator

from hippo import loop
from hippo.journal.rules import rules_in_force, rules_within
from hippo.loop import Event, Mind, Proposal, Sensitivity, Thought, ToolStep, listener, thoughts_on
from hippo.store.records import Page, Scope

RULE_CHARACTERS = 2000


@listener(ToolStep, loop.SessionStart, loop.SubagentStart, settings=Sensitivity)
async def lookout(event: Event, mind: Mind) -> AsyncIterator[Thought]:
    """A command, a file or an error brings the note that bears on it, and another project its rules."""
    if not isinstance(event, ToolStep):
        if not (isinstance(event, loop.SessionStart) and event.source == "resume"):
            mind.state["briefed_in"] = [event.project]
        return
    briefed_in = mind.state.get("briefed_in") or [event.above or event.project]
    if event.project not in briefed_in:
        mind.state["briefed_in"] = [*briefed_in, event.project]
        in_force = await rules_in_force(mind.store, Scope(event.project), event.place)
        own = [rule for rule in in_force.items if rule.project]
        rules = rules_within(Page(own, len(own)), RULE_CHARACTERS, event.at.tzinfo, event.place)
        if rules.text:
            key, reason = f"rules:{event.project}"[:500], "it entered the project"
            yield Proposal(key, rules.text, reason, covers=rules.covers, form="verbatim", asked=True)
    turn = f"{event.session_id} {event.agent_id}", mind.turn
    sensitivity = mind.settings(Sensitivity).sensitivity
    found = await mind.recall.watch(mind.cue(""), event.calls, sensitivity, mind.has_said, turn)
    for thought in thoughts_on(found):
        yield thought
