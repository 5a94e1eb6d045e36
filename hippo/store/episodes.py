"""Diaries, journal entries and save-states."""

from hippo.store.database import Database


class Episodes:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def merge_project(self, old: str, new: str) -> None:
        await self._db.rows("UPDATE hippo.episodes SET project = $2 WHERE project = $1", old, new)
