"""A store that has vanished: keep its backups, its marks and its off switches, until it is restored."""

import json
import logging
import shlex
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from hippo.files import write_atomically
from hippo.store import Store
from hippo.transfer.files import File
from hippo.transfer.formats.read_backup import records_in
from hippo.transfer.merging import COUNTED
from hippo.transfer.records import parse_record

log = logging.getLogger(__name__)

SUFFIX = ".jsonl.gz"
NOTICE = "store:lost"
RECORDS_TRIED = 100
NO_BACKUP = "Hippo's store has vanished, and no backup holds anything of it. It has begun an empty one."


class LostStore:
    def __init__(self, store: Store, folder: Path) -> None:
        self._store, self._folder = store, folder
        self._file = folder.parent / "lost-store.json"

    def found_empty(self, projects_off: Sequence[str]) -> None:
        """Call it before an empty database is given its tables. Only an earlier store leaves the folder."""
        if not self._folder.is_dir():
            return
        state = self._state()
        newest_first = sorted(self._folder.glob(f"*{SUFFIX}"), key=lambda it: it.name.partition("-")[2])[::-1]
        # If the store that stood in for a lost one is lost too, both are to be restored.
        fresh = [backup for backup in newest_first if backup.name not in state["backups"]]
        latest = next((backup for backup in fresh if any(_own_records(backup))), None)
        state["restore"] += [latest.name] if latest else []
        state |= {"backups": [backup.name for backup in newest_first], "off": list(projects_off)}
        write_atomically(self._file, json.dumps(state))

    async def guard(self) -> None:
        """At each start, before any hook is heard."""
        self._folder.mkdir(exist_ok=True, mode=0o700)
        state = self._state()
        projects = {name: {"type": "project", "name": name} for name in state["off"]}
        for backup in self._to_restore():
            for record in records_in(File(backup.name, backup)):
                if record.get("type") == "project":
                    projects[record["name"]] = record
                elif "type" in record:
                    break
                # New notes are numbered after the lost ones, which can then have their marks back.
                for type, highest in record.get("last_ids", {}).items():
                    await self._store.rows.reserve_ids(type, highest)
        for name, project in projects.items():
            row = parse_record(project, from_backup=True)
            await self._store.rows.add_if_new(
                "projects", "name", row | {"off": row["off"] or name in state["off"]}
            )
        if self._file.exists() and not state["restore"]:
            await self._store.notices.leave(None, NO_BACKUP)
        await self.review()

    async def review(self, *, after_restore: bool = False) -> None:
        """The alarm ends when a restore has brought the backup's records, or the backup is taken away."""
        if not self._file.exists():
            return
        pending = [it.name for it in self._to_restore() if not (after_restore and await self._holds(it))]
        if pending:
            write_atomically(self._file, json.dumps(self._state() | {"restore": pending}))
            log.error("%s", self.alarm())
        else:
            self._file.unlink()
        await self._store.notices.stand(NOTICE, self.alarm())

    def alarm(self) -> str | None:
        command = " && ".join(f"hippo import {shlex.quote(str(backup))}" for backup in self._to_restore())
        if not command:
            return None
        return (
            "Hippo's store has vanished, and it is running on an empty one. To restore it with the same "
            f"marks, and keep what is noted meanwhile, run on the daemon's machine: `{command}` "
            "(To start afresh instead, move that folder away.)"
        )

    def backups(self) -> list[Path]:
        """Those of the lost store."""
        return [self._folder / name for name in self._state()["backups"]]

    def _to_restore(self) -> list[Path]:
        return [self._folder / name for name in self._state()["restore"] if (self._folder / name).exists()]

    def _state(self) -> dict[str, list[str]]:
        if not self._file.exists():
            return {"restore": [], "backups": [], "off": []}
        return dict(json.loads(self._file.read_text()))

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
