"""Take back all that one import did."""

from dataclasses import dataclass, field
from datetime import datetime

from hippo.core.writer import Writer
from hippo.errors import ConflictError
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
                if change.type == "episode":
                    memory_ids += [piece.id for piece in await store.episodes.derived([row["id"]])]
                await rows.delete(change.type, change.key)
                undone.removed += change.type in merging.COUNTED
            else:
                before = dict(change.before)
                if "updated_at" in before:
                    before["updated_at"] = datetime.fromisoformat(before["updated_at"])
                memory_ids += await overwrite(store, change.type, row, before, "import undone")
                undone.restored += change.type in merging.COUNTED
        await ledger.mark_undone(import_id)
    await writer.projects.refresh()
    return undone
