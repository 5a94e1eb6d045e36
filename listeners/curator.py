"""Looks over the notes that a session has just made."""

from collections.abc import AsyncIterator
from hashlib import sha256

from hippo import frame
from hippo.loop import Mind, Prompt, Proposal, Thought, listener
from hippo.store.records import Memory
from hippo.text import one_line

NOTES_AT_ONCE = 5
CLASHES_AT_ONCE = 2
QUOTED_CHARACTERS = 220


@listener(Prompt)
async def curator(event: Prompt, mind: Mind) -> AsyncIterator[Thought]:
    """Show Claude a new note beside an old one that it clashes with, and a name that deserves an entry."""
    looked_in = [event.project, mind.recall.notes_changed_at]
    if event.replayed or mind.turn < 2 or mind.state.get("none_in") == looked_in:
        return
    notes = await mind.store.memories.noted_in(
        mind.scope, event.session_id, mind.state.get("seen", 0), NOTES_AT_ONCE
    )
    mind.state["none_in"] = None if notes else looked_in
    # The Scribe may be storing one from this very prompt. That is for the next.
    notes = [it for it in notes if not (it.created_at == event.at and it.text in event.text)]
    if not notes:
        return
    mind.state["seen"] = max(it.id for it in notes)
    if clashes := [(new, old) for new in notes for old in await mind.recall.clashing(new)]:
        yield _side_by_side(clashes[:CLASHES_AT_ONCE], event, mind)
    for note in notes:
        for name in await mind.recall.names_lacking_entries(mind.cue(note.text)):
            # The key outlives a purge of the notes, so it must not spell the name.
            key = f"no-entry:{sha256(name.casefold().encode()).hexdigest()[:12]}"
            if not await mind.store.entries.was_suggested(key):
                line = f"Alphapedia: {name} (other names): who or what this is"
                text = (
                    f'{name} keeps coming up in notes, and has no entry. To write one, add a line "{line}".'
                )
                yield Proposal(key, text, "a name is in several notes", 0.6, form="directive")
                return


def _side_by_side(clashes: list[tuple[Memory, Memory]], event: Prompt, mind: Mind) -> Proposal:
    notes = {it.id: it for pair in clashes for it in pair if not mind.has_said(it.key)}.values()
    lines = [
        frame.marked(it.id, it.created_at, one_line(it.text, QUOTED_CHARACTERS), event.at.tzinfo)
        for it in notes
    ]
    pairs = " ".join(f"The new note m{new.id} may contradict m{old.id}." for new, old in clashes)
    advice = f'If one no longer holds, retire it with a line such as "Hey Memno, forget m{clashes[0][1].id}".'
    text = f"{frame.recollections(lines)}\n" * bool(lines) + frame.directive(f"{pairs} {advice}")
    covers = tuple(it.key for it in notes)
    return Proposal(f"clash:{clashes[0][0].id}", text, "two notes clash", 3, covers=covers, form="verbatim")
