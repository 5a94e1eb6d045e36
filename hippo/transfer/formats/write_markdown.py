"""A zip of Markdown to read: one note an entry, and pages for the Pond, the journal and the todos."""

import json
import re
from collections.abc import AsyncIterator, Iterator
from datetime import tzinfo
from hashlib import sha256
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from hippo.core.shapes import CATEGORIES, NAMES, body_of
from hippo.store.entries import name_key
from hippo.store.episodes import Episode, texts_in
from hippo.store.records import Entry, Todo
from hippo.store.whole import Snapshot
from hippo.transfer.formats.memory_pages import section_of
from hippo.transfer.formats.read_markdown import MEMORIES, READING_COPY

FILE_NAME_BYTES = 150

_UNFIT_FOR_A_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]+')
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])")


async def write_markdown(snapshot: Snapshot, file: IO[bytes], zone: tzinfo) -> None:
    with ZipFile(file, "w", ZIP_DEFLATED) as archive:
        taken: set[str] = set()
        async for entry in snapshot.entries():
            folder = f"alphapedia/{_file_name(entry.project)}" if entry.project else "alphapedia"
            archive.writestr(_free(f"{folder}/{_file_name(entry.name)}", taken), _note(entry))
        pages = _pages(snapshot, zone)
        part = await anext(pages, None)
        while part:
            path, title, _ = part
            with archive.open(_free(path, taken), "w", force_zip64=True) as page:
                holds = MEMORIES if path.startswith(f"{MEMORIES}/") else "true"
                page.write(f"---\n{READING_COPY}: {holds}\n---\n# {title}\n".encode())
                while part and part[:2] == (path, title):
                    page.write(f"\n{part[2]}\n".encode())
                    part = await anext(pages, None)


async def _pages(snapshot: Snapshot, zone: tzinfo) -> AsyncIterator[tuple[str, str, str]]:
    """The path and title of a page, and the next piece of it."""
    yield "README", "Hippo", "Forgotten memories and earlier versions are not here: only the backup has them."
    async for memory in snapshot.live_memories():
        project = memory.project or "global"
        title = f"Memories: {' '.join(project.split())}"
        yield f"{MEMORIES}/{_file_name(project)}", title, section_of(memory, zone)
    async for episode in snapshot.episodes(*NAMES):
        yield f"journal/{episode.day}", str(episode.day), _episode(episode)
    async for todo in snapshot.todos():
        yield "todos", "Todos", _todo(todo, zone)


def _note(entry: Entry) -> str:
    front = {
        "title": entry.name,
        "aliases": entry.aliases,
        "tags": entry.tags,
        "hippo_project": entry.project,
        "pinned": entry.pinned,
        "updated": entry.updated_at.isoformat(),
    }
    # JSON is also YAML.
    lines = [f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in front.items() if value]
    return "\n".join(["---", *lines, "---", entry.body, ""])


def _episode(episode: Episode) -> str:
    place = ", ".join(filter(None, [episode.source, episode.project]))
    parts = [f"## {NAMES[episode.kind].capitalize()} ({place})"]
    for name, value in body_of(episode.kind, episode.body).items():
        if any(texts_in(value)):
            label = CATEGORIES[name][1] if episode.kind == "entry" and name in CATEGORIES else _label(name)
            parts += [f"### {label}", "\n".join(_outline(value))]
    return "\n\n".join(parts)


def _outline(value: Any) -> Iterator[str]:
    if isinstance(value, dict):
        for name, item in value.items():
            text = "; ".join(texts_in(item))
            if text:
                yield _bullet(f"**{_label(name)}:** {text}")
    elif isinstance(value, list):
        for item in value:
            yield from [*_outline(item), ""] if isinstance(item, dict | list) else [_bullet(str(item))]
    else:
        yield str(value)


def _todo(todo: Todo, zone: tzinfo) -> str:
    details = [todo.due and f"due {todo.due.astimezone(zone):%Y-%m-%d %H:%M}", todo.project]
    after = "".join(f" ({detail})" for detail in details if detail)
    return _bullet(f"[{'x' if todo.done else ' '}] {todo.text}{after}")


def _bullet(text: str) -> str:
    return "- " + text.replace("\n", "\n  ")


def _label(name: str) -> str:
    return _WORD_BREAK.sub(" ", name).capitalize()


def _file_name(name: str) -> str:
    """One that every system takes, and that cannot lead out of its folder."""
    fit = _UNFIT_FOR_A_NAME.sub("-", name).encode()[:FILE_NAME_BYTES].decode(errors="ignore").strip(". -")
    return fit or sha256(name.encode()).hexdigest()[:8]


def _free(path: str, taken: set[str]) -> str:
    """Some file systems ignore letter case."""
    free, number = path, 1
    while name_key(free) in taken:
        number += 1
        free = f"{path} {number}"
    taken.add(name_key(free))
    return f"{free}.md"
