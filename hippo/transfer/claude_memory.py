"""One file of Claude Code's own memory, as a memory."""

import re
from datetime import UTC
from pathlib import PurePath

from hippo import limits
from hippo.core.claude_memory import Lesson
from hippo.frame import without_injections
from hippo.hook_shims.common import speakers
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import Kind, kind_of
from hippo.text import shorten, storable
from hippo.transfer.files import File, Options
from hippo.transfer.formats.read_markdown import read_markdown
from hippo.transfer.report import Record

KINDS: dict[str, Kind] = {"feedback": "rule", "rule": "rule", "fix": "fix", "fact": "fact"}
# The reader of notes puts the properties that it has no use for after the text.
_PROPERTIES = re.compile(r"\n\n(?=(?:metadata|originSessionId):)(?:[\w-]+:.*\n?|[ \t]+\S.*\n?)+\Z")


def lesson_of(name: str, content: bytes) -> Lesson | None:
    """None if it says nothing."""
    parsed = read_markdown([File(PurePath(name).name, content)], Options(UTC))
    fields = next((it.fields for it in parsed if isinstance(it, Record)), {})
    if fields.get("type") != "entry":
        return None
    body = speakers.without_private(without_injections(_PROPERTIES.sub("", f"\n\n{fields['body']}")))
    if not (text := shorten(storable(body).strip(), limits.MEMORY_CHARACTERS)):
        return None
    stated = split_triggers(text.split("\n"))[1]
    when = within_limits(it for found in stated.values() for it in found)[0]
    tags = [it[: limits.NAME_CHARACTERS] for it in fields["tags"][: limits.TAGS]]
    kind = next((KINDS[it] for it in map(str.lower, tags) if it in KINDS), None) or kind_of(text)
    return Lesson(fields["name"], text, kind, when, tags)
