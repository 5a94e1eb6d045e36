"""What the search index is built from: each live memory's filing and its stored vectors."""

from collections.abc import Sequence
from typing import NamedTuple

from hippo.store.database import Database
from hippo.store.records import Memory, columns

LIVE = "forgotten_at IS NULL AND superseded_by IS NULL"
FILING = f"""SELECT id, revision, project, date_part('epoch', created_at),
                    source IS NOT DISTINCT FROM 'transcript', vector
             FROM hippo.memories LEFT JOIN hippo.vectors ON memory_id = id AND model = $1 WHERE {LIVE}"""


class Filing(NamedTuple):
    id: int
    revision: int
    project: str | None
    created_at: float
    transcript: bool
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

    async def with_words(self, model: str, ids: Sequence[int]) -> list[tuple[Memory, bytes]]:
        """Those of these memories that are live, each with its word vectors."""
        sql = f"""SELECT {columns(Memory)}, words FROM hippo.memories JOIN hippo.vectors ON memory_id = id
                  WHERE model = $1 AND id = ANY($2) AND memory_id = ANY($2) AND {LIVE}"""
        return [(Memory(*row[:-1]), row[-1]) for row in await self._db.rows(sql, model, ids)]

    async def save(self, model: str, memories: Sequence[Memory], made: Sequence[tuple[bytes, bytes]]) -> None:
        """A memory that has changed since it was read gets no vector: this one may be of its old text."""
        await self._db.rows(
            """INSERT INTO hippo.vectors (memory_id, model, vector, words)
               SELECT id, $1, vector, words
               FROM unnest($2::bigint[], $3::integer[], $4::bytea[], $5::bytea[])
                 AS new(id, revision, vector, words)
               JOIN hippo.memories USING (id, revision) ORDER BY id FOR SHARE OF memories
               ON CONFLICT (memory_id, model)
               DO UPDATE SET vector = EXCLUDED.vector, words = EXCLUDED.words""",
            model,
            [memory.id for memory in memories],
            [memory.revision for memory in memories],
            [vector for vector, _ in made],
            [words for _, words in made],
        )
