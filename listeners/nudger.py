"""A gentle reminder when much has happened and nothing was stored."""

from collections.abc import AsyncIterator

from pydantic import BaseModel, Field

from hippo.loop import Mind, Proposal, Silence, Stop, Thought, listener

NUDGE = (
    "It has been a while since anything was stored. If something here is worth remembering, "
    'write it on a line that begins "Note to self:". If not, carry on and do not mention this.'
)


class Options(BaseModel):
    turns: int = Field(default=8, ge=1)
    """Each nudge that is ignored doubles the wait: turns 8, 24 and 56 make three in sixty."""


@listener(Stop, settings=Options)
async def nudger(event: Stop, mind: Mind) -> AsyncIterator[Thought]:
    """Nudge when many turns have passed with nothing stored."""
    if event.continued:
        return
    last_stored = str(await mind.store.memories.last_stored_at(event.project))
    if mind.state.get("last_stored") != last_stored:
        mind.state.update(last_stored=last_stored, quiet=0, ignored=0)
    mind.state["quiet"] += 1
    quiet, wait = mind.state["quiet"], mind.settings(Options).turns * 2 ** mind.state["ignored"]
    if quiet < wait:
        yield Silence(f"{quiet} of {wait} turns with nothing stored")
        return
    mind.state.update(quiet=0, ignored=mind.state["ignored"] + 1)
    yield Proposal("nudge", NUDGE, f"{quiet} turns with nothing stored", 0.3, form="directive", once=False)
