"""Notices a name that keeps coming up in notes."""

from collections.abc import AsyncIterator
from hashlib import sha256

from hippo.loop import Mind, Prompt, Proposal, Thought, listener

NOTES_AT_ONCE = 5


@listener(Prompt)
async def curator(event: Prompt, mind: Mind) -> AsyncIterator[Thought]:
    """Suggest an entry, once, for a person or pet that is in several notes."""
    looked_in = [event.project, mind.recall.notes_changed_at]
    if event.replayed or mind.turn < 2 or mind.state.get("none_in") == looked_in:
        return
    seen = mind.state.get("seen", 0)
    notes = await mind.store.memories.noted_in(mind.scope, event.session_id, seen, NOTES_AT_ONCE)
    mind.state["none_in"] = None if notes else looked_in
    # The Scribe may be storing one from this very prompt. That is for the next.
    notes = [note for note in notes if not (note.created_at == event.at and note.text in event.text)]
    mind.state["seen"] = max((note.id for note in notes), default=seen)
    for note in notes:
        if note.quiet:
            continue
        for name in await mind.recall.names_lacking_entries(mind.cue(note.text)):
            # The key outlives a purge of the notes, so it must not spell the name.
            key = f"no-entry:{sha256(name.casefold().encode()).hexdigest()[:12]}"
            if not await mind.store.entries.was_suggested(key):
                line = f"Alphapedia: {name} (other names): who or what this is"
                advice = (
                    f'{name} keeps coming up in notes, and has no entry. To write one, add a line "{line}".'
                )
                yield Proposal(key, advice, "a name is in several notes", 0.6, form="directive")
                return
