"""Earlier versions of records, so that replacing never loses text."""

from typing import Any
from uuid import UUID

from hippo.store.records import Page, Revision
from hippo.store.table import Table
from hippo.text import storable_json


class RevisionTable(Table[Revision]):
    table, record, missing = "hippo.revisions", Revision, "There is no revision {}."

    async def keep(self, kind: str, subject: UUID, body: dict[str, Any], reason: str) -> None:
        row = {"kind": kind, "subject": subject, "body": storable_json(body), "reason": reason}
        await self._insert([row])

    async def get(self, revision_id: int) -> Revision:
        return await self._get(revision_id)

    async def page(self, subject: UUID | None, **window: int) -> Page[Revision]:
        return await self._page("$1::uuid IS NULL OR subject = $1", "id DESC", subject, **window)

    async def erase(self, revision_id: int) -> Revision:
        """With the copy that an import kept of it, in order to be undone."""
        sql = """WITH gone AS (SELECT * FROM hippo.revisions WHERE id = $1),
                 purged AS (INSERT INTO hippo.purged (uid) SELECT uid FROM gone ON CONFLICT DO NOTHING),
                 ledger AS (DELETE FROM hippo.import_changes USING gone
                            WHERE key = subject::text AND before - 'updated_at' <@ body)
                 DELETE FROM hippo.revisions WHERE id = $1"""
        return self._found(await self._returning(sql, revision_id), revision_id)
