"""Store and correct notes, and add to entries."""

from dataclasses import replace
from datetime import date
from typing import Any

from hippo import limits
from hippo.deeds.forgetting import forget, visible_memory
from hippo.deeds.receipts import QUOTED_CHARACTERS, quotation, redaction_notice
from hippo.deeds.this_turn import digests_of, how_much_stated, record, said_already, stored_so_far
from hippo.loop import Mind, Receipt, Utterance
from hippo.phrases.notes import Note
from hippo.phrases.requests import EntryLine
from hippo.phrases.triggers import Trigger, When
from hippo.store.records import Memory
from hippo.text import one_line, shorten, storable, storable_under

TRIGGERS: dict[Trigger, str] = {
    "before": "before `{}`",
    "commands": "on `{}`",
    "paths": "in `{}`",
    "errors": "on “{}”",
    "cues": "when: {}",
}


async def store_note(note: Note, event: Utterance, mind: Mind) -> Receipt:
    text = shorten(note.text, limits.MEMORY_CHARACTERS)
    twin = await _kept_already(note, event, mind)
    if twin and how_much_stated(note) <= (twin.kind != "fact") + sum(map(len, twin.when.values())):
        mind.next_uid("store a memory")  # A replay must give the notes after it the same uids.
        memory = twin
    else:
        memory = await mind.remember(text, everywhere=note.everywhere, kind=note.kind, when=note.when)
    earlier = said_already(note, mind)
    for replaced in {twin and twin.id, earlier and earlier["memory"]} - {None, memory.id}:
        await forget(int(replaced or 0), mind)
        await mind.core.overheard.ground([int(replaced or 0)], [str(memory.uid)])  # A purge takes both.
    if earlier:
        stored_so_far(mind).remove(earlier)
    record(mind, event, memory=memory.id, words=digests_of(note), stated=how_much_stated(note))
    kind = f" as a {memory.kind}" if note.kind or memory.kind != "fact" else ""
    where = " everywhere" if note.everywhere else ""
    cut = f" (cut to the limit of {limits.MEMORY_CHARACTERS:,} characters)" if text != note.text else ""
    said = f"Noted{kind}{where} [m{memory.id}]: {quotation(memory)}{cut}{_its_day(memory, event.at.date())}"
    said += _what_brings_it_back(memory.when, note.has_all_triggers)
    return Receipt(said + redaction_notice(memory.text, memory.when), memory.key)


async def _kept_already(note: Note, event: Utterance, mind: Mind) -> Memory | None:
    """Claude may repeat a subagent's note, whose state is not this session's."""
    if event.speaker == "user":
        return None
    kept = await mind.store.memories.noted_in(mind.scope, event.session_id, 0, 50)
    words, where = (
        digests_of(replace(note, text=storable(note.text))),
        (None, None if note.everywhere else event.project),
    )
    return next(
        (it for it in kept if it.project in where and digests_of(replace(note, text=it.text)) == words), None
    )


def _its_day(memory: Memory, today: date) -> str:
    coming = [date.fromisoformat(it) for it in memory.days if it[0] != "-" and it > today.isoformat()]
    if coming:
        return f" (comes back for {min(coming):%a %d %b %Y})"
    return " (comes back on its anniversary)" if any(it[0] == "-" for it in memory.days) else ""


def _what_brings_it_back(when: When, is_all: bool) -> str:
    firsts = [form.format(one_line(when[name][0], 40)) for name, form in TRIGGERS.items() if name in when]
    more = sum(map(len, when.values())) - len(firsts)
    said = f" (comes back {'; '.join(firsts)}{f'; +{more} more' if more else ''})" if when else ""
    limit = f"{limits.TRIGGERS} triggers of each kind, and {limits.TRIGGER_CHARACTERS} characters of each"
    return said if is_all else f"{said}. Hippo kept only the first {limit}."


async def correct(memory_id: int, note: Note, event: Utterance, mind: Mind) -> Receipt:
    await visible_memory(memory_id, mind)
    stated = {"kind": note.kind, "when": note.when}
    changes: dict[str, Any] = {name: value for name, value in stated.items() if value}
    changes |= {"project": None} if note.everywhere else {}
    new = await mind.core.memories.correct(memory_id, event.at, text=event.with_pastes(note.text), **changes)
    if new.id != memory_id and not new.episode_id:
        record(
            mind,
            event,
            memory=new.id,
            corrects=memory_id,
            words=digests_of(note),
            stated=how_much_stated(note),
        )
    return Receipt(
        f"Corrected m{memory_id} [m{new.id}]: {quotation(new)}{redaction_notice(new.text, new.when)}", new.key
    )


async def add_to_entry(line: EntryLine, event: Utterance, mind: Mind) -> Receipt:
    known = sorted(await mind.store.entries.called(line.name, mind.scope), key=lambda it: it.project is None)
    old = next((it for it in known if not (line.everywhere and it.project)), None)
    name, project = (
        (old.name, old.project) if old else (line.name, None if line.everywhere else event.project)
    )
    aliases = list({it.casefold(): it for it in (*(old.aliases if old else ()), *line.aliases)}.values())
    text = storable_under(name, event.with_pastes(line.text))
    entry = await mind.core.entries.put(name, project, text, append=True, aliases=aliases[: limits.TAGS])
    record(
        mind,
        event,
        entry=entry.id,
        was=old and [len(old.body), len(old.aliases)],
        now=len(entry.body),
        words=[],
    )
    said = f"{'Added to' if old else 'New entry'} {entry.name}{' everywhere' * (project is None)}"
    said += f": {one_line(text, QUOTED_CHARACTERS)}"
    return Receipt(
        said + redaction_notice(text, entry.name, [storable(it) for it in line.aliases]), entry.key
    )
