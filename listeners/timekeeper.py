"""Brings a todo back when it is due, and a note on its day."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import date, datetime, timedelta

from hippo.core.validity import objection
from hippo.loop import Mind, Prompt, Proposal, Receipt, SessionStart, Thought, listener
from hippo.phrases.occasions import spellings_of
from hippo.store.records import Memory
from hippo.text import one_line, shorten

TODOS_AT_ONCE = 20
NOTES_A_DAY = 6


@listener(Prompt, SessionStart)
async def timekeeper(event: Prompt | SessionStart, mind: Mind) -> AsyncIterator[Thought]:
    """Bring up a todo that has come due, what falls today or tomorrow, and today's anniversaries."""
    if event.replayed:
        return
    overdue = [todo.as_of(event.at) for todo in await mind.store.todos.due(mind.scope, event.at)]
    shown = [todo.key for todo in overdue if todo.key in mind.state.get("shown", ())]
    untold = [todo for todo in overdue if not mind.has_said(todo.key) or todo.key not in shown]
    for todo in untold[:TODOS_AT_ONCE]:
        due = f"{(todo.due or event.at).astimezone(event.at.tzinfo):%a %d %b %Y %H:%M}"
        text = f"Reminder, due since {due} (todo {todo.id}): {shorten(todo.text, 400)}"
        # The briefing tells Claude of those that are overdue as a session starts.
        if isinstance(event, Prompt):
            yield Proposal(todo.key, text, reason="it is due", score=2)
        if todo.key not in shown:
            shown.append(todo.key)
            yield Receipt(f"Todo {todo.id} is due, since {due}: {one_line(todo.text, 100)}", todo.key)
    if shown or "shown" in mind.state:
        mind.state["shown"] = shown
    notes = await _notes_for(event.at.date(), mind)
    proposals = [_on_its_day(note, event.at) for note in notes if not objection(note, event.place)]
    for proposal in list(filter(None, proposals))[:NOTES_A_DAY]:
        if not mind.has_said(proposal.key):
            yield proposal


async def _notes_for(today: date, mind: Mind) -> list[Memory]:
    looked_in = [mind.scope.project, today.isoformat(), mind.recall.notes_changed_at]
    if mind.state.get("none_in") == looked_in:
        return []
    days = [*spellings_of(today), (today + timedelta(days=1)).isoformat()]
    notes = [note for note in await mind.store.memories.speaking_of(mind.scope, days, 100) if not note.quiet]
    mind.state["none_in"] = None if notes else looked_in
    return notes


def _on_its_day(note: Memory, now: datetime) -> Proposal | None:
    today, tomorrow = now.date(), now.date() + timedelta(days=1)
    is_new = note.created_at.astimezone(now.tzinfo).date() >= today
    if tomorrow.isoformat() in note.days:
        occasion = f"that is tomorrow, {tomorrow:%a %d %b}"
    elif today.isoformat() not in note.days:
        occasion = "today is the anniversary: be gentle, and mention it only if it fits"
    elif is_new:
        return None
    else:
        occasion = f"that is today, {today:%a %d %b}"
    text = f"({occasion}) {shorten(note.text, 300)}"
    # Even the session that made it needs to be told that the day has come.
    memory = note if is_new else replace(note, session_id=None)
    return Proposal(f"day:{note.id}@{today}", text, "its day has come", 1.5, memory, covers=(note.key,))
