"""After a hook is answered, tell the daemon of the files that it follows. It may be on another machine."""

from __future__ import annotations

import posix
import time

from . import Shim
from .link import Hook, Link

BACKGROUND_SECONDS = 60


def after_hook(
    shim: Shim, link: Link, hook: Hook, payload: dict[str, object], written: str, until: float
) -> None:
    """A memory file that was just written goes at once. Nobody waits for the rest, or hears of a failure.

    `written` has this step's paths and commands, if one may be of a memory file.
    """
    event = shim.EVENTS.get(str(payload.get("hook_event_name")))
    try:
        # Finding the folder costs more than a whole hook, so one of another name waits for the background.
        if "memory" in written:
            from .listings import send_memory_folder

            send_memory_folder(shim, link, hook, payload, until, written)
            written = ""
        if not posix.fork():
            _in_background(shim, link, hook, event, payload, written)
    except Exception:
        return


def _in_background(
    shim: Shim, link: Link, hook: Hook, event: str | None, payload: dict[str, object], written: str
) -> None:
    try:
        posix.setsid()
        posix.nice(10)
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
            if written or event in ("session_start", "session_end"):
                with suppress(Exception):
                    send_memory_folder(shim, link, hook, payload, until, written)
            if not (link.is_off(hook.project) or link.is_off(hook.more.get("Above") or hook.project)):
                with suppress(Exception):
                    send_instructions(link, hook, root, until)
                report_on_checkout(link, hook, root, until)
    finally:
        posix._exit(0)
