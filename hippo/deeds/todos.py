"""Make, finish and put off todos."""

from datetime import datetime, timedelta
from functools import partial

from hippo import limits
from hippo.deeds.receipts import LISTED, quotation, redaction_notice
from hippo.deeds.this_turn import digests_of, just_heard_of, record
from hippo.errors import InvalidError
from hippo.loop import Mind, Prompt, Receipt, Stop, Thought, Utterance
from hippo.phrases.deeds import (
    Reminder,
    TodoChange,
)
from hippo.phrases.due import UnclearDateError, schedule_in
from hippo.store.records import Todo
from hippo.text import shorten, storable

WHEN = "%a %d %b %Y %H:%M"
SNOOZE = timedelta(hours=1)


async def remind(reminder: Reminder, event: Utterance, mind: Mind) -> Receipt:
    try:
        due, repeat = schedule_in(reminder.text.removesuffix(reminder.when), event.at, reminder.when)
        when = _due(due, repeat, event.at) or ", with no due time" * bool(reminder.when)
    except UnclearDateError as doubt:
        due, repeat, when = None, None, f", with no due time because {doubt}"
    todo = await mind.remind(shorten(reminder.text, limits.MEMORY_CHARACTERS), due, repeat)
    record(mind, event, todo=todo.id, words=digests_of(reminder))
    return Receipt(f"Todo {todo.id}{when}: {quotation(todo)}{redaction_notice(todo.text)}", todo.key)


async def change_todo(change: TodoChange, event: Utterance, mind: Mind) -> list[Thought]:
    receipt = await mind.once(partial(_change, change, event, mind))
    return [receipt] if receipt else []


async def _change(change: TodoChange, event: Utterance, mind: Mind) -> Receipt | None:
    page = await mind.store.todos.page(mind.scope, False, limit=limits.PAGE_ITEMS, offset=0)
    todos = {it.id: it for it in page.items}
    if (meant := change.meant({it.id: it.text for it in page.items})) is None:
        meant = [it for it in await just_heard_of("todo", event, mind) if it in todos]
    if len(meant) != 1:
        listed = "".join(f"\n  todo {it}: {quotation(todos[it])}" for it in (meant or list(todos))[:LISTED])
        which = (
            f"Say which, as in “todo {(meant or list(todos))[0]} is done”:{listed}"
            if todos
            else "None is open here."
        )
        return Receipt(f"No todo was changed. {which}") if change.is_plain or meant else None
    todo, changing = todos[meant[0]], partial(mind.core.todos.change, meant[0], event.at)
    # Claude often confirms what the user did, which must not use up the next time of a recurring todo.
    if isinstance(event, Stop) and mind.state.get("user_changed") == [mind.turn, todo.id, change.action]:
        return None
    if change.action == "finish":
        todo = await changing(done=True)
        said = (
            f"Todo {todo.id} is done{'' if todo.done else ', and next' + _due(todo.due, None, event.at)[1:]}"
        )
    elif change.action == "drop":
        todo, said = await changing(done=True, repeat=None), f"Todo {todo.id} is closed"
    else:
        todo = await _put_off(todo, change.when, event, mind)
        said = f"Todo {todo.id} is put off{_due(todo.due, todo.repeat, event.at)}"
    if isinstance(event, Prompt):
        mind.state["user_changed"] = [mind.turn, meant[0], change.action]
    return Receipt(f"{said}: {quotation(todo)}", todo.key)


async def _put_off(todo: Todo, when: str, event: Utterance, mind: Mind) -> Todo:
    try:
        due, repeat = schedule_in(when, event.at) if when else (event.at + SNOOZE, None)
    except UnclearDateError as doubt:
        raise InvalidError(f"Todo {todo.id} keeps its time, because {doubt}.") from None
    if due is None:
        raise InvalidError(f"Todo {todo.id} keeps its time, because “{storable(when)}” does not say when.")
    if repeat or not todo.repeat:
        return await mind.core.todos.change(todo.id, event.at, due=due, repeat=repeat)
    # Only this time moves. The later ones stay where they are.
    once = await mind.core.todos.add(todo.text, todo.project, due, created_at=event.at)
    await mind.core.todos.change(todo.id, event.at, done=True)
    return once


def _due(due: datetime | None, repeat: str | None, now: datetime) -> str:
    return (
        f", due {due.astimezone(now.tzinfo):{WHEN}}{f' and then {repeat}' if repeat else ''}" if due else ""
    )
