"""Hooks that wait for the daemon: a private, bounded folder, one file each, in the order of their names."""

from __future__ import annotations

import fcntl
import json
import os
import time
import zlib
from contextlib import suppress

from . import remove
from .link import Hook, age_of

MAX_HOOKS = 10_000
MAX_BYTES = 50_000_000
LOCK_RETRY_SECONDS = 0.005
LASTING_HEADERS = ("Client", "Branch", "Above")


class Spool:
    """It also holds the marks of an outage, so an empty folder tells the usual path that all is well."""

    def __init__(self, folder: str, *, shows_notices: bool = False) -> None:
        self._folder = folder
        self._shows_notices = shows_notices
        self._unwritten: dict[str, str] = {}

    def waiting(self, session: object = None) -> list[str]:
        """Names are `time.session.kind.size.hook`."""
        return self._named(".hook", session)

    def add(self, hook: Hook, payload: dict[str, object], kind: str) -> None:
        fields = {"id": hook.id, "at": hook.at, "project": hook.project, "timezone": hook.timezone}
        more = {name: value for name, value in hook.more.items() if name in LASTING_HEADERS}
        content = json.dumps({**fields, "more": more, "payload": payload})
        waiting = self.waiting()
        size = sum(int(name.split(".")[3]) for name in waiting)
        if len(waiting) >= MAX_HOOKS or size + len(content) > MAX_BYTES:
            raise OSError("the spool is full")
        # Never before the last one, even if the clock was set back.
        moment = max(time.time_ns(), int(waiting[-1].split(".")[0]) + 1 if waiting else 0)
        self.write(f"{moment:020}.{_tag(payload.get('session_id'))}.{kind}.{len(content)}.hook", content)

    def load(self, name: str) -> Hook:
        with open(self._path(name), encoding="utf-8") as file:
            kept = json.load(file)
        body = json.dumps(kept["payload"]).encode()
        return Hook(kept["id"], kept["at"], kept["project"], kept["timezone"], body, kept.get("more", {}))

    def set_aside(self, name: str) -> str:
        folder = f"{self._folder}-refused"
        os.makedirs(folder, 0o700, exist_ok=True)
        os.replace(self._path(name), f"{folder}/{name}")
        return folder

    def write(self, name: str, content: str) -> None:
        os.makedirs(self._folder, 0o700, exist_ok=True)
        draft = f"{self._folder}.{os.getpid()}.part"
        try:
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
                file.write(content.encode(errors="replace"))
                file.flush()
                os.fsync(file.fileno())
            os.replace(draft, self._path(name))
        finally:
            remove(draft)

    def leave_notice(self, name: str, notice: str) -> bool:
        """False if the user would never see it: the disk is full, and this process shows nothing."""
        try:
            self.write(name, notice)
        except OSError:
            self._unwritten[name] = notice
            return self._shows_notices
        return True

    def take(self, session: object = None) -> dict[str, str]:
        """Read and remove what was left for the user, by name."""
        notices = {}
        for name in self._named((".receipt", ".warning"), session):
            if name in self._unwritten:
                notices[name] = self._unwritten.pop(name)
                continue
            with suppress(FileNotFoundError), open(self._path(name), encoding="utf-8") as file:
                os.unlink(self._path(name))
                notices[name] = file.read()
        return notices

    def mark(self, name: str) -> bool:
        """True for the one caller that set it."""
        try:
            os.makedirs(self._folder, 0o700, exist_ok=True)
            os.close(os.open(self._path(name), os.O_CREAT | os.O_EXCL, 0o600))
        except OSError:
            return False
        return True

    def age(self, name: str) -> float | None:
        return age_of(self._path(name))

    def remove(self, *names: str) -> None:
        for name in names:
            remove(self._path(name))

    def lock(self, name: str, patience: float = 0) -> int | None:
        """A descriptor to close when done, or None if another process holds on past that many seconds."""
        descriptor = os.open(f"{self._folder}-{name}.lock", os.O_CREAT, 0o600)
        until = time.monotonic() + patience
        while True:
            with suppress(BlockingIOError):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return descriptor
            if time.monotonic() >= until:
                os.close(descriptor)
                return None
            time.sleep(LOCK_RETRY_SECONDS)

    def _named(self, ending: str | tuple[str, ...], session: object) -> list[str]:
        names = os.listdir(self._folder) if os.path.isdir(self._folder) else []
        tag = "" if session is None else f".{_tag(session)}."
        return sorted(name for name in {*names, *self._unwritten} if name.endswith(ending) and tag in name)

    def _path(self, name: str) -> str:
        return f"{self._folder}/{name}"


def _tag(session: object) -> str:
    return f"{zlib.crc32(ascii(session).encode()):08x}"
