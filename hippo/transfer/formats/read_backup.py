"""Hippo's own backup. Every version that was ever written must stay readable here."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from hippo.errors import InvalidError
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_lines
from hippo.transfer.formats.old_backups import authors_of
from hippo.transfer.formats.old_sessions import upgraded
from hippo.transfer.report import Parsed, Record, Skipped

FORMAT = "hippo-backup"
VERSION = 3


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
