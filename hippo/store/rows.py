"""Whole rows, as a backup holds them and an import writes them."""

from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from hippo.store.table import Queries, assigning

Row: TypeAlias = dict[str, Any]


class Keyed(NamedTuple):
    name: str
    key: str


TABLES = {
    "project": Keyed("projects", "name"),
    "preference": Keyed("preferences", "key"),
    "entry": Keyed("entries", "uid"),
    "episode": Keyed("episodes", "uid"),
    "memory": Keyed("memories", "uid"),
    "todo": Keyed("todos", "uid"),
    "revision": Keyed("revisions", "uid"),
}
"""By the type of record that each holds, in the order of a backup."""

LEDGERS = {
    "purged": "uid",
    "heard_turns": "digest",
    "followed": "place, name",
    "studies": "project, created_at",
    "purge_marks": "buckets",
}
"""Tables that a backup carries as they are, and the columns by which a restore knows a row again."""


class Rows(Queries):
    """Whole rows of any table in TABLES. The keys of a row to write are column names, never a user's."""

    async def get_many(self, type: str, keys: Sequence[object]) -> dict[Any, Row]:
        table = TABLES[type]
        sql = f"SELECT * FROM hippo.{table.name} WHERE {table.key} = ANY($1)"
        return {row[table.key]: dict(row) for row in await self._db.rows(sql, keys)}

    async def get(self, type: str, key: object) -> Row | None:
        return next(iter((await self.get_many(type, [key])).values()), None)

    async def insert(self, type: str, rows: Sequence[Row]) -> list[Row]:
        """Returns the new rows. A row's `id` is kept if none of these ids is taken."""
        table = TABLES[type].name
        names = [f'"{name}"' for name in rows[0] if name != "id"]
        ids = [row.get("id") for row in rows]
        if await self._are_free(table, ids):
            await self.reserve_ids(type, max(filter(None, ids)))
            names.append("id")
        sql = f"""INSERT INTO hippo.{table} ({", ".join(names)}) SELECT {", ".join(names)}
                  FROM jsonb_populate_recordset(NULL::hippo.{table}, $1) RETURNING *"""
        return [dict(row) for row in await self._db.rows(sql, rows)]

    async def add_if_new(self, table: str, key: str, row: Row) -> None:
        """The row has every column but `id`. Its keys may be anything."""
        names = await self._db.value(
            """SELECT string_agg(quote_ident(attname), ', ') FROM pg_attribute
               WHERE attrelid = $1::text::regclass AND attname <> 'id' AND attnum > 0 AND NOT attisdropped""",
            f"hippo.{table}",
        )
        sql = f"""WITH new AS (SELECT * FROM jsonb_populate_record(NULL::hippo.{table}, $1))
                  INSERT INTO hippo.{table} ({names}) SELECT {names} FROM new
                  WHERE NOT EXISTS (SELECT FROM hippo.{table} WHERE ({key}) = (SELECT {key} FROM new))"""
        await self._db.rows(sql, row)

    async def add_study_change(self, row: Row) -> None:
        """A backup names the study by its time and the memory by its uid, since ids may differ here."""
        await self._db.rows(
            """INSERT INTO hippo.study_changes (study_id, memory_id, action, why)
               SELECT studies.id, memories.id, $3, $4 FROM hippo.studies, hippo.memories
               WHERE studies.created_at = $1 AND uid = $2 AND NOT EXISTS (SELECT FROM hippo.study_changes
                 WHERE (study_id, memory_id, action) = (studies.id, memories.id, $3))""",
            *(row["study"], row["memory"], row["action"], row["why"]),
        )

    async def update(self, type: str, key: object, changes: Row) -> None:
        table = f"hippo.{TABLES[type].name}"
        sql = f"UPDATE {table} SET {assigning(table, changes)} WHERE {TABLES[type].key} = $1"
        await self._db.rows(sql, key, changes)

    async def delete(self, type: str, key: object) -> None:
        await self._db.rows(f"DELETE FROM hippo.{TABLES[type].name} WHERE {TABLES[type].key} = $1", key)

    async def reserve_ids(self, type: str, highest: int) -> None:
        """New rows are numbered above this from now on."""
        await self._db.rows(
            """SELECT setval(sequence, $2)
               FROM CAST(pg_get_serial_sequence($1, 'id') AS regclass) AS sequence
               WHERE COALESCE(pg_sequence_last_value(sequence), 0) < $2""",
            *(f"hippo.{TABLES[type].name}", highest),
        )

    async def _are_free(self, table: str, ids: list[int | None]) -> bool:
        if None in ids or len(set(ids)) < len(ids):
            return False
        return not await self._db.rows(f"SELECT FROM hippo.{table} WHERE id = ANY($1) LIMIT 1", ids)
