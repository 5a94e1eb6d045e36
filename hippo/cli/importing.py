"""The command line's side of an import: read here, and send the records to the daemon."""

import codecs
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path

from pydantic import TypeAdapter

from hippo.agents.transcripts import formats
from hippo.cli.import_projects import ProjectFinder
from hippo.client import Client
from hippo.errors import InvalidError
from hippo.settings_file import find_home
from hippo.store.entries import name_key
from hippo.text import clean
from hippo.transcripts import ran_with_hippo_off
from hippo.transfer.driver import drive
from hippo.transfer.files import Options
from hippo.transfer.formats.detection import path_source
from hippo.transfer.report import Accepted, Format, OnConflict, Parsed, Record, Report

RENAMES_FOLLOWED = 200
LEFT_BEHIND = (
    "The entry {!r} came from a note that is now gone, left out, or renamed and rewritten. "
    "It stays until `hippo entry delete` removes it."
)


def send(
    client: Client,
    source: str,
    format: Format | None,
    options: Options,
    on_conflict: OnConflict,
    dry_run: bool,
    progress: Callable[[Report], None],
) -> Report:
    projects = ProjectFinder(client)
    options = replace(options, project_of=projects.of_folder, project_named=projects.named)
    is_private = partial(ran_with_hippo_off, home=find_home())
    options = replace(options, transcript_formats=formats(), is_private=is_private)
    name, format, parsed = _open(source, format, options)
    left_behind: list[dict[str, str]] = []
    if format == "markdown":
        earlier = client.get("/api/imports/entries", source=name)["items"]
        parsed = _following_renames(parsed, earlier, left_behind)
    run = {"source": name, "format": format, "on_conflict": on_conflict, "dry_run": dry_run}
    reader = TypeAdapter(Accepted)

    def deliver(records: list[Record], indexing: list[int]) -> Accepted:
        body = run | {"records": list(map(asdict, records)), "indexing": indexing, "last": not records}
        return reader.validate_python(client.call("POST", "/api/imports/batches", body))

    report = drive(parsed, Report(format, dry_run), deliver, progress)
    still = client.get("/api/imports/entries", source=name)["items"] if left_behind else []
    report.notes += [LEFT_BEHIND.format(entry["name"]) for entry in left_behind if entry in still]
    report.notes += map(clean, projects.remarks)
    return report


def _following_renames(
    parsed: Iterator[Parsed], earlier: list[dict[str, str]], left_behind: list[dict[str, str]]
) -> Iterator[Parsed]:
    """A renamed note looks like a new one, so new ones wait until it is known which notes are gone."""
    known = {key for entry in earlier for key in (entry["uid"], name_key(entry["name"]))}
    seen: set[str] = set()
    new: list[Record] = []
    for item in parsed:
        if isinstance(item, Record) and item.fields["type"] == "entry":
            keys = {item.fields.get("uid", ""), name_key(item.fields["name"])}
            seen |= keys
            if earlier and not keys & known:
                new.append(item)
                continue
        yield item
    left_behind += [old for old in earlier if not seen & {old["uid"], name_key(old["name"])}]
    uids = [entry["uid"] for entry in left_behind[:RENAMES_FOLLOWED]]
    yield from (Record(note.where, note.fields | {"left_behind": uids}) for note in new)


def _open(source: str, format: Format | None, options: Options) -> tuple[str, Format, Iterator[Parsed]]:
    """The source's name in the list of imports, its format, and what it holds."""
    if format == "pond" or source.lower().startswith(("postgres://", "postgresql://", "postgresql+")):
        from hippo.store.foreign_pond import pond_name
        from hippo.transfer.formats.read_pond import read_pond

        # SQLAlchemy's URLs name a driver.
        url = f"postgresql://{source.partition('://')[2]}" if "://" in source else source
        return pond_name(url), "pond", read_pond(url, options)
    if "://" in source:
        raise InvalidError("The only URL that Hippo imports is a Pond's: postgresql://USER@HOST/DATABASE.")
    try:
        codecs.lookup(options.encoding or "utf-8")
    except LookupError:
        raise InvalidError(f"There is no encoding {options.encoding}. Try one like cp1251.") from None
    path = Path(source).expanduser()
    found = path_source(path, format, options.encoding)
    return clean(str(path.resolve())), found.format, found.read(options)
