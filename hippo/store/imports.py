"""The list of imports, and the ledger through which each is undone."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from uuid import UUID

from hippo.store.records import SESSION, Page, columns
from hippo.store.rows import Row
from hippo.store.table import Table


@dataclass(frozen=True, slots=True)
class Import:
    id: int
    source: str
    format: str
    started_at: datetime
    finished_at: datetime | None
    undone_at: datetime | None
    added: int
    updated: int


@dataclass(frozen=True, slots=True)
class ImportChange:
    type: str
    key: str
    before: Row | None = None
    digest: str | None = None
    """Of the content as the import left it, to tell whether it has been edited since."""
    memory_id: int | None = None
    episode_id: int | None = None


@dataclass(frozen=True, slots=True)
class ImportedEntry:
    uid: UUID
    name: str


class Imports(Table[Import]):
    table, record, missing = "hippo.imports", Import, "There is no import {}. `hippo imports` lists them."

    async def lock(self) -> None:
        """Until this transaction ends, other imports and undos wait."""
        await self._db.lock("hippo.imports")

    async def get(self, import_id: int) -> Import:
        return await self._get(import_id)

    async def page(self, **window: int) -> Page[Import]:
        return await self._page("TRUE", "id DESC", **window)

    async def unfinished(self, source: str, format: str) -> int | None:
        """Running an interrupted import again continues it, so the two runs are undone as one."""
        condition = "source = $1 AND format = $2 AND finished_at IS NULL AND undone_at IS NULL"
        found = await self._first(f"{condition} ORDER BY id DESC", source, format)
        return found.id if found else None

    async def begin(self, source: str, format: str) -> int:
        return (await self._insert([{"source": source, "format": format}]))[0].id

    async def note(self, import_id: int, changes: Sequence[ImportChange], added: int, updated: int) -> None:
        await self._db.rows(
            f"""WITH counted AS (
                  UPDATE hippo.imports SET added = added + $3, updated = updated + $4 WHERE id = $1)
                INSERT INTO hippo.import_changes (import_id, {columns(ImportChange)})
                SELECT $1, {columns(ImportChange)}
                FROM jsonb_populate_recordset(NULL::hippo.import_changes, $2)""",
            *(import_id, [asdict(change) for change in changes], added, updated),
        )

    async def finish(self, import_id: int) -> None:
        await self._db.rows("UPDATE hippo.imports SET finished_at = NOW() WHERE id = $1", import_id)

    async def entries_from(self, source: str) -> list[ImportedEntry]:
        """Those that imports of this source added, and that are still there."""
        sql = """SELECT uid, name FROM hippo.entries WHERE uid::text IN (
                   SELECT key FROM hippo.import_changes JOIN hippo.imports ON imports.id = import_id
                   WHERE source = $1 AND type = 'entry' AND before IS NULL)
                 ORDER BY name"""
        return await self._db.all(ImportedEntry, sql, source)

    async def twins(self, memories: Sequence[Row]) -> set[UUID]:
        """Those stored, but not by an import: the same words, at the same time or in the same session."""
        twins: set[UUID] = set()
        for shared in (("created_at", "project"), ("session_id",)):
            candidates = [memory for memory in memories if memory[shared[0]]]
            # IS TRUE makes the texts a hash table. As a join, memories of one date would take quadratic time.
            found = await self._db.rows(
                f"""SELECT text, {", ".join(shared)} FROM hippo.memories
                    WHERE {shared[0]} = ANY($1) AND (text IN (SELECT unnest($2::text[]))) IS TRUE
                      AND NOT EXISTS (SELECT FROM hippo.import_changes WHERE key = uid::text)""",
                list({memory[shared[0]] for memory in candidates}),
                [memory["text"] for memory in candidates],
            )
            held = set(map(tuple, found))
            twins |= {row["uid"] for row in candidates if (row["text"], *map(row.get, shared)) in held}
        # A turn that was heard live stays out, even if it has since been replaced or purged.
        turns = [memory for memory in memories if memory["source"] == SESSION]
        words = {turn["uid"]: f"{turn['session_id']}{turn['text']}" for turn in turns}
        sql = """SELECT uid FROM unnest($1::uuid[], $2::text[]) AS turn(uid, words)
                 JOIN hippo.heard_turns ON digest = md5(words)::uuid"""
        return twins | set(await self._db.column(sql, list(words), list(words.values())))

    async def lacking_recallable_rows(self, import_id: int) -> list[UUID]:
        return await self._db.column(
            """SELECT uid FROM hippo.episodes AS episode
               WHERE uid::text IN (SELECT key FROM hippo.import_changes
                                   WHERE import_id = $1 AND type = 'episode')
                 AND NOT EXISTS (SELECT FROM hippo.memories WHERE episode_id = episode.id)""",
            import_id,
        )

    async def note_edit(self, memory: UUID) -> None:
        """A memory that an import added has no digest, which would outlive a purge, until it is edited."""
        sql = "UPDATE hippo.import_changes SET digest = 'edited' WHERE key = $1 AND type = 'memory'"
        await self._db.rows(sql, str(memory))

    async def changes_but_new_memories(self, import_id: int) -> list[ImportChange]:
        """The latest first."""
        sql = f"""SELECT {columns(ImportChange)} FROM hippo.import_changes
                  WHERE import_id = $1 AND (type <> 'memory' OR digest IS NOT NULL) ORDER BY id DESC"""
        return await self._db.all(ImportChange, sql, import_id)

    async def remove_new_memories(self, import_id: int) -> tuple[list[int], int]:
        """Returns the ids of all that were touched, and how many memories proper were removed."""
        new = """SELECT key::uuid FROM hippo.import_changes
                 WHERE import_id = $1 AND type = 'memory' AND digest IS NULL"""
        # Deleting a memory deletes the versions it corrected, so older ones are first led past it.
        unlink = f"""UPDATE hippo.memories AS old SET superseded_by = NULLIF(new.superseded_by, old.id)
                     FROM hippo.memories AS new WHERE old.superseded_by = new.id AND new.uid IN ({new})
                     RETURNING old.id"""
        touched: list[int] = []
        while True:
            unlinked = await self._db.column(unlink, import_id)
            if not unlinked:
                break
            touched += unlinked
        gone = await self._db.column(
            f"""WITH revisions AS (DELETE FROM hippo.revisions WHERE kind = 'memory' AND subject IN ({new}))
                DELETE FROM hippo.memories WHERE uid IN ({new}) AND episode_id IS NULL RETURNING id""",
            import_id,
        )
        return touched + gone, len(gone)

    async def mark_undone(self, import_id: int) -> None:
        await self._db.rows("DELETE FROM hippo.import_changes WHERE import_id = $1", import_id)
        await self._db.rows("UPDATE hippo.imports SET undone_at = NOW() WHERE id = $1", import_id)
