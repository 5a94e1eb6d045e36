"""Hippo's own backup: JSON Lines between a header and a last line that proves it whole.

Every version that was ever written must stay readable here.
"""

import asyncio
import gzip
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from io import BufferedIOBase
from pathlib import Path
from typing import IO, Any
from uuid import UUID

from hippo.errors import InvalidError
from hippo.files import replacing
from hippo.store.whole import Snapshot
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_lines
from hippo.transfer.formats.old_backups import authors_of, upgraded
from hippo.transfer.records import uids_behind
from hippo.transfer.report import Parsed, Record, Skipped

FORMAT = "hippo-backup"
VERSION = 3
# By schema. The backup before a migration is one that the release which made the store can read.
EARLIER_VERSIONS = {"0003": 1, "0004": 2}

_UID = re.compile(rb'"([0-9a-f-]{36})"')


async def write_backup(snapshot: Snapshot, file: IO[bytes] | BufferedIOBase) -> None:
    version = EARLIER_VERSIONS.get(await snapshot.schema_version(), VERSION)
    header = {"format": FORMAT, "version": version, "exported_at": datetime.now(UTC).isoformat()}
    file.write(_lines([json.dumps(header | {"last_ids": await snapshot.last_ids()})]))
    count = 0
    async for page in snapshot.backup_lines():
        await asyncio.to_thread(file.write, _lines(page))
        count += len(page)
    file.write(_last_line(count))


def read_backup(file: File, options: Options) -> Iterator[Parsed]:
    lines = json_lines(file)
    first = next(lines, None)
    header = first[1] if isinstance(first, tuple) else None
    if not isinstance(header, dict) or header.get("format") != FORMAT:
        raise InvalidError("It does not begin as a Hippo backup does.")
    if header.get("version") not in range(1, VERSION + 1):
        raise InvalidError(
            f"It is a backup of version {header.get('version')}, and this Hippo reads up to {VERSION}. "
            "Upgrade Hippo; nothing was changed."
        )
    yield Record(file.at(1), {"type": "numbering", "last_ids": header.get("last_ids", {})})
    is_old = header["version"] < 3
    authors = authors_of(records_in(file)) if is_old else {}
    count, number, promised = 0, 1, None
    for line in lines:
        count += 1
        if isinstance(line, Skipped):
            yield line
            continue
        number, fields = line
        if not isinstance(fields, dict):
            yield Skipped(file.at(number), "A record must be an object.")
        elif fields.get("type") == "end":
            count, promised = count - 1, fields.get("records")
        else:
            record = upgraded(fields | authors.get(str(fields.get("uid")), {})) if is_old else fields
            if record:
                yield Record(file.at(number), record)
    if promised is None:
        yield Skipped(file.at(number), "The backup is cut short here: its last line is missing.")
    elif promised != count:
        yield Skipped(file.at(number), f"The backup should hold {promised} records, but holds {count}.")


def records_in(backup: File) -> Iterator[dict[str, Any]]:
    """The header and the records, as far as they can be read."""
    with suppress(InvalidError):
        for line in json_lines(backup):
            if isinstance(line, tuple) and isinstance(line[1], dict):
                yield line[1]


def scrub(backup: Path, purged: set[UUID]) -> None:
    """Take these records out. The file keeps its version, its time and its other lines."""
    spelt = {str(uid).encode() for uid in purged}

    def is_purged(line: bytes) -> bool:
        # Few lines name one of the uids at all, and only those are parsed.
        return not spelt.isdisjoint(_UID.findall(line)) and bool(uids_behind(json.loads(line)) & purged)

    with gzip.open(backup) as lines:
        dropped = sum(map(is_purged, lines))
    if not dropped:
        return
    written = backup.stat()
    with gzip.open(backup) as lines, replacing(backup) as file, gzip.GzipFile("", "wb", 4, file) as packed:
        for line in lines:
            if line.startswith(b'{"type": "end"'):
                packed.write(_last_line(json.loads(line)["records"] - dropped))
            elif not is_purged(line):
                packed.write(line)
    os.utime(backup, ns=(written.st_atime_ns, written.st_mtime_ns))


def _last_line(records: int) -> bytes:
    return _lines([json.dumps({"type": "end", "records": records})])


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
