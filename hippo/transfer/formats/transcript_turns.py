"""The turns of a Claude Code transcript: who said what, without tools and machine messages."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from hippo.errors import InvalidError
from hippo.frame import without_injections
from hippo.hook_shims.common import speakers
from hippo.phrases.timestamps import moment_of
from hippo.text import storable
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_lines
from hippo.transfer.report import Skipped

NOT_SPEECH = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage", "isVisibleInTranscriptOnly")
RELAYED = ("task-notification", "coordinator", "peer")


@dataclass(frozen=True, slots=True)
class Message:
    where: str
    uuid: str
    speaker: str
    speech: speakers.Speech
    at: datetime
    session_id: str | None
    project: str | None
    entrypoint: str
    """`cli` in a terminal, `sdk-…` where a program runs Claude Code, and empty in old transcripts."""


@dataclass(slots=True)
class Turn:
    asked: list[Message] = field(default_factory=list)
    """More than one if the user spoke again before Claude had concluded."""
    concluded: list[Message] = field(default_factory=list)
    """What Claude said after its last use of a tool."""
    said: list[Message] = field(default_factory=list)
    """Everything, in order."""
    used_tools: bool = False


def turns_in(file: File, options: Options) -> Iterator[Turn | Skipped]:
    turn, folder = Turn(), None
    for line in json_lines(file):
        if isinstance(line, Skipped):
            yield line
            continue
        number, row = line[0], _unqueued(line[1])
        if not _is_speech(row):
            continue
        # Claude changes folder as it works. The project is where the session began.
        folder = folder or row.get("cwd")
        project = options.project_of(folder) if isinstance(folder, str) and folder else options.project
        try:
            message = _message(file.at(number), row, project)
        except InvalidError as error:
            yield Skipped(file.at(number), str(error))
            continue
        words = [message] if message.speech.own else []
        if message.speaker == "claude":
            uses_tool = any(block.get("type") == "tool_use" for block in _blocks(row))
            turn.used_tools |= uses_tool
            turn.concluded = [] if uses_tool else turn.concluded + words
        else:
            # A prompt that was all private ends a turn too: the answer to it belongs to no other.
            if turn.concluded and _text(row).strip():
                yield turn
                turn = Turn()
            elif _is_local_command(turn):
                turn = Turn()
            turn.asked += words
        turn.said += words
    if not _is_local_command(turn):
        yield turn


def session_folder(file: File) -> str | None:
    """Where the session was started."""
    rows = (row[1] for row in json_lines(file) if isinstance(row, tuple) and isinstance(row[1], dict))
    return next((row["cwd"] for row in rows if isinstance(row.get("cwd"), str)), None)


def _is_local_command(turn: Turn) -> bool:
    """The client answers such as `/model opus` itself."""
    if turn.used_tools or len(turn.said) != 1 or not turn.asked:
        return False
    first = turn.asked[0].speech.own.split(maxsplit=1)[0]
    return first.rfind("/") == 0


def _unqueued(row: Any) -> Any:
    """What the user types while Claude works is kept as an attachment."""
    queued = row.get("attachment") if isinstance(row, dict) else None
    if not isinstance(queued, dict) or queued.get("type") != "queued_command":
        return row
    if queued.get("commandMode", "prompt") != "prompt" or queued.get("isMeta"):
        return None
    return row | {
        "type": "user",
        "message": {"content": queued.get("prompt")},
        "origin": queued.get("origin"),
    }


def _is_speech(row: Any) -> bool:
    return (
        isinstance(row, dict)
        and row.get("type") in ("user", "assistant")
        and isinstance(row.get("message"), dict)
        and row["message"].get("model") != "<synthetic>"
        and not any(map(row.get, NOT_SPEECH))
        and not any(block.get("type") == "tool_result" for block in _blocks(row))
    )


def _blocks(row: dict[str, Any]) -> list[dict[str, Any]]:
    content = row["message"].get("content")
    blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
    return [block for block in blocks if isinstance(block, dict)]


def _text(row: dict[str, Any]) -> str:
    texts = (it.get("text") for it in _blocks(row) if it.get("type") == "text")
    return "\n".join(it for it in texts if isinstance(it, str))


def _message(where: str, row: dict[str, Any], project: str | None) -> Message:
    if not row.get("timestamp"):
        raise InvalidError("This message has no timestamp.")
    origin, speaker = row.get("origin"), "user" if row["type"] == "user" else "claude"
    if isinstance(origin, dict) and origin.get("kind") in RELAYED:
        speech = speakers.Speech(is_machine=True)
    elif speaker == "user":
        speech = speakers.speech_in(_text(row))
    else:
        speech = speakers.Speech(speakers.without_private(_text(row)))
    # Redacted before anything is cut: half a key would not be recognised.
    speech.own, *speech.pasted = (
        storable(without_injections(it)).strip() for it in (speech.own, *speech.pasted)
    )
    at, entrypoint = moment_of(row["timestamp"], UTC), str(row.get("entrypoint") or "")
    return Message(
        where, str(row.get("uuid")), speaker, speech, at, row.get("sessionId"), project, entrypoint
    )
