"""A past session of any agent, as read from its transcript."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

from hippo.frame import without_injections
from hippo.hook_shims.common import privacy
from hippo.hook_shims.common.speakers import Speech, without_private
from hippo.recall.cue import ToolCall
from hippo.text import clean, storable

ERROR_CHARACTERS = 2_000
_SLASH_COMMAND = re.compile(r"/[^/\s]*(?!\S)")

Row: TypeAlias = dict[str, Any]
Rows: TypeAlias = Iterable[tuple[int, Row]]
"""Each with the number of its line."""


@dataclass(frozen=True, slots=True)
class Message:
    id: str
    """A forked session repeats its parent's messages under the same ids."""
    line: int
    at: datetime
    speaker: str
    """`user`, or `claude` for any agent."""
    speech: Speech
    """Redacted, and without private spans or anything that Hippo said."""
    steps_before: int = 0
    """How many of its turn's steps came before it."""


@dataclass(slots=True)
class Turn:
    at: datetime
    folder: str = ""
    """Where the session stood when the turn began."""
    branch: str | None = None
    said: list[Message] = field(default_factory=list)
    """Everything, in order."""
    concluded: list[Message] = field(default_factory=list)
    """What the agent said after its last use of a tool."""
    steps: list[ToolCall] = field(default_factory=list)
    """Not redacted. Only a step that failed has a `result`."""
    arguments: list[str] = field(default_factory=list)
    """What tools were given besides a command or a file: a pattern, or a subagent's task. Not redacted."""
    entrypoint: str = ""
    """`sdk-…` where a program runs the agent."""
    off_the_record: bool = False
    """The user asked for that, or their whole prompt was private. Nothing of it may be kept or sent."""

    @property
    def asked(self) -> list[Message]:
        """More than one if the user spoke again before the agent had concluded."""
        return [message for message in self.said if message.speaker == "user"]

    @property
    def words(self) -> str:
        """The user's own words, with "[pasted text]" for each paste."""
        return "\n".join(message.speech.without_pastes(message.speech.own) for message in self.asked)

    @property
    def reply(self) -> str:
        return "\n".join(message.speech.own for message in self.concluded)


@dataclass(slots=True)
class Session:
    id: str
    agent: str
    folder: str = ""
    """Where it began."""
    turns: list[Turn] = field(default_factory=list)
    unread: list[tuple[int, str]] = field(default_factory=list)
    """The lines that could not be read, and why."""
    hippo_was_off: bool = False
    """Or down: its hooks ran and never said a word."""
    forked_from: str = ""
    """The parent's id, where a fork does not repeat its parent's turns."""
    record: str = ""
    """Whether it is off the record, as far as it has been read."""

    def hear_user(
        self, id: str, line: int, at: datetime, prompt: str, speech_in: Callable[[str], Speech], folder: str
    ) -> Turn:
        """A machine's message ends a turn too, so that the answer to it is taken for no other's."""
        self.drop_idle_turn()
        speech = _storable(speech_in(prompt))
        if not self.turns or self.turns[-1].concluded:
            # What a background task reports is still about the turn that began it.
            goes_on_privately = bool(self.turns) and self.turns[-1].off_the_record and not speech.own
            self.turns.append(Turn(at, folder, off_the_record=goes_on_privately))
        self.folder = self.folder or folder
        turn = self.turns[-1]
        is_all_private = prompt.strip() and not without_private(prompt).strip()
        asked = privacy.privacy_asked(speech.own)
        self.record = privacy.record_after(self.record, asked)
        if is_all_private or self.record in privacy.RECEIPTS:
            turn.off_the_record = True
        if asked == privacy.LAST_TURN:
            for earlier in self.turns[-2:]:
                earlier.off_the_record = True
        if speech.own:
            turn.said.append(Message(id, line, at, "user", speech, len(turn.steps)))
        return turn

    def hear_agent(self, id: str, line: int, at: datetime, text: str) -> None:
        speech = _storable(Speech(without_private(text)))
        if speech.own:
            turn = self._current_turn(at)
            turn.said.append(Message(id, line, at, "claude", speech, len(turn.steps)))
            turn.concluded.append(turn.said[-1])

    def hear_step(self, step: ToolCall, at: datetime) -> None:
        turn = self._current_turn(at)
        turn.steps.append(step)
        turn.concluded = []

    def hear_arguments(self, given: object, at: datetime) -> None:
        if isinstance(given, dict):
            self._current_turn(at).arguments += (value for value in given.values() if isinstance(value, str))

    def drop_idle_turn(self) -> None:
        """The client itself answers a command such as `/model opus`, so that begins no turn."""
        if not self.turns:
            return
        last = self.turns[-1]
        if last.steps or last.concluded or last.off_the_record or len(last.said) > 1:
            return
        if not last.said or _SLASH_COMMAND.match(last.words):
            self.turns.pop()

    def _current_turn(self, at: datetime) -> Turn:
        if not self.turns:
            self.turns.append(Turn(at, self.folder))
        return self.turns[-1]


@dataclass(frozen=True)
class Format:
    """How one agent's transcripts are found and read."""

    agent: str
    folder: Callable[[], Path]
    """Where they are on this machine, at any depth."""
    recognises: Callable[[Row], bool]
    """Whether a row can only be from one of them."""
    read: Callable[[Rows], Iterator[Session]]
    """One session, unless transcripts were joined end to end."""


def text_in(row: object, name: str) -> str:
    value = row.get(name) if isinstance(row, dict) else None
    return clean(value) if isinstance(value, str) else ""


def blocks_in(content: object) -> list[Row]:
    """A message's content is either text or a list of blocks."""
    blocks = content if isinstance(content, list) else [{"text": content}]
    return [block for block in blocks if isinstance(block, dict)]


def joined(content: object) -> str:
    return "\n".join(filter(None, (text_in(block, "text") for block in blocks_in(content))))


def _storable(speech: Speech) -> Speech:
    # Redacted before anything is cut: half a key would not be recognised.
    speech.own = storable(without_injections(speech.own)).strip()
    speech.pasted = [storable(without_injections(paste)).strip() for paste in speech.pasted]
    return speech


def ran_with_hippo_off(session: Session, home: Path) -> bool:
    """Under HIPPO_OFF, the shim leaves this mark."""
    return bool(session.id) and os.path.isfile(home / "off-sessions" / session.id)


def error_of(output: str) -> str:
    """What is kept of a failed step's output. It is cut at a line, so that no secret is cut in half."""
    output = without_injections(without_private(output[: 10 * ERROR_CHARACTERS])).strip()
    if len(output) > ERROR_CHARACTERS:
        output = output[:ERROR_CHARACTERS].rpartition("\n")[0]
    return output or "Error"
