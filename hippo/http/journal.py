"""The journal's routes: writing episodes, reading a day, and the briefing."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from hippo import limits
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.http import journal_overviews
from hippo.http.journal_overviews import Day
from hippo.http.parts import (
    Body,
    Hippo,
    InProject,
    IntoProject,
    Moment,
    Name,
    Paging,
    Parts,
    Seeing,
    Text,
    Zone,
    in_zone,
)
from hippo.journal import prompts
from hippo.journal.saving import SAVED_AGAIN, Saved, Slot, add_to_day, edit, put_episode, remove_episode
from hippo.journal.shapes import ENVELOPE, FIELDS, NAMES, body_of, is_blank, record_of, unknown_keys
from hippo.journal.sources import CLAUDE_CODE, source_named
from hippo.store.episodes import Episode, Fields, Filter, Kind, NewEpisode
from hippo.store.records import Page

router = APIRouter(prefix="/api", tags=["journal"])
router.include_router(journal_overviews.router)

EXTENSION_ID = "extension_id"
DIARY_PROMPT_CHARACTERS = 4000


class Draft(BaseModel):
    """Any of the episode's fields. Those left out stay as they were."""

    model_config = ConfigDict(extra="allow")

    based_on: Moment | None = None
    """The `timestamp` that the editor last saw, or null if it saw none. A change since then answers 409."""


class NewDiary(BaseModel):
    """The diary's fields, and where and when it was written."""

    model_config = ConfigDict(extra="allow")

    source: Name = CLAUDE_CODE
    session_id: Name | None = None
    timestamp: Moment | None = None


class NewThread(Body):
    text: Text
    source: Name = "default"


class SettingsChange(Body):
    diary_prompt: Annotated[str, Field(max_length=DIARY_PROMPT_CHARACTERS)] | None = None
    extension_id: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] | None = None


@dataclass(frozen=True, slots=True)
class JournalDay:
    entry: Fields | None
    save_state: Fields | None
    earlier: list[Fields]
    """Save-states of this day that a later capture replaced, the newest first."""


@dataclass(frozen=True, slots=True)
class JournalSettings:
    hibernate_prompt: str
    diary_prompt: str
    default_diary_prompt: str
    extension_id: str


async def _source(source: Annotated[str, Path(max_length=limits.NAME_CHARACTERS)], hippo: Hippo) -> str:
    return await source_named(hippo.store, source)


Source = Annotated[str, Depends(_source)]


@router.get("/journal/{date}/{source}")
async def read_day(date: Day, source: Source, hippo: Hippo, project: InProject) -> JournalDay:
    entry = await hippo.store.episodes.find("entry", date, source, project)
    state = await hippo.store.episodes.find("save_state", date, source, project)
    revisions = (await hippo.store.revisions.page(state.uid, limit=100, offset=0)).items if state else []
    earlier = [
        it.body["body"] | {"timestamp": datetime.fromisoformat(it.body["updated_at"])}
        for it in revisions
        if it.reason == SAVED_AGAIN
    ]
    return JournalDay(record_of(entry) if entry else None, record_of(state) if state else None, earlier)


@router.put("/journal/{date}/{source}/{kind}")
async def edit_day(
    date: Day,
    source: Source,
    kind: Literal["entry", "save_state"],
    draft: Draft,
    hippo: Hippo,
    project: IntoProject,
    zone: Zone,
) -> Fields:
    """Create or change an entry or save-state. Replaced text is kept as a revision."""
    async with hippo.store.db.transaction():
        await hippo.store.episodes.lock()
        old = await hippo.store.episodes.find(kind, date, source, project)
        changes = Slot(date, source, project).episode(kind, _changes(kind, draft, old), datetime.now(zone))
        saved = await edit(hippo.store, old, changes)
    return await _indexed(hippo, saved)


@router.post("/threads")
async def add_thread(thread: NewThread, hippo: Hippo, project: IntoProject, zone: Zone) -> Fields:
    """Add a line to the open threads of today's entry."""
    now = datetime.now(zone)
    slot = Slot(now.date(), await source_named(hippo.store, thread.source), project)
    new = slot.episode("entry", {"openThreads": f"- {' '.join(thread.text.split())}"}, now)
    return await _indexed(hippo, await add_to_day(hippo.store, new))


@router.get("/diaries")
async def list_diaries(hippo: Hippo, scope: Seeing, window: Paging, date: Day | None = None) -> Page[Fields]:
    page = await hippo.store.episodes.page(Filter(scope, "diary", start=date, end=date), **asdict(window))
    return Page([record_of(it) for it in page.items], page.total)


@router.post("/diaries")
async def add_diary(diary: NewDiary, hippo: Hippo, project: IntoProject, zone: Zone) -> Fields:
    given = dict(diary.model_extra or {})
    project = hippo.projects.writable(str(given.pop("project", None) or "")) or project
    if is_blank("diary", body := body_of("diary", _known("diary", given, None))):
        raise InvalidError("The diary is empty. Put its narrative in `diary`.")
    at = in_zone(diary.timestamp, zone) or datetime.now(zone)
    slot = Slot(at.astimezone(zone).date(), await source_named(hippo.store, diary.source), project)
    new = slot.episode("diary", body, at.astimezone(zone), diary.session_id)
    return await _indexed(hippo, await put_episode(hippo.store, new))


@router.put("/diaries/{uid}")
async def edit_diary(uid: UUID, draft: Draft, hippo: Hippo) -> Fields:
    async with hippo.store.db.transaction():
        await hippo.store.episodes.lock()
        old = await _episode(hippo, uid)
        changes = NewEpisode("diary", old.day, old.source, old.project, _changes("diary", draft, old))
        saved = await edit(hippo.store, old, changes)
    return await _indexed(hippo, saved)


@router.delete("/episodes/{uid}")
async def delete_episode(uid: UUID, hippo: Hippo, purge: bool = False) -> Fields:
    """Its text is kept as a revision, unless `purge` erases that too."""
    episode = await _episode(hippo, uid)
    await hippo.reflex.settled()
    await hippo.recall.refresh(await remove_episode(hippo.store, episode, purge=purge))
    return record_of(episode)


@router.get("/journal-settings")
async def read_settings(hippo: Hippo) -> JournalSettings:
    return JournalSettings(
        prompts.HIBERNATE_PROMPT,
        await prompts.diary_prompt(hippo.store),
        prompts.DIARY_PROMPT,
        await hippo.store.preferences.get(EXTENSION_ID, ""),
    )


@router.patch("/journal-settings")
async def change_settings(change: SettingsChange, hippo: Hippo) -> JournalSettings:
    """Null or blank brings the default back."""
    for name, value in change.model_dump(exclude_unset=True).items():
        await hippo.store.preferences.put(name, (value or "").strip() or None)
    return await read_settings(hippo)


async def _episode(hippo: Parts, uid: UUID) -> Episode:
    if (episode := await hippo.store.episodes.by_uid(uid)) is None:
        raise NotFoundError(f"There is no episode {uid}.")
    return episode


async def _indexed(hippo: Parts, saved: Saved) -> Fields:
    await hippo.recall.refresh(saved.memory_ids)
    return record_of(saved.episode)


def _changes(kind: Kind, draft: Draft, old: Episode | None) -> Fields:
    if old and "based_on" in draft.model_fields_set and draft.based_on != old.updated_at:
        raise ConflictError(f"This {NAMES[kind]} was changed elsewhere since you opened it.")
    return _known(kind, draft.model_extra or {}, old)


def _known(kind: Kind, given: dict[str, Any], old: Episode | None) -> Fields:
    """A misspelt field is an error. One that an import brought may be sent back."""
    fields = {name: value for name, value in given.items() if name not in ENVELOPE}
    imported = unknown_keys(kind, body_of(kind, old.body)) if old else []
    if strange := [name for name in unknown_keys(kind, body_of(kind, fields)) if name not in imported]:
        raise InvalidError(f"A {NAMES[kind]} has no field {strange[0]!r}. It has {', '.join(FIELDS[kind])}.")
    return fields
