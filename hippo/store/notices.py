"""Lines for the user that arise outside a hook, and wait for their next session or prompt."""

from collections.abc import Sequence
from dataclasses import dataclass

from hippo.store.table import Queries
from hippo.text import storable

STANDING = "standing"


@dataclass(frozen=True, slots=True)
class Notice:
    text: str
    about: list[str]


class Notices(Queries):
    async def leave(self, project: str | None, text: str, about: Sequence[str] = ()) -> None:
        """With no project, any session shows it. `about` has the keys of the records that it quotes."""
        sql = "INSERT INTO hippo.notices (project, text, about) VALUES ($1, $2, $3)"
        await self._db.rows(sql, project, storable(text), about)

    async def drop(self, *keys: str) -> None:
        await self._db.rows("DELETE FROM hippo.notices WHERE about && $1::text[]", keys)

    async def stand(self, key: str, text: str | None) -> None:
        """A line for every session's start, until this is called again with that key. None withdraws it."""
        sql = """WITH withdrawn AS (DELETE FROM hippo.notices WHERE about = $1)
                 INSERT INTO hippo.notices (text, about) SELECT $2, $1 WHERE $2::text IS NOT NULL"""
        await self._db.rows(sql, [STANDING, key], text)

    async def take(self, project: str | None, *, with_standing: bool = False) -> list[Notice]:
        """Each that was left is given once, the oldest first."""
        sql = f"""WITH taken AS (
                    DELETE FROM hippo.notices
                    WHERE (project IS NULL OR project = $1) AND '{STANDING}' <> ALL(about) RETURNING *)
                  SELECT text, about FROM (
                    TABLE taken UNION ALL SELECT * FROM hippo.notices WHERE $2 AND '{STANDING}' = ANY(about)
                  ) AS shown ORDER BY id"""
        return await self._db.all(Notice, sql, project, with_standing)
