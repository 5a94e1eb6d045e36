"""Stores notes and entries, makes and finishes todos, and forgets on request."""

from collections.abc import AsyncIterator
from functools import partial

from hippo.deeds import (
    add_to_entry,
    change_marked,
    change_subject,
    change_todo,
    correct,
    forget,
    forget_listed,
    is_echo,
    is_repeated,
    remind,
    store_note,
    stored_so_far,
    undo_last,
)
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.loop import Mind, Prompt, Receipt, Stop, SubagentStop, Thought, Utterance, listener
from hippo.phrases.deeds import MAX_DEEDS, Deed, Forget, Note, Reminder, deeds_in
from hippo.phrases.requests import EntryLine, MemoryChange, TodoChange, Unclear, Undo, is_assent

WHAT_IT_CAN_DO = (
    "It can take a note, set or finish a reminder, answer a question, and forget or correct a memory."
)


@listener(Prompt, Stop, SubagentStop, stores=True)
async def scribe(event: Utterance, mind: Mind) -> AsyncIterator[Thought]:
    """Act on "Note to self: …", "Remind me to …", "tick that off" and "forget that"."""
    if isinstance(event, Prompt):
        if event.scheduled:
            return
        if (listed := mind.state.pop("to_forget", None)) and is_assent(event.text):
            for thought in await forget_listed(listed, mind):
                yield thought
            return
        if listed and event.replayed and not event.text:
            yield Receipt("Nothing was forgotten, as Hippo was away for your answer. Ask again to go ahead.")
    is_reply = isinstance(event, Stop) and mind.state.get("turn") == mind.turn
    said_before = list(stored_so_far(mind)) if is_reply else []
    parser = partial(deeds_in, by_user=event.speaker == "user")
    for count, deed in enumerate(await mind.parse(parser, event.text)):
        if count == MAX_DEEDS:
            yield Receipt(f"Hippo took the first {MAX_DEEDS} of these. Say the rest in another message.")
            break
        if isinstance(deed, Note | Reminder) and (is_repeated(deed, mind) or is_echo(deed, said_before)):
            continue
        # A subagent may keep what it learnt. What goes, and what is due, is for the session to say.
        if isinstance(event, SubagentStop) and (not isinstance(deed, Note) or deed.replaces):
            continue
        try:
            thoughts = await _carry_out(deed, event, mind)
        except (ConflictError, InvalidError, NotFoundError) as refusal:
            thoughts = [Receipt(f"Nothing changed. {refusal}")]
        for thought in thoughts:
            if isinstance(event, Prompt) or isinstance(thought, Receipt):
                yield thought


async def _carry_out(deed: Deed, event: Utterance, mind: Mind) -> list[Thought]:
    match deed:
        case Note(replaces=int(old)):
            return [await mind.once(partial(correct, old, deed, event, mind))]
        case Note():
            return [await store_note(deed, event, mind)]
        case EntryLine():
            return [await mind.once(partial(add_to_entry, deed, event, mind))]
        case Reminder():
            return [await remind(deed, event, mind)]
        case TodoChange():
            return await change_todo(deed, event, mind)
        case Forget(memory_id):
            return [await forget(memory_id, mind)]
        case MemoryChange(subject=""):
            return await change_marked(deed, event, mind)
        case MemoryChange():
            return await change_subject(deed, event, mind)
        case Undo():
            return await undo_last(deed, event, mind)
        case Unclear(advice):
            return [Receipt(f"Hippo could not do that. {advice or WHAT_IT_CAN_DO}")]
