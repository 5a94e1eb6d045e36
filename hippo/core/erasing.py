"""Erase a record with all that was made from it, and say what went and what still holds its words."""

import re
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from pathlib import Path

from hippo.store import Store
from hippo.store.episodes import Episode, texts_in
from hippo.store.erasing import Erasure, dependants, holders
from hippo.store.records import Entry, Memory, Todo

Record = Memory | Entry | Todo | Episode


async def erase(store: Store, records: Sequence[Record], purge: Awaitable[object]) -> Erasure:
    """Call it inside a change. `purge` deletes the records themselves."""
    made, revisions = await dependants(store.db, [it.uid for it in records])
    keys = [it.key.partition("@")[0] for it in records]
    trace, state = await store.sessions.erase([*keys, *(f"memory:{it}" for it in made)])
    await purge
    removed = {
        "revisions": revisions,
        "kept turns and automatic diaries": len(made),
        "trace rows": trace,
        "pieces of session state": state,
    }
    texts = [_text_of(it) for it in records]
    return Erasure({sort: count for sort, count in removed.items() if count}, await holders(store.db, texts))


def _text_of(record: Record) -> str:
    if isinstance(record, Episode):
        # A tag or a one-word field is found everywhere.
        return "\n".join(it for it in texts_in(record.body | {"tags": []}) if " " in it)
    return record.body if isinstance(record, Entry) else record.text


def erase_receipts(home: Path, names: Sequence[str]) -> None:
    """Those that wait in this machine's spool to be shown. A receipt names its record, as in `[m12]`."""
    naming = re.compile("|".join(rf"{re.escape(name)}(?!\w)" for name in names))
    for file in (home / "spool").glob("*.receipt"):
        with suppress(OSError):
            if naming.search(file.read_text(errors="replace")):
                file.unlink()
