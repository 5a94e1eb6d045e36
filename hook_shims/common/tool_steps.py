"""Tool calls are cut down to their cues, sent once, and never kept."""

import _json
import time

from . import Shim, near_pauses, remove, write
from .link import Hook, Link, NoAnswerError, age_of
from .project import Repository, absolute

END_CHARACTERS = 2_000
MOST_CALLS = 20
PATHS = ("file_path", "notebook_path", "path")
LONGEST_COMMAND = 200_000
# After one timeout, tool calls wait only this share of the deadline, for this long.
HURRIED_SHARE = 0.1
HURRIED_SECONDS = 60
_KEPT = ("session_id", "cwd", "hook_event_name", "prompt_id", "agent_id", "agent_type")


def send_or_drop(link: Link, hook: Hook, until: float) -> bytes:
    """The mark of a slow daemon is outside the spool, so that prompts and replies are not affected."""
    mark = f"{link.home}/tools-hurried"
    age = age_of(mark)
    is_hurried = age is not None and age < HURRIED_SECONDS
    if is_hurried:
        until = min(until, time.monotonic() + link.deadline * HURRIED_SHARE)
    try:
        answer = link.send(hook, until)
    except NoAnswerError as error:
        if error.status == NoAnswerError.TIMED_OUT and not is_hurried:
            write(mark, "")
        return b"{}"
    if age is not None:
        remove(mark)
    return answer


def hook_to_ask(call: "tuple[str, str, str]", hook: Hook, pauses: str, folder: str) -> "Hook | None":
    """The daemon decides on a pause, and needs a subagent's task. With no copy of the pauses, ask."""
    action, line, _ = call
    if action != "run" or not pauses:
        return hook if action in ("run", "delegate") else None
    from .shell import LONGEST_PAUSED_LINE, paused_among, scanned

    commands = scanned(line, LONGEST_PAUSED_LINE)
    for before, *projects in near_pauses(pauses, line.encode(errors="replace")):
        paused = paused_among(commands, before)
        if not paused:
            continue
        from .shell_files import placed

        for runs_in in {
            runs_in: None for command, _, runs_in in placed(commands, folder) if command in paused
        }:
            there = _moved_to(absolute(runs_in, folder), hook)
            if not projects or there.project in projects or there.more.get("Above") in projects:
                return there
    return None


def _moved_to(folder: str, hook: Hook) -> Hook:
    """A command that runs in another repository meets the pauses of that one."""
    if f"{folder}/".startswith(f"{hook.more['Root']}/"):
        return hook
    repository = Repository(folder)
    if not repository.name:
        return hook
    more: dict[str, str] = {
        name: hook.more[name] for name in ("Client", "Pauses", "Above") if name in hook.more
    }
    more |= {"Root": repository.root, "Branch": repository.branch()}
    return Hook(hook.id, hook.at, repository.name, hook.timezone, hook.body, more)


def read_call(shim: Shim, call: "dict[str, object]") -> "tuple[str, str, str]":
    """Its action, command and path. Any tool may use the names of the last two for something else."""
    given = _texts(call.get("tool_input"), ("command", *PATHS))
    paths = [given[name] for name in PATHS if given.get(name)]
    action = shim.ACTIONS.get(str(call.get("tool_name")), "other")
    return action, given.get("command", ""), paths[0] if paths else ""


def cues_of(event: str, payload: "dict[str, object]") -> bytes:
    """Written out by hand, because importing `json` would double the hook's time."""
    if event == "before_tool":
        given = _members(payload.get("tool_input"), ("command", "prompt", "subagent_type"), LONGEST_COMMAND)
        return f'{{{_members(payload, (*_KEPT, "tool_name"))},"tool_input":{{{given}}}}}'.encode()
    each = ",".join(
        f'{{"tool_input":{{{_members(call.get("tool_input"), ("command", *PATHS))}}},'
        f'"tool_response":{_quoted(result_of(call.get("tool_response")))},'
        f'"tool_name":{_quoted(str(call.get("tool_name", ""))[:200])}}}'
        for call in calls_in(event, payload)
    )
    return f'{{{_members(payload, _KEPT)},"tool_calls":[{each}]}}'.encode()


def result_of(response: object) -> str:
    """A result is a string or a list of blocks. Of a long one, only the two ends."""
    blocks = response if isinstance(response, list) else [{"text": response}]
    text = "\n".join(text for block in blocks for text in _texts(block, ("text",)).values())
    if len(text) <= 2 * END_CHARACTERS + 1:
        return text
    return f"{text[:END_CHARACTERS]}\n{text[-END_CHARACTERS:]}"


def calls_in(event: str, payload: "dict[str, object]") -> "list[dict[str, object]]":
    if event == "before_tool":
        return [payload]
    calls = payload.get("tool_calls")
    if not isinstance(calls, list):
        return []
    return [call for call in calls[:MOST_CALLS] if isinstance(call, dict)]


def _texts(document: object, names: "tuple[str, ...]") -> "dict[str, str]":
    if not isinstance(document, dict):
        return {}
    return {name: document[name] for name in names if isinstance(document.get(name), str)}


def _members(document: object, names: "tuple[str, ...]", longest: int = 5 * END_CHARACTERS) -> str:
    return ",".join(f'"{name}":{_quoted(text[:longest])}' for name, text in _texts(document, names).items())


_quoted = _json.encode_basestring_ascii
