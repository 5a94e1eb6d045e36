"""The wording that receipts share."""

from hippo.hook_shims.common.redaction import REDACTED
from hippo.store.records import Memory, Todo
from hippo.text import one_line

QUOTED_CHARACTERS = 100
LISTED = 15


def listing_of(lines: list[str]) -> str:
    if len(lines) > LISTED:
        lines = [*lines[:LISTED], f"  and {len(lines) - LISTED} more"]
    return "\n".join(lines)


def quotation(record: Memory | Todo) -> str:
    return one_line(record.text, QUOTED_CHARACTERS)


def redaction_notice(*stored: object) -> str:
    return " (a secret in it was redacted)" if REDACTED in str(stored) else ""
