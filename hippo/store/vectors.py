"""What the search index is built from: each live memory's and entry's filing, and its stored vectors.

An entry stands in as a memory whose id is the negative of its own, and whose tags are its names.
"""

from collections.abc import Sequence
from typing import NamedTuple

from hippo.store.memories import LIVE, MEMORY
from hippo.store.records import Memory, memory_in
from hippo.store.table import Queries

# Notes were chosen to be kept, and diaries retell a session. What is quiet is seen only by a search.
# An instruction file's lines come only at a tool step, and past sessions have a matching of their own.
NOTE, DIARY, QUIET, INSTRUCTION, SESSION = range(5)

TIER = f"""CASE WHEN quiet THEN {QUIET} WHEN source = 'instructions' THEN {INSTRUCTION}
                WHEN source = 'session' THEN {SESSION}
                WHEN source IS DISTINCT FROM 'diary' OR episode_id IS NULL THEN {NOTE}
                WHEN starts_with(text, 'Diary (automatic): ') THEN {QUIET} ELSE {DIARY} END"""
FILING = f"id, revision, project, date_part('epoch', created_at), {TIER}, vector"
# Any change to a row changes its xmin.
ENTRIES = """(SELECT id, uid, left(body, 20000) AS text, updated_at AS created_at, project, quiet,
                     name || aliases AS tags, (xmin::text::bigint % 2147483647)::integer AS revision
              FROM hippo.entries) AS entries"""
AS_MEMORY = """-id AS id, uid, text, created_at, project, tags, NULL AS speaker, 'entry' AS source,
               NULL AS session_id, NULL::bigint AS superseded_by, NULL::timestamptz AS forgotten_at,
               NULL::bigint AS episode_id, entries.revision"""
ENTRY_VECTORS = "hippo.entry_vectors ON entry_id = id AND made_of = revision AND model = $1"


class Filing(NamedTuple):
    id: int
    revision: int
    project: str | None
    created_at: float
    tier: int
    vector: bytes | None


class Vectors(Queries):
    async def filings(self, model: str, ids: Sequence[int]) -> list[Filing]:
        """Those of these that are live."""
        sql = f"""SELECT {FILING} FROM hippo.memories LEFT JOIN hippo.vectors ON memory_id = id AND model = $1
                  WHERE {LIVE} AND id = ANY($2)
                  UNION ALL SELECT -id, revision, project, date_part('epoch', created_at),
                    CASE WHEN quiet THEN {QUIET} ELSE {NOTE} END, vector
                  FROM {ENTRIES} LEFT JOIN {ENTRY_VECTORS} WHERE id = ANY($3)"""
        return list(map(Filing._make, await self._db.rows(sql, model, ids, _entry_ids(ids))))

    async def filings_after(self, model: str, last_id: int, limit: int) -> list[Filing]:
        """One page of all live memories, by id."""
        # The bound is given twice, or the join would read the vectors from the first one for each page.
        sql = f"""SELECT {FILING} FROM hippo.memories
                  LEFT JOIN hippo.vectors ON memory_id = id AND model = $1 AND memory_id > $2
                  WHERE {LIVE} AND id > $2 ORDER BY id LIMIT $3"""
        return list(map(Filing._make, await self._db.rows(sql, model, last_id, limit)))

    async def revisions(self) -> tuple[list[int], list[int]]:
        """The id of every live memory, and its revision."""
        sql = f"SELECT array_agg(id), array_agg(revision) FROM hippo.memories WHERE {LIVE}"
        [(ids, revisions)] = await self._db.rows(sql)
        return ids or [], revisions or []

    async def entry_revisions(self) -> tuple[list[int], list[int]]:
        [(ids, revisions)] = await self._db.rows(f"SELECT array_agg(-id), array_agg(revision) FROM {ENTRIES}")
        return ids or [], revisions or []

    async def to_embed(self, ids: Sequence[int]) -> list[Memory]:
        memories = await self._db.all(Memory, f"SELECT {MEMORY} FROM hippo.memories WHERE id = ANY($1)", ids)
        sql = f"SELECT {AS_MEMORY} FROM {ENTRIES} WHERE id = ANY($1)"
        return memories + await self._db.all(Memory, sql, _entry_ids(ids))

    async def with_words(self, model: str, ids: Sequence[int]) -> list[tuple[Memory, bytes]]:
        """Those of these that are live, each with its word vectors."""
        sql = f"""SELECT {MEMORY}, words FROM hippo.memories JOIN hippo.vectors ON memory_id = id
                  WHERE model = $1 AND id = ANY($2) AND memory_id = ANY($2) AND {LIVE}"""
        rows = await self._db.rows(sql, model, ids)
        entry_ids = _entry_ids(ids)
        if entry_ids:
            sql = f"SELECT {AS_MEMORY}, words FROM {ENTRIES} JOIN {ENTRY_VECTORS} WHERE id = ANY($2)"
            rows += await self._db.rows(sql, model, entry_ids)
        return [(memory_in(row), row[-1]) for row in rows]

    async def save(self, model: str, memories: Sequence[Memory], made: Sequence[tuple[bytes, bytes]]) -> None:
        """A memory that has changed since it was read gets no vector: this one may be of its old text."""
        await self._db.rows(
            """WITH new(id, revision, vector, words) AS (
                 SELECT * FROM unnest($2::bigint[], $3::integer[], $4::bytea[], $5::bytea[])),
               of_entries AS (
                 INSERT INTO hippo.entry_vectors (entry_id, model, made_of, vector, words)
                 SELECT entries.id, $1, revision, vector, words
                 FROM new JOIN hippo.entries ON entries.id = -new.id ORDER BY 1 FOR KEY SHARE OF entries
                 ON CONFLICT (entry_id, model)
                 DO UPDATE SET made_of = EXCLUDED.made_of, vector = EXCLUDED.vector, words = EXCLUDED.words)
               INSERT INTO hippo.vectors (memory_id, model, vector, words)
               SELECT id, $1, vector, words
               FROM new JOIN hippo.memories USING (id, revision) ORDER BY id FOR SHARE OF memories
               ON CONFLICT (memory_id, model)
               DO UPDATE SET vector = EXCLUDED.vector, words = EXCLUDED.words""",
            model,
            [memory.id for memory in memories],
            [memory.revision for memory in memories],
            [vector for vector, _ in made],
            [words for _, words in made],
        )


def _entry_ids(ids: Sequence[int]) -> list[int]:
    return [-one for one in ids if one < 0]
