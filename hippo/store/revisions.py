"""Earlier versions of entries and episodes, so that replacing never loses text."""

from typing import Any
from uuid import UUID

from hippo.errors import NotFoundError
from hippo.store.database import Database
from hippo.store.records import Page, Revision, columns
from hippo.text import storable_json


class Revisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def keep(self, kind: str, subject: UUID, body: dict[str, Any], reason: str) -> None:
        sql = "INSERT INTO hippo.revisions (kind, subject, body, reason) VALUES ($1, $2, $3, $4)"
        await self._db.rows(sql, kind, subject, storable_json(body), reason)

    async def get(self, revision_id: int) -> Revision:
        sql = f"SELECT {columns(Revision)} FROM hippo.revisions WHERE id = $1"
        return _found(await self._db.one(Revision, sql, revision_id), revision_id)

    async def page(self, subject: UUID | None, *, limit: int, offset: int) -> Page[Revision]:
        source = "hippo.revisions WHERE $1::uuid IS NULL OR subject = $1"
        return await self._db.page(Revision, source, "id DESC", subject, limit=limit, offset=offset)

    async def erase(self, revision_id: int) -> Revision:
        """With the copy that an import kept of it, in order to be undone."""
        sql = f"""WITH gone AS (DELETE FROM hippo.revisions WHERE id = $1 RETURNING *),
                  purged AS (INSERT INTO hippo.purged (uid) SELECT uid FROM gone ON CONFLICT DO NOTHING),
                  ledger AS (DELETE FROM hippo.import_changes USING gone
                             WHERE key = subject::text AND before - 'updated_at' <@ body)
                  SELECT {columns(Revision)} FROM gone"""
        return _found(await self._db.one(Revision, sql, revision_id), revision_id)


def _found(revision: Revision | None, revision_id: int) -> Revision:
    if revision is None:
        raise NotFoundError(f"There is no revision {revision_id}.")
    return revision
