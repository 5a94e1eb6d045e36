"""After a hook is answered, tell the daemon of the files that it follows. It may be on another machine."""

from __future__ import annotations

import posix
import time

from . import Shim, remove
from .link import Hook, Link
from .project import mark_file

BACKGROUND_SECONDS = 60
# After these a file may have moved, or a branch have been merged or deleted.
_CHANGING = (
    "mv",
    "rm",
    "commit",
    "checkout",
    "switch",
    "merge",
    "pull",
    "rebase",
    "reset",
    "branch",
    "stash",
)


def after_hook(
    shim: Shim,
    link: Link,
    hook: Hook,
    event: str,
    payload: dict[str, object],
    calls: list[tuple[str, str, str]],
    until: float,
) -> None:
    """A memory file that was just written goes at once. Nobody waits for the rest, or hears of a failure."""
    if event == "session_end":
        remove(mark_file(link.home, "worked-in", str(payload.get("session_id"))))
    touched = [path for action, _, path in calls if action == "edit"] + [command for _, command, _ in calls]
    touches_markdown = any(".md" in it.lower() or "/memory" in it for it in touched)
    words = (word for _, command, _ in calls for word in command.split())
    changes_checkout = "Entered" in hook.more or any(word in _CHANGING for word in words)
    if calls and not (touches_markdown or changes_checkout):
        return
    try:
        if touches_markdown:
            from .listings import send_memory_folder

            send_memory_folder(shim, link, hook, payload, until, touched)
        if not posix.fork():
            _in_background(shim, link, hook, event, payload)
    except Exception:
        return


def _in_background(shim: Shim, link: Link, hook: Hook, event: str, payload: dict[str, object]) -> None:
    try:
        posix.setsid()
        # The agent waits for our output to close.
        for descriptor in (0, 1, 2):
            posix.dup2(posix.open("/dev/null", posix.O_RDWR), descriptor)
        import fcntl
        import signal
        from contextlib import suppress

        from .checkout import report_on_checkout
        from .listings import send_instructions, send_memory_folder

        signal.alarm(2 * BACKGROUND_SECONDS)
        root = hook.more["Root"]
        # One at a time, so that an older listing cannot arrive after a newer one.
        with open(posix.open(f"{link.home}/following.lock", posix.O_CREAT | posix.O_WRONLY, 0o600)) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            until = time.monotonic() + BACKGROUND_SECONDS
            if event in ("session_start", "session_end"):
                with suppress(Exception):
                    send_memory_folder(shim, link, hook, payload, until)
            if not (link.is_off(hook.project) or link.is_off(hook.more.get("Above") or hook.project)):
                with suppress(Exception):
                    send_instructions(link, hook, root, until)
                report_on_checkout(link, hook, root, until)
    finally:
        posix._exit(0)
