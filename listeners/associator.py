"""Brings up the memory that a prompt bears on."""

from collections.abc import AsyncIterator

from hippo.loop import Mind, Prompt, Sensitivity, Thought, listener, thoughts_on


@listener(Prompt, settings=Sensitivity)
async def associator(event: Prompt, mind: Mind) -> AsyncIterator[Thought]:
    """A cue ("the cat", "December 16") brings its memory."""
    found = await mind.recall.associate(mind.cue(event.text), mind.settings(Sensitivity).sensitivity)
    for thought in thoughts_on(found):
        yield thought
