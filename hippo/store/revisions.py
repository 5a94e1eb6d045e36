"""Earlier versions of entries and episodes, so that replacing never loses text."""

from typing import Any
from uuid import UUID

from hippo.store.database import Database
from hippo.store.records import Page, Revision
from hippo.text import storable_json


class Revisions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def keep(self, kind: str, subject: UUID, body: dict[str, Any], reason: str) -> None:
        sql = "INSERT INTO hippo.revisions (kind, subject, body, reason) VALUES ($1, $2, $3, $4)"
        await self._db.rows(sql, kind, subject, storable_json(body), reason)

    async def page(self, subject: UUID | None, *, limit: int, offset: int) -> Page[Revision]:
        source = "hippo.revisions WHERE $1::uuid IS NULL OR subject = $1"
        return await self._db.page(Revision, source, "id DESC", subject, limit=limit, offset=offset)
