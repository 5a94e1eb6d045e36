"""Read Claude Code's hook payloads."""

from datetime import datetime
from typing import Any

from hippo import limits
from hippo.errors import InvalidError
from hippo.frame import without_injections
from hippo.hook_shims.claude_code.tool_steps import INPUTS, MOST_CALLS, result_of
from hippo.hook_shims.common import speakers
from hippo.loop.contexts import Background
from hippo.loop.events import (
    BeforeTool,
    Event,
    PostCompact,
    PreCompact,
    Prompt,
    SessionEnd,
    SessionStart,
    Stop,
    SubagentStart,
    SubagentStop,
    ToolCall,
    ToolStep,
    prompt_of,
)
from hippo.text import clean

MOST_SCHEDULES = 100


def parse_event(payload: dict[str, Any], project: str | None, at: datetime, replayed: bool) -> Event | None:
    """None for what Hippo has no ear for."""
    name = text_field(payload, "hook_event_name")
    session_id = text_field(payload, "session_id")
    if not name or not session_id:
        raise InvalidError("A hook payload needs `hook_event_name` and `session_id`.")
    agent_id = text_field(payload, "agent_id") or None
    if max(len(session_id), len(agent_id or "")) > limits.NAME_CHARACTERS:
        field = "session_id" if len(session_id) > limits.NAME_CHARACTERS else "agent_id"
        raise InvalidError(f"`{field}` is longer than {limits.NAME_CHARACTERS} characters.")
    shared: dict[str, Any] = {"session_id": session_id, "project": project, "at": at, "replayed": replayed}
    shared["agent_id"] = agent_id
    if payload.get("redacted") is True and name in (Prompt.name, Stop.name, SubagentStop.name):
        shared["redacted"] = True
    if agent_id and name not in (ToolStep.name, BeforeTool.name):
        return _in_subagent(name, payload, shared)
    match name:
        case Prompt.name:
            return prompt_of(text_field(payload, "prompt"), **shared)
        case Stop.name:
            text = _claudes_words(payload, "last_assistant_message")
            return Stop(text=text, continued=bool(payload.get("stop_hook_active")), **shared)
        case ToolStep.name:
            calls = payload.get("tool_calls") or []
            if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
                raise InvalidError("`tool_calls` must be a list of objects.")
            root = text_field(payload, "root") or project or ""
            return ToolStep(calls=tuple(_tool_call(it, root) for it in calls[:MOST_CALLS]), **shared)
        case BeforeTool.name:
            return BeforeTool(call=_tool_call(payload), **shared)
        case SessionStart.name:
            return SessionStart(source=text_field(payload, "source"), **shared)
        case PreCompact.name:
            return PreCompact(trigger=text_field(payload, "trigger"), **shared)
        case PostCompact.name:
            return PostCompact(
                summary=speakers.without_private(text_field(payload, "compact_summary")), **shared
            )
        case SessionEnd.name:
            return SessionEnd(reason=text_field(payload, "reason"), **shared)
    return None


def background_of(payload: dict[str, Any], rewound: str, forked_from: str) -> Background:
    """The spool, which may not keep the words, has put a digest in the place of each prompt."""
    listed, prompt = payload.get("session_crons"), payload.get("prompt")
    digest = payload.get("prompt_digest") or (speakers.digest(prompt) if isinstance(prompt, str) else "")
    seconds = payload.get("seconds_since_last_response")
    return Background(
        str(payload.get("prompt_id") or "")[: limits.NAME_CHARACTERS],
        str(digest),
        tuple(speakers.schedules_in(listed)[:MOST_SCHEDULES]) if isinstance(listed, list) else None,
        tuple(filter(None, rewound.split(","))),
        clean(forked_from[: limits.NAME_CHARACTERS]),
        seconds if isinstance(seconds, int | float) and 0 <= seconds < 1e9 else None,
    )


def task_in(payload: dict[str, Any]) -> tuple[str, str] | None:
    """The type and the task of the subagent that this hook is about to send off."""
    is_sending = payload["hook_event_name"] == BeforeTool.name and payload.get("tool_name") in (
        "Agent",
        "Task",
    )
    if not (is_sending and isinstance(given := payload.get("tool_input"), dict)):
        return None
    return text_field(given, "subagent_type"), _claudes_words(given, "prompt")


def _in_subagent(name: str, payload: dict[str, Any], shared: dict[str, Any]) -> Event | None:
    """A subagent's compaction fires the session's own hooks, and is none of the session's business."""
    if name in (SubagentStop.name, Stop.name):
        return SubagentStop(text=_claudes_words(payload, "last_assistant_message"), **shared)
    compacted = name == SessionStart.name and text_field(payload, "source") == "compact"
    if compacted or name == SubagentStart.name:
        return SubagentStart(agent_type=text_field(payload, "agent_type"), compacted=compacted, **shared)
    return None


def _claudes_words(payload: dict[str, Any], name: str) -> str:
    return without_injections(speakers.without_private(text_field(payload, name)))


def _tool_call(call: dict[str, Any], root: str = "") -> ToolCall:
    """Any tool may use these names for something other than text."""
    given = call["tool_input"] if isinstance(call.get("tool_input"), dict) else {}
    command, *paths = (it if isinstance(it := given.get(name), str) else "" for name in INPUTS)
    result = without_injections(speakers.without_private(result_of(call.get("tool_response")), closed=True))
    return ToolCall(text_field(call, "tool_name"), command, next(filter(None, paths), ""), result, root)


def text_field(payload: dict[str, Any], name: str) -> str:
    value = payload.get(name)
    if value is not None and not isinstance(value, str):
        raise InvalidError(f"`{name}` must be a string.")
    return value or ""
