"""Take back all that one import did."""

from dataclasses import dataclass, field
from datetime import datetime

from hippo.core.writer import Writer
from hippo.errors import ConflictError
from hippo.store import Store
from hippo.store.imports import ImportChange
from hippo.store.rows import Row
from hippo.transfer import merging
from hippo.transfer.batch import overwrite


@dataclass(slots=True)
class Undone:
    id: int
    removed: int = 0
    restored: int = 0
    kept: list[str] = field(default_factory=list)
    """What has been edited since the import, and so was left alone."""


async def undo(writer: Writer, import_id: int) -> Undone:
    store, undone = writer.store, Undone(import_id)
    ledger, rows = store.imports, store.rows
    async with writer.change(entries=True) as memory_ids:
        await ledger.lock()
        if (await ledger.get(import_id)).undone_at:
            raise ConflictError(f"Import {import_id} is already undone.")
        gone, undone.removed = await ledger.remove_new_memories(import_id)
        memory_ids += gone
        for change in await ledger.changes_but_new_memories(import_id):
            row = await rows.get(change.type, change.key)
            if row is None:
                continue
            if merging.digest(change.type, row) != change.digest:
                undone.kept.append(merging.describe(change.type, row))
            elif change.before is None:
                memory_ids += await _remove(store, change, row)
                undone.removed += change.type in merging.COUNTED
            else:
                memory_ids += await overwrite(store, change.type, row, _timed(change.before), "import undone")
                undone.restored += change.type in merging.COUNTED
        await ledger.mark_undone(import_id)
    await writer.projects.refresh()
    return undone


async def _remove(store: Store, change: ImportChange, row: Row) -> list[int]:
    pieces = await store.episodes.derived([row["id"]]) if change.type == "episode" else []
    await store.rows.delete(change.type, change.key)
    return [piece.id for piece in pieces]


def _timed(before: Row) -> Row:
    return before | {name: datetime.fromisoformat(before[name]) for name in ("updated_at",) if name in before}
