"""Things to be reminded of."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from hippo.store.records import Page, Scope, Todo, in_scope
from hippo.store.table import Table
from hippo.text import storable


class TodoTable(Table[Todo]):
    table, record, missing = "hippo.todos", Todo, "There is no todo {}."

    async def add(self, text: str, project: str | None, due: datetime | None = None, **fields: Any) -> Todo:
        """Adding the same `uid` again returns the first one, which makes a retry safe."""
        row = {name: value for name, value in fields.items() if value is not None}
        row |= {"text": storable(text), "project": project, "due": due}
        return (await self._insert([row], "ON CONFLICT (uid) DO UPDATE SET uid = EXCLUDED.uid"))[0]

    async def get(self, todo_id: int) -> Todo:
        return await self._get(todo_id)

    async def lock(self, todo_id: int) -> Todo:
        return await self._get(todo_id, "FOR UPDATE")

    async def page(self, scope: Scope, done: bool | None, **window: int) -> Page[Todo]:
        condition = f"{in_scope(1)} AND ($3::boolean IS NULL OR done = $3)"
        return await self._page(condition, "done, due, id", *scope.seen, done, **window)

    async def due(self, scope: Scope, by: datetime) -> list[Todo]:
        return await self._where(f"NOT done AND due <= $3 AND {in_scope(1)} ORDER BY due", *scope.seen, by)

    async def update(self, todo: Todo) -> Todo:
        return await self._update(todo.id, asdict(todo) | {"text": storable(todo.text)})

    async def delete(self, todo_id: int) -> Todo:
        return await self._delete(todo_id)

    async def left_of(self, todo_id: int) -> list[Todo]:
        """The earlier versions of one that has been deleted."""
        is_gone = "uid NOT IN (SELECT uid FROM hippo.todos)"
        return await self._kept(f"kept_as = 'todo' AND id = $1 AND {is_gone}", todo_id)
