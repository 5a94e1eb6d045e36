"""The records of a backup. Every other format is turned into these on its way in."""

import json
from dataclasses import dataclass, field
from datetime import date
from typing import Annotated, Any, Literal
from uuid import UUID, uuid5

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field, TypeAdapter, ValidationError

from hippo import limits
from hippo.errors import InvalidError
from hippo.phrases import triggers
from hippo.store.episodes import Kind
from hippo.store.records import Traits
from hippo.store.rows import LEDGERS, Row
from hippo.text import storable_json

NAMESPACE = UUID("6d1f3a52-8c0e-4b57-9a43-2f7be0c5d914")
"""For uids that follow from a record's content. Changing it would make every repeated import a new one."""
HIGHEST_KEPT_ID = 10**12


def _plausible(moment: Any) -> Any:
    if not 1 < moment.year < 9999:
        raise ValueError("the year is out of range")
    return moment


Moment = Annotated[AwareDatetime, AfterValidator(_plausible)]
Id = Annotated[int, Field(ge=0, le=HIGHEST_KEPT_ID)]
Words = Annotated[str, Field(pattern=r"[^ \t\r\n]")]


class Numbering(BaseModel):
    last_ids: dict[Literal["memory", "todo"], Id]


class ProjectRecord(BaseModel):
    name: Words
    folders: list[str] = []
    checkouts: list[str] = []
    off: bool = False
    merged_into: str | None = None


class PreferenceRecord(BaseModel):
    key: Words
    value: Any


class EntryRecord(BaseModel):
    uid: UUID | None = None
    name: Words
    project: str | None = None
    body: str
    aliases: list[str] = []
    tags: list[str] = []
    pinned: bool | None = None
    quiet: bool | None = None
    created_at: Moment | None = None
    updated_at: Moment | None = None
    left_behind: list[UUID] = []
    """The entries of this source whose notes are gone. This note may be one of them, renamed."""


class EpisodeRecord(BaseModel):
    uid: UUID | None = None
    kind: Kind
    project: str | None = None
    source: Words
    day: date
    session_id: str | None = None
    body: dict[str, Any]
    created_at: Moment
    updated_at: Moment | None = None
    staged_as: UUID | None = None
    """The uid that a diary was given if it came in before it was filed."""


@dataclass(frozen=True, kw_only=True)
class MemoryRecord(Traits):
    id: Id | None = None
    uid: UUID | None = None
    text: Words
    created_at: Moment | None = None
    project: str | None = None
    tags: list[str] = field(default_factory=list)
    speaker: str | None = None
    source: str | None = None
    session_id: str | None = None
    forgotten_at: Moment | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    stored_at: Moment | None = None
    kind: triggers.Kind | None = None
    days: list[str] | None = None
    episode: UUID | None = None
    episode_updated_at: Moment | None = None


class CorrectionRecord(BaseModel):
    memory: UUID
    superseded_by: UUID


class TodoRecord(BaseModel):
    id: Id | None = None
    uid: UUID
    text: Words
    project: str | None = None
    due: Moment | None = None
    done: bool = False
    repeat: str | None = None
    zone: str | None = None
    clock: str | None = None
    created_at: Moment


class RevisionRecord(BaseModel):
    uid: UUID
    kind: str
    subject: UUID
    body: dict[str, Any]
    reason: str
    replaced_at: Moment


class StudyChangeRecord(BaseModel):
    study: Moment
    memory: UUID
    action: str
    why: str | None


_READERS: dict[str, TypeAdapter[Any]] = {
    "numbering": TypeAdapter(Numbering),
    "project": TypeAdapter(ProjectRecord),
    "preference": TypeAdapter(PreferenceRecord),
    "entry": TypeAdapter(EntryRecord),
    "episode": TypeAdapter(EpisodeRecord),
    "memory": TypeAdapter(MemoryRecord),
    "correction": TypeAdapter(CorrectionRecord),
    "todo": TypeAdapter(TodoRecord),
    "revision": TypeAdapter(RevisionRecord),
    "study_change": TypeAdapter(StudyChangeRecord),
}
_LONGEST = {
    **dict.fromkeys(("text", "quote"), limits.MEMORY_CHARACTERS),
    **dict.fromkeys(("branch", "folder"), limits.TRIGGER_CHARACTERS),
    "body": limits.ENTRY_CHARACTERS,
    **dict.fromkeys(("name", "speaker", "source", "session_id"), limits.NAME_CHARACTERS),
}


def parse_record(fields: dict[str, Any], *, from_backup: bool) -> Row:
    """What a store once held is taken back whole, even where redaction has pushed it past a limit."""
    given = storable_json(fields)
    type = str(given.pop("type", None))
    if from_backup and type in LEDGERS:
        return {"type": type, **given}  # Postgres checks these.
    if type not in _READERS:
        raise InvalidError(f"type: It must be one of {', '.join(_READERS)}.")
    reader = _READERS[type]
    try:
        record: Row = {"type": type, **reader.dump_python(reader.validate_python(given, extra="forbid"))}
    except ValidationError as error:
        faults = (f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors()[:3])
        raise InvalidError("; ".join(faults)) from None
    if "when" in record:
        record["when"] = triggers.tidied(record["when"])
    if not from_backup:
        _check_limits(fields)
    return record


def uid_of(*content: object) -> str:
    """The same content always gets the same uid, so an import can be repeated."""
    return str(uuid5(NAMESPACE, json.dumps(content)))


def uids_behind(record: Row) -> set[UUID]:
    """Its own, and those of the records whose purge takes it along."""
    if record.get("type") in LEDGERS:
        return set()
    named = (record.get(name) for name in ("uid", "subject", "episode", "memory", "superseded_by"))
    return {UUID(str(uid)) for uid in named if uid}


def _check_limits(fields: dict[str, Any]) -> None:
    for name, longest in _LONGEST.items():
        text = fields.get(name)
        if isinstance(text, str) and len(text) > longest:
            raise InvalidError(f"The {name} has {len(text):,} characters, and the limit is {longest:,}.")
    for name in ("tags", "aliases"):
        names = fields.get(name, ())
        if len(names) > limits.TAGS or any(len(one) > limits.NAME_CHARACTERS for one in names):
            raise InvalidError(
                f"The limit is {limits.TAGS} {name}, each of at most {limits.NAME_CHARACTERS} characters."
            )
