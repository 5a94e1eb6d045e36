"""The todos' routes."""

from dataclasses import asdict, dataclass
from datetime import datetime

from fastapi import APIRouter

from hippo.core.erasing import with_spool_cleared
from hippo.http.parameters import Body, Hippo, Id, Moment, Name, Paging, Seeing, Text, Zone, in_zone
from hippo.http.redactions import has_secret
from hippo.phrases.due import UnclearDateError, schedule_in
from hippo.store.erasing import Erasure
from hippo.store.records import Page, Todo

router = APIRouter(prefix="/api/todos", tags=["todos"])


class NewTodo(Body):
    text: Text
    due: Moment | None = None
    """Left out, it is read from the text, and so is `repeat`."""
    project: str | None = None
    repeat: Name | None = None


class TodoChange(Body):
    text: Text | None = None
    due: Moment | None = None
    done: bool | None = None
    repeat: Name | None = None
    based_on: str | None = None
    """The `text` that the editor last saw. If it has changed since, the answer is 409."""


@dataclass(frozen=True, slots=True)
class SavedTodo(Todo):
    redacted: bool = False
    unclear: str | None = None
    """Why the time in its words could not be read."""


@dataclass(frozen=True, slots=True)
class DeletedTodo(Todo):
    erasure: Erasure | None = None


@dataclass(frozen=True, slots=True)
class GoneTodo:
    id: int
    erasure: Erasure


@router.get("")
async def list_todos(hippo: Hippo, scope: Seeing, window: Paging, done: bool | None = None) -> Page[Todo]:
    """Open todos first, the soonest due on top."""
    return await hippo.store.todos.page(scope, done, **asdict(window))


@router.post("")
async def add_todo(new: NewTodo, hippo: Hippo, zone: Zone) -> SavedTodo:
    now, due, repeat, unclear = datetime.now(zone), in_zone(new.due, zone), new.repeat, None
    if "due" not in new.model_fields_set:
        try:
            due, heard = schedule_in(new.text, now, repeat or "")
            repeat = repeat if "repeat" in new.model_fields_set else heard
        except UnclearDateError as doubt:
            unclear = str(doubt)
    todo = await hippo.core.todos.add(new.text, new.project, due, repeat, created_at=now)
    return SavedTodo(**asdict(todo), redacted=has_secret(new), unclear=unclear)


@router.get("/{id}")
async def read_todo(id: Id, hippo: Hippo) -> Todo:
    return await hippo.store.todos.get(id)


@router.patch("/{id}")
async def change_todo(id: Id, change: TodoChange, hippo: Hippo, zone: Zone) -> SavedTodo:
    """Finishing one that recurs moves it to its next time."""
    clearable = {"due": in_zone(change.due, zone), "repeat": change.repeat}
    changes = change.model_dump(exclude_none=True)
    changes |= {name: value for name, value in clearable.items() if name in change.model_fields_set}
    todo = await hippo.core.todos.change(id, datetime.now(zone), **changes)
    return SavedTodo(**asdict(todo), redacted=has_secret(change))


@router.delete("/{id}")
async def delete_todo(id: Id, hippo: Hippo, purge: bool = False) -> DeletedTodo | GoneTodo:
    """`purge` also erases its revisions and wherever it is quoted, even if it is already deleted."""
    if not purge:
        return DeletedTodo(**asdict(await hippo.core.todos.delete(id)))
    await hippo.reflex.settled()
    todo, erasure = await hippo.core.todos.purge(id)
    if todo is None:
        return GoneTodo(id, erasure)
    return DeletedTodo(**asdict(todo), erasure=with_spool_cleared(hippo.settings.home, [todo], erasure))
