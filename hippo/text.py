"""Make text safe to store, and cut it to size."""

import json
import re
import secrets
from typing import Any

from hippo.hook_shims.common.redaction import REDACTED, redact, redact_field

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_SENTENCE_END = re.compile(r"[.!?][\"'”’)]?(?=\s)|[。！？]|(?=\n)")


def clean(text: str) -> str:
    """Replace what JSON can carry and Postgres refuses: NUL and lone surrogates."""
    if "\x00" not in text and text.isascii():
        return text
    return _UNSTORABLE.sub("\ufffd", text)


def storable(text: str) -> str:
    return redact(clean(text))


def storable_under(name: str, text: str) -> str:
    """The name of an entry, such as "Wifi password", may be all that marks its text as a secret."""
    label = f"{storable(name)}: "
    labelled = storable(label + text)
    return labelled.removeprefix(label) if labelled.startswith(label) else storable(text)


def loses_a_secret(value: Any) -> bool:
    before, after = (json.dumps(it, default=str).count(REDACTED) for it in (value, storable_json(value)))
    return after > before


def storable_json(value: Any) -> Any:
    if isinstance(value, str):
        return storable(value)
    if isinstance(value, dict):
        return {
            clean(str(key)): redact_field(str(key), clean(it)) if isinstance(it, str) else storable_json(it)
            for key, it in value.items()
        }
    if isinstance(value, list | tuple):
        return [storable_json(item) for item in value]
    return value


def new_token() -> str:
    """The prefix lets redaction recognise one that was pasted into a prompt."""
    return f"hippo_{secrets.token_hex(24)}"


def shorten(text: str, limit: int) -> str:
    """At most `limit` characters, cut at a sentence where one ends in the latter half, else at a word."""
    if len(text) <= limit:
        return text
    head = text[: max(limit - 2, 0)]
    ends = [end.end() for end in _SENTENCE_END.finditer(text, len(head) // 2, len(head) + 1)]
    cut = max((end for end in ends if end <= len(head)), default=head.rfind(" ", len(head) // 2))
    return f"{(head[:cut] if cut > 0 else head).rstrip()} …"[:limit]


def one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text[: limit * 4].split()), limit)
