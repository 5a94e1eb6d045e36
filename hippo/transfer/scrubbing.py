"""Take purged records out of backups that are already written."""

import gzip
import json
import logging
import os
import re
import zlib
from pathlib import Path
from uuid import UUID

from hippo.files import replacing
from hippo.transfer.records import uids_behind

log = logging.getLogger(__name__)

_UID = re.compile(rb'"([0-9a-f-]{36})"')


def scrub(backups: list[Path], purged: set[UUID]) -> list[str]:
    """Each keeps its version, its time and its other lines. Returns the names of those that failed."""
    failed = []
    for backup in backups:
        try:
            _scrub(backup, purged)
        except (OSError, EOFError, ValueError, zlib.error) as error:
            log.warning("What was purged could not be taken out of %s: %s", backup, error)
            failed.append(backup.name)
    return failed


def _scrub(backup: Path, purged: set[UUID]) -> None:
    spelt = {str(uid).encode() for uid in purged}
    with gzip.open(backup) as lines:
        # Few lines name one of the uids at all, and only those are parsed.
        suspects = (it for it in enumerate(lines) if not spelt.isdisjoint(_UID.findall(it[1])))
        dropped = {number for number, line in suspects if uids_behind(json.loads(line)) & purged}
    if not dropped:
        return
    written = backup.stat()
    with gzip.open(backup) as lines, replacing(backup) as file, gzip.GzipFile("", "wb", 4, file) as packed:
        for number, line in enumerate(lines):
            if line.startswith(b'{"type": "end"'):
                end = {"type": "end", "records": json.loads(line)["records"] - len(dropped)}
                packed.write(f"{json.dumps(end)}\n".encode())
            elif number not in dropped:
                packed.write(line)
    os.utime(backup, ns=(written.st_atime_ns, written.st_mtime_ns))
