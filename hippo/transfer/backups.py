"""Rotating backups, in the home's `backups` folder."""

import asyncio
import gzip
import logging
import os
import zlib
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Literal

from hippo.errors import HippoError
from hippo.files import private_folder, replacing, write_atomically
from hippo.settings import Settings
from hippo.store import Store
from hippo.transfer.formats.backup import scrub, write_backup
from hippo.transfer.lost_store import SUFFIX, LostStore

log = logging.getLogger(__name__)

# The check is hourly, so a full day would make each backup an hour later than the last.
DUE_AFTER = timedelta(hours=23, minutes=30)
OLD_AFTER = timedelta(days=3)

Occasion = Literal["daily", "manual", "migration"]


@dataclass(frozen=True, slots=True)
class BackupStatus:
    last_at: datetime | None
    warning: str | None
    store_is_lost: bool = False


class Backups:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._home, self._kept = settings.home, settings.backups_kept
        self._folder = settings.home / "backups"
        # A backup that began before a purge must be written before that purge is taken out of them all.
        self._writing = asyncio.Lock()
        self._is_empty = False
        self.lost = LostStore(store, self._folder)

    def status(self) -> BackupStatus:
        last_at = _last_written(self._folder, f"*{SUFFIX}")
        alarm = self.lost.alarm()
        if alarm:
            return BackupStatus(last_at, alarm, store_is_lost=True)
        # Until the first backup, the age that counts is the home's own.
        age = _age(last_at or _last_written(self._home, "token"))
        if not self._kept or age < OLD_AFTER or (self._is_empty and not last_at):
            return BackupStatus(last_at, None)
        state = f"The last backup is {age.days} days old" if last_at else "There is no backup yet"
        return BackupStatus(last_at, f"{state}. `hippo backup` makes one, or says why it cannot.")

    async def write_if_due(self) -> None:
        """The daemon calls this a minute after it starts, and then hourly."""
        await self.lost.review()
        await self.drop_purged()
        last_at = _last_written(self._folder, f"daily-*{SUFFIX}")
        if not self._kept or (last_at and timedelta() <= _age(last_at) < DUE_AFTER):
            return
        async with self._store.whole.snapshot() as store:
            self._is_empty = await store.is_empty()
        # A wiped store must not rotate good backups out, nor a new one spend its first day's on nothing.
        if not self._is_empty:
            await self.write("daily")

    async def write(self, occasion: Occasion) -> None:
        """Each occasion rotates apart, so a run of manual backups does not push out last week's."""
        path = self._folder / f"{occasion}-{datetime.now(UTC):%Y%m%dT%H%M%SZ}{SUFFIX}"
        try:
            async with self._writing:
                await self._write(path)
            others = sorted(set(self._folder.glob(f"{occasion}-*{SUFFIX}")) - {path}, reverse=True)
            if not self.lost.alarm():
                for old in others[max(self._kept - 1, 0) :]:
                    old.unlink(missing_ok=True)
        except OSError as error:
            raise HippoError(f"Cannot write a backup to {self._folder}: {error.strerror}.") from None
        log.info("Backed up to %s", path)

    async def drop_purged(self) -> list[str]:
        """Take what was purged since the last time out of every backup. Returns those that failed."""
        async with self._writing:
            done = self._home / "purged-from-backups"
            purges = {f"{uid} {at}": uid for uid, at in (await self._store.purges.marked()).items()}
            earlier = set(done.read_text().splitlines()) if done.exists() else set()
            uids = {uid for purge, uid in purges.items() if purge not in earlier}
            if not uids:
                return []
            failed = []
            for backup in sorted(self._folder.glob(f"*{SUFFIX}")):
                try:
                    await asyncio.to_thread(scrub, backup, uids)
                except (OSError, EOFError, ValueError, zlib.error) as error:
                    log.warning("What was purged could not be taken out of %s: %s", backup, error)
                    failed.append(backup.name)
            if not failed:
                with suppress(OSError):
                    write_atomically(done, "\n".join(purges))
            return failed

    async def _write(self, path: Path) -> None:
        for draft in private_folder(self._folder).glob(".*.part"):
            if _age(_last_written(self._folder, draft.name)) > DUE_AFTER:
                draft.unlink(missing_ok=True)
        with replacing(path) as file:
            with gzip.GzipFile("", "wb", compresslevel=4, fileobj=file) as packed:
                async with self._store.whole.snapshot() as store:
                    await write_backup(store, packed)
            # On an SD card this takes seconds, which hooks must not wait for.
            file.flush()
            await asyncio.to_thread(os.fsync, file.fileno())


def _age(moment: datetime | None) -> timedelta:
    return datetime.now(UTC) - moment if moment else timedelta()


def _last_written(folder: Path, pattern: str) -> datetime | None:
    times = []
    for file in folder.glob(pattern):
        with suppress(OSError):
            times.append(datetime.fromtimestamp(file.stat().st_mtime, UTC))
    return max(times, default=None)
