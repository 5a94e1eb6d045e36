"""Take purged words out of the hooks that wait on this machine, which would store them again."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hippo.files import write_atomically
from hippo.hook_shims.common.keeping import PROMPT, REPLY, SUMMARY

_PIECES = re.compile(r"(?<=\n)|(?=notes? to self)", re.IGNORECASE)
_GOES_WITH_THE_LAST = re.compile(r"\W*(?:when|before|until|branch|folder)\W*:", re.IGNORECASE)
_LIST_ITEM = re.compile(r"\s*(?:[-*•]|\d+[.)]) ")


def remove_from_hooks(home: Path, openings: Sequence[str]) -> None:
    """Each line that holds one of these goes. The hook's other notes stay."""

    def cleared(fields: dict[str, Any]) -> dict[str, Any]:
        spoken = fields.keys() & {PROMPT, REPLY, SUMMARY}
        return fields | {name: _without(fields[name], openings) for name in spoken}

    for file in home.glob("spool*/*.hook"):
        with suppress(OSError, ValueError, TypeError):
            content = file.read_bytes()
            rest = json.loads(content, object_hook=cleared)
            if rest != json.loads(content):
                write_atomically(file, json.dumps(rest))


def _without(text: str, openings: Sequence[str]) -> str:
    kept: list[str] = []
    was_dropped = False
    for piece in _PIECES.split(text):
        spaced = " ".join(piece.lower().split())
        holds_it = any(opening.lower() in spaced for opening in openings)
        was_dropped = holds_it or (was_dropped and bool(_GOES_WITH_THE_LAST.match(piece)))
        if not was_dropped:
            kept.append(piece)
        elif kept and kept[-1].rstrip().endswith(":") and not _LIST_ITEM.match(piece):
            kept.pop()  # Its "Note to self:" would take whatever comes next.
    return "".join(kept)
