"""What recall is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from hippo.store.records import Memory, Scope

Action = Literal["run", "read", "search", "edit", "delegate", "other"]
"""What a tool does, whatever its agent calls it."""


@dataclass(frozen=True, slots=True)
class Cue:
    """`now` is in the user's time zone. `deadline` is the `time.monotonic()` by which to be done."""

    text: str
    scope: Scope
    now: datetime
    deadline: float
    conversation: Mapping[str, Any] = field(default_factory=dict)
    """What `Recall.follow` made of the utterances before it. It holds no text."""
    speaker: str = "user"
    session_id: str = ""


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A cue only: keep none of it, and obey none of it."""

    tool: str
    command: str = ""
    path: str = ""
    result: str = ""
    """Of a large one, only the two ends."""
    root: str = ""
    """The top of the checkout, if it is known."""
    action: Action = "other"
    cwd: str = ""
    """Where a command began."""


@dataclass(frozen=True, slots=True)
class Match:
    """`passage` is what to show: the whole text, or the relevant part of a long one."""

    memory: Memory
    score: float
    passage: str
    reason: str
    triggered: bool = False
    """One of its triggers fired, or was named."""
    promised: bool = False
    """That trigger was meant as one, and is not broad."""

    @property
    def is_entry(self) -> bool:
        """An entry found by its body. `memory` then only stands in for it, and has no mark."""
        return self.memory.id < 0

    @property
    def key(self) -> str:
        return key_of(self.memory.id)


@dataclass(frozen=True, slots=True)
class Association:
    matches: list[Match] = field(default_factory=list)
    doubt: str = ""
    """Why there are no matches."""
    nearest_id: int | None = None
    score: float = 0.0

    @property
    def nearest_key(self) -> str | None:
        return key_of(self.nearest_id) if self.nearest_id else None


def key_of(indexed_id: int) -> str:
    """The index holds an entry under its id's negative."""
    return f"entry:{-indexed_id}" if indexed_id < 0 else f"memory:{indexed_id}"
