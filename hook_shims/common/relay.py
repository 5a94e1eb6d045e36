"""The usual path: forward the payload and print the answer. Imports are most of a hook's cost."""

import _json
import posix
import time

from .. import preload
from . import PAUSES, Shim, remove, setting, tell, write
from .link import Hook, Link, NoAnswerError, age_of, parse
from .project import locate, mark_file

# The rest of the deadline is for starting Python and, if the daemon does not answer, for the spool.
WAITING_SHARE = 0.6
LARGEST_PAYLOAD = 8_000_000
FAILED = "Hippo failed ({}) and could NOT keep that. `hippo doctor` says more."
# After these a file may have moved, or a branch have been merged or deleted.
CHANGING = {"mv", "rm", "commit", "checkout", "switch", "merge", "pull", "rebase", "reset", "branch", "stash"}
OF_A_TURN = ("prompt", "tool_step", "reply", "subagent_start", "subagent_stop")
LEARN_CHECKED = "learn-checked"
LEARN_EVERY_SECONDS = 24 * 3600


def relay(shim: Shim, home: str, body: bytes, pauses: str) -> None:
    started, received = time.monotonic(), parse(body)
    event = shim.EVENTS.get(str(received.get("hook_event_name")), "")
    payload = shim.translated(event, received)
    if payload is None:
        return
    is_of_tools = event in ("before_tool", "tool_step")
    calls: list[tuple[str, str, str]] = []
    try:
        if is_of_tools:
            preload("common/tool_steps")
            from .tool_steps import calls_in, cues_of, hook_to_ask, read_call, send_or_drop

            calls = [read_call(shim, call) for call in calls_in(event, payload)]
            body = cues_of(event, payload)
        folder = str(payload.get("cwd") or posix.getcwd())
        # A briefing and a diary stay with the folder where the session stands, wherever its turns worked.
        session = str(payload.get("session_id")) if event in OF_A_TURN else ""
        prompt = str(payload.get("prompt") or "")
        project, headers = locate(home, folder, shim.launched_in(), calls, session, prompt)
        headers |= {"Client": shim.NAME, "Pauses": pauses.partition("\n")[0] or "none"}
        hook = Hook(posix.urandom(12).hex(), time.time(), project, _timezone(), body, headers)
        if event == "before_tool":
            asking = hook_to_ask(calls[0], hook, pauses, folder)
            if not asking:
                return
            hook = asking
        hook.more |= shim.changes_of_context(event, payload)
        link = Link(home)
        until = started + link.deadline * WAITING_SHARE
        if is_of_tools:
            answer = send_or_drop(link, hook, until)
        else:
            answer = _send_or_keep(shim, link, hook, payload, until)
        _print(answer, event, payload, home)
    except Exception as error:
        from .keeping import Contents

        if Contents(shim, payload).surely_asks_to_store:
            tell(event, FAILED.format(type(error).__name__))
        return
    if event == "session_start":
        _learn_if_due(link)
    done = " ".join(command or path for action, command, path in calls if action in ("run", "edit"))
    written = done if ".md" in done.lower() or "/memory" in done else ""
    if event in ("session_start", "session_end"):
        concerns_files = "agent_id" not in payload
    elif event == "tool_step":
        concerns_files = bool(written) or "Entered" in hook.more or _changes_checkout(done)
    else:
        concerns_files = not calls and b'"systemMessage"' in answer  # A new note may name a file.
    if concerns_files:
        from .following import after_hook

        after_hook(shim, link, hook, payload, written, until)


def _changes_checkout(commands: str) -> bool:
    words = set(commands.split())
    return bool(words & CHANGING) and any(map(commands.__contains__, ("git ", "gh pr ", "mv ", "rm ")))


def _send_or_keep(shim: Shim, link: Link, hook: Hook, payload: "dict[str, object]", until: float) -> bytes:
    if len(hook.body) > LARGEST_PAYLOAD:
        from .keeping import Contents

        contents = Contents(shim, payload)
        if contents.is_from_a_machine:
            return b"{}"
        hook.body = contents.trimmed()
    failure = None
    if not link.has_backlog():
        try:
            return link.send(hook, until)
        except NoAnswerError as error:
            failure = error
    from .keeping import Contents
    from .outage import get_through

    return get_through(link, hook, Contents(shim, payload), until, failure)


def _learn_if_due(link: Link) -> None:
    """Once a day `hippo learn` studies the new sessions, if the user has agreed, or else counts them."""
    mark = f"{link.home}/{LEARN_CHECKED}"
    age = age_of(mark)
    if "learn" in link.told and (age is None or age > LEARN_EVERY_SECONDS):
        from .outage import start_as_told

        write(mark, "")
        start_as_told(link, "learn")


def _timezone() -> str:
    """An offset holds only for today, so it is sent only for a zone that has no name."""
    try:
        name = setting("TZ").lstrip(":") or posix.readlink("/etc/localtime")
    except OSError:
        name = ""
    name = name.rpartition("zoneinfo/")[2].removeprefix("posix/").removeprefix("right/")
    is_plain = name.isascii() and name[:1].isalpha() and name.translate(dict.fromkeys(b"/_-+")).isalnum()
    zones = setting("TZDIR") or "/usr/share/zoneinfo"
    # Without the zone's file the C library takes "CET" for UTC, but the daemon may know it.
    if is_plain and ("/" in name or name.isalpha() or posix.access(f"{zones}/{name}", posix.F_OK)):
        return name
    return time.strftime("%z")


def _print(answer: bytes, event: str, payload: "dict[str, object]", home: str) -> None:
    pauses, answer = _cut_off(answer, "pauses")
    if pauses:
        write(f"{home}/{PAUSES}", pauses)
    record, answer = _cut_off(answer, "record")
    if record:
        write(record_file(home, payload), record)
    if event == "session_end":
        remove(record_file(home, payload))
        remove(mark_file(home, "worked-in", str(payload.get("session_id"))))
    if event == "before_compaction":
        answer = str(parse(answer).get("text", "")).encode()
    while answer and answer != b"{}":
        answer = answer[posix.write(1, answer) :]


def _cut_off(answer: bytes, name: str) -> "tuple[str, bytes]":
    """A field that is for the shim and not the agent, and the rest. Such fields come first."""
    opening = f'{{"{name}":'.encode()
    if not answer.startswith(opening):
        return "", answer
    text = answer.decode()
    value, end = _json.scanstring(text, text.index('"', len(opening)) + 1)
    return value, f"{{{text[end:].lstrip(', ')}".encode()


def record_file(home: str, payload: "dict[str, object]") -> str:
    """It holds where the session stands, as `privacy.record_after` gives it."""
    return mark_file(home, "record", str(payload.get("session_id")))
