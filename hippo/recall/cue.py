"""What recall is asked, and what it answers."""

from dataclasses import dataclass
from datetime import datetime

from hippo.store.records import Memory, Scope


@dataclass(frozen=True, slots=True)
class Cue:
    """`now` is in the user's time zone. `deadline` is the `time.monotonic()` by which to be done."""

    text: str
    scope: Scope
    now: datetime
    deadline: float


@dataclass(frozen=True, slots=True)
class Match:
    """`passage` is what to show: the whole text, or the relevant part of a long one."""

    memory: Memory
    score: float
    passage: str
    reason: str
