"""Brings up what is known about a name."""

from collections.abc import AsyncIterator

from pydantic import BaseModel, Field

from hippo.loop import Mind, Prompt, Proposal, Silence, Stop, Thought, Utterance, listener
from hippo.text import shorten

ENTRY_CHARACTERS = 600


class Options(BaseModel):
    max_memories: int = Field(default=3, ge=0, le=10)


@listener(Prompt, Stop, settings=Options)
async def namekeeper(event: Utterance, mind: Mind) -> AsyncIterator[Thought]:
    """A name brings its Alphapedia entry and its memories."""
    cue = mind.cue(event.text)
    spent: list[str] = []

    def is_spent(key: str) -> bool:
        if mind.has_said(key) and key not in spent:
            spent.append(key)
        return key in spent

    names = await mind.recall.names_in(cue, is_spent)
    for name in names:
        entries = await mind.store.entries.get_many([name.entry_id]) if name.entry_id else []
        for entry in entries:
            text = f"{entry.name}: {shorten(entry.body, ENTRY_CHARACTERS)}"
            yield Proposal(entry.key, text, f"heard {name.heard}", score=1, group=name.key)
        known = await mind.recall.memories_of(name, cue)
        matches = [match for match in known if not mind.has_said(match.memory.key)]
        for match in matches[: mind.settings(Options).max_memories]:
            yield Proposal.of(match, group=name.key)
        if not entries and not matches:
            yield Silence(f"nothing new is known about {name.heard}", name.key)
    for key in spent:
        yield Silence("already said in this session", key)
    if not names and not spent:
        yield Silence("no name that Hippo knows")
