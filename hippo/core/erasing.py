"""Erase a record with all that was made from it, and say what went and what still holds its words."""

import re
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path

from hippo.core.spooled_hooks import remove_from_hooks
from hippo.files import write_atomically
from hippo.store import Store
from hippo.store.episodes import Episode, texts_in
from hippo.store.erasing import Erasure, openings_of
from hippo.store.records import Entry, Memory, Todo

Record = Memory | Entry | Todo | Episode


async def erase(store: Store, records: Sequence[Record], purge: Awaitable[object]) -> Erasure:
    """Call it inside a change. `purge` deletes the records themselves."""
    uids = [it.uid for it in records]
    made, revisions = await store.purges.dependants(uids)
    await store.purges.mark(uids)
    keys = [it.key.partition("@")[0] for it in records]
    traces = await erase_traces(store, [*keys, *(f"memory:{it}" for it in made)])
    await purge
    await store.purges.erase_made_from(uids)
    removed = _counted({"revisions": revisions, "memories made from it": len(made)}) | traces
    return Erasure(removed, await store.purges.holders([_text_of(it) for it in records]))


async def erase_traces(store: Store, keys: Sequence[str]) -> dict[str, int]:
    trace, state = await store.sessions.erase(keys)
    return _counted({"trace rows": trace, "pieces of session state": state})


def sentences_of(body: dict[str, object]) -> str:
    """A tag or a one-word field is found everywhere."""
    return "\n".join(it for it in texts_in(body | {"tags": []}) if " " in it)


def clear_spool(home: Path, records: Sequence[Record]) -> None:
    """Their receipts go, and their words from any hook that waits."""
    spool = home / "spool"
    for file in (*spool.glob("*.receipt"), *spool.glob("*.warning")):
        with suppress(OSError):
            lines = file.read_text(errors="replace").split("\n")
            others = [line for line in lines if not any(_tells_of(it, line) for it in records)]
            if not others:
                file.unlink()
            elif others != lines:
                write_atomically(file, "\n".join(others))
    remove_from_hooks(home, openings_of([_text_of(it) for it in records]))


def _counted(removed: dict[str, int]) -> dict[str, int]:
    return {sort: count for sort, count in removed.items() if count}


def _tells_of(record: Record, receipt: str) -> bool:
    match record:
        case Memory():
            return f"[m{record.id}]" in receipt
        case Todo():
            return re.search(rf"[Tt]odo {record.id}\b", receipt) is not None
        case Entry():
            quoted = receipt.partition(": ")[2][:40].rstrip(" …")
            return f" {record.name}" in receipt and quoted in " ".join(record.body.split())
    return any(it in receipt for it in openings_of([_text_of(record)]))


def _text_of(record: Record) -> str:
    if isinstance(record, Episode):
        return sentences_of(record.body)
    return record.body if isinstance(record, Entry) else record.text
