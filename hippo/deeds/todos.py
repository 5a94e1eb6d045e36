"""Make, finish and put off todos."""

from datetime import datetime, timedelta

from hippo import limits
from hippo.deeds.receipts import LISTED, quotation, redaction_notice
from hippo.deeds.this_turn import digests_of, just_heard_of, record
from hippo.errors import InvalidError
from hippo.loop import Mind, Prompt, Receipt, Stop, Utterance
from hippo.phrases.due import Schedule, names_a_task, read_schedule
from hippo.phrases.notes import Reminder
from hippo.phrases.requests import TodoChange
from hippo.phrases.zones import zone_key
from hippo.store.records import Todo
from hippo.text import shorten, storable

WHEN = "%a %d %b %Y %H:%M"
SNOOZE = timedelta(hours=1)


async def remind(reminder: Reminder, event: Utterance, mind: Mind) -> Receipt:
    said = read_schedule(reminder.text.removesuffix(reminder.when), event.at, reminder.when)
    todo = await mind.remind(shorten(reminder.text, limits.MEMORY_CHARACTERS), said.due, said.repeat)
    when = _when(todo, event.at)
    if said.unclear:
        when += f"{', but' if said.due else ', with no due time because'} {storable(said.unclear)}"
    elif reminder.when and not said.due:
        when = f", with no due time because “{storable(reminder.when)}” does not say when"
    record(mind, event, todo=todo.id, words=digests_of(reminder))
    return Receipt(f"Todo {todo.id}{when}: {quotation(todo)}{redaction_notice(todo.text)}", todo.key)


async def change_todo(change: TodoChange, event: Utterance, mind: Mind) -> Receipt | None:
    if change.number is None and not change.is_named and names_a_task(change.when, event.at):
        # "Remind me tomorrow" puts a todo off, but "remind me tomorrow dentist" asks for a new one.
        return await remind(Reminder(change.when, ""), event, mind)
    page = await mind.store.todos.page(mind.scope, False, limit=limits.PAGE_ITEMS, offset=0)
    todos = {todo.id: todo for todo in page.items}
    meant = change.meant({todo.id: todo.text for todo in page.items})
    if meant is None:
        meant = [todo_id for todo_id in await just_heard_of("todo", event, mind) if todo_id in todos]
    if not meant:
        return _asking_which(page.items) if change.is_plain else None
    if len(meant) > 1:
        return _asking_which([todos[todo_id] for todo_id in meant])
    todo = todos[meant[0]]
    this_change = [mind.turn, todo.id, change.action]
    # Claude often confirms what the user did, which must not use up the next time of a recurring todo.
    if isinstance(event, Stop) and mind.state.get("user_changed") == this_change:
        return None
    if change.action == "finish":
        todo = await mind.core.todos.change(todo.id, event.at, done=True)
        outcome = "is done"
        if todo.due and not todo.done:
            outcome += f", and next due {todo.due.astimezone(event.at.tzinfo):{WHEN}}"
    elif change.action == "drop":
        todo = await mind.core.todos.change(todo.id, event.at, done=True, repeat=None)
        outcome = "is closed"
    else:
        todo = await _put_off(todo, change.when, event, mind)
        outcome = f"is put off{_when(todo, event.at)}"
    if isinstance(event, Prompt):
        mind.state["user_changed"] = this_change
    return Receipt(f"Todo {todo.id} {outcome}: {quotation(todo)}", todo.key)


def _asking_which(todos: list[Todo]) -> Receipt:
    if not todos:
        return Receipt("No todo was changed. None is open here.")
    listed = "".join(f"\n  todo {todo.id}: {quotation(todo)}" for todo in todos[:LISTED])
    return Receipt(f"No todo was changed. Say which, as in “todo {todos[0].id} is done”:{listed}")


async def _put_off(todo: Todo, when: str, event: Utterance, mind: Mind) -> Todo:
    said = read_schedule("", event.at, when) if when else Schedule(event.at + SNOOZE)
    if said.unclear or not said.due:
        cause = said.unclear or f"“{when}” does not say when"
        raise InvalidError(f"Todo {todo.id} keeps its time, because {storable(cause)}.")
    if said.repeat or not todo.repeat:
        timing = {"due": said.due, "repeat": said.repeat, "zone": zone_key(said.due)}
        return await mind.core.todos.change(todo.id, event.at, **timing)
    # Only this time moves. The later ones stay where they are.
    once = await mind.core.todos.add(todo.text, todo.project, said.due, created_at=event.at)
    await mind.core.todos.change(todo.id, event.at, done=True)
    return once


def _when(todo: Todo, now: datetime) -> str:
    if not todo.due:
        return ""
    when = f", due {todo.due.astimezone(now.tzinfo):{WHEN}}"
    if todo.repeat:
        when += f" and then {todo.repeat}"
    if todo.zone and todo.zone != zone_key(now):
        when += f" at {todo.clock} {todo.zone}"
    return when
