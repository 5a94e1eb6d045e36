"""What listeners hear."""

from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from hippo.core.validity import Place
from hippo.hook_shims import USUAL_AGENT
from hippo.hook_shims.common import speakers
from hippo.recall.cue import ToolCall


@dataclass(frozen=True, kw_only=True)
class Event:
    name: ClassVar[str]
    """Hippo's own name for it, as in the trace."""
    defers_receipts: ClassVar[bool] = False
    """The user would not see a receipt here, so it waits for their next prompt."""
    reaches_model: ClassVar[bool] = True
    must_be_named: ClassVar[bool] = False
    """Only a listener that names this very class hears it, not one that hears `Event` or `Utterance`."""
    session_id: str
    project: str | None
    at: datetime
    """When it happened, in the user's time zone. For a replayed event that is in the past."""
    replayed: bool = False
    agent_id: str | None = None
    """The subagent that it happened in. Each has its own state, and hears a thing once."""
    agent: str = USUAL_AGENT
    """The agent whose hook this is, as the journal names its source."""
    branch: str | None = None
    above: str | None = None
    """The project of the plain folder that the session stands in, while it works in a repository below."""

    @property
    def place(self) -> Place:
        return Place(self.at.date(), self.session_id, self.branch, self.agent)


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
    name = "prompt"
    privacy: str = ""
    """What its words ask to keep off the record: "turn", "last turn" or "session". Or "ended"."""
    speaker = "user"
    scheduled: bool = False
    """A scheduled task sent it, so all of it counts as pasted."""


@dataclass(frozen=True, kw_only=True)
class Stop(Utterance):
    name = "reply"
    speaker = "claude"
    continued: bool = False
    """Claude is only speaking because a hook gave it another turn."""


@dataclass(frozen=True, kw_only=True)
class ToolStep(Event):
    """The tools that Claude called in one step have run."""

    name = "tool_step"
    must_be_named = True
    calls: tuple[ToolCall, ...]


@dataclass(frozen=True, kw_only=True)
class BeforeTool(Event):
    """Claude is about to use a tool. Whatever is said here stops that call."""

    name = "before_tool"
    must_be_named = True
    call: ToolCall


@dataclass(frozen=True, kw_only=True)
class SubagentStart(Event):
    """A subagent's context begins, or begins again after its compaction."""

    name = "subagent_start"
    must_be_named = True
    agent_type: str = ""
    task: str = ""
    """What it was asked to do, if that is known. A cue only."""
    compacted: bool = False
    inherits: bool = False
    """It begins with its sender's conversation, and so with all that Hippo said there."""

    @property
    def wipes_context(self) -> bool:
        return self.compacted


@dataclass(frozen=True, kw_only=True)
class SubagentStop(Utterance):
    """A subagent's last message. Nothing can be said here, but a receipt is shown."""

    name = "subagent_stop"
    reaches_model = False
    must_be_named = True
    speaker = "claude"


@dataclass(frozen=True, kw_only=True)
class SessionStart(Event):
    name = "session_start"
    source: str

    @property
    def wipes_context(self) -> bool:
        return self.source in ("compact", "clear")


@dataclass(frozen=True, kw_only=True)
class PreCompact(Event):
    name = "before_compaction"
    defers_receipts = True
    trigger: str


@dataclass(frozen=True, kw_only=True)
class PostCompact(Event):
    name = "after_compaction"
    reaches_model = False
    defers_receipts = True
    summary: str
    off_the_record: bool = False
    """The summary may retell a turn that the user asked not to be kept."""


@dataclass(frozen=True, kw_only=True)
class SessionEnd(Event):
    name = "session_end"
    reaches_model = False
    defers_receipts = True
    reason: str
