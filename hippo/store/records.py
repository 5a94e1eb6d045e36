"""What the store holds. Field names are column names, so a row unpacks into its record."""

from dataclasses import dataclass, field, fields, replace
from datetime import date, datetime
from typing import Any, Generic, TypeVar
from uuid import UUID, uuid4

from hippo.phrases.occasions import days_of
from hippo.phrases.recurrence import around
from hippo.phrases.triggers import Kind as Kind
from hippo.phrases.triggers import When as When
from hippo.phrases.triggers import kind_of

Item = TypeVar("Item")

CORRECTION = "correction"
SESSION = "session"


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: list[Item]
    total: int

    @classmethod
    def of(cls, items: list[Item]) -> "Page[Item]":
        return cls(items, len(items))


@dataclass(frozen=True, slots=True)
class Scope:
    """What may be seen: one project and whatever is global, or everything."""

    project: str | None
    everywhere: bool = False
    above: str | None = None
    """The plain folder that a session stands in, while it works in a repository below."""

    def sees(self, project: str | None) -> bool:
        return self.everywhere or project in (None, self.project, self.above)

    @property
    def seen(self) -> tuple[str | None, bool]:
        """The parameters of `in_scope`."""
        return self.project, self.everywhere


EVERYWHERE = Scope(None, everywhere=True)


def in_scope(first_parameter: int) -> str:
    """The SQL twin of `Scope.sees`. Pass `*scope.seen` at that position."""
    return f"(project IS NULL OR project = ${first_parameter} OR ${first_parameter + 1})"


def columns(record: type[Any]) -> str:
    """A field that is no column says in its metadata how it is found."""
    return ", ".join(column.metadata.get("sql", "") + f'"{column.name}"' for column in fields(record))


@dataclass(frozen=True, slots=True)
class Author:
    """Who stores or changes a memory. These become its `speaker` and `origin`."""

    speaker: str
    origin: str | None = None


USER = Author("user")
CLAUDE = Author("claude")


@dataclass(frozen=True, slots=True, kw_only=True)
class Traits:
    """What a memory carries beside its text, on every path and from one version to the next."""

    when: When = field(default_factory=dict)
    quiet: bool = False
    """It is found when asked for, and never comes up by itself."""
    quote: str | None = None
    """The user's own words behind it."""
    until: date | None = None
    """The last day on which it holds."""
    branch: str | None = None
    """The one branch where it holds."""
    folder: str | None = None
    """The one folder of its project where it holds."""
    for_session: str | None = None
    """The one session in which it holds."""
    written_on: str | None = None
    """The branch where it was written, until that is merged."""
    origin: str | None = None
    """The name of the file that it came from."""
    broad: list[str] = field(default_factory=list)
    """Those of its triggers that fire too often to be a promise."""
    checkout: dict[str, Any] = field(default_factory=dict)
    """What the shim last found of its files and its branch."""
    repeats: int = 0
    """How often it was said again."""
    edited: bool = False
    """The user changed it, so no file or study may."""
    concern: str | None = None
    """Why a study thinks that the user should look at it."""


def traits_of(memory: Traits) -> dict[str, Any]:
    return {trait.name: getattr(memory, trait.name) for trait in fields(Traits)}


def fields_of(record: Any) -> dict[str, Any]:
    """Unlike `asdict`, it copies no value, which is slow at each hook or for a thousand records."""
    return {name: getattr(record, name) for name in record.__dataclass_fields__}


@dataclass(frozen=True, slots=True)
class NewMemory(Traits):
    """Storing the same `uid` again changes nothing, which makes a retry safe."""

    text: str
    created_at: datetime | None = None
    project: str | None = None
    tags: list[str] = field(default_factory=list)
    speaker: str | None = None
    source: str | None = None
    session_id: str | None = None
    episode_id: int | None = None
    uid: UUID = field(default_factory=uuid4)
    kind: Kind | None = None
    days: list[str] | None = None
    """Left out, they are read from the text, as of `created_at` in its own zone."""

    @property
    def settled_days(self) -> list[str]:
        if self.days is not None or self.episode_id or self.source == SESSION:
            return self.days or []
        return days_of(self.text, (self.created_at or datetime.now().astimezone()).date())

    @property
    def settled_kind(self) -> Kind:
        """Only a note can be a rule by its wording: a diary or a past session merely quotes one."""
        is_bare_note = not (self.when or self.episode_id or self.source == SESSION)
        return self.kind or (kind_of(self.text) if is_bare_note else "fact")


@dataclass(frozen=True, slots=True)
class Memory(Traits):
    id: int
    uid: UUID
    text: str
    created_at: datetime
    project: str | None
    tags: list[str]
    speaker: str | None
    source: str | None
    session_id: str | None
    superseded_by: int | None
    forgotten_at: datetime | None
    episode_id: int | None
    revision: int
    kind: Kind = "fact"
    corrected_at: datetime | None = field(
        default=None, metadata={"sql": f"CASE source WHEN '{CORRECTION}' THEN stored_at END AS "}
    )
    days: list[str] = field(default_factory=list)
    """The days that it speaks of: "2027-01-14", or "--01-15" for every year."""

    @property
    def key(self) -> str:
        return f"memory:{self.id}"

    @property
    def live(self) -> bool:
        return self.forgotten_at is None and self.superseded_by is None

    @property
    def is_users(self) -> bool:
        """The user typed it, or it carries their own words. Only such a note is shown as an order."""
        return self.speaker == "user" or (self.speaker == "claude" and bool(self.quote))


_MEMORY_FIELDS = frozenset(column.name for column in fields(Memory))


def memory_in(row: Any) -> Memory:
    """From a row that has further columns."""
    return Memory(**{name: value for name, value in row.items() if name in _MEMORY_FIELDS})


@dataclass(frozen=True, slots=True)
class Entry:
    id: int
    uid: UUID
    name: str
    project: str | None
    body: str
    aliases: list[str]
    tags: list[str]
    pinned: bool
    created_at: datetime
    updated_at: datetime
    quiet: bool = False

    @property
    def key(self) -> str:
        return f"entry:{self.id}"


@dataclass(frozen=True, slots=True)
class Todo:
    id: int
    uid: UUID
    text: str
    project: str | None
    due: datetime | None
    done: bool
    created_at: datetime
    repeat: str | None = None
    """How often it comes back, as in "every Wednesday". The time of day is that of `due`."""
    zone: str | None = None
    """The time zone by whose clock it recurs."""
    clock: str | None = None
    """Its time of day there. `due` shows another on a day when the clocks skip that time."""

    def as_of(self, now: datetime) -> "Todo":
        """One that recurs and was never finished is due since the last time that it came round."""
        if not (self.repeat and self.due):
            return self
        return replace(self, due=around(self.repeat, self.due, now, self.zone, self.clock)[0])

    def next_due(self, start: datetime) -> datetime | None:
        """The first time that it comes round from `start` on."""
        if self.repeat and self.due and self.due < start:
            return around(self.repeat, self.due, start, self.zone, self.clock)[1]
        return self.due

    @property
    def key(self) -> str:
        """Put off to another time, it is another reminder."""
        return f"todo:{self.id}" + (f"@{self.due.timestamp():.0f}" if self.due else "")


@dataclass(frozen=True, slots=True)
class Revision:
    """Text that was replaced or deleted, kept so that it can be recovered."""

    id: int
    kind: str
    subject: UUID
    body: dict[str, Any]
    reason: str
    replaced_at: datetime
