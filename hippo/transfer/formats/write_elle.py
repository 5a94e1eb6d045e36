"""The journal in the format of Elle's Journal, version 3."""

import json
from datetime import UTC, datetime
from itertools import groupby
from typing import IO, Any

from hippo.core.shapes import as_one
from hippo.journal.sources import CUSTOM_SOURCES
from hippo.store.episodes import Episode, Fields
from hippo.store.snapshot import Snapshot
from hippo.transfer.formats.read_elle import MAPS
from hippo.transfer.merging import ELLE_KEY


async def write_elle(snapshot: Snapshot, file: IO[bytes]) -> None:
    preferences = await snapshot.preferences()
    journal: dict[str, Any] = {"version": "3.0", "exportedAt": _timestamp(datetime.now(UTC))}
    journal["customSources"] = preferences.get(CUSTOM_SOURCES, [])
    for key, kept in preferences.items():
        if key.startswith(ELLE_KEY):
            journal[key.removeprefix(ELLE_KEY)] = kept["value"]
    for name, kind in MAPS.items():
        # The format has one record for a day and source, so all their captures and projects are joined.
        slots = groupby([it async for it in snapshot.episodes(kind)], lambda it: f"{it.day}:{it.source}")
        journal[name] = {key: _record(as_one(list(episodes))) for key, episodes in slots}
    file.write(json.dumps(journal, ensure_ascii=False, indent=2).encode())


def _record(episode: Episode) -> Fields:
    place = {"date": episode.day.isoformat(), "source": episode.source} if episode.kind == "entry" else {}
    return episode.body | place | {"timestamp": _timestamp(episode.updated_at)}


def _timestamp(moment: datetime) -> str:
    """As JavaScript writes it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
