"""The Pond's routes."""

import time
from dataclasses import asdict, dataclass, field, fields
from datetime import datetime, tzinfo
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Discriminator, Field, Tag

from hippo import limits
from hippo.core.erasing import with_spool_cleared
from hippo.errors import InvalidError
from hippo.http.parameters import (
    Body,
    Hippo,
    Id,
    Moment,
    Name,
    Names,
    Paging,
    Seeing,
    Text,
    Zone,
    in_zone,
)
from hippo.http.redactions import has_secret
from hippo.phrases.occasions import days_of
from hippo.phrases.triggers import TRIGGERS, tidied
from hippo.recall import Cue, Match
from hippo.store.erasing import Erasure
from hippo.store.matching import has_phrase
from hippo.store.memories import State
from hippo.store.records import Kind, Memory, NewMemory, Page, When

router = APIRouter(prefix="/api/memories", tags=["memories"])

SEARCH_SECONDS = 5
FIRST_LOOK = 100
CHECKED_FOR_CLASHES = 100


Listed = Annotated[list[str], Field(max_length=10 * limits.TRIGGERS)] | None
"""The limit itself is checked once blanks and repeats are gone."""


class Triggers(Body):
    cues: Listed = None
    commands: Listed = None
    paths: Listed = None
    errors: Listed = None
    before: Listed = None

    def as_when(self) -> When:
        return tidied({name: getattr(self, name) for name in TRIGGERS})


class Note(Body):
    text: Text
    kind: Kind | None = None
    when: Triggers | None = None
    created_at: Moment | None = None
    project: str | None = None
    tags: Names | None = None
    speaker: Name | None = None
    source: Name | None = None
    session_id: Name | None = None
    supersedes: Annotated[int, Field(ge=1, lt=2**63)] | None = None
    quiet: bool = False

    def as_new(self, zone: tzinfo) -> NewMemory:
        made = in_zone(self.created_at, zone)
        return NewMemory(
            **self.model_dump(include={"text", "kind", "project", "speaker", "session_id", "quiet"}),
            created_at=made,
            days=days_of(self.text, (made or datetime.now(zone)).date()),
            tags=self.tags or [],
            source=self.source or "api",
            when=self.when.as_when() if self.when else {},
        )


class Correction(Body):
    text: Text | None = None
    kind: Kind | None = None
    when: Triggers | None = None
    project: str | None = None
    tags: Names | None = None
    quiet: bool | None = None


@dataclass(frozen=True, slots=True)
class Found(Memory):
    score: float | None = None
    passage: str | None = None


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
async def remember(notes: Notes, hippo: Hippo, zone: Zone) -> Stored | list[Stored]:
    """Store one memory, or a list all at once. They are recallable on return."""
    memories = hippo.core.memories
    if isinstance(notes, Note):
        new = notes.as_new(zone)
        old = notes.supersedes
        memory = await memories.supersede(old, new) if old else (await memories.add([new]))[0]
        return await _stored(hippo, memory, notes)
    if any(note.supersedes for note in notes):
        raise InvalidError("`supersedes` works on one memory at a time, not in a list.")
    added = await memories.add([note.as_new(zone) for note in notes])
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
        return Page([Found(**_fields(memory)) for memory in page.items], page.total)
    cue = Cue(text=q, scope=scope, now=datetime.now(zone), deadline=time.monotonic() + SEARCH_SECONDS)
    matches = await _matching(hippo, cue, quick)
    found = [_found(match) for match in matches if episodes or match.memory.episode_id is None]
    found = [it for it in found if kind in (None, it.kind)]
    return Page(found[window.offset :][: window.limit], len(found))


@router.get("/clashes")
async def clashes(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Clash]:
    """Pairs of notes that seem to disagree, of which the newer is among the latest 100."""
    notes = await hippo.store.memories.notes(scope, CHECKED_FOR_CLASHES)
    found = [Clash(new, old) for new in notes for old in await hippo.core.recall.clashing(new)]
    return Page(found[window.offset :][: window.limit], len(found))


@router.get("/{id}")
async def read(id: Id, hippo: Hippo) -> Memory:
    return await hippo.store.memories.get(id)


@router.get("/{id}/history")
async def history(id: Id, hippo: Hippo) -> Page[Memory]:
    """This memory and the versions it corrected."""
    versions = await hippo.store.memories.history((await hippo.store.memories.get(id)).id)
    return Page(versions, len(versions))


@router.patch("/{id}")
async def correct(id: Id, correction: Correction, hippo: Hippo, zone: Zone) -> Stored:
    """New text supersedes this memory, or corrects its episode. The other fields change in place."""
    given, changes = correction.model_fields_set, correction.model_dump(exclude_none=True)
    if "project" in given:
        changes["project"] = correction.project
    if "when" in given:
        changes["when"] = correction.when.as_when() if correction.when else {}
    memory = await hippo.core.memories.correct(id, datetime.now(zone), **changes)
    if memory.id == id:
        return Stored(**_fields(memory), redacted=has_secret(correction))
    return await _stored(hippo, memory, correction)


@router.delete("/{id}")
async def forget(id: Id, hippo: Hippo, purge: bool = False) -> Memory | Purged:
    """Hide a memory, or with `purge` erase it and its earlier versions for good."""
    if not purge:
        return await hippo.core.memories.forget(id)
    await hippo.reflex.settled()
    versions, erasure = await hippo.core.memories.purge(id)
    erasure = with_spool_cleared(hippo.settings.home, versions, erasure)
    return Purged(erasure.removed, erasure.still_held_by, [it.id for it in versions])


@router.post("/{id}/restore")
async def restore(id: Id, hippo: Hippo) -> Memory:
    return await hippo.core.memories.restore(id)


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
    return Found(**_fields(match.memory), score=float(match.score), passage=match.passage)


def _fields(memory: Memory) -> dict[str, Any]:
    return {field.name: getattr(memory, field.name) for field in fields(Memory)}
