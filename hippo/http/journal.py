"""The journal's routes: writing episodes, reading a day, and the briefing."""

from dataclasses import asdict, dataclass
from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from fastapi import APIRouter, Depends, Path
from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from hippo import limits
from hippo.core.episode_saving import Capture, Slot, bodies_of
from hippo.core.episodes import Seen, known_fields
from hippo.core.shapes import as_one, body_of, is_blank, record_of, with_scores_read
from hippo.core.validity import Place
from hippo.errors import InvalidError
from hippo.hook_shims import USUAL_AGENT
from hippo.http import journal_overviews
from hippo.http.parameters import (
    Body,
    Day,
    Hippo,
    InProject,
    IntoProject,
    Moment,
    Name,
    Names,
    Paging,
    Seeing,
    Text,
    Words,
    Zone,
    in_zone,
)
from hippo.journal import prompts
from hippo.journal.briefing import Briefing, Mode, briefing
from hippo.journal.briefing_material import BriefingOptions, standing_of
from hippo.journal.capture import parse_capture
from hippo.journal.sources import labels, source_named, sources_named
from hippo.journal.workstreams import Thread
from hippo.store.episodes import Episode, Fields, Filter, Kind
from hippo.store.records import Page, Scope
from hippo.text import loses_a_secret, storable, storable_json

router = APIRouter(prefix="/api", tags=["journal"])
router.include_router(journal_overviews.router)

EXTENSION_ID = "extension_id"
DIARY_PROMPT_CHARACTERS = 4000


class Draft(BaseModel):
    """Any of the episode's fields. Those left out stay as they were."""

    model_config = ConfigDict(extra="allow")

    based_on: Moment | None = None
    """The `timestamp` that the editor last saw, or null if it saw none. A change since then answers 409."""

    @property
    def seen(self) -> Seen:
        return self.based_on if "based_on" in self.model_fields_set else ...


class NewDiary(BaseModel):
    """The diary's fields, and where and when it was written."""

    model_config = ConfigDict(extra="allow")

    source: Name = USUAL_AGENT
    session_id: Name | None = None
    timestamp: Moment | None = None


class NewCapture(Body):
    """The text that Claude wrote, or else its two parts as fields."""

    text: str | None = None
    entry: Fields | None = None
    save_state: Fields | None = None
    source: Name = "default"
    date: Day | None = None
    tags: Names = Field(default_factory=list)


class NewThread(Body):
    text: Text
    source: Name = "default"


class SettingsChange(Body):
    diary_prompt: Annotated[str, Field(max_length=DIARY_PROMPT_CHARACTERS)] | None = None
    extension_id: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200)] | None = None


@dataclass(frozen=True, slots=True)
class JournalDay:
    entry: Fields | None
    """The day's entries, put together."""
    save_state: Fields | None
    """The latest."""
    earlier: list[Fields]
    """The day's other save-states, the newest first."""
    entries: list[Fields]
    """Each entry by itself, the newest first."""


@dataclass(frozen=True, slots=True)
class Captured:
    entry: Fields | None
    save_state: Fields | None
    unplaced: list[str]
    """Text that fits no field. It is stored in the field `unplaced`."""
    joins: list[Kind]
    """What the day already held."""
    saved: bool
    date: date
    source: str
    redacted: bool = False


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
    entries = await hippo.store.episodes.of_day("entry", date, source, project)
    states = await hippo.store.episodes.of_day("save_state", date, source, project)
    return JournalDay(
        record_of(as_one(entries)) if entries else None,
        record_of(states[-1]) if states else None,
        [record_of(state) for state in reversed(states[:-1])],
        [record_of(entry) for entry in reversed(entries)],
    )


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
    fields = draft.model_extra or {}
    changes = Slot(date, source, project).episode(kind, fields, datetime.now(zone))
    return _saved(await hippo.core.episodes.edit_day(changes, draft.seen), fields)


@router.post("/captures")
async def add_capture(
    new: NewCapture, hippo: Hippo, project: IntoProject, zone: Zone, preview: bool = False
) -> Captured:
    """Save a /hibernate capture beside whatever the day holds. A `preview` only reads it."""
    now = datetime.now(zone)
    slot = Slot(new.date or now.date(), await source_named(hippo.store, new.source), project)
    capture = _capture(new, slot.day)
    bodies = bodies_of(capture, new.tags)
    shown: dict[Kind, Fields] = storable_json(bodies)
    joins = [kind for kind in shown if await hippo.store.episodes.find(kind, slot.day, slot.source, project)]
    if not preview:
        saved = await hippo.core.episodes.save_capture(capture, slot, now, tags=new.tags)
        shown = {kind: record_of(as_one([part for part in saved if part.kind == kind])) for kind in shown}
    unplaced = storable_json(capture.unplaced)
    entry, state = shown.get("entry"), shown.get("save_state")
    return Captured(entry, state, unplaced, joins, not preview, slot.day, slot.source, loses_a_secret(bodies))


@router.get("/briefing")
async def read_briefing(
    hippo: Hippo,
    project: IntoProject,
    zone: Zone,
    mode: Mode = "structured",
    sources: Words = "",
    chat: bool = True,
    everywhere: bool = False,
    branch: Words = "",
) -> Briefing:
    """For this project and what is global. One for a `chat` carries the /hibernate protocol."""
    store, options = hippo.store, BriefingOptions.model_validate(hippo.registry.options("waker"))
    chosen = await sources_named(store, sources)
    scope = Scope(project, everywhere)
    now = datetime.now(zone)
    place = Place(now.date(), "", branch or None)
    standing = await standing_of(store, scope, now, options.diaries, chosen, place)
    standing = standing.without(hippo.projects.switched_off())
    return briefing(standing, mode, await labels(store), options.diary_characters, for_chat=chat)


@router.get("/anti-goals")
async def list_anti_goals(hippo: Hippo, project: IntoProject, zone: Zone) -> Page[Thread]:
    """Those of the save-states of each source's latest day."""
    states = (await standing_of(hippo.store, Scope(project), datetime.now(zone), diaries=0)).save_states
    stating = [state for state in states if state.body["antiGoals"]]
    items = [Thread(state.body["antiGoals"], state.day, state.source, state.project) for state in stating]
    return Page.of(items)


@router.post("/threads")
async def add_thread(thread: NewThread, hippo: Hippo, project: IntoProject, zone: Zone) -> Fields:
    """Add a line to the open threads of today's entry."""
    now = datetime.now(zone)
    slot = Slot(now.date(), await source_named(hippo.store, thread.source), project)
    line = storable(f"- {' '.join(thread.text.split())}")
    return _saved(await hippo.core.episodes.add_thread(line, slot, now), {"text": thread.text})


@router.get("/diaries")
async def list_diaries(hippo: Hippo, scope: Seeing, window: Paging, date: Day | None = None) -> Page[Fields]:
    page = await hippo.store.episodes.page(Filter(scope, "diary", start=date, end=date), **asdict(window))
    return Page(list(map(record_of, page.items)), page.total)


@router.post("/diaries")
async def add_diary(diary: NewDiary, hippo: Hippo, project: IntoProject, zone: Zone) -> Fields:
    given = dict(diary.model_extra or {})
    project = str(given.pop("project", None) or "") or project
    at = in_zone(diary.timestamp, zone) or datetime.now(zone)
    slot = Slot(at.astimezone(zone).date(), await source_named(hippo.store, diary.source), project)
    new = slot.episode("diary", known_fields("diary", given), at.astimezone(zone), diary.session_id)
    return _saved(await hippo.core.episodes.put_diary(new), given)


@router.get("/episodes/{uid}")
async def read_episode(uid: UUID, hippo: Hippo) -> Fields:
    return record_of(await hippo.core.episodes.get(uid))


@router.put("/diaries/{uid}")
@router.put("/episodes/{uid}")
async def edit_episode(uid: UUID, draft: Draft, hippo: Hippo) -> Fields:
    """Change one diary, entry or save-state. Replaced text is kept as a revision."""
    fields = draft.model_extra or {}
    return _saved(await hippo.core.episodes.edit(uid, fields, draft.seen), fields)


@router.delete("/episodes/{uid}")
async def delete_episode(uid: UUID, hippo: Hippo, purge: bool = False) -> Fields:
    """Its text is kept as a revision, unless `purge` erases that too."""
    await hippo.reflex.settled()
    if not purge:
        return record_of(await hippo.core.episodes.remove(uid))
    episode, erasure = await hippo.core.episodes.purge(uid)
    erasure = await hippo.finish_purge([episode], erasure)
    return record_of(episode) | {"erasure": asdict(erasure)}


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


def _saved(episode: Episode, sent: Fields) -> Fields:
    return record_of(episode) | ({"redacted": True} if loses_a_secret(sent) else {})


def _capture(new: NewCapture, day: date) -> Capture:
    if new.text is not None:
        if new.entry or new.save_state:
            raise InvalidError("Give either `text` or the fields `entry` and `save_state`, not both.")
        return parse_capture(new.text, today=day)
    given: dict[Kind, Fields] = {"entry": new.entry or {}, "save_state": new.save_state or {}}
    bodies = {kind: body_of(kind, known_fields(kind, fields)) for kind, fields in given.items()}
    entry, state = (None if is_blank(kind, body) else body for kind, body in bodies.items())
    if not entry and not state:
        raise InvalidError("There is nothing to save. Give `text`, or fill in `entry` or `save_state`.")
    if state:
        state["metrics"] = with_scores_read(state["metrics"], {})
    return Capture(entry, state, [])
