"""Store and correct notes, and add to entries."""

from dataclasses import replace
from functools import partial
from typing import Any

from hippo import limits
from hippo.core.users_words import quote_for
from hippo.deeds.forgetting import visible_memory
from hippo.deeds.receipts import (
    QUOTED_CHARACTERS,
    changed,
    is_users,
    its_triggers,
    noted,
    quotation,
    redaction_notice,
    standing_of,
)
from hippo.deeds.repeats import LIMITS, is_limited, outgrows, overturns, related_to, repeats, twins_elsewhere
from hippo.deeds.this_turn import digests_of, is_avoided, record, stored_so_far
from hippo.errors import InvalidError
from hippo.loop import Event, Mind, Prompt, Receipt, Utterance
from hippo.phrases.notes import Note, reach_of
from hippo.phrases.prohibitions import forbidden_clauses
from hippo.phrases.reach import Reach, is_order, with_its_place
from hippo.phrases.requests import EntryLine
from hippo.phrases.trigger_lines import within_limits
from hippo.phrases.triggers import When, kind_of
from hippo.store.records import Author, Memory, NewMemory
from hippo.text import one_line, shorten, storable, storable_under

NOT_CLAUDES_TO_CHANGE = "That holds in every project, so only your own words change it."


async def store_note(note: Note, event: Event, mind: Mind) -> Receipt | None:
    """None if it only repeats what this turn has stored."""
    new, remarks = await _as_heard(note, event, mind)
    if mind.dry_run:
        planned = replace(new, text=storable(new.text), kind=new.settled_kind)
        triggers = redaction_notice(planned.text) + storable(its_triggers(planned))
        return Receipt(f"Would note: {quotation(planned)} ({standing_of(planned)}){triggers}{remarks}")
    new = replace(new, text=storable(new.text), uid=mind.next_uid("store a memory"))
    return await mind.once(partial(_store, new, note, remarks, event, mind))


async def _as_heard(note: Note, event: Event, mind: Mind) -> tuple[NewMemory, str]:
    """The note with its speaker's standing and its limits, and what its receipt must add."""
    is_worded_as_rule = kind_of(note.text) == "rule" or bool(forbidden_clauses(note.text))
    could_be_rule = note.kind == "rule" or (not note.kind and (is_worded_as_rule or is_order(note.text)))
    quote = None
    if not isinstance(event, Prompt) and (could_be_rule or "before" in note.when):
        quote = quote_for(note.text, mind.state.get("instructions", []))
    reach = reach_of(note, event.at.date(), event.branch, by_user=isinstance(event, Prompt), quote=quote)
    is_users_rule = quote or (isinstance(event, Prompt) and (is_worded_as_rule or reach != Reach()))
    # A limit that could not be read stays in the text, so that nothing is lost.
    text = with_its_place(note.text, note.beside) if reach == Reach() else note.text
    if reach.unread and note.limits:
        text += f"\n{reach.unread}"
    new = await mind.new_note(
        shorten(text, limits.MEMORY_CHARACTERS),
        everywhere=note.everywhere,
        kind="rule" if could_be_rule and is_users_rule else note.kind,
        when=note.when,
        quiet=note.quiet or (not isinstance(event, Prompt) and is_avoided(note.text, mind)),
        quote=quote,
        until=reach.until,
        for_session=event.session_id if reach.is_for_session else None,
        branch=reach.branch,
        folder=reach.folder,
    )
    remarks = ""
    if len(text) > limits.MEMORY_CHARACTERS:
        remarks += f" It was cut to the limit of {limits.MEMORY_CHARACTERS:,} characters."
    if not note.has_all_triggers:
        remarks += (
            f" Hippo kept only the first {limits.TRIGGERS} triggers of each kind,"
            f" and {limits.TRIGGER_CHARACTERS} characters of each."
        )
    if reach.unread:
        remarks += f" Hippo could not read “{storable(reach.unread)}”, so that sets no limit."
    return new, remarks


async def _store(new: NewMemory, note: Note, remarks: str, event: Event, mind: Mind) -> Receipt | None:
    related = await related_to(new, mind)
    of_this_turn = {item.get("memory") for item in stored_so_far(mind)}
    twin = next((old for old in related if repeats(new, old, in_one_turn=old.id in of_this_turn)), None)
    if not isinstance(event, Utterance):
        # A summary retells old notes, and may be behind the times. It only adds what is missing.
        if twin:
            return None
        related = []
    reversed_rules = [old for old in related if overturns(new, old)]
    outgrown = [] if twin else [old for old in related if outgrows(new, old, event.at.date())]
    if twin:
        memory = await _strengthen(twin, new, twin.id in of_this_turn, mind)
        if memory == twin and twin.id in of_this_turn:
            return None
        remarks += "" if twin.id in of_this_turn else " It was said before, so it stays one note."
    else:
        for old in outgrown:
            new = replace(new, **_gains(new, old), tags=new.tags or old.tags, repeats=old.repeats + 1)
        [memory] = await mind.core.memories.add([new])
    replaced = reversed_rules + outgrown
    for old in replaced:
        await mind.core.memories.correct(old.id, superseded_by=memory.id)
        remarks += f" It replaces [m{old.id}]: {quotation(old)}"
    if memory.id not in of_this_turn:
        earlier = {"corrects": replaced[0].id} if replaced else {}
        record(mind, event, memory=memory.id, words=digests_of(note), **earlier)
    if note.everywhere and memory.project:
        remarks += f" Only your own words make a note global: “Hey Memno, make m{memory.id} global”."
    elif not (twin or outgrown) and await _is_taught_twice(memory, mind):
        remarks += f" You taught this in another project too. For all: “Hey Memno, make m{memory.id} global”."
    return Receipt(noted(memory, event.at.date(), names_its_kind=bool(note.kind)) + remarks, memory.key)


async def _strengthen(old: Memory, new: NewMemory, in_one_turn: bool, mind: Mind) -> Memory:
    changes = _gains(old, new)
    if old.is_users and not (in_one_turn or is_users(new)):
        # Claude's word alone must not arm a note of the user's.
        harmless: When = {name: items for name, items in new.when.items() if name != "before"}
        changes = _gains(old, replace(new, when=harmless, kind="fact"))
    if not in_one_turn:
        changes["repeats"] = old.repeats + 1
    elif not is_limited(old):
        # Claude has read a limit in the user's words where Hippo could not.
        changes |= {limit: getattr(new, limit) for limit in LIMITS}
    if old.written_on and old.written_on != new.written_on:
        changes |= {"written_on": new.written_on, "checkout": {}}
    return await mind.core.memories.correct(old.id, **changes)


def _gains(kept: Memory | NewMemory, other: Memory | NewMemory) -> dict[str, Any]:
    """What the one that is kept takes over from the other."""
    triggers = [(name, item) for note in (kept, other) for name in note.when for item in note.when[name]]
    when, _ = within_limits(triggers)
    kinds = [note.settled_kind if isinstance(note, NewMemory) else note.kind for note in (kept, other)]
    kind = next((kind for kind in kinds if kind != "fact"), "fact")
    return {"when": when, "kind": kind, "quiet": kept.quiet or other.quiet}


async def _is_taught_twice(memory: Memory, mind: Mind) -> bool:
    """With a third project the offer was already made."""
    if memory.kind != "rule" or not (memory.is_users and memory.project) or is_limited(memory):
        return False
    return len({twin.project for twin in await twins_elsewhere(memory, mind)}) == 1


async def quote_rules(event: Utterance, mind: Mind) -> list[Receipt]:
    """Give the user's words to the rules that Claude wrote from them in this turn by another way."""
    instructions, receipts = mind.state.get("instructions"), []
    if not instructions:
        return []
    for note in await mind.store.memories.noted_in(mind.scope, event.session_id, 0, 20):
        is_new = note.created_at.timestamp() >= mind.state["heard_at"]
        quote = quote_for(note.text, instructions)
        if quote and is_new and note.kind == "rule" and note.speaker == "claude" and not note.quote:
            quoted = await mind.core.memories.correct(note.id, quote=quote)
            receipts.append(Receipt(noted(quoted, event.at.date()), quoted.key))
    return receipts


async def correct(memory_id: int, note: Note, event: Utterance, mind: Mind) -> Receipt:
    old = await visible_memory(memory_id, mind)
    is_global = old.project is None
    as_corrected = replace(note, everywhere=note.everywhere or is_global, kind=note.kind or old.kind)
    new, remarks = await _as_heard(as_corrected, event, mind)
    if is_global and new.project:
        raise InvalidError(NOT_CLAUDES_TO_CHANGE)
    stated = ("text", "kind", "when", "quiet", "quote", *LIMITS)
    changes = {name: getattr(new, name) for name in stated if getattr(new, name)}
    if note.everywhere and not new.project:
        changes["project"] = None
    memory = await mind.core.memories.correct(memory_id, event.at, Author(event.speaker), **changes)
    if memory.id != memory_id and not memory.episode_id:
        record(mind, event, memory=memory.id, corrects=memory_id, words=digests_of(note))
    said = changed(f"Corrected m{memory_id}", memory)
    return Receipt(said + redaction_notice(memory.text, memory.when) + remarks, memory.key)


async def add_to_entry(line: EntryLine, event: Utterance, mind: Mind) -> Receipt:
    known = await mind.store.entries.called(line.name, mind.scope)
    known = [entry for entry in known if not (line.everywhere and entry.project)]
    old = min(known, key=lambda entry: entry.project is None, default=None)
    name, project = (old.name, old.project) if old else (line.name, event.project)
    said = f"{line.name} {line.text}"
    if (line.everywhere or project is None) and event.project:
        is_allowed = await mind.may_be_global(said) or await mind.may_be_global(line.name)
        if old and not is_allowed:
            raise InvalidError(f"{old.name}: {NOT_CLAUDES_TO_CHANGE}")
        project = None if is_allowed else event.project
    aliases = [*(old.aliases if old else ()), *line.aliases]
    aliases = list({alias.casefold(): alias for alias in aliases}.values())[: limits.TAGS]
    text = storable_under(name, event.with_pastes(line.text))
    quiet: dict[str, Any] = {"quiet": True} if is_avoided(said, mind) else {}
    entry = await mind.core.entries.put(name, project, text, append=True, aliases=aliases, **quiet)
    was = old and [len(old.body), len(old.aliases)]
    record(mind, event, entry=entry.id, was=was, now=len(entry.body), words=[])
    opening, shown = f"{'Added to' if old else 'New entry'} {entry.name}", one_line(text, QUOTED_CHARACTERS)
    receipt = f"{opening}: {shown} (in this project)" if project else f"{opening} everywhere: {shown}"
    return Receipt(receipt + redaction_notice(text, entry.name, *map(storable, line.aliases)), entry.key)
