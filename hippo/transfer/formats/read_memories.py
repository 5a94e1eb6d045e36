"""Plain memories, as JSON, JSON Lines or CSV."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import Any, TypeAlias, get_args

from hippo import limits
from hippo.errors import InvalidError
from hippo.phrases.timestamps import AmbiguousDateError, moment_of, order_shown_by
from hippo.phrases.triggers import TRIGGERS, Kind, When, tidied
from hippo.transfer.files import UNSUPPORTED, File, Options
from hippo.transfer.formats.csv_rows import csv_rows
from hippo.transfer.formats.json_stream import BadJsonError, JsonStream, json_lines
from hippo.transfer.report import DateOrder, Parsed, Record, Remark, Skipped, or_skipped

Row: TypeAlias = tuple[int, Any] | Skipped | Remark

SPELLINGS = {
    "text": ("text", "content", "memory", "note"),
    "created_at": ("createdat", "created", "timestamp", "datetime", "date"),
    "project": ("project",),
    "tags": ("tags", "tag", "categories"),
    "speaker": ("speaker",),
    "source": ("source",),
    "session_id": ("sessionid",),
    "forgotten_at": ("forgottenat",),
    **{name: (name,) for name in ("quote", "until", "branch")},
}
"""For each field, the names it goes by, the best first, in lower case and without punctuation."""
LISTS = ("memories", "items", "results")
ROWS_TRIED = 5_000
NO_VALUE = ("", "null", "none", "n/a", "na", "nan", "-", "\\n")
NO_PAUSE = "A `before` trigger came in under `commands`: only Hippo's own exports can make a command pause."

_PUNCTUATION = re.compile(r"[\W_]+")
_WHOLE_OBJECT = re.compile(r'^\{ ?".*\},?[ \t]*$', re.MULTILINE)


def read_memories(file: File, options: Options) -> Iterator[Parsed]:
    @cache
    def order_of_the_file() -> DateOrder | None:
        rows = (row[1] for row in rows_in(file) if isinstance(row, tuple) and isinstance(row[1], dict))
        return order_shown_by(_sorted(row)[0].get(name) for row in rows for name in ("created_at", "until"))

    if _holds_no_memory(file):
        raise InvalidError(f"{UNSUPPORTED} A plain memory is an object with a `text`, and it holds none.")
    for row in rows_in(file):
        if isinstance(row, tuple):
            where = file.at(row[0])
            yield from or_skipped(where, _memory(where, row[1], options, order_of_the_file))
        else:
            yield row


def names_in(value: Any, separators: str = ",;|\n") -> list[str]:
    """Tags or aliases, from a list or from one text."""
    if isinstance(value, str):
        written = value.strip()
        with suppress(ValueError, RecursionError):
            if written.startswith("["):
                return names_in(json.loads(written))
        is_bracketed = written[:1] + written[-1:] in ("[]", "{}")
        value = re.split(f"[{separators}]", written[1:-1] if is_bracketed else written)
        value = [name.strip(" '\"") for name in value] if is_bracketed else value
    items = value if isinstance(value, list) else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise InvalidError("Tags and aliases must be texts.")
    names = (str(item).strip() for item in items if item is not None)
    return list(dict.fromkeys(filter(None, names)))


def names_the_text(key: str) -> bool:
    return _bare(key) in SPELLINGS["text"]


def without_pauses(when: When) -> When:
    """Only Hippo's own files may make a command pause. From elsewhere, `before` just brings the note up."""
    commands = [*when.get("commands", ()), *when.get("before", ())]
    return tidied({**when, "commands": commands[: limits.TRIGGERS], "before": None})


def _holds_no_memory(file: File) -> bool:
    """Whether there are rows, and not one of them even has a field for the text."""
    has_rows = False
    with suppress(InvalidError):
        for row in islice(rows_in(file), ROWS_TRIED):
            if isinstance(row, tuple):
                if isinstance(row[1], dict) and any(map(names_the_text, row[1])):
                    return False
                has_rows = True
    return has_rows


def rows_in(file: File, lists: tuple[str, ...] = LISTS) -> Iterator[Row]:
    head = file.head().lstrip()
    is_json = head.startswith("{") or re.match(r'\[\s*[\[\]{"]', head) or file.name.lower().endswith(".json")
    objects = 0 if head.startswith("[") else len(_WHOLE_OBJECT.findall(head))
    is_lines = file.name.lower().endswith((".jsonl", ".ndjson")) and (objects or not is_json)
    if is_lines or (objects > 1 and (not is_json or _WHOLE_OBJECT.match(head))):
        return json_lines(file)
    return _json_rows(file, lists) if is_json else csv_rows(file, _likeness)


def _json_rows(file: File, lists: tuple[str, ...]) -> Iterator[Row]:
    """A list of memories, an object that holds one, or objects one after another."""
    with file.text() as text:
        stream = JsonStream(text)
        try:
            if stream.skip_title():
                yield Remark(f"{file.name}: what stands above line {stream.line} was taken for a title.")
                if not stream.peek():
                    raise BadJsonError(1, "there is no list or object")
            while not stream.is_at_end():
                if stream.peek() == "{":
                    yield from _object_rows(stream, file, lists)
                else:
                    yield from ((line, stream.value()) for line in stream.items())
        except BadJsonError as error:
            yield Skipped(file.at(error.line), str(error))


def _object_rows(stream: JsonStream, file: File, lists: tuple[str, ...]) -> Iterator[Row]:
    start, members, is_wrapper = stream.line, dict[str, Any](), False
    for _, key in stream.members():
        is_its_own = "text" in members or (key == "results" and any(map(names_the_text, members)))
        if key.lower() in lists and stream.peek() == "[" and not is_its_own:
            is_wrapper = True
            yield from ((line, stream.value()) for line in stream.items())
        else:
            members[key] = stream.value()
    if not is_wrapper:
        yield start, members
    elif members:
        yield Remark(f"{file.name}: only the list was read, not {', '.join(members)}.")


def _bare(name: str) -> str:
    return _PUNCTUATION.sub("", name.lower())


def _likeness(header: list[str]) -> int:
    known = _sorted(dict.fromkeys(header))[0]
    # A title may be "Memory" too.
    return len(known) * 2 + ("text" in map(_bare, header)) if "text" in known else 0


def _sorted(given: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The fields that Hippo knows, under its own names, and the others."""
    keys = {_bare(key): key for key in reversed(given)}
    known, others = {}, dict(given)
    for name, spellings in SPELLINGS.items():
        spelling = next((spelt for spelt in spellings if spelt in keys), None)
        if spelling:
            known[name] = others.pop(keys[spelling])
    return known, {name: value for name, value in others.items() if value not in (None, "")}


def _memory(
    where: str, given: Any, options: Options, order: Callable[[], DateOrder | None]
) -> Iterator[Parsed]:
    if not isinstance(given, dict):
        raise InvalidError("A memory must be an object with a `text`.")
    known, extra = _sorted(given)
    text = known.pop("text", None)
    if not isinstance(text, str) or not text.strip():
        raise InvalidError("It has no `text`, or one that is blank or not a string.")
    known |= {name: value.strip() for name, value in known.items() if isinstance(value, str)}
    fields = {name: value for name, value in known.items() if value not in (None, "")}
    for name in ("created_at", "forgotten_at", "until"):
        written = fields.pop(name, "")
        if str(written).lower() in NO_VALUE:
            continue
        try:
            moment = moment_of(written, options.zone, options.dates)
        except AmbiguousDateError:
            moment = moment_of(written, options.zone, order())
            first = "day" if order() == "dmy" else "month"
            yield Remark(f"A date was read with the {first} first, as others in its file must be.")
        fields[name] = (moment.date() if name == "until" else moment).isoformat()
    fields |= _take_kind_and_when(extra)
    if "before" in fields.get("when", ()):
        fields["when"] = without_pauses(fields["when"])
        yield Remark(NO_PAUSE)
    yield from (Remark(f"The unknown field {name!r} is kept with its memory.") for name in extra)
    memory = {"type": "memory", "text": text.replace("\r\n", "\n").strip(), "extra": extra}
    defaults = {"project": options.project, "source": "import"}
    yield Record(where, memory | defaults | fields | {"tags": names_in(fields.get("tags"))})


def _take_kind_and_when(extra: dict[str, Any]) -> dict[str, Any]:
    """Other programs use these names too, so a value that is not Hippo's stays in `extra`."""
    taken: dict[str, Any] = {}
    for key, value in list(extra.items()):
        name = _bare(key)
        with suppress(InvalidError, ValueError, RecursionError):
            kind = str(value).strip().lower()
            if name == "kind" and kind in get_args(Kind):
                taken["kind"] = kind
            elif name == "when" or name.removeprefix("when") in TRIGGERS:
                lists = value if name == "when" else {name.removeprefix("when"): value}
                taken["when"] = taken.get("when", {}) | _triggers(lists)
            else:
                continue
            del extra[key]
    return taken


def _triggers(lists: Any) -> When:
    """In a table, `when` is JSON, or each list has a column with a semicolon or a line between its items."""
    lists = json.loads(lists) if isinstance(lists, str) else lists
    if not isinstance(lists, dict) or not all(isinstance(held, str | list | None) for held in lists.values()):
        raise InvalidError("These are no triggers.")
    return tidied({name.lower(): names_in(items, ";\n") for name, items in lists.items()})
