"""An export of claude-mem: its observations and the summaries of its sessions."""

from collections.abc import Iterator
from shlex import quote
from typing import Any

from hippo.errors import InvalidError
from hippo.phrases.timestamps import moment_of
from hippo.transfer.files import File, Options
from hippo.transfer.formats.json_stream import json_document
from hippo.transfer.formats.read_memories import names_in
from hippo.transfer.records import uid_of
from hippo.transfer.report import Parsed, Record, Remark, or_skipped

TEXTS = {
    "observations": {"title": "", "subtitle": "", "narrative": "", "text": ""},
    "summaries": {
        **{"request": "Asked: ", "learned": "Learned: ", "completed": "Done: "},
        **{"next_steps": "Next: ", "notes": "Notes: "},
    },
}
"""For each list that is read, the fields that make a memory's text, and their labels."""
LEFT_OUT = ("sessions", "prompts")


def read_claude_mem(file: File, options: Options) -> Iterator[Parsed]:
    with json_document(file) as stream:
        for _, name in stream.members():
            if name not in (*TEXTS, *LEFT_OUT) or stream.peek() != "[":
                stream.value()
                continue
            for line in stream.items():
                given = stream.value()
                if name in TEXTS:
                    yield from or_skipped(file.at(line), _memory(file.at(line), given, TEXTS[name], options))
                else:
                    yield Remark(f"One of claude-mem's {name} was left out: it holds nothing learned.")


def _memory(where: str, given: Any, labels: dict[str, str], options: Options) -> Iterator[Parsed]:
    given = given if isinstance(given, dict) else {}
    extra = {key: value for key, value in given.items() if value not in (None, "", "[]")}
    lines = [f"{label}{extra.pop(name)}".strip() for name, label in labels.items() if name in extra]
    lines += [f"- {fact}" for fact in names_in(extra.pop("facts", None), "\n")]
    text = "\n".join(dict.fromkeys(lines)).strip()
    if not text:
        raise InvalidError(f"It has none of {', '.join(labels)}.")
    written = extra.pop("created_at", None) or extra.get("created_at_epoch")
    created_at = written and moment_of(written, options.zone, options.dates).isoformat()
    # claude-mem knows a project only by the name of its folder.
    folder, type = str(extra.pop("project", "")), extra.pop("type", None)
    project = options.project_named(folder) if folder else options.project
    if project == folder:
        advice = f"In its folder, run `hippo project merge {quote(folder)}`."
        yield Remark(f"The project {folder!r} is unknown. {advice}")
    fields = {
        "type": "memory",
        "uid": uid_of("claude-mem", folder, created_at, text),
        "text": text,
        "kind": "fix" if type == "bugfix" else "fact",
        "created_at": created_at,
        "project": project,
        "tags": names_in([type, *names_in(extra.pop("concepts", None))]),
        "source": "claude-mem",
        "extra": extra,
    }
    yield Record(where, fields)
