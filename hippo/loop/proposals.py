"""What a listener may yield."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from hippo.recall.cue import Association, Match
from hippo.store.records import Memory
from hippo.store.sessions import Outcome, Verdict
from hippo.text import clean, one_line, storable

TRACED_CHARACTERS = 200


@dataclass(frozen=True, slots=True)
class Proposal:
    """Something worth saying. The arbiter decides whether it is said."""

    key: str
    """Said once per session, whichever listener proposes it: `memory:12`, `name:sparkle`."""
    text: str
    reason: str = ""
    score: float = 0.5
    """About 0 to 1. When room is short, the highest are said."""
    memory: Memory | None = None
    """The memory that `text` is taken from. It gets a mark and a date, and counts against the limit."""
    group: str | None = None
    """A key shared by one listener's proposals that belong together. Once any is said, so is the group."""
    covers: tuple[str, ...] = ()
    """Further keys that count as said once this is."""
    form: Literal["recollection", "directive", "verbatim"] = "recollection"
    """A directive stands outside the frame. Verbatim text was already framed with `hippo.frame`."""
    asked: bool = False
    """The answer to a question. Answers have their own budget, and only they are said at Stop."""
    once: bool = True
    triggered: bool = False
    """The note's own trigger brought it, so it is said even though the briefing showed it."""
    promised: bool = False
    """If there is no room for it, it comes at the next step."""
    listener: str = ""
    """The loop fills it in."""

    def __post_init__(self) -> None:
        words = (self.key, self.text, self.reason, self.group or "", *self.covers)
        if not all(isinstance(word, str) for word in words) or not abs(self.score) < 1e9:
            raise TypeError("A proposal's key, text and reason must be strings, and its score a number.")
        if not isinstance(self.memory, Memory | None):
            raise TypeError("A proposal's `memory` must be a Memory. Proposal.of(match) sets it.")
        if not 0 < len(self.key) <= 500 or len(self.group or "") > 500:
            raise ValueError("A proposal's key must have 1 to 500 characters.")

    @classmethod
    def of(cls, match: Match, **changes: Any) -> "Proposal":
        fields: dict[str, Any] = {"text": match.passage, "reason": match.reason, "score": float(match.score)}
        fields |= {"triggered": match.triggered, "promised": match.promised, **changes}
        return cls(key=match.key, memory=None if match.is_entry else match.memory, **fields)

    @property
    def claims(self) -> list[str]:
        """The keys that must be free for this to be said."""
        own = [self.key] if self.once else []
        return [clean(key) for key in (*own, self.group) if key]

    def verdict(self, outcome: Outcome, why: str = "") -> Verdict:
        reason = why or self.reason or "proposed"
        if why and self.reason:
            reason = f"{why} ({self.reason})"
        # Verbatim text, such as a briefing, quotes more records than it names, where no purge could follow.
        is_quotable = self.form != "verbatim" or self.memory is not None
        quoted = storable(self.text[: TRACED_CHARACTERS * 10]) if is_quotable else ""
        text = one_line(quoted, TRACED_CHARACTERS)
        return Verdict(self.listener, outcome, reason, self.key, float(self.score), text)


@dataclass(frozen=True, slots=True)
class Receipt:
    """A line for the user, never for the model. Yield it after the deed is done."""

    text: str
    key: str | None = None


@dataclass(frozen=True, slots=True)
class Silence:
    """Why nothing is proposed, for the trace. `key` and `score` name the candidate that came closest."""

    reason: str
    key: str | None = None
    score: float | None = None


Thought: TypeAlias = Proposal | Receipt | Silence


def thoughts_on(found: Association) -> list[Thought]:
    """A proposal for each match, or else why there is none."""
    return [*map(Proposal.of, found.matches)] or [Silence(found.doubt, found.nearest_key, found.score)]
