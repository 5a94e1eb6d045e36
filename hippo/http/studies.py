"""Studies of past sessions. `hippo learn` does the studying, and sends what it found."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from hippo import limits
from hippo.core.fingerprints import fingerprint
from hippo.core.studies import is_locked
from hippo.http.parameters import Body, Day, Hippo, Id, Moment, Name, Paging, Seeing, Text, Zone, in_zone
from hippo.store.records import Kind, Memory, NewMemory, Page, When
from hippo.store.studies import Batch, PurgeMark, Study, StudyChange

router = APIRouter(prefix="/api/studies", tags=["studies"])

Number = Annotated[int, Field(ge=0, lt=2**53)]


class FoundNote(Body):
    text: Text
    kind: Kind
    when: When
    broad: list[Text]
    created_at: Moment
    quote: Text | None
    until: Day | None
    replaces: list[Number]


class Retirement(Body):
    id: Number
    why: Text


class StudiedBatch(Body):
    study: Number | None = None
    """The study that this batch continues."""
    project: Text
    sessions: list[Text]
    turns: list[Name]
    notes: Annotated[list[FoundNote], Field(max_length=limits.BATCH_ITEMS)]
    retire: Annotated[list[Retirement], Field(max_length=limits.BATCH_ITEMS)]
    hunches: list[Text]
    tokens: Number
    dollars: Annotated[float, Field(ge=0, lt=1e9)] | None


class WaitingSessions(Body):
    sessions: Number


@dataclass(frozen=True, slots=True)
class StudyInFull(Study):
    changes: list[StudyChange]


@dataclass(frozen=True, slots=True)
class StudiedSoFar:
    turns: list[str]
    withheld: list[PurgeMark]
    """Of the purged notes and the quiet ones."""


@dataclass(frozen=True, slots=True)
class Knowledge:
    notes: list[Memory]
    locked: list[int]
    unwanted: list[str]
    hunches: list[str]


@router.get("")
async def list_studies(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Study]:
    """The newest first."""
    return await hippo.store.studies.page(scope, **asdict(window))


@router.post("")
async def store_batch(batch: StudiedBatch, hippo: Hippo, zone: Zone) -> StudyInFull:
    """Store one answer and mark its turns as studied, together or not at all."""
    notes = []
    for found in batch.notes:
        given = found.model_dump(exclude={"replaces", "created_at"})
        notes.append((NewMemory(**given, created_at=in_zone(found.created_at, zone)), found.replaces))
    retire = {retirement.id: retirement.why for retirement in batch.retire}
    read = Batch(batch.sessions, batch.turns, batch.hunches, batch.tokens, batch.dollars)
    study_id = await hippo.core.studies.store(batch.project, notes, retire, read, batch.study)
    return await read_study(study_id, hippo)


@router.get("/progress")
async def studied_so_far(hippo: Hippo, undone_too: bool = False) -> StudiedSoFar:
    """What a study is not to read."""
    studies = hippo.store.studies
    withheld = await studies.purge_marks()
    for note in await studies.quiet_notes():
        withheld.append(PurgeMark(note.project, None, sorted(fingerprint(note.text))))
    return StudiedSoFar(await studies.turns(undone_too=undone_too), withheld)


@router.get("/knowledge")
async def knowledge(project: Annotated[str, Query(min_length=1)], hippo: Hippo) -> Knowledge:
    """What a study's request may hold: nothing quiet, and of what is global only the rules."""
    project = hippo.projects.writable(project) or project
    notes = [note for note in await hippo.store.studies.notes(project) if not note.quiet]
    live = [note for note in notes if note.live and (note.project or note.kind == "rule")]
    locked = [note.id for note in live if is_locked(note)]
    unwanted = [note.text for note in notes if note.project and not note.live]
    return Knowledge(live, locked, unwanted, await hippo.store.studies.hunches(project))


@router.post("/waiting")
async def tell_of_waiting(waiting: WaitingSessions, hippo: Hippo) -> WaitingSessions:
    """Have the next session say that so many are not yet studied."""
    await hippo.core.studies.tell_of_waiting(waiting.sessions)
    return waiting


@router.get("/{id}")
async def read_study(id: Id, hippo: Hippo) -> StudyInFull:
    study = await hippo.store.studies.get(id)
    return StudyInFull(**asdict(study), changes=await hippo.store.studies.changes(id))


@router.post("/{id}/undo")
async def undo_study(id: Id, hippo: Hippo) -> StudyInFull:
    """Its notes go, and what it replaced or retired stands again."""
    await hippo.core.studies.undo(id)
    return await read_study(id, hippo)
