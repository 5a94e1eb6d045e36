"""The memories that Claude Code's memory files became, and the entries that imports made of those files."""

from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from hippo.store.database import Database
from hippo.store.entries import ENTRY, name_key
from hippo.store.memories import MEMORY
from hippo.store.overheard import CLAUDE_MEMORY
from hippo.store.records import Entry, Memory, memory_in
from hippo.store.revisions import Revisions


class Followed:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def lock(self) -> None:
        await self._db.rows("SELECT pg_advisory_xact_lock(hashtext('hippo.claude-memory'))")

    async def latest(self, uid: UUID) -> Memory | None:
        return (await self.latest_of([uid])).get(uid)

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

    async def with_text(self, project: str | None, text: str) -> Memory | None:
        """As another machine's copy of the file brought it, or this one's before a project was renamed."""
        sql = f"""SELECT {MEMORY} FROM hippo.memories WHERE project = $1
                  AND source = '{CLAUDE_MEMORY}' AND text = $2 ORDER BY id DESC LIMIT 1"""
        return await self._db.one(Memory, sql, project, text)

    async def holds(self, project: str | None, body: str) -> bool:
        """Whether a note with this body is a file that is followed already."""
        sql = f"""SELECT FROM hippo.memories WHERE project = $1 AND source = '{CLAUDE_MEMORY}'
                  AND ($2 = text OR starts_with($2, text || E'\\n\\nmetadata:')
                       OR starts_with($2, text || E'\\n\\noriginSessionId:')) LIMIT 1"""
        return bool(await self._db.rows(sql, project, body))

    async def give_way(self, memory: Memory, note: Memory) -> None:
        await self._db.rows("UPDATE hippo.memories SET superseded_by = $2 WHERE id = $1", memory.id, note.id)

    async def imported_entry(self, title: str, project: str | None, text: str) -> Entry | None:
        sql = f"""SELECT {ENTRY} FROM hippo.entries
                  WHERE (name_key = $1 AND project = $2
                         OR starts_with(body, $3) AND (project = $2 OR project IS NULL AND name_key = $1))
                    AND uid::text IN (SELECT key FROM hippo.import_changes WHERE type = 'entry') LIMIT 1"""
        return await self._db.one(Entry, sql, name_key(title), project, text)

    async def was_deleted_as_entry(self, title: str, project: str | None, text: str) -> bool:
        sql = """SELECT FROM hippo.revisions WHERE kind = 'entry' AND reason = 'deleted'
                 AND body ->> 'name' = $1 AND body ->> 'project' = $2 AND starts_with(body ->> 'body', $3)"""
        return bool(await self._db.rows(sql, title, project, text))

    async def retire(self, entry: Entry) -> None:
        await Revisions(self._db).keep("entry", entry.uid, asdict(entry), "its file is now followed")
        await self._db.rows("DELETE FROM hippo.entries WHERE id = $1", entry.id)
