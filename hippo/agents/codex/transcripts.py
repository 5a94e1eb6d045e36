"""Read Codex's transcripts, which it calls rollouts."""

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from hippo.agents.codex.installer import config_dir
from hippo.errors import InvalidError
from hippo.hook_shims.codex import SHIM
from hippo.phrases.timestamps import moment_of
from hippo.recall.cue import ToolCall
from hippo.transcripts import Format, Row, Rows, Session, error_of, joined, text_in

# Each thing is named in one way by current versions, and in another by earlier ones.
PROMPTS = ("UserMessage", "user_message")
REPLIES = ("AgentMessage", "agent_message")
SHELLS = ("shell", "shell_command", "exec_command")


def read(rows: Rows) -> Iterator[Session]:
    session = Session("", SHIM.NAME)
    about: Row = {}
    folder = ""
    for line, row in rows:
        payload = row.get("payload")
        if not isinstance(payload, dict):
            continue
        kind = row.get("type")
        if kind == "session_meta" and not about:  # A fork goes on to repeat its parent's.
            about, folder = payload, text_in(payload, "cwd")
            session.id, session.forked_from = text_in(payload, "id"), text_in(payload, "forked_from_id")
            if _is_not_the_users(about):
                return
        elif kind == "turn_context":
            folder = text_in(payload, "cwd") or folder
        elif kind == "event_msg" or (kind == "response_item" and about.get("history_mode") != "paginated"):
            try:
                _hear(session, line, row, folder, about)
            except InvalidError as error:
                session.unread.append((line, str(error)))
    session.drop_idle_turn()
    yield session


def _is_not_the_users(about: Row) -> bool:
    """A subagent's, a reviewer's, or that of the consolidator of Codex's own memory."""
    is_in_memories = text_in(about, "cwd").startswith(str(config_dir() / "memories"))
    is_side_thread = about.get("thread_source", "user") != "user" or isinstance(about.get("source"), dict)
    return is_in_memories or is_side_thread


def _hear(session: Session, line: int, row: Row, folder: str, about: Row) -> None:
    item = row["payload"]
    if item.get("type") == "item_completed" and isinstance(item.get("item"), dict):
        item = item["item"]
    words = joined(item.get("message") or item.get("content"))
    if item.get("type") in PROMPTS:
        turn = session.hear_user(text_in(item, "id"), line, _time_of(row), words, SHIM.speech_in, folder)
        turn.branch = text_in(about.get("git"), "branch") or None
        turn.entrypoint = "sdk-cli" if about.get("source") == "exec" else "cli"
    elif item.get("type") in REPLIES and row["type"] == "event_msg":
        session.hear_agent(text_in(item, "id"), line, _time_of(row), words)
    for step in _steps_in(item, folder):
        session.hear_step(step, _time_of(row))
    if item.get("type") == "function_call" and item.get("name") not in SHELLS:
        with suppress(ValueError):
            session.hear_arguments(json.loads(text_in(item, "arguments")), _time_of(row))


def _time_of(row: Row) -> datetime:
    """A fork's copy of a row is stamped anew, but keeps the time at which its item was completed."""
    written = row["payload"].get("completed_at_ms") or row.get("timestamp")
    if not written:
        raise InvalidError("This message has no timestamp.")
    return moment_of(written, UTC)


def _steps_in(item: Row, folder: str) -> Iterator[ToolCall]:
    kind = item.get("type")
    if kind == "CommandExecution":
        cwd = unquote(text_in(item, "cwd").removeprefix("file://")) or folder
        error = error_of(text_in(item, "aggregated_output")) if item.get("exit_code") else ""
        yield ToolCall("Bash", _command_line(item.get("command")), result=error, action="run", cwd=cwd)
    elif kind == "FileChange" and isinstance(item.get("changes"), dict):
        for path in item["changes"]:
            yield ToolCall("apply_patch", path=path, action="edit", cwd=folder)
    elif kind == "function_call" and item.get("name") in SHELLS:
        with suppress(ValueError, AttributeError):
            given = json.loads(text_in(item, "arguments"))
            command = _command_line(given.get("cmd") or given.get("command"))
            yield ToolCall("Bash", command, action="run", cwd=text_in(given, "workdir") or folder)


def _command_line(command: Any) -> str:
    if not isinstance(command, list):
        return str(command or "")
    words = [str(word) for word in command]
    is_run_by_a_shell = len(words) == 3 and words[1] in ("-c", "-lc")
    return words[2] if is_run_by_a_shell else shlex.join(words)


def _opens_one(row: Row) -> bool:
    return row.get("type") == "session_meta" and isinstance(row.get("payload"), dict)


FORMAT = Format(SHIM.NAME, lambda: config_dir() / "sessions", _opens_one, read)
