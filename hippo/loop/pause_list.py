"""The shims' copy of every `before`, which spares a Bash call that matches none the round trip."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from hashlib import sha256

from hippo.core import Core
from hippo.errors import HippoError
from hippo.files import write_atomically
from hippo.hook_shims.common import PAUSES
from hippo.hook_shims.common.shell import plain_words
from hippo.settings import Settings
from hippo.store.pauses import Pause

WAIT_SECONDS = 0.05


class PauseList:
    def __init__(self, settings: Settings, core: Core) -> None:
        self._settings, self._core = settings, core
        self._text = ""
        self._pauses: list[Pause] = []
        self._is_stale = True
        self._changed_ids: set[int] = set()
        self._refreshing: asyncio.Task[None] | None = None

    def changed(self, memory_ids: Sequence[int] = ()) -> None:
        """Without ids, anything may have. This machine's shim is told now, and others at their next hook."""
        self._changed_ids.update(memory_ids)
        if not memory_ids:
            self._is_stale = True
        if not self._refreshing:
            self._refreshing = asyncio.create_task(self._refresh())

    async def unless_held(self, version: str) -> str | None:
        """The list, for a shim that holds another version."""
        if self._is_stale:
            self.changed()
        if self._refreshing:
            await asyncio.wait([self._refreshing], timeout=WAIT_SECONDS * self._settings.deadline)
        return None if not self._text or self._text.startswith(f"{version}\n") else self._text

    async def _refresh(self) -> None:
        try:
            while self._is_stale or self._changed_ids:
                among = None if self._is_stale else self._changed_ids
                self._is_stale, self._changed_ids = False, set()
                unchanged = [pause for pause in self._pauses if among and pause.memory_id not in among]
                read = await self._core.store.pauses.all(among)
                if among and not read and len(unchanged) == len(self._pauses):
                    continue
                self._pauses = unchanged + read
                text = self._as_text()
                if text != self._text:
                    self._text = text
                    with suppress(OSError):
                        await asyncio.to_thread(write_atomically, self._settings.home / PAUSES, text)
        except HippoError:
            self._is_stale = True
        finally:
            self._refreshing = None

    def _as_text(self) -> str:
        lines = set()
        for pause in self._pauses:
            is_local = pause.project and self._settings.scope != "all"
            projects = self._core.projects.names_of(pause.project or "") if is_local else []
            for before in pause.before:
                fields = (" ".join(plain_words(before)), " ".join(before.split()), *projects)
                lines.add("\t".join(fields))
        text = "".join(f"{line}\n" for line in sorted(lines))
        return f"{sha256(text.encode()).hexdigest()[:16]}\n{text}"
