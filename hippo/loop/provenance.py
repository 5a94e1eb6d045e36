"""Which records a trace row or a piece of state was made from, so that a purge finds exactly those."""

import re
from collections.abc import Iterable

from hippo.core import Core
from hippo.core.likeness import quoted_in
from hippo.loop.events import Event
from hippo.loop.proposals import Proposal
from hippo.loop.session import MOST_MET, SUBAGENTS_MET, Session
from hippo.store.overheard import Line
from hippo.store.records import EVERYWHERE, Memory

# A turn's prompt and reply, and those of turns that were interrupted before they could be looked at.
RECENT_UTTERANCES = 6
RECENT_NOTES = 100
_RECORD = re.compile(r"(?:memory|entry|todo|episode):[\w-]+")
_MARK = re.compile(r"\[m(\d{1,18})\]")


def records_among(keys: Iterable[str | None]) -> set[str]:
    """`todo:7@<due time>` is `todo:7`, and `name:sparkle` is no record."""
    matches = (_RECORD.match(key) for key in keys if key)
    return {match[0] for match in matches if match}


def marked_in(texts: Iterable[str]) -> set[str]:
    return {f"memory:{number}" for text in texts for number in _MARK.findall(text)}


def sources_of(proposal: Proposal) -> set[str]:
    own = records_among([proposal.key, *proposal.covers, proposal.memory.key if proposal.memory else None])
    return own | marked_in([proposal.text] if proposal.form == "verbatim" else [])


async def hand_to_parent(event: Event, session: Session, core: Core) -> None:
    """A subagent's report may carry what it was told into its parent's reply."""
    keys = [*session.met, *session.notes_said]
    if keys:
        await core.store.sessions.extend(event.session_id, SUBAGENTS_MET, keys, MOST_MET)


async def attribute_quotations(event: Event, session: Session, core: Core) -> None:
    """The trace keeps the opening of what was said, which may retell a note that this session met or made."""
    rows = await core.store.sessions.last_utterances(event.session_id, RECENT_UTTERANCES)
    if not rows:
        return
    ids = [int(key.partition(":")[2]) for key in session.notes_said]
    notes: list[Memory | Line] = [
        *await core.overheard.lines_of(session.met),
        *await core.store.memories.get_many(ids),
        *await core.store.memories.noted_in(EVERYWHERE, event.session_id, 0, RECENT_NOTES),
        *await core.overheard.stored_since(event.session_id, event.project, rows[-1].at.timestamp()),
    ]
    for row in rows if notes else ():
        # Words that were stored as one note are that note's, however like another they are.
        quoted = {note.key for note in quoted_in(row.heard, notes, strictly=row.has_acted)} - set(row.about)
        if quoted:
            await core.store.sessions.attribute(row.id, sorted(quoted))
