"""The Pond's routes."""

import time
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Discriminator, Field, Tag

from hippo import limits
from hippo.core.likeness import reverses
from hippo.core.note_lines import whose
from hippo.errors import InvalidError
from hippo.http.notes import Correction, Note
from hippo.http.parameters import (
    Body,
    By,
    Hippo,
    Id,
    Paging,
    Seeing,
    Zone,
    in_zone,
)
from hippo.http.redactions import has_secret
from hippo.recall import Cue, Match
from hippo.store.erasing import Erasure
from hippo.store.matching import has_phrase
from hippo.store.memories import State
from hippo.store.records import USER, Author, Kind, Memory, Page
from hippo.text import one_line

router = APIRouter(prefix="/api/memories", tags=["memories"])

SEARCH_SECONDS = 5
FIRST_LOOK = 100
CHECKED_FOR_CLASHES = 100
SHORTEST_QUOTE_WORDS = 3
NOTICE_CHARACTERS = 120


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
    listed = notes if isinstance(notes, list) else [notes]
    if isinstance(notes, list) and any(note.supersedes for note in notes):
        raise InvalidError("`supersedes` works on one memory at a time, not in a list.")
    new = []
    for note in listed:
        made = in_zone(note.created_at, zone) or datetime.now(zone)
        stated = note.stated(by, made.date())
        if note.supersedes:
            stated.setdefault("project", (await hippo.store.memories.get(note.supersedes)).project)
        await _check_quote(hippo, stated, stated.get("project"), by)
        new.append(note.as_new(stated, by, made))
    async with hippo.core.writer.change():
        if isinstance(notes, Note) and notes.supersedes:
            added = [await hippo.core.memories.supersede(notes.supersedes, new[0])]
            await _tell_user(hippo, by, f"replaced m{notes.supersedes} with", added)
        else:
            added = await hippo.core.memories.add(new)
            await _tell_user(hippo, by, "noted", added)
    if isinstance(notes, Note):
        return await _stored(hippo, added[0], notes)
    return [Stored(**_fields(it), redacted=has_secret(note)) for it, note in zip(added, notes, strict=True)]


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
        return Page([Found(**_fields(it), label=whose(it)) for it in page.items], page.total)
    cue = Cue(text=q, scope=scope, now=datetime.now(zone), deadline=time.monotonic() + SEARCH_SECONDS)
    matches = await _matching(hippo, cue, quick)
    found = [_found(match) for match in matches if episodes or match.memory.episode_id is None]
    found = [it for it in found if kind in (None, it.kind)]
    return Page(found[window.offset :][: window.limit], len(found))


@router.get("/clashes")
async def clashes(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Clash]:
    """Pairs of notes that seem to disagree, of which the newer is among the latest 100."""
    notes = await hippo.store.memories.notes(scope, CHECKED_FOR_CLASHES)
    found = []
    for newer in notes:
        related = [match.memory for match in await hippo.core.recall.related(newer)]
        found += [Clash(newer, it) for it in related if it.id < newer.id and reverses(newer.text, it.text)]
    return Page(found[window.offset :][: window.limit], len(found))


@router.get("/{id}")
async def read(id: Id, hippo: Hippo) -> Found:
    memory = await hippo.store.memories.get(id)
    return Found(**_fields(memory), label=whose(memory))


@router.get("/{id}/history")
async def history(id: Id, hippo: Hippo) -> Page[Memory]:
    """This memory and the versions it corrected."""
    versions = await hippo.store.memories.history((await hippo.store.memories.get(id)).id)
    return Page(versions, len(versions))


@router.patch("/{id}")
async def correct(id: Id, correction: Correction, hippo: Hippo, zone: Zone, by: By) -> Stored:
    """New text supersedes this memory, or corrects its episode. The other fields change in place."""
    old, now = await hippo.store.memories.latest(id), datetime.now(zone)
    changes = correction.stated(by, now.date())
    await _check_quote(hippo, changes, old.project, by)
    async with hippo.core.writer.change():
        memory = await hippo.core.memories.correct(id, now, by, **changes)
        if memory != old:
            owner = "your" if old.is_users else "the"
            advice = " It no longer counts as your order." if old.is_users and not memory.is_users else ""
            await _tell_user(hippo, by, f"changed {owner} {old.kind} m{old.id} to", [memory], advice)
    if memory.id == old.id:
        return Stored(**_fields(memory), redacted=has_secret(correction))
    return await _stored(hippo, memory, correction)


@router.delete("/{id}")
async def forget(id: Id, hippo: Hippo, by: By, purge: bool = False) -> Memory | Purged:
    """Hide the live version of a memory, or with `purge` erase this version and the earlier ones for good."""
    if not purge:
        async with hippo.core.writer.change():
            memory = await hippo.core.memories.forget(id)
            await _tell_user(hippo, by, "forgot", [memory], f" `hippo restore m{memory.id}` brings it back.")
        return memory
    await hippo.reflex.settled()
    latest = await hippo.store.memories.latest(id)
    versions, erasure = await hippo.core.memories.purge(id)
    erasure = await hippo.finish_purge(versions, erasure)
    holders = erasure.still_held_by
    if latest.id != id:
        holders = [f"its later version m{latest.id}", *(it for it in holders if it != f"memory m{latest.id}")]
    if by != USER:
        await hippo.store.notices.leave(latest.project, f"{_name_of(by)} erased m{id} for good.")
    return Purged(erasure.removed, holders, [version.id for version in versions])


@router.post("/{id}/restore")
async def restore(id: Id, hippo: Hippo, by: By) -> Memory:
    async with hippo.core.writer.change():
        memory = await hippo.core.memories.restore(id)
        await _tell_user(hippo, by, "restored", [memory])
    return memory


async def _check_quote(hippo: Hippo, stated: dict[str, Any], project: str | None, by: Author) -> None:
    """A quote makes a note the user's order, so another's is dropped unless Hippo heard the user say it."""
    quote = stated.get("quote")
    if quote and by != USER:
        await hippo.reflex.settled()
        is_telling = len(quote.split()) >= SHORTEST_QUOTE_WORDS
        if not (is_telling and await hippo.store.memories.user_typed(quote, hippo.projects.resolve(project))):
            del stated["quote"]


async def _tell_user(hippo: Hippo, by: Author, deed: str, memories: list[Memory], advice: str = "") -> None:
    """What the user did not do themselves has no receipt, so their next prompt shows it."""
    if by == USER:
        return
    for memory in memories:
        owner = "your" if memory.is_users else "a"
        reach = "in this project" if memory.project else "everywhere"
        words = one_line(memory.text, NOTICE_CHARACTERS)
        line = f"{_name_of(by)} {deed} {owner} {memory.kind} {reach} [m{memory.id}]: “{words}”{advice}"
        await hippo.store.notices.leave(memory.project, line, [memory.key])


def _name_of(by: Author) -> str:
    name = by.origin or "Claude"
    return name[0].upper() + name[1:]


async def _stored(hippo: Hippo, memory: Memory, sent: Body) -> Stored:
    related = list(map(_found, await hippo.core.recall.related(memory)))
    return Stored(**_fields(memory), related=related, redacted=has_secret(sent))


async def _matching(hippo: Hippo, cue: Cue, quick: bool) -> list[Match]:
    """What holds a quoted phrase. Or else what has that tag, and then what recall finds."""
    memories, is_quoted = hippo.store.memories, has_phrase(cue.text)
    literal = await (memories.holding if is_quoted else memories.tagged)(
        cue.scope, cue.text, limits.PAGE_ITEMS
    )
    found = {it.id: Match(it, 1, it.text, "") for it in literal}
    if is_quoted and (found or cue.text.strip()[0] in '"“„'):
        return list(found.values())
    matches = await hippo.core.recall.search(cue, FIRST_LOOK)
    # The depth does not follow the page, so that all pages agree on the order and the total.
    if len(matches) > FIRST_LOOK // 2 and not quick:
        matches = await hippo.core.recall.search(cue, limits.PAGE_ITEMS)
    return [*found.values(), *(it for it in matches if it.memory.id not in found)][: limits.PAGE_ITEMS]


def _found(match: Match) -> Found:
    memory = match.memory
    return Found(**_fields(memory), score=float(match.score), passage=match.passage, label=whose(memory))


def _fields(memory: Memory) -> dict[str, Any]:
    return {field.name: getattr(memory, field.name) for field in fields(Memory)}
