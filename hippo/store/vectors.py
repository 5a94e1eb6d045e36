"""What the search index is built from: each live memory's filing and its stored vectors."""

from collections.abc import Sequence
from typing import NamedTuple

from hippo.store.database import Database
from hippo.store.records import Memory

LIVE = "forgotten_at IS NULL AND superseded_by IS NULL"
FILING = f"""SELECT id, revision, project, date_part('epoch', created_at), vector
             FROM hippo.memories LEFT JOIN hippo.vectors ON memory_id = id AND model = $1 WHERE {LIVE}"""


class Filing(NamedTuple):
    id: int
    revision: int
    project: str | None
    created_at: float
    vector: bytes | None


class Vectors:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def filings(self, model: str, ids: Sequence[int]) -> list[Filing]:
        """Those of these memories that are live."""
        return list(map(Filing._make, await self._db.rows(f"{FILING} AND id = ANY($2)", model, ids)))

    async def filings_after(self, model: str, last_id: int, limit: int) -> list[Filing]:
        """One page of all live memories, by id."""
        # The bound is given twice, or the join would read the vectors from the first one for each page.
        sql = f"""{FILING.replace("model = $1", "model = $1 AND memory_id > $2")}
                  AND id > $2 ORDER BY id LIMIT $3"""
        return list(map(Filing._make, await self._db.rows(sql, model, last_id, limit)))

    async def revisions(self) -> tuple[list[int], list[int]]:
        """The id of every live memory, and its revision."""
        sql = f"SELECT array_agg(id), array_agg(revision) FROM hippo.memories WHERE {LIVE}"
        [(ids, revisions)] = await self._db.rows(sql)
        return ids or [], revisions or []

    async def save(self, model: str, memories: Sequence[Memory], vectors: Sequence[bytes]) -> None:
        """A memory that has changed since it was read gets no vector: this one may be of its old text."""
        await self._db.rows(
            """INSERT INTO hippo.vectors (memory_id, model, vector)
               SELECT id, $1, vector
               FROM unnest($2::bigint[], $3::integer[], $4::bytea[]) AS new(id, revision, vector)
               JOIN hippo.memories USING (id, revision) ORDER BY id FOR SHARE OF memories
               ON CONFLICT (memory_id, model) DO UPDATE SET vector = EXCLUDED.vector""",
            model,
            [memory.id for memory in memories],
            [memory.revision for memory in memories],
            vectors,
        )
