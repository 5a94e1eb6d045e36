"""Read a hook's payload. Every shim sends the common form, with its own names for events and tools."""

from datetime import datetime
from typing import Any

from hippo import limits
from hippo.errors import InvalidError
from hippo.frame import without_injections
from hippo.hook_shims.common import Shim, speakers
from hippo.hook_shims.common.privacy import privacy_asked
from hippo.hook_shims.common.tool_steps import MOST_CALLS, read_call, result_of
from hippo.loop import events
from hippo.loop.contexts import Background, Delegation
from hippo.loop.events import Event
from hippo.loop.session import context_of
from hippo.recall.cue import ToolCall
from hippo.text import clean

MOST_SCHEDULES = 100
TASK_CHARACTERS = 20_000
FORK = "fork"
"""The type of a subagent that starts with its sender's conversation."""


def parse_event(
    shim: Shim,
    payload: dict[str, Any],
    project: str | None,
    above: str | None,
    at: datetime,
    told: dict[str, str],
) -> Event | None:
    """None for a hook that no listener can hear. `told` holds the `X-Hippo-` headers."""
    if not text_field(payload, "hook_event_name") or not text_field(payload, "session_id"):
        raise InvalidError("A hook payload needs `hook_event_name` and `session_id`.")
    for field in ("session_id", "agent_id"):
        if len(text_field(payload, field)) > limits.NAME_CHARACTERS:
            raise InvalidError(f"`{field}` is longer than {limits.NAME_CHARACTERS} characters.")
    name = shim.EVENTS.get(payload["hook_event_name"], "")
    shared: dict[str, Any] = {
        "session_id": payload["session_id"],
        "project": project,
        "above": above,
        "at": at,
        "replayed": "replay" in told,
        "agent_id": payload.get("agent_id") or None,
        "agent": shim.NAME,
        "branch": clean(told.get("branch", "")[: limits.NAME_CHARACTERS]) or None,
    }
    if payload.get("redacted") is True and name in ("prompt", "reply", "subagent_stop"):
        shared["redacted"] = True
    if name in ("tool_step", "before_tool"):
        root = told.get("root") or text_field(payload, "root") or project or ""
        return _of_tools(shim, name, payload, root, shared)
    if shared["agent_id"]:
        return _in_subagent(name, payload, shared)
    match name:
        case "prompt":
            return prompt_of(shim, text_field(payload, "prompt"), text_field(payload, "privacy"), **shared)
        case "reply":
            text = _agents_words(payload, "last_assistant_message")
            return events.Stop(text=text, continued=bool(payload.get("stop_hook_active")), **shared)
        case "session_start":
            return events.SessionStart(source=text_field(payload, "source"), **shared)
        case "before_compaction":
            return events.PreCompact(trigger=text_field(payload, "trigger"), **shared)
        case "after_compaction":
            summary = speakers.without_private(text_field(payload, "compact_summary"))
            return events.PostCompact(summary=summary, **shared)
        case "session_end":
            return events.SessionEnd(reason=text_field(payload, "reason"), **shared)
    return None


def prompt_of(shim: Shim, typed: str, privacy: str = "", **shared: Any) -> events.Prompt | None:
    """None for a machine's message. The spool gives the `privacy` of a prompt whose words it dropped."""
    speech = shim.speech_in(typed)
    if speech.is_machine:
        return None
    text = without_injections(speech.own)
    pasted = tuple(map(without_injections, speech.pasted))
    return events.Prompt(text=text, pasted=pasted, privacy=privacy or privacy_asked(text), **shared)


def tool_call(shim: Shim, call: dict[str, Any], root: str = "", cwd: str = "") -> ToolCall:
    """`call` has `tool_name`, `tool_input` and perhaps `tool_response`."""
    action: Any
    action, command, path = read_call(shim, call)
    result = without_injections(speakers.without_private(result_of(call.get("tool_response")), closed=True))
    return ToolCall(text_field(call, "tool_name"), command, path, result, root, action, cwd)


def background_of(shim: Shim, event: Event, payload: dict[str, Any], told: dict[str, str]) -> Background:
    # The spool, which may not keep a prompt's words, puts a digest in their place.
    digest = str(payload.get("prompt_digest") or "")
    if not digest and isinstance(payload.get("prompt"), str):
        digest = speakers.digest(payload["prompt"])
    schedules = None
    if isinstance(payload.get("session_crons"), list):
        schedules = tuple(speakers.schedules_in(payload["session_crons"])[:MOST_SCHEDULES])
    seconds = payload.get("seconds_since_last_response")
    if not (isinstance(seconds, int | float) and 0 <= seconds < 1e9):
        seconds = None
    return Background(
        prompt_id=str(payload.get(shim.TURN_ID) or "")[: limits.NAME_CHARACTERS],
        prompt_digest=digest,
        schedules=schedules,
        rewound=tuple(filter(None, told.get("rewound", "").split(","))),
        forked_from=clean(told.get("forked-from", "")[: limits.NAME_CHARACTERS]),
        seconds_since_reply=seconds,
        delegation=_delegation_in(shim, event, payload.get("tool_input")),
    )


def text_field(payload: dict[str, Any], name: str) -> str:
    value = payload.get(name)
    if value is not None and not isinstance(value, str):
        raise InvalidError(f"`{name}` must be a string.")
    return value or ""


def _delegation_in(shim: Shim, event: Event, given: object) -> Delegation | None:
    is_delegating = isinstance(event, events.BeforeTool) and event.call.action == "delegate"
    if not is_delegating or not isinstance(given, dict):
        return None
    agent_type = (text_field(given, "subagent_type") or shim.USUAL_SUBAGENT).casefold()
    task = _agents_words(given, "prompt")[:TASK_CHARACTERS]
    return Delegation(context_of(event), agent_type, task, inherits=agent_type == FORK)


def _of_tools(shim: Shim, name: str, payload: dict[str, Any], root: str, shared: dict[str, Any]) -> Event:
    cwd = text_field(payload, "cwd")
    if name == "before_tool":
        return events.BeforeTool(call=tool_call(shim, payload, root, cwd), **shared)
    calls = payload.get("tool_calls") or []
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise InvalidError("`tool_calls` must be a list of objects.")
    step = tuple(tool_call(shim, call, root, cwd) for call in calls[:MOST_CALLS])
    return events.ToolStep(calls=step, **shared)


def _in_subagent(name: str, payload: dict[str, Any], shared: dict[str, Any]) -> Event | None:
    """A subagent's compaction fires the session's own hooks, which must not touch the session's state."""
    if name in ("subagent_stop", "reply"):
        return events.SubagentStop(text=_agents_words(payload, "last_assistant_message"), **shared)
    agent_type = text_field(payload, "agent_type")
    if name == "subagent_start":
        return events.SubagentStart(agent_type=agent_type, inherits=agent_type == FORK, **shared)
    if name == "session_start" and text_field(payload, "source") == "compact":
        return events.SubagentStart(agent_type=agent_type, compacted=True, **shared)
    return None


def _agents_words(payload: dict[str, Any], name: str) -> str:
    return without_injections(speakers.without_private(text_field(payload, name)))
