"""The usual path: forward the payload and print the answer. Imports are most of a hook's cost."""

import _json
import posix
import time

from ..common import PAUSES, setting, write
from ..common.link import Hook, Link, NoAnswerError, parse
from ..common.project import whereabouts
from . import near_pauses, tell

# The rest of the deadline is for starting Python and, if the daemon does not answer, for the spool.
WAITING_SHARE = 0.6
LARGEST_PAYLOAD = 8_000_000
FAILED = "Hippo failed ({}) and could NOT keep that. `hippo doctor` says more."
TOOL_EVENTS = ("PreToolUse", "PostToolBatch")


def relay(home: str, body: bytes, pauses: str) -> None:
    started, payload = time.monotonic(), parse(body)
    event = payload.get("hook_event_name")
    try:
        link = Link(home)
        if not (hook := _hook_for(payload, body, home, pauses)):
            return
        until = started + link.deadline * WAITING_SHARE
        _print(_answer(link, hook, payload, until), event, home)
    except Exception as error:
        from .keeping import Keepsake

        if Keepsake(payload).surely_asks_to_store:
            tell(body, FAILED.format(type(error).__name__))
        return
    may_write_memory = event == "PostToolBatch" and (b'.md"' in hook.body or b"/memory" in hook.body)
    if may_write_memory or (event in ("SessionStart", "SessionEnd") and "agent_id" not in payload):
        from .memory_folder import follow

        follow(link, hook, payload, until)


def _hook_for(payload: "dict[str, object]", body: bytes, home: str, pauses: str) -> "Hook | None":
    event, folder = payload.get("hook_event_name"), payload.get("cwd")
    project, former = whereabouts(home, folder if isinstance(folder, str) and folder else posix.getcwd())
    if event == "PreToolUse" and not _is_worth_asking(payload, project, pauses):
        return None
    if event in TOOL_EVENTS:
        from .tool_steps import cues_of

        body = cues_of(payload)
    elif len(body) > LARGEST_PAYLOAD:
        from .keeping import trimmed

        body = trimmed(payload)
    hook = Hook(posix.urandom(12).hex(), time.time(), project, _timezone(), body)
    hook.more = {"Pauses": pauses.partition("\n")[0] or "none", "Former-Project": former}
    if event != "PostToolBatch" and "agent_id" not in payload and payload.get("transcript_path"):
        from .transcript import changes_of_context

        hook.more |= changes_of_context(payload)
    return hook


def _answer(link: Link, hook: Hook, payload: "dict[str, object]", until: float) -> bytes:
    if payload.get("hook_event_name") in TOOL_EVENTS:
        from .tool_steps import send_or_drop

        return send_or_drop(link, hook, until)
    failure = None
    if not link.has_backlog():
        try:
            return link.send(hook, until)
        except NoAnswerError as error:
            failure = error
    from .outage import get_through

    return get_through(link, hook, payload, until, failure)


def _is_worth_asking(payload: "dict[str, object]", project: str, pauses: str) -> bool:
    """The daemon decides on a pause, and needs a subagent's task. With no copy of the pauses, ask."""
    given = payload.get("tool_input")
    if payload.get("tool_name") != "Bash" or not isinstance(given, dict):
        return payload.get("tool_name") in ("Agent", "Task")
    from ..common.shell import is_paused_by

    command = str(given.get("command"))
    near = near_pauses(pauses, command.encode(errors="replace"))
    here = [before for before, *projects in near if not projects or project in projects]
    return not pauses or bool(is_paused_by(command, here))


def _timezone() -> str:
    """An offset holds only for today, so it is sent only for a zone that has no name."""
    try:
        name = setting("TZ").lstrip(":") or posix.readlink("/etc/localtime")
    except OSError:
        name = ""
    name = name.rpartition("zoneinfo/")[2].removeprefix("posix/").removeprefix("right/")
    is_plain = name.isascii() and name[:1].isalpha() and all(it.isalnum() or it in "/_-+" for it in name)
    if is_plain and ("/" in name or posix.access(f"{setting('TZDIR') or '/usr/share/zoneinfo'}/{name}", 0)):
        return name
    # Without the zone's file the C library takes "CET" for UTC, but the daemon may know it.
    return name if is_plain and name.isalpha() else time.strftime("%z")


def _print(answer: bytes, event: object, home: str) -> None:
    if answer.startswith(b'{"pauses":'):
        pauses, end = _json.scanstring(text := answer.decode(), answer.index(b'"', len('{"pauses":')) + 1)
        write(f"{home}/{PAUSES}", pauses)
        answer = f"{{{text[end:].lstrip(', ')}".encode()
    if event == "PreCompact":
        answer = str(parse(answer).get("text", "")).encode()
    while answer and answer != b"{}":
        answer = answer[posix.write(1, answer) :]
