"""Stores notes and entries, makes and finishes todos, and forgets on request."""

from collections.abc import AsyncIterator
from functools import partial

from hippo.deeds import forgetting, notes, subjects, this_turn, todos
from hippo.errors import ConflictError, InvalidError, NotFoundError
from hippo.loop import Mind, Prompt, Receipt, Stop, SubagentStop, Thought, Utterance, listener
from hippo.phrases.deeds import MAX_DEEDS, Deed, Note, Reminder, deeds_in
from hippo.phrases.requests import EntryLine, MemoryChange, TodoChange, Unclear, Undo, is_assent
from hippo.text import one_line, storable

WHAT_IT_CAN_DO = (
    "It can take a note, set or finish a reminder, answer a question, and forget or correct a memory."
)


@listener(Prompt, Stop, SubagentStop, stores=True)
async def scribe(event: Utterance, mind: Mind) -> AsyncIterator[Thought]:
    """Act on "Note to self: …", "Remind me to …", "tick that off" and "forget that"."""
    if isinstance(event, Prompt):
        if event.scheduled:
            return
        this_turn.hear_instructions(event, mind)
        listed = mind.state.pop("to_forget", None)
        if isinstance(listed, dict) and is_assent(event.text):
            for thought in await subjects.forget_listed(listed, mind):
                yield thought
            return
        if listed and event.replayed and not event.text:
            yield Receipt("Nothing was forgotten, as Hippo was away for your answer. Ask again to go ahead.")
    is_reply = isinstance(event, Stop) and mind.state.get("turn") == mind.turn
    said_before = list(this_turn.stored_so_far(mind)) if is_reply else []
    parser = partial(deeds_in, by_user=event.speaker == "user")
    for count, deed in enumerate(await mind.parse(parser, event.text)):
        if count == MAX_DEEDS:
            yield Receipt(f"Hippo took the first {MAX_DEEDS} of these. Say the rest in another message.")
            break
        if isinstance(deed, Reminder) and this_turn.is_echo(deed, said_before):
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
    if isinstance(event, Stop):
        for receipt in await notes.quote_rules(event, mind):
            yield receipt
        this_turn.drop_instructions(mind)


async def _carry_out(deed: Deed, event: Utterance, mind: Mind) -> list[Thought]:
    match deed:
        case Note() | EntryLine() | Reminder() if event.off_the_record:
            refusal = Receipt("Nothing was stored, as this turn is off the record.")
            return [refusal] if isinstance(event, Prompt) else []
        case Note(replaces=None):
            receipt = await notes.store_note(deed, event, mind)
            return [receipt] if receipt else []
        case Note() | Reminder() if this_turn.is_repeated(deed, mind):
            return []
        case Unclear(advice):
            return [Receipt(f"Hippo could not do that. {advice or WHAT_IT_CAN_DO}")]
        case _ if mind.dry_run:
            return [Receipt(f"Would {one_line(storable(_plan(deed)), 200)}")]
        case Note(replaces=int(old)):
            return [await mind.once(partial(notes.correct, old, deed, event, mind))]
        case EntryLine():
            return [await mind.once(partial(notes.add_to_entry, deed, event, mind))]
        case Reminder():
            return [await todos.remind(deed, event, mind)]
        case TodoChange():
            receipt = await mind.once(partial(todos.change_todo, deed, event, mind))
            return [receipt] if receipt else []
        case MemoryChange(subject=""):
            return await forgetting.change_marked(deed, event, mind)
        case MemoryChange():
            return await subjects.change_subject(deed, event, mind)
        case Undo():
            return await forgetting.undo_last(deed, event, mind)
    return []


def _plan(deed: Deed) -> str:
    match deed:
        case Note(text, replaces=old):
            return f"correct m{old}: {text}"
        case EntryLine(name, text):
            return f"add to the entry {name}: {text}"
        case Reminder(text):
            return f"make a todo: {text}"
        case MemoryChange("forget", ids) if ids:
            return f"forget m{', m'.join(map(str, ids))}"
        case TodoChange():
            return "change a todo, if one fits those words"
    return "forget or change what that names, if it is stored"
