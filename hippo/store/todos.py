"""Things to be reminded of."""

from datetime import datetime
from uuid import UUID, uuid4

from hippo.errors import NotFoundError
from hippo.store.database import Database
from hippo.store.erasing import erase_earlier_texts
from hippo.store.records import Page, Scope, Todo, columns, in_scope
from hippo.text import storable

TODO = columns(Todo)


class Todos:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(
        self,
        text: str,
        project: str | None,
        due: datetime | None = None,
        *,
        created_at: datetime | None = None,
        uid: UUID | None = None,
        repeat: str | None = None,
        zone: str | None = None,
        clock: str | None = None,
    ) -> Todo:
        """Adding the same `uid` again returns the first one, which makes a retry safe."""
        [todo] = await self._db.all(
            Todo,
            f"""INSERT INTO hippo.todos (uid, text, project, due, created_at, repeat, zone, clock)
                VALUES ($1, $2, $3, $4, COALESCE($5, NOW()), $6, $7, $8)
                ON CONFLICT (uid) DO UPDATE SET uid = $1 RETURNING {TODO}""",
            *(uid or uuid4(), storable(text), project, due, created_at, repeat, zone, clock),
        )
        return todo

    async def get(self, todo_id: int) -> Todo:
        return await self._only(f"SELECT {TODO} FROM hippo.todos WHERE id = $1", todo_id)

    async def lock(self, todo_id: int) -> Todo:
        return await self._only(f"SELECT {TODO} FROM hippo.todos WHERE id = $1 FOR UPDATE", todo_id)

    async def page(self, scope: Scope, done: bool | None, *, limit: int, offset: int) -> Page[Todo]:
        source = f"hippo.todos WHERE {in_scope(1)} AND ($3::boolean IS NULL OR done = $3)"
        arguments = scope.project, scope.everywhere, done
        return await self._db.page(Todo, source, "done, due, id", *arguments, limit=limit, offset=offset)

    async def due(self, scope: Scope, by: datetime) -> list[Todo]:
        sql = f"SELECT {TODO} FROM hippo.todos WHERE NOT done AND due <= $3 AND {in_scope(1)} ORDER BY due"
        return await self._db.all(Todo, sql, scope.project, scope.everywhere, by)

    async def update(self, todo: Todo) -> Todo:
        sql = f"""UPDATE hippo.todos SET text = $2, due = $3, done = $4, repeat = $5, zone = $6, clock = $7
                  WHERE id = $1 RETURNING {TODO}"""
        recurrence = todo.repeat, todo.zone, todo.clock
        return await self._only(sql, todo.id, storable(todo.text), todo.due, todo.done, *recurrence)

    async def delete(self, todo_id: int) -> Todo:
        return await self._only(f"DELETE FROM hippo.todos WHERE id = $1 RETURNING {TODO}", todo_id)

    async def purge(self, todo_id: int) -> Todo:
        todo = await self.delete(todo_id)
        await erase_earlier_texts(self._db, todo.uid)
        return todo

    async def _only(self, sql: str, todo_id: int, *arguments: object) -> Todo:
        todo = await self._db.one(Todo, sql, todo_id, *arguments)
        if todo is None:
            raise NotFoundError(f"There is no todo {todo_id}.")
        return todo
