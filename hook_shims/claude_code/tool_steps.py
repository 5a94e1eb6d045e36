"""Tool calls are cut down to their cues, sent once, and never kept."""

import _json
import posix
import time

from ..common import remove, write
from ..common.link import Hook, Link, NoAnswerError
from ..common.project import root_of

END_CHARACTERS = 2_000
MOST_CALLS = 20
INPUTS = ("command", "file_path", "notebook_path", "path")
LONGEST_COMMAND = 200_000
# After one timeout, tool calls wait only this share of the deadline, for this long.
HURRIED_SHARE = 0.1
HURRIED_SECONDS = 60
_KEPT = ("session_id", "cwd", "hook_event_name", "prompt_id", "agent_id", "agent_type")


def send_or_drop(link: Link, hook: Hook, until: float) -> bytes:
    """The mark of a slow daemon is outside the spool, so that prompts and replies are not affected."""
    mark = f"{link.home}/tools-hurried"
    try:
        age = abs(time.time() - posix.stat(mark).st_mtime)
    except OSError:
        age = None
    if age is not None and age < HURRIED_SECONDS:
        until = min(until, time.monotonic() + link.deadline * HURRIED_SHARE)
    try:
        answer = link.send(hook, until)
    except NoAnswerError as error:
        if error.status == NoAnswerError.TIMED_OUT and (age is None or age >= HURRIED_SECONDS):
            write(mark, "")
        return b"{}"
    if age is not None:
        remove(mark)
    return answer


def cues_of(payload: "dict[str, object]") -> bytes:
    """Written out by hand, because importing `json` would double the hook's time."""
    if payload.get("hook_event_name") == "PreToolUse":
        given = _members(payload.get("tool_input"), ("command", "prompt", "subagent_type"), LONGEST_COMMAND)
        return f'{{{_members(payload, (*_KEPT, "tool_name"))},"tool_input":{{{given}}}}}'.encode()
    calls = payload.get("tool_calls")
    calls = [call for call in calls if isinstance(call, dict)] if isinstance(calls, list) else []
    each = ",".join(
        f'{{"tool_input":{{{_members(call.get("tool_input"), INPUTS)}}},'
        f'"tool_response":{_quoted(result_of(call.get("tool_response")))},'
        f'"tool_name":{_quoted(str(call.get("tool_name", ""))[:200])}}}'
        for call in calls[:MOST_CALLS]
    )
    root = _quoted(root_of(str(payload.get("cwd") or "")))
    return f'{{{_members(payload, _KEPT)},"root":{root},"tool_calls":[{each}]}}'.encode()


def result_of(response: object) -> str:
    """A result is a string or a list of blocks."""
    blocks = response if isinstance(response, list) else [{"text": response}]
    texts = (block.get("text") for block in blocks if isinstance(block, dict))
    return ends_of("\n".join(text for text in texts if isinstance(text, str)))


def ends_of(text: str) -> str:
    is_short = len(text) <= 2 * END_CHARACTERS + 1
    return text if is_short else f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}"


def _members(document: object, names: "tuple[str, ...]", longest: int = 5 * END_CHARACTERS) -> str:
    held = document.items() if isinstance(document, dict) else ()
    texts = ((name, it[:longest]) for name, it in held if name in names and isinstance(it, str))
    return ",".join(f'"{name}":{_quoted(it)}' for name, it in texts)


def _quoted(text: str) -> str:
    return _json.encode_basestring_ascii(text)
