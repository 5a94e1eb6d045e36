"""Which notes of a vault are only templates for others."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from hippo.errors import InvalidError
from hippo.transfer.files import File

OBSIDIANS_SETTINGS = {
    "templates.json": "folder",
    "plugins/templater-obsidian/data.json": "templates_folder",
    "daily-notes.json": "template",
}
"""The files in .obsidian that name a folder of templates, or one template, and the key that does."""

_FOLDER = re.compile(r"(?:[\W\d_]*|[xz]{1,2}[-_. ]+)templates[\W_]*", re.IGNORECASE)


def templates_among(files: Sequence[File], root: Path) -> set[File]:
    """Only what lies beneath `root` counts, so a folder of templates can be imported by naming it."""
    paths = {file: Path(file.name).absolute() for file in files}
    root = root.absolute()
    folders = {folder for path in paths.values() for folder in path.parents}
    places = {folder for folder in folders if _FOLDER.fullmatch(folder.name)}
    places |= {place for folder in folders for place in _configured(folder)}
    places -= {root, *root.parents}
    return {file for file, path in paths.items() if not places.isdisjoint([path, *path.parents])}


def _configured(vault: Path) -> Iterator[Path]:
    for name, key in OBSIDIANS_SETTINGS.items():
        with suppress(InvalidError, ValueError, LookupError, TypeError, AttributeError):
            place = json.loads(File(name, vault / ".obsidian" / name).read())[key].strip("/")
            if place:
                yield from (vault / place, vault / f"{place}.md")
