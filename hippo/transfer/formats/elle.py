"""Elle's Journal: read an export or its store.json, of any version, and write version 3."""

import json
from collections.abc import Iterator
from datetime import UTC, datetime, time
from itertools import groupby
from typing import IO, Any

from hippo.core.shapes import NAMES, as_one, body_of, unknown_keys
from hippo.errors import InvalidError
from hippo.journal.sources import BUILT_IN, CUSTOM_SOURCES
from hippo.phrases.timestamps import moment_of
from hippo.store.episodes import Episode, Fields, Kind
from hippo.store.whole import Snapshot
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_document
from hippo.transfer.merging import ELLE_KEY
from hippo.transfer.report import Parsed, Record, Remark, Skipped

MAPS: dict[str, Kind] = {"entries": "entry", "saveStates": "save_state"}
ABOUT_THE_FILE = ("version", "exportedAt")
FIRST_SOURCE = "default"


def read_elle(file: File, options: Options) -> Iterator[Parsed]:
    with json_document(file) as stream:
        for line, name in stream.members():
            opening = stream.peek()
            if name in MAPS and opening in ("{", "["):
                members = stream.members() if opening == "{" else ((line, "") for line in stream.items())
                for member_line, key in members:
                    yield from _episode(file.at(member_line), MAPS[name], key, stream.value(), options)
            else:
                yield from _top_level(file.at(line), name, stream.value())


def _top_level(where: str, name: str, value: Any) -> Iterator[Parsed]:
    if name in MAPS:
        if value:
            yield Skipped(where, f"`{name}` must be an object keyed by date.")
    elif name == "customSources":
        if isinstance(value, list):
            built_in = [source["id"] for source in BUILT_IN]
            value = [own for own in value if not (isinstance(own, dict) and own.get("id") in built_in)]
        if value:
            yield Record(where, {"type": "preference", "key": CUSTOM_SOURCES, "value": value})
    elif name not in ABOUT_THE_FILE:
        yield Remark(f"The unknown key {name!r} is kept, and comes back in an export to Elle's format.")
        yield Record(where, {"type": "preference", "key": ELLE_KEY + name, "value": {"value": value}})


def _episode(where: str, kind: Kind, key: str, given: Any, options: Options) -> Iterator[Parsed]:
    try:
        body = body_of(kind, given)
        written_day, _, source = key.partition(":")
        dated = moment_of(written_day or given.get("date"), options.zone, options.dates)
        day = dated.astimezone(options.zone).date()
        noon = datetime.combine(day, time(12), options.zone)
        stamp = given.get("timestamp")
        updated_at = moment_of(stamp, options.zone, options.dates) if stamp else None
    except (InvalidError, RecursionError) as error:
        yield Skipped(where, f"{NAMES[kind].capitalize()} {key}: {error}")
        return
    for name in unknown_keys(kind, body):
        yield Remark(f"The unknown key {name!r} of a {NAMES[kind]} is kept.")
    # What was written up later is still recalled with the day that it is about.
    is_of_the_day = updated_at and updated_at.astimezone(options.zone).date() == day
    fields = {
        "type": "episode",
        "kind": kind,
        "day": day.isoformat(),
        "source": source or given.get("source") or FIRST_SOURCE,
        "project": options.project,
        "body": body,
        "created_at": (updated_at if updated_at and is_of_the_day else noon).isoformat(),
        "updated_at": updated_at and updated_at.isoformat(),
    }
    yield Record(where, fields)


async def write_elle(snapshot: Snapshot, file: IO[bytes]) -> None:
    preferences = await snapshot.preferences()
    journal: dict[str, Any] = {"version": "3.0", "exportedAt": _timestamp(datetime.now(UTC))}
    journal["customSources"] = preferences.get(CUSTOM_SOURCES, [])
    for key, kept in preferences.items():
        if key.startswith(ELLE_KEY):
            journal[key.removeprefix(ELLE_KEY)] = kept["value"]
    for name, kind in MAPS.items():
        episodes = [episode async for episode in snapshot.episodes(kind)]
        # The format has one record for a day and source, so all their captures and projects are joined.
        slots = groupby(episodes, lambda episode: f"{episode.day}:{episode.source}")
        journal[name] = {key: _record(as_one(list(captures))) for key, captures in slots}
    file.write(json.dumps(journal, ensure_ascii=False, indent=2).encode())


def _record(episode: Episode) -> Fields:
    place = {"date": episode.day.isoformat(), "source": episode.source} if episode.kind == "entry" else {}
    return episode.body | place | {"timestamp": _timestamp(episode.updated_at)}


def _timestamp(moment: datetime) -> str:
    """As JavaScript writes it."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
