"""Which format a file or folder is in, and the reading of it."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PurePath
from typing import IO

from hippo.errors import InvalidError
from hippo.transfer.files import UNSUPPORTED, File, Options
from hippo.transfer.formats.backup import FORMAT, read_backup
from hippo.transfer.formats.elle import read_elle
from hippo.transfer.formats.json_stream import BadJsonError, JsonStream
from hippo.transfer.formats.read_claude_mem import read_claude_mem
from hippo.transfer.formats.read_markdown import read_markdown
from hippo.transfer.formats.read_mcp_memory import read_mcp_memory
from hippo.transfer.formats.read_memories import LISTS, names_the_text, read_memories
from hippo.transfer.formats.read_remembrance import PENDING, read_remembrance
from hippo.transfer.formats.read_rules import is_rule_file, read_rules
from hippo.transfer.formats.read_transcripts import read_transcript
from hippo.transfer.formats.templates import templates_among
from hippo.transfer.report import Format, Parsed, Remark, Skipped

READERS: dict[Format, Callable[[File, Options], Iterator[Parsed]]] = {
    "hippo": read_backup,
    "elle": read_elle,
    "markdown": read_rules,  # Other notes are read together.
    "remembrance": read_remembrance,
    "transcripts": read_transcript,
    "memories": read_memories,
    "mcp-memory": read_mcp_memory,
    "claude-mem": read_claude_mem,
}
MARKDOWN = (".md", ".markdown", ".mdc")
SUFFIXES: dict[Format, tuple[str, ...]] = {
    "remembrance": (".json",),
    "transcripts": (".jsonl",),
    "elle": (".json",),
    "markdown": MARKDOWN,
    "memories": (".json", ".jsonl", ".ndjson", ".csv", ".tsv"),
    "mcp-memory": (".json", ".jsonl"),
    "claude-mem": (".json",),
}
"""The files that are read in a folder of each format. A folder has the first format that fits a file."""
PEERS = ("mcp-memory", "claude-mem")
TRANSCRIPTS_IN_AN_AGENTS_HOME = ("projects/*/*.jsonl", "sessions/*/*/*/*.jsonl")
FILES_TRIED = 20
LINES_TRIED = 20
NOT_UNICODE = "{} is not Unicode. It was read as Windows-1252; --encoding names another."

_TRANSCRIPT_KEYS = {"sessionId", "parentUuid", "leafUuid", "messageId", "message", "payload"}
_KEYS_OF: dict[Format, set[str]] = {
    "elle": {"entries", "saveStates", "customSources"},
    "remembrance": {"diary", "summary", "tasks_completed"},
    "mcp-memory": {"entities", "entityType", "relationType"},
    "claude-mem": {"totalObservations", "observations"},
}
_TELLING_KEYS = {"totalObservations", *_KEYS_OF["elle"]}
_NO_MEMORYS_KEYS = {"parentUuid", "diary", "tasks_completed", *_KEYS_OF["elle"]}
_BACKUP = re.compile(rf'\s*\{{[^\n]{{0,500}}"format": ?"{FORMAT}"')


@dataclass(frozen=True, slots=True)
class Source:
    format: Format
    files: Sequence[File]
    passed_over: list[Parsed] = field(default_factory=list)

    def read(self, options: Options) -> Iterator[Parsed]:
        yield from self.passed_over
        for file in self.files:
            if not file.encoding and file.read_as == "Windows-1252":
                yield Remark(NOT_UNICODE.format(file.name))
        files = self.files
        if self.format == "markdown":
            files = list(filter(is_rule_file, files))
            yield from read_markdown([file for file in self.files if file not in files], options)
        for file in files:
            has_begun = False
            try:
                for item in READERS[self._format_for(file)](file, options):
                    has_begun = True
                    yield item
            except InvalidError as error:
                if len(self.files) == 1 and not has_begun:
                    raise InvalidError(f"{file.name}: {error}") from None
                yield Skipped(file.at(error.line if isinstance(error, BadJsonError) else 1), str(error))
            except RecursionError:
                yield Skipped(file.at(1), "It is nested too deeply.")

    def _format_for(self, file: File) -> Format:
        """A folder of memories may hold the exports of several tools."""
        own = _format_of(file) if self.format == "memories" and len(self.files) > 1 else self.format
        return own if own in PEERS else self.format


def file_source(file: File, format: Format | None = None) -> Source:
    try:
        return Source(format or _format_of(file), [file])
    except InvalidError as error:
        raise InvalidError(f"{file.name}: {error}") from None


def path_source(path: Path, format: Format | None, encoding: str | None) -> Source:
    if path.is_file():
        return file_source(File(str(path), path, encoding), format)
    if not path.is_dir():
        raise InvalidError(f"{path} is not a file or a folder." if path.exists() else f"There is no {path}.")
    passed_over: list[Parsed] = []
    if format in (None, "transcripts"):
        for pattern in TRANSCRIPTS_IN_AN_AGENTS_HOME:
            logs = [File(log.name, log) for log in islice(path.glob(pattern), FILES_TRIED)]
            if _holds(logs, "transcripts"):
                path /= pattern.partition("/")[0]
                passed_over.append(Remark(f"Of the agent's folder, only {path} was read."))
    files = [File(str(found), found, encoding) for found in _walk(path, passed_over)]
    format = format or next((known for known in SUFFIXES if _holds(files, known)), None)
    chosen = [file for file in files if format in SUFFIXES and _belongs(file, format)]
    if not format or not chosen:
        raise InvalidError(f"{path} holds nothing to import as a folder. For a backup, name the one file.")
    others = Counter(PurePath(file.name).suffix.lower() for file in set(files) - set(chosen))
    for suffix, count in sorted(others.items()):
        hint = " --format markdown reads them." if suffix in MARKDOWN else ""
        passed_over.append(Remark(f"Not read as {format}: {count:,} {suffix or 'other'} file(s).{hint}"))
    templates = templates_among(chosen, path) if format == "markdown" else set()
    for folder, count in sorted(Counter(PurePath(file.name).parent for file in templates).items()):
        left_out = f"{count:,} template(s) in {folder} were left out. Name them to import them."
        passed_over.append(Remark(left_out))
    return Source(format, [file for file in chosen if file not in templates], passed_over)


def _walk(folder: Path, passed_over: list[Parsed]) -> Iterator[Path]:
    """Hidden files and folders, such as .obsidian and .trash, hold no notes."""

    def unreadable(error: OSError) -> None:
        passed_over.append(Skipped(str(error.filename), f"It cannot be read: {error.strerror}."))

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = (name for name in folders if Path(parent, name).is_symlink())
        passed_over += [Remark(f"The link {name} was not followed.") for name in links]
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (path for path in paths if path.is_file() or not path.exists())


def _belongs(file: File, format: Format) -> bool:
    path = PurePath(file.name)
    if format == "remembrance" and path.name != PENDING and path.parent.name != "sessions":
        return _is(file, format) if path.suffix.lower() == ".json" else False
    if format == "transcripts" and "subagents" in path.parts[-3:]:
        return False
    return path.suffix.lower() in SUFFIXES[format]


def _holds(files: Sequence[File], format: Format) -> bool:
    fitting = [file for file in files if PurePath(file.name).suffix.lower() in SUFFIXES[format]]
    notes = sum(PurePath(file.name).suffix.lower() in MARKDOWN for file in files)
    # One stray JSON file does not make a vault of notes something else.
    is_outnumbered = format in ("remembrance", "elle") and notes > max(len(fitting), 2)
    return not is_outnumbered and any(_is(file, format) for file in islice(fitting, FILES_TRIED))


def _is(file: File, format: Format) -> bool:
    with suppress(InvalidError):
        return _format_of(file) == format
    return False


def _format_of(file: File) -> Format:
    if PurePath(file.name).suffix.lower() in MARKDOWN:
        return "markdown"
    head = file.head()
    if not head.strip():
        raise InvalidError("It is empty.")
    if head.count("\x00") > 2 or head.startswith(("PK\x03\x04", "%PDF")):
        advice = "Unpack an archive first, and save a spreadsheet as CSV."
        raise InvalidError(f"{UNSUPPORTED} It is not text. {advice}")
    if _BACKUP.match(head):
        return "hippo"
    for line in head.split("\n")[:LINES_TRIED]:
        keys = _keys_unless_memory(io.StringIO(line))
        if keys & _TRANSCRIPT_KEYS and keys & {"type", "parentUuid"}:
            return "transcripts"
    with file.text() as text:
        keys = _keys_unless_memory(text)
    if keys & set(LISTS) and not keys & _NO_MEMORYS_KEYS:
        return "memories"
    return next((format for format, own in _KEYS_OF.items() if keys & own), "memories")


def _keys_unless_memory(text: IO[str]) -> set[str]:
    """A plain memory may have any other key. Only some of the other formats' keys outweigh its text."""
    keys = set(_keys(JsonStream(text)))
    is_memory = any(map(names_the_text, keys)) and not keys & _NO_MEMORYS_KEYS
    return set() if is_memory or "text" in map(str.lower, keys) else keys


def _keys(stream: JsonStream) -> Iterator[str]:
    """Those of the first object, as far as it can be read and is worth reading."""
    with suppress(InvalidError):
        stream.skip_title()
        for _, key in stream.members():
            yield key
            if key in _TELLING_KEYS or (key.lower() in LISTS and stream.peek() == "["):
                return
            stream.value()
