"""The Pond's routes."""

import re
import time
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime, tzinfo
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Discriminator, Field, Tag

from hippo import limits
from hippo.core.note_lines import whose
from hippo.errors import InvalidError, NotFoundError
from hippo.http.authors import name_of, tell_user, users_words
from hippo.http.notes import Correction, Note
from hippo.http.parameters import Body, By, Hippo, Id, Paging, Seeing, Zone, in_zone
from hippo.phrases.occasions import days_of
from hippo.phrases.reach import is_order, reach_in
from hippo.phrases.reversals import reverses
from hippo.recall import Cue, Match
from hippo.store.erasing import Erasure
from hippo.store.matching import has_phrase
from hippo.store.memories import State
from hippo.store.records import CLAUDE, EVERYWHERE, USER, Author, Kind, Memory, NewMemory, Page, fields_of

router = APIRouter(prefix="/api/memories", tags=["memories"])

SEARCH_SECONDS = 5
FIRST_LOOK = 100
CHECKED_FOR_CLASHES = 100


@dataclass(frozen=True, slots=True)
class Found(Memory):
    score: float | None = None
    passage: str | None = None
    label: str = ""
    """Whose it is, as a session is told."""


@dataclass(frozen=True, slots=True)
class Stored(Memory):
    related: list[Found] = field(default_factory=list)
    """Older memories on the same matter, so that a clash can be seen. Left empty for a list."""
    redacted: bool = False
    """Something in it looked like a secret, and was not stored."""


@dataclass(frozen=True, slots=True)
class Clash:
    newer: Memory
    older: Memory


@dataclass(frozen=True, slots=True)
class Purged(Erasure):
    purged: list[int]


Notes = Annotated[
    Annotated[Note, Tag("one")] | Annotated[list[Note], Field(max_length=limits.BATCH_ITEMS), Tag("list")],
    Discriminator(lambda body: "list" if isinstance(body, list) else "one"),
]


@router.post("")
async def remember(notes: Notes, hippo: Hippo, zone: Zone, by: By) -> Stored | list[Stored]:
    """Store one memory, or a list all at once. They are recallable on return."""
    if isinstance(notes, list):
        if any(note.supersedes for note in notes):
            raise InvalidError("`supersedes` works on one memory at a time, not in a list.")
        added = await _add(hippo, [await _as_new(hippo, note, by, zone) for note in notes], by)
        pairs = zip(added, notes, strict=True)
        return [Stored(**fields_of(memory), redacted=note.has_secret()) for memory, note in pairs]
    new = await _as_new(hippo, notes, by, zone)
    if notes.supersedes:
        async with hippo.core.writer.change():
            memory = await hippo.core.memories.supersede(notes.supersedes, new)
            await tell_user(hippo, by, f"replaced m{notes.supersedes} with", memory)
    else:
        [memory] = await _add(hippo, [new], by)
    return await _stored(hippo, memory, notes)


@router.get("")
async def search(
    hippo: Hippo,
    scope: Seeing,
    window: Paging,
    zone: Zone,
    q: Annotated[str, Query(max_length=limits.MEMORY_CHARACTERS)] = "",
    state: State = "live",
    episodes: bool = False,
    kind: Kind | None = None,
    quick: bool = False,
) -> Page[Found]:
    """The newest first, or with `q` the best match first. `episodes` lets a search find diaries too."""
    if not q.strip() or state != "live":
        page = await hippo.store.memories.page(scope, state, q.strip(), kind=kind, **asdict(window))
        return Page(list(map(_found, page.items)), page.total)
    cue = Cue(text=q, scope=scope, now=datetime.now(zone), deadline=time.monotonic() + SEARCH_SECONDS)
    found = [_scored(match) for match in await _matching(hippo, cue, quick)]
    return window.of([one for one in found if kind in (None, one.kind) and (episodes or not one.episode_id)])


@router.get("/clashes")
async def clashes(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Clash]:
    """Pairs of notes that seem to disagree, of which the newer is among the latest 100."""
    found = []
    for newer in await hippo.store.memories.notes(scope, CHECKED_FOR_CLASHES):
        for match in await hippo.core.recall.related(newer):
            if match.memory.id < newer.id and _disagree(newer.text, match.memory.text):
                found.append(Clash(newer, match.memory))
    return window.of(found)


@router.get("/{id}")
async def read(id: Id, hippo: Hippo) -> Found:
    return _found(await hippo.store.memories.get(id))


@router.get("/{id}/history")
async def history(id: Id, hippo: Hippo) -> Page[Memory]:
    """This memory and the versions it corrected."""
    return Page.of(await hippo.store.memories.history((await hippo.store.memories.get(id)).id))


@router.get("/{id}/session")
async def read_session(id: Id, hippo: Hippo) -> Page[Memory]:
    """All that was kept of the session that this memory is a turn of, in order."""
    turns = await hippo.store.past.session_of(id, EVERYWHERE)
    if not turns:
        raise NotFoundError(f"m{id} is no turn of a past session.")
    return Page.of(turns)


@router.patch("/{id}")
async def correct(id: Id, correction: Correction, hippo: Hippo, zone: Zone, by: By) -> Stored:
    """New text supersedes this memory, or corrects its episode. The other fields change in place."""
    old, now = await hippo.store.memories.latest(id), datetime.now(zone)
    changes = correction.stated(by, now.date(), old)
    if by == CLAUDE and correction.quote:
        changes |= await users_words(hippo, replace(old, **changes), correction.quote, now.date())
    async with hippo.core.writer.change():
        memory = await hippo.core.memories.correct(id, now, by, **changes)
        if memory != old:
            owner = "your" if old.is_users else "the"
            advice = " It no longer counts as your order." if old.is_users and not memory.is_users else ""
            await tell_user(hippo, by, f"changed {owner} {old.kind} m{old.id} to", memory, advice)
    if memory.id == old.id:
        return Stored(**fields_of(memory), redacted=correction.has_secret())
    return await _stored(hippo, memory, correction)


@router.delete("/{id}")
async def forget(id: Id, hippo: Hippo, by: By, purge: bool = False) -> Memory | Purged:
    """Hide the live version of a memory, or with `purge` erase this version and the earlier ones for good."""
    if not purge:
        async with hippo.core.writer.change():
            memory = await hippo.core.memories.forget(id)
            await tell_user(hippo, by, "forgot", memory, f" `hippo restore m{memory.id}` brings it back.")
        return memory
    await hippo.reflex.settled()
    latest = await hippo.store.memories.latest(id)
    versions, erasure = await hippo.core.memories.purge(id)
    erasure = await hippo.finish_purge(versions, erasure)
    holders = erasure.still_held_by
    if latest.id != id:
        others = [holder for holder in holders if holder != f"memory m{latest.id}"]
        holders = [f"its later version m{latest.id}", *others]
    if by != USER:
        await hippo.store.notices.leave(latest.project, f"{name_of(by)} erased m{id} for good.")
    return Purged(erasure.removed, holders, [version.id for version in versions])


@router.post("/{id}/restore")
async def restore(id: Id, hippo: Hippo, by: By) -> Memory:
    async with hippo.core.writer.change():
        memory = await hippo.core.memories.restore(id)
        await tell_user(hippo, by, "restored", memory)
    return memory


async def _as_new(hippo: Hippo, note: Note, by: Author, zone: tzinfo) -> NewMemory:
    made = in_zone(note.created_at, zone) or datetime.now(zone)
    old = await hippo.store.memories.get(note.supersedes) if note.supersedes else None
    stated = note.stated(by, made.date(), old)
    stated.setdefault("project", old.project if old else None)
    if by == USER and not old and not note.created_at and is_order(stated["text"]):
        # As in a session, "skip the tests this week" ends with the week.
        stated.setdefault("until", reach_in(stated["text"], made.date(), None).until)
    new = NewMemory(note.text, made, speaker=by.speaker, origin=by.origin, source=note.source or "api")
    days = days_of(stated["text"], made.date())
    new = replace(new, session_id=note.session_id, written_on=note.written_on, days=days, **stated)
    if by == CLAUDE:
        return replace(new, **await users_words(hippo, new, note.quote, made.date()))
    return new


async def _add(hippo: Hippo, new: list[NewMemory], by: Author) -> list[Memory]:
    async with hippo.core.writer.change():
        added = await hippo.core.memories.add(new)
        for memory in added:
            await tell_user(hippo, by, "noted", memory)
    return added


async def _stored(hippo: Hippo, memory: Memory, sent: Body) -> Stored:
    related = [_scored(match) for match in await hippo.core.recall.related(memory)]
    return Stored(**fields_of(memory), related=related, redacted=sent.has_secret())


async def _matching(hippo: Hippo, cue: Cue, quick: bool) -> list[Match]:
    """What holds a quoted phrase. Or else what has that tag, and then what recall finds."""
    memories, is_quoted = hippo.store.memories, has_phrase(cue.text)
    find_literally = memories.holding if is_quoted else memories.tagged
    literal = await find_literally(cue.scope, cue.text, limits.PAGE_ITEMS)
    found = {memory.id: Match(memory, 1, memory.text, "") for memory in literal}
    if is_quoted and (found or cue.text.strip()[0] in '"“„'):
        return list(found.values())
    matches = await hippo.core.recall.search(cue, FIRST_LOOK)
    # The depth does not follow the page, so that all pages agree on the order and the total.
    if len(matches) > FIRST_LOOK // 2 and not quick:
        matches = await hippo.core.recall.search(cue, limits.PAGE_ITEMS)
    others = [match for match in matches if match.memory.id not in found]
    return [*found.values(), *others][: limits.PAGE_ITEMS]


def _disagree(newer: str, older: str) -> bool:
    shapes = {re.sub(r"\d+", "0", text) for text in (newer, older)}
    return reverses(newer, older) or (newer != older and len(shapes) == 1)


def _found(memory: Memory, **match: Any) -> Found:
    return Found(**fields_of(memory), label=whose(memory), **match)


def _scored(match: Match) -> Found:
    return _found(match.memory, score=float(match.score), passage=match.passage)
