"""A memory on a page of the Markdown export, written to be read and to be imported again."""

import json
import re
from collections.abc import Iterator
from dataclasses import fields
from datetime import tzinfo
from itertools import chain
from typing import Any

from hippo.store.records import Memory, Traits
from hippo.transfer.files import File, Options
from hippo.transfer.formats.old_backups import author_of
from hippo.transfer.report import Parsed, Record, Skipped

# What Hippo works out again by itself is left off the page.
TRAITS = [trait.name for trait in fields(Traits) if trait.name not in ("broad", "checkout", "concern")]
PROPERTIES = ("kind", *TRAITS, "tags", "project", "speaker", "source", "session_id", "created_at", "uid")

_LINE_END = re.compile(r"\r\n|[\r\n]")
_PROPERTY = re.compile(rf"[-*] +({'|'.join(PROPERTIES)}): (.*)")


def section_of(memory: Memory, zone: tzinfo) -> str:
    """The text is quoted, so that no line of it can pass for a heading or a property."""
    heading = f"## {memory.created_at.astimezone(zone):%Y-%m-%d %H:%M} (m{memory.id})"
    quoted = (f"> {line}" for line in _LINE_END.split(memory.text))
    listed = []
    for name in PROPERTIES:
        if getattr(memory, name):
            listed.append(f"- {name}: {json.dumps(getattr(memory, name), ensure_ascii=False, default=str)}")
    return "\n".join([heading, "", *quoted, "", *listed])


def read_memory_page(file: File, options: Options) -> Iterator[Parsed]:
    start, lines = 0, list[str]()
    for number, line in chain(file.lines(), [(0, "## ")]):
        if not line.startswith("## "):
            lines.append(line.removesuffix("\n"))
            continue
        if start:
            yield _memory(file.at(start), lines, options)
        start, lines = number, []


def _memory(where: str, lines: list[str], options: Options) -> Record | Skipped:
    quoted = []
    given: dict[str, Any] = {"type": "memory", "project": options.project}
    for line in lines:
        listed = _PROPERTY.fullmatch(line)
        if line.startswith(">"):
            quoted.append(line[1:].removeprefix(" "))
        elif listed:
            try:
                given[listed[1]] = json.loads(listed[2])
            except (ValueError, RecursionError):
                return Skipped(where, f"The {listed[1]} must be JSON, with texts in double quotes.")
        elif line.strip():
            return Skipped(where, "Each line of a memory's text must begin with `>`.")
    return Record(where, given | author_of(given) | {"text": "\n".join(quoted)})
