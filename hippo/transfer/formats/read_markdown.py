"""Markdown notes as Alphapedia's entries, as Obsidian and Claude Code's own memory write them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any

from hippo import limits
from hippo.errors import InvalidError
from hippo.phrases.timestamps import moment_of
from hippo.store.entries import name_key
from hippo.transfer.files import File, Options
from hippo.transfer.formats.front_matter import FRONT_MATTER_CHARACTERS, property_value, split_front_matter
from hippo.transfer.formats.memory_pages import read_memory_page
from hippo.transfer.formats.read_memories import names_in
from hippo.transfer.formats.read_transcripts import sessions_in
from hippo.transfer.records import uid_of
from hippo.transfer.report import Parsed, Record, Remark, Skipped

READING_COPY = "hippo_reading_copy"
"""Marks the pages of a Markdown export that are not entries."""
MEMORIES = "memories"
"""Its value on a page of memories."""
FRONT_MATTERS = 5
CLAUDES_INDEX = "MEMORY"

_PROPERTY_LINE = re.compile(r"[a-z_][\w-]*:|[\s#-]|\.\.\.|$")
_HEADING = re.compile(r"\s*# +(\S[^\n]*)\n?")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#^\n]{1,200})")
_INDEX_LINE = re.compile(r"#.*|[-*] +\[[^\]]*\]\([^)]*\.md\).*|")
_TYPE = re.compile(r"^[ \t]+type: *(\w+)", re.MULTILINE)
_NO_SUBJECT = re.compile(r"(?:readme|index|untitled|notes?|new note|page|draft)?[\W\d_]*", re.IGNORECASE)
_MEMORY_PAGE = re.compile(rf"\s*---\s+{READING_COPY}: *{MEMORIES}\s")
# What a template leaves to be filled in.
_UNFILLED = re.compile(r"""\{\{[^{}\n]*\}\}|<%[^%]*%>|\bnull\b|[\s'"\[\]{},~-]""")
_NOT_A_LETTER = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class _Note:
    stem: str
    subject: str | None
    """What the file's name says that the title does not."""
    fields: dict[str, Any]

    @property
    def slot(self) -> tuple[str, str | None]:
        return name_key(self.fields["name"]), self.fields["project"]


def read_markdown(files: Sequence[File], options: Options) -> Iterator[Parsed]:
    """All are read before any is named, because a note's names depend on the other notes."""
    notes: dict[File, _Note] = {}
    for file in files:
        try:
            if _MEMORY_PAGE.match(file.head()):
                yield from read_memory_page(file, options)
                continue
            note = _note(file, options)
        except InvalidError as error:
            yield Skipped(file.at(1), str(error))
            continue
        if isinstance(note, Remark):
            yield note
        else:
            notes[file] = note
    titles = Counter(note.slot for note in notes.values())
    places = Counter((note.slot, _place(file, 2)) for file, note in notes.items())
    targets = (target for note in notes.values() for target in _WIKI_LINK.findall(note.fields["body"]))
    linked = {name_key(target.rpartition("/")[2].removesuffix(".md")) for target in targets}
    taken: Counter[tuple[str, str | None]] = Counter()
    shared_folders = len(PurePath(os.path.commonpath([file.name for file in files] or ["."])).parts)
    for file, note in notes.items():
        fields = note.fields
        names = {name_key(name) for name in (fields["name"], *fields["aliases"])}
        is_a_name = note.stem.istitle() and "_" not in note.stem
        alias = note.stem if is_a_name or name_key(note.stem) in linked else note.subject
        if alias and name_key(alias) not in names:
            fields["aliases"].append(alias)
        if isinstance(file.content, Path):
            # Its name may change as notes of the same title come and go, and it is still the same entry.
            fields["uid"] = uid_of(str(file.content.resolve()), *note.slot)
        if titles[note.slot] > 1:
            yield Remark(f"Several notes are titled {fields['name']!r}. Each has its file added to its name.")
            fields["aliases"].append(fields["name"])
            is_shared = places[note.slot, _place(file, 2)] > 1
            depth = max(len(PurePath(file.name).parts) - shared_folders, 2) if is_shared else 2
            fields["name"] += f" ({_place(file, depth)})"
        slot = note.slot
        taken[slot] += 1
        if taken[slot] > 1:
            fields["name"] += f" {taken[slot]}"
        yield Record(file.at(1), fields)


def _place(file: File, depth: int) -> str:
    return "/".join(PurePath(file.name).with_suffix("").parts[-depth:])


def _note(file: File, options: Options) -> _Note | Remark:
    front, body = split_front_matter(file.read(limits.ENTRY_CHARACTERS + FRONT_MATTER_CHARACTERS))
    # Some tools put front matter of their own above a note's, which then has the last word.
    for _ in range(FRONT_MATTERS - 1):
        more, rest = split_front_matter(body)
        lines = body[: len(body) - len(rest)].splitlines()
        if not (front and more and all(map(_PROPERTY_LINE.match, lines))):
            break
        front, body = front | more, rest
    stem = PurePath(file.name).stem
    if READING_COPY in front:
        return Remark("A page that a Markdown export made for reading was left out: it is not an entry.")
    if stem == CLAUDES_INDEX and all(_INDEX_LINE.fullmatch(line.strip()) for line in body.splitlines()):
        return Remark(f"{CLAUDES_INDEX}.md only lists the other notes, and was left out.")

    if front and not body.strip() and _is_blank_form(stem, front):
        return Remark(f"{file.name} is a template, with nothing filled in, and was left out.")

    def take(*keys: str) -> Any:
        return next((property_value(front.pop(key)) for key in keys if key in front), None)

    title = take("title", "name")
    if not isinstance(title, str) or not title.strip():
        title = stem
        heading = _HEADING.match(body)
        if heading and len(heading[1]) <= limits.NAME_CHARACTERS:
            title, body = heading[1].rstrip("# \t"), body[heading.end() :]
    kind = take("type") or next(iter(_TYPE.findall(front.get("metadata", ""))), None)
    tags = [tag.lstrip("#") for tag in names_in(take("tags", "tag"), r",\s") + names_in(kind)]
    pinned = take("pinned")
    fields: dict[str, Any] = {
        "type": "entry",
        "name": title.strip() or stem,
        "project": take("hippo_project") or options.project or _claudes_project(file, options),
        "aliases": names_in(take("aliases", "alias"), ",\n"),
        "tags": list(dict.fromkeys(filter(None, tags))),
        "pinned": str(pinned).lower() in ("true", "yes") if pinned else None,
        "updated_at": _updated_at(file, front, options),
    }
    # Other properties are facts too, so they follow the text.
    parts = [str(take("description") or ""), body.strip("\n").rstrip(), "".join(front.values()).rstrip()]
    fields["body"] = "\n\n".join(filter(str.strip, parts))
    if not (fields["body"] or fields["aliases"] or fields["tags"]):
        if _letters(fields["name"]) == _letters(stem):
            return Remark(f"{file.name} is an empty note, and was left out.")
        fields["body"] = fields["name"]  # The title is all that it says.
    # Claude Code's file names are a type and a slug, such as feedback_db.
    is_slug = isinstance(kind, str) and stem.startswith(f"{kind}_")
    return _Note(stem, None if is_slug else _subject(stem, fields["name"]), fields)


def _is_blank_form(stem: str, front: dict[str, str]) -> bool:
    is_unfilled = [not _UNFILLED.sub("", written.partition(":")[2]) for written in front.values()]
    return all(is_unfilled) or (any(is_unfilled) and "template" in stem.lower())


def _subject(stem: str, title: str) -> str | None:
    """None if the file's name is any file's, or is made from the title, which an export may cut or number."""
    filed, titled = (_letters(name).rstrip("0123456789")[:30] for name in (stem, title))
    if _NO_SUBJECT.fullmatch(stem) or titled in (filed, ""):
        return None
    return re.sub("[-_]+", " ", stem).strip()


def _letters(name: str) -> str:
    return _NOT_A_LETTER.sub("", name_key(name))


def _updated_at(file: File, front: dict[str, str], options: Options) -> str | None:
    """A copy or a checkout changes a file's time, so the note's own word counts first."""
    for key in ("updated", "modified"):
        with suppress(KeyError, InvalidError):
            moment = moment_of(property_value(front[key]), options.zone, options.dates)
            del front[key]
            return moment.isoformat()
    return file.modified.isoformat() if file.modified else None


def _claudes_project(file: File, options: Options) -> str | None:
    """Claude Code keeps notes in projects/NAME/memory, beside transcripts that name the folder."""
    parents = file.content.absolute().parents if isinstance(file.content, Path) else ()
    for memory in parents:
        if memory.name == "memory" and memory.parent.parent.name == "projects":
            for transcript in sorted(memory.parent.glob("*.jsonl")):
                with suppress(InvalidError):
                    for session in sessions_in(File(transcript.name, transcript), options.transcript_formats):
                        if session.folder:
                            return options.project_of(session.folder)
            folder = _folder_spelled(memory.parent.name, Path("/"))
            if folder:
                return options.project_of(folder)
    return None


def _folder_spelled(name: str, root: Path) -> str | None:
    """Old transcripts are deleted. NAME is the folder's path, with a dash for all but letters and digits."""
    if not name:
        return str(root)
    with suppress(OSError):
        for child in root.iterdir():
            spelled = "-" + re.sub(r"[^A-Za-z0-9]", "-", child.name)
            if f"{name}-".startswith(f"{spelled}-"):
                found = _folder_spelled(name[len(spelled) :], child)
                if found:
                    return found
    return None
