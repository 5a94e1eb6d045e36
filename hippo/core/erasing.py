"""Erase a record with all that was made from it, and say what went and what still holds its words."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hippo.files import write_atomically
from hippo.hook_shims.common.keeping import PROMPT, REPLY, SUMMARY
from hippo.phrases.speech import is_list_item
from hippo.store import Store
from hippo.store.episodes import Episode, texts_in
from hippo.store.erasing import Erasure, openings_of
from hippo.store.memories import changed_ids
from hippo.store.records import Entry, Memory, Todo

Record = Memory | Entry | Todo | Episode

_PIECES = re.compile(r"(?<=\n)|(?=notes? to self)", re.IGNORECASE)
_GOES_WITH_THE_LAST = re.compile(r"\W*(?:when|before|until|branch|folder)\W*:", re.IGNORECASE)


async def erase(store: Store, records: Sequence[Record], keys: Sequence[str] = ()) -> Erasure:
    """Call it inside a change. `keys` are those of records of which nothing but traces is left."""
    uids = [record.uid for record in records]
    made = await store.purges.dependants(uids)
    keys = [*keys, *(record.key.partition("@")[0] for record in records)]
    trace, state = await store.sessions.erase(keys + [f"memory:{memory_id}" for memory_id in made])
    counts = {
        "revisions": await store.purges.erase(uids),
        "memories made from it": len(made),
        "trace rows": trace,
        "pieces of session state": state,
    }
    changed_ids.get().extend(made + [record.id for record in records if isinstance(record, Memory)])
    removed = {sort: count for sort, count in counts.items() if count}
    return Erasure(removed, await store.purges.holders(list(map(_text_of, records))))


def sentences_of(body: dict[str, object]) -> str:
    """A tag or a one-word field is found everywhere."""
    return "\n".join(text for text in texts_in(body | {"tags": []}) if " " in text)


def clear_spool(home: Path, records: Sequence[Record]) -> None:
    """Their receipts go, and their words from any hook that waits."""
    spool = home / "spool"
    for file in (*spool.glob("*.receipt"), *spool.glob("*.warning")):
        with suppress(OSError):
            lines = file.read_text(errors="replace").split("\n")
            others = [line for line in lines if not any(_tells_of(record, line) for record in records)]
            if not others:
                file.unlink()
            elif others != lines:
                write_atomically(file, "\n".join(others))
    openings = openings_of(list(map(_text_of, records)))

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
    """Each line that holds one of these goes. The other notes stay."""
    kept: list[str] = []
    was_dropped = False
    for piece in _PIECES.split(text):
        spaced = " ".join(piece.lower().split())
        holds_it = any(opening.lower() in spaced for opening in openings)
        was_dropped = holds_it or (was_dropped and bool(_GOES_WITH_THE_LAST.match(piece)))
        if not was_dropped:
            kept.append(piece)
        elif kept and kept[-1].rstrip().endswith(":") and not is_list_item(piece):
            kept.pop()  # Its "Note to self:" would take whatever comes next.
    return "".join(kept)


def _tells_of(record: Record, receipt: str) -> bool:
    match record:
        case Memory():
            return f"[m{record.id}]" in receipt
        case Todo():
            return re.search(rf"[Tt]odo {record.id}\b", receipt) is not None
        case Entry():
            quoted = receipt.partition(": ")[2][:40].rstrip(" …")
            return f" {record.name}" in receipt and quoted in " ".join(record.body.split())
    return any(opening in receipt for opening in openings_of([_text_of(record)]))


def _text_of(record: Record) -> str:
    if isinstance(record, Episode):
        return sentences_of(record.body)
    if isinstance(record, Memory) and record.quote:
        return f"{record.text}\n{record.quote}"
    return record.body if isinstance(record, Entry) else record.text
