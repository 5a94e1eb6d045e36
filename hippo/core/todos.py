"""Make, change and delete todos."""

from dataclasses import replace
from datetime import datetime
from typing import Any

from hippo.core.erasing import erase, erase_traces
from hippo.core.writer import Owner, checked
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.phrases.due import due_in
from hippo.phrases.recurrence import around, repeat_in
from hippo.store.erasing import Erasure
from hippo.store.records import Todo


class Todos(Owner):
    async def add(
        self,
        text: str,
        project: str | None,
        due: datetime | None = None,
        repeat: str | None = None,
        **origin: Any,
    ) -> Todo:
        """`origin` is `created_at`, and a `uid` that makes a retry safe."""
        due, repeat = _recurring(due, repeat, origin.get("created_at") or datetime.now().astimezone())
        text, project = checked(text, "todo"), self._writable(project)
        return await self._store.todos.add(text, project, due, repeat=repeat, **origin)

    async def change(self, todo_id: int, now: datetime | None = None, **changes: Any) -> Todo:
        """Set any of text, due, done and repeat. One that recurs is not done, but moves to its next time."""
        now = now or datetime.now().astimezone()
        async with self._change():
            old = await self._store.todos.lock(todo_id)
            if changes.pop("based_on", old.text) != old.text:
                raise ConflictError("This todo was changed elsewhere since you opened it.")
            todo = replace(old, **changes)
            self._writable(todo.project)
            if changes.get("repeat"):
                due, repeat = _recurring(todo.due, todo.repeat, now)
                todo = replace(todo, due=due, repeat=repeat)
            if not todo.due:
                todo = replace(todo, repeat=None)
            elif todo.repeat and changes.get("done"):
                todo = replace(todo, done=False, due=around(todo.repeat, todo.due, now)[1])
            return await self._store.todos.update(todo)

    async def delete(self, todo_id: int) -> Todo:
        async with self._change():
            return await self._store.todos.delete(todo_id)

    async def purge(self, todo_id: int) -> tuple[Todo | None, Erasure]:
        """Of one that was deleted, only its traces are left to erase."""
        async with self._change():
            try:
                todo = await self._store.todos.get(todo_id)
            except NotFoundError:
                if removed := await erase_traces(self._store, [f"todo:{todo_id}"]):
                    return None, Erasure(removed, [])
                raise
            return todo, await erase(self._store, [todo], self._store.todos.purge(todo_id))


def _recurring(due: datetime | None, words: str | None, now: datetime) -> tuple[datetime | None, str | None]:
    if not words:
        return due, None
    if not (repeat := repeat_in(words)):
        raise InvalidError(f"{words[:80]!r} does not say how often. Write it as in “every 2 weeks”.")
    return due or due_in(repeat, now), repeat
