"""The full backup: JSON Lines between a header and a last line that proves it whole."""

import asyncio
import json
from datetime import UTC, datetime
from io import BufferedIOBase
from typing import IO

from hippo.store.snapshot import Snapshot
from hippo.transfer.formats.read_backup import FORMAT, VERSION

# By schema. The backup before a migration is one that the release which made the store can read.
EARLIER_VERSIONS = {"0003": 1, "0004": 2}


async def write_backup(snapshot: Snapshot, file: IO[bytes] | BufferedIOBase) -> None:
    version = EARLIER_VERSIONS.get(await snapshot.schema_version(), VERSION)
    header = {"format": FORMAT, "version": version, "exported_at": datetime.now(UTC).isoformat()}
    file.write(_lines([json.dumps(header | {"last_ids": await snapshot.last_ids()})]))
    count = 0
    async for page in snapshot.backup_lines():
        await asyncio.to_thread(file.write, _lines(page))
        count += len(page)
    file.write(_lines([json.dumps({"type": "end", "records": count})]))


def _lines(lines: list[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()
