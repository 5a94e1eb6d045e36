"""Erase a record with all that was made from it, and say what went and what still holds its words."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from hippo.core.spooled_hooks import remove_from_hooks
from hippo.files import write_atomically
from hippo.store import Store
from hippo.store.episodes import Episode, texts_in
from hippo.store.erasing import Erasure, openings_of
from hippo.store.memories import changed_ids
from hippo.store.records import Entry, Memory, Todo

Record = Memory | Entry | Todo | Episode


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
    remove_from_hooks(home, openings_of(list(map(_text_of, records))))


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
