"""Secrets whose name does not stand right before them: it is elsewhere in the line, or heads their column."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from . import secret_values as values

REACH = 80
_LONG_WORD = re.compile(r"(?<![^\s\"'`(])[\w+/=-]{20,400}(?=[\"'`,;)]|\.?(?:\s|$))", re.ASCII)
# As in `cus_…` and `req_…`, which name a thing and open nothing.
_PREFIXED_ID = re.compile(r"[a-z]{2,8}_[A-Za-z0-9]{1,27}")
_COMMIT = re.compile(r"[0-9a-f]{40}")
_NAME = re.compile(r"(?i)(?:password|secret|token|key|credential|totp)(?=s?(?![a-z]))")
_IDENTIFIES = re.compile(
    r"(?:(?<![A-Za-z])|(?=[A-Z][a-z]))(?i:commit|sha\d*|md5|hash|checksum|digest|etag|integrity|(?:uu|gu|[sk])?id"
    r"|(?:finger|thumb)print|serial|version|revision|build|nonce|request|trace|address|public|pub|publishable"
    r"|ssh-\w+|ecdsa|gpg|keyserver|named|called|cache|bucket|container|pod|account|zone)(?:e?s)?(?![a-z])"
)
_TABLE = re.compile(r"^(\|.*)\n\|[ :|-]+\r?\n((?:\|.*\n?)+)", re.MULTILINE)


def random_words(text: str) -> Iterator[tuple[int, int]]:
    """As in "we rotated the signing secret. New value: …", unless the line may give it another meaning."""
    for word in _LONG_WORD.finditer(text):
        before = text[max(word.start() - REACH, 0) : word.start()].rpartition("\n")[2]
        after = text[word.end() : word.end() + REACH // 2].partition("\n")[0]
        around = f"{before} {after}"
        names = [values.kind_of(around[: name.start()], name[0]) for name in _NAME.finditer(around)]
        if names and all(names) and not _IDENTIFIES.search(around) and _may_open_something(word[0]):
            yield word.span()


def _may_open_something(word: str) -> bool:
    is_code = _NAME.search(word) or "=" in word.rstrip("=")
    is_id = _PREFIXED_ID.fullmatch(word) or _COMMIT.fullmatch(word)
    return values.is_long_noise(word) and not (is_code or is_id or values.is_stand_in(word))


def table_cells(text: str, kind_of_heading: Callable[[str], str | None]) -> Iterator[tuple[int, int]]:
    """Those of a Markdown table, under a heading such as "Password"."""
    for table in _TABLE.finditer(text):
        kinds = [kind_of_heading(heading.strip(" *`\r")[-60:]) for heading in table[1].split("|")]
        start = table.start(2)
        for row in table[2].split("\n"):
            for column, cell in enumerate(row.split("|")):
                value, kind = cell.strip(" `\r"), kinds[column] if column < len(kinds) else None
                if kind and values.is_secret(kind, values.BESIDE, value[:200], quoted=False, is_last=True):
                    yield start + cell.index(value), start + cell.index(value) + len(value)
                start += len(cell) + 1
