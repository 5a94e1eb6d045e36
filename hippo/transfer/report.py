"""What an import is told, and what it tells."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal, TypeAlias
from uuid import UUID

from hippo.errors import InvalidError

Format: TypeAlias = Literal[
    "hippo", "elle", "remembrance", "pond", "markdown", "transcripts", "memories", "mcp-memory", "claude-mem"
]
ExportFormat: TypeAlias = Literal["hippo", "elle", "markdown"]
OnConflict: TypeAlias = Literal["newer", "keep", "replace"]
DateOrder: TypeAlias = Literal["dmy", "mdy"]


@dataclass(frozen=True, slots=True)
class Record:
    """Something read from a source, with the fields that it would have in a backup."""

    where: str
    fields: dict[str, Any]


@dataclass(frozen=True, slots=True)
class Skipped:
    where: str
    why: str


@dataclass(frozen=True, slots=True)
class Remark:
    """Something left out on purpose, or kept without being understood. Equal ones are counted."""

    text: str


Parsed: TypeAlias = Record | Skipped | Remark


def or_skipped(where: str, reading: Iterator[Parsed]) -> Iterator[Parsed]:
    """A record that cannot be read costs only itself."""
    try:
        yield from reading
    except InvalidError as error:
        yield Skipped(where, str(error))


@dataclass(frozen=True, slots=True)
class Conflict:
    where: str
    what: str
    kept: Literal["stored", "incoming"]
    stored_at: datetime | None
    incoming_at: datetime | None
    subject: UUID
    """The losing version is among the revisions of this subject."""
    stored: str = ""
    incoming: str = ""
    """Each version's text where the two differ, cut short."""


@dataclass(slots=True)
class Report:
    """The counts are of memories, entries, episodes and todos."""

    format: Format
    dry_run: bool
    id: int | None = None
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    skipped: list[Skipped] = field(default_factory=list)
    conflicts: list[Conflict] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def absorb(self, part: "Report") -> None:
        self.id = part.id or self.id
        self.added += part.added
        self.updated += part.updated
        self.unchanged += part.unchanged
        self.skipped += part.skipped
        self.conflicts += part.conflicts
        self.notes += part.notes

    def close(self) -> None:
        """Say each note once, with how often it applied."""
        counted = Counter(self.notes).items()
        self.notes = [text if times == 1 else f"{text} ({times:,} times)" for text, times in counted]


@dataclass(frozen=True, slots=True)
class Accepted:
    report: Report
    indexing: list[int]
