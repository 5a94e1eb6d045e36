"""The journal in the format of Elle's Journal, version 3."""

import json
from collections.abc import AsyncIterator
from datetime import UTC, datetime
from typing import IO, Any

from hippo.core.shapes import as_one
from hippo.journal.sources import CUSTOM_SOURCES
from hippo.store.episodes import Episode, Fields, Kind
from hippo.store.snapshot import Snapshot
from hippo.transfer.formats.read_elle import MAPS
from hippo.transfer.merging import ELLE_KEY


async def write_elle(snapshot: Snapshot, file: IO[bytes]) -> None:
    preferences = await snapshot.preferences()
    head = {
        "version": "3.0",
        "exportedAt": _timestamp(datetime.now(UTC)),
        "customSources": preferences.get(CUSTOM_SOURCES, []),
    }
    for key, kept in preferences.items():
        if key.startswith(ELLE_KEY):
            head[key.removeprefix(ELLE_KEY)] = kept["value"]
    file.write(b"{" + b",".join(_member(key, value, depth=1) for key, value in head.items()))
    for name, kind in MAPS.items():
        file.write(f',\n  "{name}": {{'.encode())
        comma = b""
        async for key, record in _records(snapshot, kind):
            file.write(comma + _member(key, record, depth=2))
            comma = b","
        file.write(b"\n  }")
    file.write(b"\n}\n")


async def _records(snapshot: Snapshot, kind: Kind) -> AsyncIterator[tuple[str, Fields]]:
    """The format has one record for a day and source, so all their captures and projects are joined."""
    slot: list[Episode] = []
    async for episode in snapshot.episodes(kind):
        if slot and (slot[0].day, slot[0].source) != (episode.day, episode.source):
            yield _record(as_one(slot))
            slot = []
        slot.append(episode)
    if slot:
        yield _record(as_one(slot))


def _record(episode: Episode) -> tuple[str, Fields]:
    place = {"date": episode.day.isoformat(), "source": episode.source} if episode.kind == "entry" else {}
    timestamp = {"timestamp": _timestamp(episode.updated_at)}
    return f"{episode.day.isoformat()}:{episode.source}", episode.body | place | timestamp


def _member(key: str, value: Any, depth: int) -> bytes:
    text = f"\n{json.dumps(key, ensure_ascii=False)}: {json.dumps(value, ensure_ascii=False, indent=2)}"
    return text.replace("\n", "\n" + "  " * depth).encode()


def _timestamp(moment: datetime) -> str:
    """As JavaScript writes it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
