"""Lines for the user that arise outside a hook, and wait for their next session or prompt."""

from collections.abc import Sequence

from hippo.store.database import Database
from hippo.text import storable


class Notices:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def leave(self, project: str | None, text: str, about: Sequence[str] = ()) -> None:
        """With no project, any session shows it. `about` has the keys of the records that it quotes."""
        sql = "INSERT INTO hippo.notices (project, text, about) VALUES ($1, $2, $3)"
        await self._db.rows(sql, project, storable(text), about)

    async def take(self, project: str | None) -> list[str]:
        """Each is given once, the oldest first."""
        sql = """WITH taken AS (DELETE FROM hippo.notices WHERE project IS NULL OR project = $1 RETURNING *)
                 SELECT text FROM taken ORDER BY id"""
        return [row["text"] for row in await self._db.rows(sql, project)]
