"""The ledger that says what memory each followed file became. It holds digests, and outlives a purge."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from datetime import date
from importlib import import_module
from typing import Literal
from uuid import UUID

from hippo.store.memories import IS_NOTE, LIVE, MEMORY, MemoryQueries
from hippo.store.records import Memory, Scope, columns, in_scope, memory_in

MEMORY_FILE = "claude-memory"
INSTRUCTIONS = "instructions"
"""The sources of followed memories."""
UNKNOWN_PLACE = "?"
MOST_NOTES = 5_000
PAGE_NOTES = 100


@dataclass(slots=True)
class LedgerLine:
    place: str
    name: str
    project: str | None
    digest: str = ""
    parts: list[str] = field(default_factory=list)
    """Of each paragraph and sentence that the file has ever held."""
    memory: UUID | None = None
    state: Literal["held", "twin", "gone", "forgotten"] = "held"
    """A twin adds nothing to a note, which stands for it. A file that is gone may have been forgotten."""

    @property
    def is_there(self) -> bool:
        return self.state in ("held", "twin")


def place_of_instructions(project: str) -> str:
    """One for all of a project's checkouts: the latest to be listed counts."""
    return f"{INSTRUCTIONS}:{project}"


class Followed(MemoryQueries):
    async def lock(self) -> None:
        await self._db.lock("hippo.followed")

    async def lines(self, place: str, project: str) -> list[LedgerLine]:
        sql = f"""SELECT {columns(LedgerLine)} FROM hippo.followed
                  WHERE place = $1 OR project = $2 OR project IS NULL"""
        return await self._db.all(LedgerLine, sql, place, project)

    async def replace(self, old: Sequence[LedgerLine], new: Sequence[LedgerLine]) -> None:
        sql = """DELETE FROM hippo.followed
                 WHERE (place, name) IN (SELECT * FROM unnest($1::text[], $2::text[]))"""
        await self._db.rows(sql, [line.place for line in old], [line.name for line in old])
        sql = "INSERT INTO hippo.followed SELECT * FROM jsonb_populate_recordset(NULL::hippo.followed, $1)"
        await self._db.rows(sql, [asdict(line) for line in new])

    async def latest_of(self, uids: Sequence[UUID]) -> dict[UUID, Memory]:
        """The version that stands last for each. One that was purged has none."""
        rows = await self._db.rows(
            f"""WITH RECURSIVE chain(first, link, next) AS (
                  SELECT uid, id, superseded_by FROM hippo.memories WHERE uid = ANY($1)
                  UNION SELECT first, id, superseded_by FROM hippo.memories JOIN chain ON id = next)
                SELECT first, {MEMORY} FROM hippo.memories JOIN chain ON id = link WHERE next IS NULL""",
            uids,
        )
        return {row[0]: memory_in(row) for row in rows}

    async def with_text(self, project: str, text: str) -> Memory | None:
        """Another machine's copy of a file may be any of its versions."""
        condition = f"project = $1 AND source = '{MEMORY_FILE}' AND text = $2 ORDER BY id DESC LIMIT 1"
        return await self._first(condition, project, text)

    async def notes(self, project: str) -> list[Memory]:
        """The project's own in their latest versions, forgotten or not, the newest first."""
        return await self._notes(project, "superseded_by IS NULL")

    async def rules(self, project: str) -> list[Memory]:
        return await self._notes(project, f"{LIVE} AND kind = 'rule'")

    async def tied_to_checkout(self, project: str) -> list[Memory]:
        """The live notes that may name a file or folder, were written on a branch, or wait to be shared."""
        may_name_a_file = """text ~ '/|[.][a-z]|file' OR "when" ?| '{paths,commands,before}'"""
        is_tied = f"{may_name_a_file} OR COALESCE(folder, written_on) IS NOT NULL OR checkout ? 'to_share'"
        return await self._notes(project, f"{LIVE} AND ({is_tied})")

    async def _notes(self, project: str, condition: str) -> list[Memory]:
        """A page at a time, so that hooks are answered in between."""
        page = f"project = $1 AND {IS_NOTE} AND {condition} AND id < $2 ORDER BY id DESC LIMIT {PAGE_NOTES}"
        notes = latest = await self._where(page, project, 2**63 - 1)
        while len(latest) == PAGE_NOTES and len(notes) < MOST_NOTES:
            latest = await self._where(page, project, latest[-1].id)
            notes = notes + latest
        return notes

    async def in_doubt(self, scope: Scope, today: date) -> list[Memory]:
        """The live notes that may need a look, the newest first."""
        doubt = "until < $3 OR concern IS NOT NULL OR checkout ?| '{missing,abandoned}'"
        condition = f"{LIVE} AND {in_scope(1)} AND {IS_NOTE} AND ({doubt}) ORDER BY id DESC"
        return await self._where(condition, *scope.seen, today)

    async def after_merge(self, old: str, new: str) -> None:
        await self.lock()
        sql = """UPDATE hippo.followed AS line SET place = $2 WHERE place = $1
                 AND NOT EXISTS (SELECT FROM hippo.followed WHERE place = $2 AND name = line.name)"""
        await self._db.rows(sql, place_of_instructions(old), place_of_instructions(new))
        await self._db.rows("DELETE FROM hippo.followed WHERE place = $1", place_of_instructions(old))
        await self._join_copies()

    async def after_restore(self) -> None:
        """An old backup has its ledgers in the preferences, and any may hold files that were read again."""
        await self._db.rows(import_module("hippo.migrations.versions.0008_followed_files").LEDGERS)
        await self._join_copies()

    async def _join_copies(self) -> None:
        """A file that was followed twice is one memory: the one that the user has dealt with, if any."""
        await self._db.rows(
            f"""UPDATE hippo.memories SET superseded_by = kept FROM (
                  SELECT id AS copy, first_value(id) OVER (
                    PARTITION BY project, source, text, folder ORDER BY edited DESC, forgotten_at, id) AS kept
                  FROM hippo.memories WHERE superseded_by IS NULL
                  AND source IN ('{MEMORY_FILE}', '{INSTRUCTIONS}')) AS copies
                WHERE id = copy AND id <> kept AND NOT edited AND {LIVE}"""
        )

    async def holds(self, project: str | None, body: str) -> bool:
        """Whether a note with this body is a file that is followed already. Its properties may follow."""
        sql = f"""SELECT FROM hippo.memories WHERE project = $1 AND source = '{MEMORY_FILE}'
                  AND starts_with($2, text) AND substr($2, length(text) + 1) ~ '^(\\n\\n\\w+:|$)' LIMIT 1"""
        return bool(await self._db.rows(sql, project, body))
