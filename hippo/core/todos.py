"""Make, change and delete todos."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Any

from hippo.core.erasing import erase
from hippo.core.writer import Owner, checked
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.phrases.due import Schedule, read_schedule
from hippo.phrases.recurrence import around, shows
from hippo.phrases.zones import stored_zone, zone_key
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
        """It recurs in the zone of `due`. `origin` is `created_at`, and a `uid` that makes a retry safe."""
        timing = _timing(due, repeat, origin.get("created_at") or datetime.now().astimezone())
        text, project = checked(text, "todo"), self._writable(project)
        return await self._store.todos.add(text, project, **timing, **origin)

    async def change(self, todo_id: int, now: datetime | None = None, **changes: Any) -> Todo:
        """Set any of text, due, done, repeat and zone. Done, one that recurs moves to its next time.

        With `seen_due`, nothing changes unless that is still its time, so a tick sent twice is one step.
        """
        now = now or datetime.now().astimezone()
        async with self._change():
            old = await self._store.todos.lock(todo_id)
            if changes.pop("based_on", old.text) != old.text:
                raise ConflictError("This todo was changed elsewhere since you opened it.")
            self._writable(old.project)
            seen_due = changes.pop("seen_due", None)
            if seen_due and old.due and seen_due.timestamp() != old.due.timestamp():
                return old
            todo = _retimed(replace(old, **changes), old, now, needs_due=bool(changes.get("repeat")))
            is_overwritten = _content(todo) != _content(old)
            if todo.repeat and todo.due and changes.get("done"):
                _, next_due = around(todo.repeat, todo.due, now, todo.zone, todo.clock)
                todo = replace(todo, done=False, due=next_due)
            if is_overwritten:
                await self._store.revisions.keep("todo", old.uid, asdict(old), "replaced")
            return await self._store.todos.update(todo)

    async def reword(self, todo_id: int, now: datetime, text: str, **changes: Any) -> tuple[Todo, Schedule]:
        """Change its text. If the new words name another time than the old ones did, it moves there."""
        async with self._change():
            old = await self._store.todos.lock(todo_id)
            before, said = read_schedule(old.text, now), read_schedule(text, now)
            if old.zone and before.due and before.due.tzinfo is now.tzinfo:
                # Its words name no zone, so they are meant in the one where it recurs.
                now = now.astimezone(stored_zone(old.zone))
                before, said = read_schedule(old.text, now), read_schedule(text, now)
            moved = _moved(old, before, said, now)
            if not moved and said.unread == before.unread:
                said = Schedule()
            return await self.change(todo_id, now, text=text, **(moved | changes)), said

    async def delete(self, todo_id: int) -> Todo:
        """It is kept as a revision."""
        async with self._change():
            todo = await self._store.todos.delete(todo_id)
            await self._store.revisions.keep("todo", todo.uid, asdict(todo), "deleted")
            return todo

    async def purge(self, todo_id: int) -> tuple[list[Todo], Erasure]:
        """Returns what there was of it. One that was deleted leaves only its traces and earlier versions."""
        todos = self._store.todos
        async with self._change():
            found = await todos.get_many([todo_id]) or await todos.left_of(todo_id)
            erasure = await erase(self._store, found, [f"todo:{todo_id}"])
            if not found and not erasure.removed:
                raise NotFoundError(f"There is no todo {todo_id}.")
            return found, erasure


def _content(todo: Todo) -> tuple[object, ...]:
    # Times in different zones never compare equal in an hour that the clocks skip or repeat.
    return todo.text, todo.repeat, todo.due and todo.due.timestamp()


def _moved(old: Todo, before: Schedule, said: Schedule, now: datetime) -> dict[str, Any]:
    keeps_its_day = said.day_words == before.day_words
    if not said.due or (keeps_its_day and (said.due, said.repeat) == (before.due, before.repeat)):
        return {}
    if said.repeat or before.repeat:
        return {"due": said.due, "repeat": said.repeat, "zone": zone_key(said.due)}
    if old.due and before.due and keeps_its_day:
        # Only the hour changed, so yesterday's "tomorrow" still means today.
        due = said.due + (old.due.astimezone(now.tzinfo).date() - before.due.date())
        if due > now:
            return {"due": due}
    return {"due": said.due}


def _retimed(todo: Todo, old: Todo, now: datetime, *, needs_due: bool) -> Todo:
    if not todo.repeat or not (todo.due or needs_due):
        return replace(todo, repeat=None, zone=None, clock=None)
    zone = stored_zone(todo.zone) or now.tzinfo
    due = todo.due and todo.due.astimezone(zone)
    timing = _timing(due, todo.repeat, now.astimezone(zone))
    if due and shows(todo.clock, due):
        timing["clock"] = todo.clock
    return replace(todo, **timing)


def _timing(due: datetime | None, often: str | None, now: datetime) -> dict[str, Any]:
    if not often:
        return {"due": due}
    said = read_schedule("", now, often)
    if not said.repeat or not said.due or said.unread:
        cause = said.unclear or f"{often[:80]!r} does not say how often"
        raise InvalidError(f"In `repeat`, {cause}. Write it as in “every 2 weeks”.")
    due = due or said.due
    return {"due": due, "repeat": said.repeat, "zone": zone_key(due), "clock": f"{due:%H:%M}"}
