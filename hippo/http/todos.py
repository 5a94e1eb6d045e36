"""The todos' routes."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import AfterValidator

from hippo.http.parameters import Body, Hippo, Id, Moment, Name, Paging, Seeing, Text, Zone, in_zone
from hippo.phrases.due import Schedule, read_schedule
from hippo.phrases.zones import stored_zone
from hippo.store.erasing import Erasure
from hippo.store.records import Page, Todo

router = APIRouter(prefix="/api/todos", tags=["todos"])


def _known_zone(name: str) -> str:
    if not stored_zone(name):
        raise ValueError("write a time zone as in Europe/Berlin or +05:30")
    return name


ZoneName = Annotated[Name, AfterValidator(_known_zone)]


class NewTodo(Body):
    text: Text
    due: Moment | None = None
    """Left out, it is read from the text, and so is `repeat`."""
    project: str | None = None
    repeat: Name | None = None
    zone: ZoneName | None = None
    """By whose clock it recurs. Left out, the user's."""


class TodoChange(Body):
    text: Text | None = None
    due: Moment | None = None
    done: bool | None = None
    repeat: Name | None = None
    zone: ZoneName | None = None
    seen_due: Moment | None = None
    """The `due` that was shown when it was ticked. If it has moved on since, nothing changes."""
    based_on: str | None = None
    """The `text` that the editor last saw. If it has changed since, the answer is 409."""


@dataclass(frozen=True, slots=True)
class SavedTodo(Todo):
    redacted: bool = False
    unclear: str | None = None
    """Why the time in its words could not be read."""
    unread: tuple[str, ...] = ()
    """The words that looked like a time and were not read."""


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
    now = datetime.now(stored_zone(new.zone) or zone)
    due, repeat, said = in_zone(new.due, zone), new.repeat, Schedule()
    if due:
        due = due.astimezone(now.tzinfo)
    elif "due" not in new.model_fields_set:
        said = read_schedule(new.text, now, repeat or "")
        due = said.due
        if "repeat" not in new.model_fields_set or (repeat and said.repeat):
            repeat = said.repeat
    todo = await hippo.core.todos.add(new.text, new.project, due, repeat, created_at=now)
    return SavedTodo(**asdict(todo), redacted=new.has_secret(), unclear=said.unclear, unread=said.unread)


@router.get("/{id}")
async def read_todo(id: Id, hippo: Hippo) -> Todo:
    return await hippo.store.todos.get(id)


@router.patch("/{id}")
async def change_todo(id: Id, change: TodoChange, hippo: Hippo, zone: Zone) -> SavedTodo:
    """Finishing one that recurs moves it to its next time. New words move it to the time that they name."""
    changes: dict[str, Any] = change.model_dump(exclude_none=True)
    changes["seen_due"] = in_zone(change.seen_due, zone)
    timing = {"due": in_zone(change.due, zone), "repeat": change.repeat}
    timing = {name: value for name, value in timing.items() if name in change.model_fields_set}
    if change.text and not timing:
        todo, said = await hippo.core.todos.reword(id, datetime.now(zone), **changes)
    else:
        todo, said = await hippo.core.todos.change(id, datetime.now(zone), **(changes | timing)), Schedule()
    return SavedTodo(**asdict(todo), redacted=change.has_secret(), unclear=said.unclear, unread=said.unread)


@router.delete("/{id}")
async def delete_todo(id: Id, hippo: Hippo, purge: bool = False) -> DeletedTodo | GoneTodo:
    """`purge` also erases its revisions and wherever it is quoted, even if it is already deleted."""
    if not purge:
        return DeletedTodo(**asdict(await hippo.core.todos.delete(id)))
    await hippo.reflex.settled()
    standing = await hippo.store.todos.get_many([id])
    erasure = await hippo.finish_purge(*await hippo.core.todos.purge(id))
    return DeletedTodo(**asdict(standing[0]), erasure=erasure) if standing else GoneTodo(id, erasure)
