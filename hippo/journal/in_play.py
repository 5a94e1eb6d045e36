"""The notes that a session's words may quote, so that what is kept of those words can follow them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from hippo.core.likeness import Statement
from hippo.core.pieces import AUTOMATIC
from hippo.phrases.deeds import Note
from hippo.store.overheard import Quotable
from hippo.store.records import OVERHEARD, Memory

if TYPE_CHECKING:
    from hippo.loop import Event, Mind

NEAREST = 3
NOTES_COMPARED = 500


async def notes_in_play(
    event: "Event", mind: "Mind", since: float, near: str = "", also: Sequence[int] = ()
) -> list[Quotable]:
    """Those that the session stored or was told, and those nearest to `near`, which a tool may have shown."""
    overheard = mind.core.overheard
    ids = [*also, *await overheard.said_in(event.session_id)]
    said = await mind.store.memories.get_many(ids) if ids else []
    stored = await overheard.stored_since(event.session_id, event.project, since)
    nearest = [it.memory for it in await mind.recall.search(mind.cue(near), NEAREST)] if near else []
    found = {it.id: it for it in (*nearest, *said, *stored)}
    notes = (it for it in found.values() if not _is_overheard(it))
    return [*notes, *await overheard.lines_of(mind.met)]


async def new_among(notes: Sequence[Note], event: "Event", mind: "Mind") -> list[Note]:
    """Those that are not stored yet. One that was forgotten is not new either."""
    stored = await mind.core.overheard.latest_notes(event.project, NOTES_COMPARED) if notes else []
    known, new = [Statement(it.text) for it in stored], []
    for note in notes:
        nearest = (it.memory for it in await mind.recall.search(mind.cue(note.text), NEAREST))
        older = [Statement(it.text) for it in nearest if not (it.episode_id or _is_overheard(it))]
        if not any(map((statement := Statement(note.text)).is_in, [*known, *older])):
            known.append(statement)
            new.append(note)
    return new


async def is_routine(request: str, event: "Event", mind: "Mind") -> bool:
    """Another session's kept turn began with these very words, so they do not tell one from the other."""
    nearest = (it.memory for it in await mind.recall.search(mind.cue(request), NEAREST))
    return any(
        it.session_id != event.session_id and it.text.startswith(f"User: {request}\n") for it in nearest
    )


def _is_overheard(memory: Memory) -> bool:
    return memory.source in OVERHEARD or bool(memory.episode_id and memory.text.startswith(AUTOMATIC))
