"""Alphapedia's routes, and the earlier versions of whatever was replaced."""

import math
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Path
from pydantic import Field

from hippo import limits
from hippo.core.shapes import record_of
from hippo.http.authors import tell_user
from hippo.http.parameters import (
    Body,
    By,
    Hippo,
    Id,
    InProject,
    IntoProject,
    Moment,
    Name,
    Names,
    Paging,
    Seeing,
    Words,
    Zone,
)
from hippo.recall import Cue
from hippo.store.episodes import Episode, Fields
from hippo.store.erasing import Erasure
from hippo.store.records import Entry, Memory, Page, Revision

router = APIRouter(prefix="/api", tags=["entries"])

EntryName = Annotated[str, Path(max_length=limits.NAME_CHARACTERS, pattern=r"\S")]


class Draft(Body):
    body: Annotated[str, Field(max_length=limits.ENTRY_CHARACTERS)]
    aliases: Names | None = None
    tags: Names | None = None
    pinned: bool | None = None
    quiet: bool | None = None
    append: bool = False
    """Add `body` as a line, unless the entry has that line."""
    based_on: Moment | None = None
    """The `updated_at` that the editor last saw. If the entry has changed or gone, the answer is 409."""


class Renaming(Body):
    name: Name


@dataclass(frozen=True, slots=True)
class SavedEntry(Entry):
    redacted: bool = False


@dataclass(frozen=True, slots=True)
class DeletedEntry(Entry):
    erasure: Erasure | None = None


@dataclass(frozen=True, slots=True)
class ErasedRevision(Revision):
    erasure: Erasure | None = None


@router.get("/entries")
async def list_entries(
    hippo: Hippo,
    scope: Seeing,
    window: Paging,
    zone: Zone,
    q: str = "",
    by_meaning: bool = False,
    called: Words = "",
) -> Page[Entry]:
    """Those that hold `q`, or `by_meaning` bear on it. `called` gives those with that name or alias."""
    if called:
        found = await hippo.store.entries.called(called, scope)
    elif by_meaning:
        found = await hippo.core.recall.entries_about(Cue(q, scope, datetime.now(zone), math.inf))
    else:
        return await hippo.store.entries.page(scope, q, **asdict(window))
    return window.of(found)


@router.get("/entries/{name:path}")
async def read_entry(name: EntryName, hippo: Hippo, project: InProject) -> Entry:
    return await hippo.store.entries.get(name, project)


@router.put("/entries/{name:path}")
async def put_entry(name: EntryName, draft: Draft, hippo: Hippo, project: IntoProject) -> SavedEntry:
    """Create or replace. Fields left out stay as they were, and replaced text is kept as a revision."""
    entry = await hippo.core.entries.put(name, project, **draft.model_dump())
    return SavedEntry(**asdict(entry), redacted=draft.has_secret(f"{name}: {draft.body}"))


@router.patch("/entries/{name:path}")
async def rename_entry(name: EntryName, renaming: Renaming, hippo: Hippo, project: IntoProject) -> SavedEntry:
    entry = await hippo.core.entries.rename(name, project, renaming.name)
    return SavedEntry(**asdict(entry), redacted=renaming.has_secret())


@router.post("/entries/{name:path}/restore")
async def restore_entry(name: EntryName, hippo: Hippo, project: IntoProject) -> Entry:
    return await hippo.core.entries.restore(name, project)


@router.delete("/entries/{name:path}")
async def delete_entry(
    name: EntryName, hippo: Hippo, project: InProject, purge: bool = False
) -> DeletedEntry:
    """`purge` also erases its revisions, and works on an entry that is already deleted."""
    if not purge:
        return DeletedEntry(**asdict(await hippo.core.entries.delete(name, project)))
    await hippo.reflex.settled()
    entry, erasure = await hippo.core.entries.purge(name, project)
    return DeletedEntry(**asdict(entry), erasure=await hippo.finish_purge([entry], erasure))


@router.get("/revisions")
async def list_revisions(hippo: Hippo, window: Paging, subject: UUID | None = None) -> Page[Revision]:
    """Replaced and deleted text, the newest first. `subject` is the `uid` of an entry or episode."""
    return await hippo.store.revisions.page(subject, **asdict(window))


@router.post("/revisions/{id}/restore")
async def restore_revision(id: Id, hippo: Hippo, by: By) -> Fields:
    """Put the record back as it was, in its own place, and return it. What this replaces is kept in turn."""
    async with hippo.core.writer.change():
        record = await hippo.core.revisions.restore(id)
        if isinstance(record, Memory):
            await tell_user(hippo, by, "put back an earlier version of", record)
    return record_of(record) if isinstance(record, Episode) else asdict(record)


@router.delete("/revisions/{id}")
async def erase_revision(id: Id, hippo: Hippo) -> ErasedRevision:
    revision, erasure = await hippo.core.revisions.erase(id)
    await hippo.backups.drop_purged()
    return ErasedRevision(**asdict(revision), erasure=erasure)
