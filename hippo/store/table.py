"""What the store's parts share: a database, and the statements that are the same for every table."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Generic
from uuid import UUID

from hippo.errors import NotFoundError
from hippo.store.database import Database, Record
from hippo.store.records import Page, columns


class Queries:
    def __init__(self, db: Database) -> None:
        self._db = db


class Table(Queries, Generic[Record]):
    """The keys of a row to write are column names, and never a user's."""

    table: str
    record: type[Record]
    missing = "There is no record {}."

    async def get_many(self, ids: Sequence[int]) -> list[Record]:
        """Those that exist, in no set order."""
        return await self._where("id = ANY($1)", ids) if ids else []

    async def by_uid(self, uid: UUID) -> Record | None:
        return await self._first("uid = $1", uid)

    @cached_property
    def _columns(self) -> str:
        return columns(self.record)

    async def _where(self, condition: str, *arguments: object) -> list[Record]:
        sql = f"SELECT {self._columns} FROM {self.table} WHERE {condition}"
        return await self._db.all(self.record, sql, *arguments)

    async def _first(self, condition: str, *arguments: object) -> Record | None:
        return next(iter(await self._where(condition, *arguments)), None)

    async def _get(self, row_id: int, locking: str = "") -> Record:
        return self._found(await self._where(f"id = $1 {locking}", row_id), row_id)

    async def _page(self, condition: str, order: str, *arguments: object, **window: int) -> Page[Record]:
        source = f"{self.table} WHERE {condition}"
        return await self._db.page(self.record, source, order, *arguments, **window)

    async def _kept(self, condition: str, *arguments: object) -> list[Record]:
        """Earlier versions, the latest first. The first release's revisions have no `quiet`."""
        sql = f"""SELECT {self._columns} FROM
                    (SELECT id, kind, subject, reason, body FROM hippo.revisions)
                    AS revision(place, kept_as, subject, reason, copy),
                    jsonb_populate_record(NULL::{self.table}, '{{"quiet": false}}' || copy)
                  WHERE {condition} ORDER BY place DESC"""
        return await self._db.all(self.record, sql, *arguments)

    async def _insert(self, rows: Sequence[Mapping[str, Any]], on_conflict: str = "") -> list[Record]:
        if not rows:
            return []
        sql = f"""INSERT INTO {self.table} ({names_in(rows[0])})
                  SELECT {names_in(rows[0])} FROM jsonb_populate_recordset(NULL::{self.table}, $1)"""
        return await self._returning(f"{sql} {on_conflict}", rows)

    async def _update(self, row_id: int, changes: Mapping[str, Any]) -> Record:
        sql = f"UPDATE {self.table} SET {assigning(self.table, changes)} WHERE id = $1"
        return self._found(await self._returning(sql, row_id, changes), row_id)

    async def _delete(self, row_id: int) -> Record:
        return self._found(await self._returning(f"DELETE FROM {self.table} WHERE id = $1", row_id), row_id)

    async def _returning(self, statement: str, *arguments: object) -> list[Record]:
        return await self._db.all(self.record, f"{statement} RETURNING {self._columns}", *arguments)

    def _found(self, records: list[Record], row_id: int) -> Record:
        if not records:
            raise NotFoundError(self.missing.format(row_id))
        return records[0]


def names_in(row: Mapping[str, Any]) -> str:
    return ", ".join(f'"{name}"' for name in row)


def assigning(table: str, changes: Mapping[str, Any]) -> str:
    """What follows SET. Pass `changes` as the second parameter."""
    names = names_in(changes)
    return f"({names}) = (SELECT {names} FROM jsonb_populate_record(NULL::{table}, $2))"
