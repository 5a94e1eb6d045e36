"""A store that has vanished: keep its backups, its marks and its off switches, until it is restored."""

import logging
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from hippo.files import write_atomically
from hippo.store import Store
from hippo.transfer.files import File
from hippo.transfer.formats.backup import records_in
from hippo.transfer.merging import COUNTED
from hippo.transfer.records import parse_record

log = logging.getLogger(__name__)

SUFFIX = ".jsonl.gz"
NOTICE = "store:lost"
RECORDS_TRIED = 100
ALARM = (
    "Hippo's store has vanished, and it is running on an empty one. To restore it with the same marks, and "
    "keep what is noted meanwhile, run on the daemon's machine: `{}` "
    "(To start afresh, move that folder away.)"
)
NO_BACKUP = "Hippo's store has vanished, and no backup holds anything of it. It has begun an empty one."


class LostStore:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder
        self._file = folder.parent / "backups-to-restore"
        self._was_empty = False

    def found_empty(self) -> None:
        """Call it before an empty database is given its tables. Only an earlier store leaves the folder."""
        self._was_empty = True
        if self._folder.is_dir():
            by_age = sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda file: file.name.partition("-")[2])
            latest = islice((backup for backup in reversed(by_age) if any(_own_records(backup))), 1)
            # If the store that stood in for a lost one is lost too, both are to be restored.
            self._keep([*self._to_restore(), *latest])

    async def guard(self, projects_off: Sequence[str]) -> None:
        """At each start, before any hook is heard. The shim knows of switches later than the backup's."""
        self._folder.mkdir(exist_ok=True, mode=0o700)
        if not (self._was_empty or self._file.exists()):
            return
        projects = {name: {"type": "project", "name": name} for name in projects_off}
        for backup in self._to_restore():
            records = records_in(File(backup.name, backup))
            # New notes are numbered after the lost ones, which can then have their marks back.
            for type, highest in next(records, {}).get("last_ids", {}).items():
                await self._store.rows.reserve_ids(type, highest)
            for project in takewhile(lambda record: record["type"] == "project", records):
                projects[project["name"]] = project
        for name, project in projects.items():
            row = parse_record(project, from_backup=True)
            row["off"] |= name in projects_off
            await self._store.rows.add_if_new("projects", "name", row)
        if self._file.exists() and not self._file.read_text():
            await self._store.notices.leave(None, NO_BACKUP)
        await self.review()

    async def review(self, *, after_restore: bool = False) -> None:
        """The alarm ends when a restore has brought the backup's records, or the backup is taken away."""
        if not self._file.exists():
            return
        pending = [file for file in self._to_restore() if not (after_restore and await self._holds(file))]
        if pending:
            self._keep(pending)
            log.error("%s", self.alarm())
        else:
            self._file.unlink()
        await self._store.notices.stand(NOTICE, self.alarm())

    def alarm(self) -> str | None:
        command = " && ".join(f"hippo import {shlex.quote(str(backup))}" for backup in self._to_restore())
        return ALARM.format(command) if command else None

    def _keep(self, backups: list[Path]) -> None:
        write_atomically(self._file, "\n".join(dict.fromkeys(backup.name for backup in backups)))

    def _to_restore(self) -> list[Path]:
        names = self._file.read_text().splitlines() if self._file.exists() else []
        return [self._folder / name for name in names if (self._folder / name).exists()]

    async def _holds(self, backup: Path) -> bool:
        for record in islice(_own_records(backup), RECORDS_TRIED):
            if await self._store.rows.get(record["type"], record["uid"]):
                return True
        return False


def _own_records(backup: Path) -> Iterator[dict[str, Any]]:
    """Not those that come back by themselves, from a file that Hippo follows."""
    for record in records_in(File(backup.name, backup)):
        if record.get("type") in COUNTED and record.get("source") != "instructions":
            yield record
