"""What listeners hear."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, ClassVar

from hippo.core.validity import Place
from hippo.frame import without_injections
from hippo.hook_shims.common import speakers
from hippo.recall import ToolCall as ToolCall


@dataclass(frozen=True, kw_only=True)
class Event:
    name: ClassVar[str]
    must_be_named: ClassVar[bool] = False
    """Only a listener that names this very class hears it, not one that hears `Event` or `Utterance`."""
    session_id: str
    project: str | None
    at: datetime
    """When it happened, in the user's time zone. For a replayed event that is in the past."""
    replayed: bool = False
    agent_id: str | None = None
    """The subagent that it happened in. Each has its own state, and hears a thing once."""
    agent: str = "claude-code"
    """The agent whose hook this is, as the journal names its source."""
    branch: str | None = None

    @property
    def place(self) -> Place:
        return Place(self.at.date(), self.session_id, self.branch)


@dataclass(frozen=True, kw_only=True)
class Utterance(Event):
    speaker: ClassVar[str]
    text: str
    """The speaker's own words. Where they pasted something, a stand-in such as `⟦paste1⟧` is left."""
    pasted: tuple[str, ...] = ()
    redacted: bool = False
    """The spool took a secret out of it, and left "[redacted]"."""
    off_the_record: bool = False
    """The user asked that this turn not be kept."""

    def with_pastes(self, words: str) -> str:
        """A part of `text`, with what was pasted into it. `mind.cue`, `remember` and `remind` do this."""
        return speakers.Speech(self.text, list(self.pasted)).with_pastes(words)

    def without_pastes(self, words: str) -> str:
        """The same with "[pasted text]" for each."""
        return speakers.Speech(self.text, list(self.pasted)).without_pastes(words)


@dataclass(frozen=True, kw_only=True)
class Prompt(Utterance):
    name = "UserPromptSubmit"
    speaker = "user"
    scheduled: bool = False
    """A scheduled task sent it, so all of it counts as pasted."""


@dataclass(frozen=True, kw_only=True)
class Stop(Utterance):
    name = "Stop"
    speaker = "claude"
    continued: bool = False
    """Claude is only speaking because a Stop hook gave it another turn."""


@dataclass(frozen=True, kw_only=True)
class ToolStep(Event):
    """The tools that Claude called in one step have run."""

    name = "PostToolBatch"
    must_be_named = True
    calls: tuple[ToolCall, ...]


@dataclass(frozen=True, kw_only=True)
class BeforeTool(Event):
    """Claude is about to use a tool. Whatever is said here stops that call."""

    name = "PreToolUse"
    must_be_named = True
    call: ToolCall


@dataclass(frozen=True, kw_only=True)
class SubagentStart(Event):
    """A subagent's context begins, or begins again after its compaction."""

    name = "SubagentStart"
    must_be_named = True
    agent_type: str = ""
    task: str = ""
    """What it was asked to do, if that is known. A cue only."""
    compacted: bool = False


@dataclass(frozen=True, kw_only=True)
class SubagentStop(Utterance):
    """A subagent's last message. Nothing can be said here, but a receipt is shown."""

    name = "SubagentStop"
    must_be_named = True
    speaker = "claude"


@dataclass(frozen=True, kw_only=True)
class SessionStart(Event):
    name = "SessionStart"
    source: str

    @property
    def wipes_context(self) -> bool:
        return self.source in ("compact", "clear")


@dataclass(frozen=True, kw_only=True)
class PreCompact(Event):
    name = "PreCompact"
    trigger: str


@dataclass(frozen=True, kw_only=True)
class PostCompact(Event):
    name = "PostCompact"
    summary: str


@dataclass(frozen=True, kw_only=True)
class SessionEnd(Event):
    name = "SessionEnd"
    reason: str


def prompt_of(typed: str, **shared: Any) -> Prompt | None:
    """None for a machine's message."""
    speech = speakers.speech_in(typed)
    pasted = tuple(map(without_injections, speech.pasted))
    return None if speech.is_machine else Prompt(text=without_injections(speech.own), pasted=pasted, **shared)


EVENTS = (SessionStart, Prompt, ToolStep, Stop, PreCompact, PostCompact, SessionEnd)
