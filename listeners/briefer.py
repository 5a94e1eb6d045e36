"""What a subagent starts with."""

import asyncio
import time
from collections.abc import AsyncIterator

from pydantic import Field

from hippo.journal.rules import rules_in_force, rules_within
from hippo.loop import Mind, Proposal, Sensitivity, Silence, SubagentStart, Thought, listener, thoughts_on
from hippo.store.records import Scope

# Of the time left. The rules must not be lost to a slow recall.
RECALLS_SHARE = 0.8


class Options(Sensitivity):
    rule_characters: int = Field(default=1500, ge=0, le=5000)


@listener(SubagentStart, settings=Options)
async def briefer(event: SubagentStart, mind: Mind) -> AsyncIterator[Thought]:
    """Give a subagent the rules, and the notes that bear on its task."""
    options, cue = mind.settings(Options), mind.cue(event.task)
    if not event.inherits:
        usual = await mind.recall.usual_notes(event.project)
        in_force = await rules_in_force(mind.store, Scope(event.project), event.place, usual)
        rules = rules_within(in_force, options.rule_characters, event.at.tzinfo, event.place)
        if rules.text:
            reason = "a subagent began"
            yield Proposal("rules", rules.text, reason, 10, covers=rules.covers, form="verbatim", asked=True)
    if not event.task:
        yield Silence("its task is not known")
        return
    try:
        async with asyncio.timeout((cue.deadline - time.monotonic()) * RECALLS_SHARE):
            found = await mind.recall.associate(cue, options.sensitivity)
    except TimeoutError:
        yield Silence("there was no time to recall anything for its task")
        return
    for thought in thoughts_on(found):
        yield thought
