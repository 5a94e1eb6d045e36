"""A file of Claude Code's own memory, as a note of Claude's."""

import re
from datetime import UTC
from functools import lru_cache
from pathlib import PurePath

from hippo import limits
from hippo.core.followed import Item, digest_of
from hippo.frame import without_injections
from hippo.hook_shims.common.redaction import warily
from hippo.hook_shims.common.speakers import without_private
from hippo.phrases.trigger_lines import split_triggers, within_limits
from hippo.phrases.triggers import Kind, kind_of
from hippo.store.followed import MEMORY_FILE
from hippo.store.records import NewMemory
from hippo.text import shorten, storable
from hippo.transfer.files import File, Options
from hippo.transfer.formats.read_markdown import read_markdown
from hippo.transfer.report import Record

KINDS: dict[str, Kind] = {"feedback": "rule", "rule": "rule", "fix": "fix", "fact": "fact"}
# The reader of notes puts the properties that it has no use for after the text.
_PROPERTIES = re.compile(r"\n\n(?=(?:metadata|originSessionId):)(?:[\w-]+:.*\n?|[ \t]+\S.*\n?)+\Z")


@lru_cache(maxsize=512)  # A folder is listed whole at each session's start and end.
def memory_item(name: str, content: bytes) -> Item | None:
    """None if it says nothing."""
    file_name = PurePath(name).name
    parsed = read_markdown([File(file_name, content)], Options(UTC))
    fields = next((record.fields for record in parsed if isinstance(record, Record)), {})
    if fields.get("type") != "entry":
        return None
    body = without_private(without_injections(_PROPERTIES.sub("", f"\n\n{fields['body']}")))
    text = shorten(warily(storable(body)).strip(), limits.MEMORY_CHARACTERS)
    if not text:
        return None
    stated = split_triggers(text.split("\n"))[1]
    when = within_limits(trigger for found in stated.values() for trigger in found)[0]
    tags = [tag[: limits.NAME_CHARACTERS] for tag in fields["tags"][: limits.TAGS]]
    kind = next((KINDS[tag] for tag in map(str.lower, tags) if tag in KINDS), None) or kind_of(text)
    note = NewMemory(text, tags=tags, speaker="claude", source=MEMORY_FILE, kind=kind, when=when)
    return Item(name, digest_of(content), note, fields["name"])
