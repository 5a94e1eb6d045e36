"""Forget, restore and quieten memories, and take back what was just stored."""

from contextlib import suppress
from functools import partial
from typing import Any

from hippo.deeds.receipts import changed, quotation
from hippo.deeds.repeats import twins_elsewhere
from hippo.deeds.this_turn import just_heard_of
from hippo.errors import InvalidError, NotFoundError
from hippo.loop import Mind, Prompt, Receipt, Thought, Utterance
from hippo.phrases.requests import MemoryChange, Undo
from hippo.store.records import Author, Entry, Memory

QUIETENED = {"hush": "Kept for when you ask", "unhush": "May come up again"}
NOTHING_CAME_UP = "Nothing changed, as nothing has just come up. Name its subject, or its mark, as in m12."


async def forget(memory_id: int, mind: Mind) -> Receipt:
    try:
        memory = await mind.forget(memory_id)
    except NotFoundError as missing:
        return Receipt(f"Nothing forgotten. {missing}")
    return Receipt(changed("Forgot", memory), memory.key)


async def change_marked(change: MemoryChange, event: Utterance, mind: Mind) -> list[Thought]:
    """The memories that are named by their marks, or else what has just been stored or brought up."""
    receipts: list[Thought] = []
    for memory_id in change.ids or await just_heard_of("memory", event, mind):
        receipts.append(await change_memory(change.action, memory_id, event, mind))
    if not change.ids and change.action == "hush":
        for entry in await mind.store.entries.get_many(await just_heard_of("entry", event, mind)):
            receipts.append(await quieten_entry("hush", entry, mind))
    if change.is_plain and not receipts:
        return [Receipt(NOTHING_CAME_UP)]
    return receipts


async def change_memory(action: str, memory_id: int, event: Utterance, mind: Mind) -> Receipt:
    if action == "forget":
        return await forget(memory_id, mind)
    memory = await visible_memory(memory_id, mind)
    if action == "share":
        return await _make_global(memory, event, mind)
    if action == "restore":
        memory = await mind.core.memories.restore(memory.id)
        return Receipt(changed("Restored", memory), memory.key)
    await mind.core.memories.correct(memory.id, by=Author(event.speaker), quiet=action == "hush")
    return Receipt(f"{QUIETENED[action]} [m{memory.id}]: {quotation(memory)}", memory.key)


async def _make_global(memory: Memory, event: Utterance, mind: Mind) -> Receipt:
    # With no text to bear out, Claude may do it only if the user has just asked for that.
    if not await mind.may_be_global(""):
        raise InvalidError(f"Only your own words make a note global: “Hey Memno, make m{memory.id} global”.")
    twins = await twins_elsewhere(memory, mind) if memory.is_users and memory.kind == "rule" else []
    memory = await mind.core.memories.correct(memory.id, by=Author("user"), project=None, written_on=None)
    said = changed("Offered everywhere", memory)
    for twin in twins:
        if not memory.quiet and twin.when in ({}, memory.when):
            await mind.core.memories.correct(twin.id, superseded_by=memory.id)
            said += f" It takes the place of m{twin.id}."
    return Receipt(said, memory.key)


async def quieten_entry(action: str, entry: Entry, mind: Mind) -> Receipt:
    await mind.core.entries.put(entry.name, entry.project, "", append=True, quiet=action == "hush")
    return Receipt(f"{QUIETENED[action]}: the entry {entry.name}", entry.key)


async def undo_last(undo: Undo, event: Utterance, mind: Mind) -> list[Thought]:
    """Take back what the latest turn stored, if that was this turn or the last."""
    if isinstance(event, Prompt):
        mind.state["user_undid"] = mind.turn
    elif mind.state.get("user_undid") == mind.turn:
        return []  # Claude is only agreeing, and must not take back the note that the user put right.
    items = mind.state.get("stored", []) if mind.state.get("turn", -2) >= mind.turn - 1 else []
    if not items or (undo.is_loose and not any(item.get("by_user") for item in items)):
        advice = "Name a mark, as in “Hey Memno, forget m12”, or say “Hey Memno, forget everything about …”."
        # The shim has promised a receipt for one that it kept.
        is_awaited = undo.is_plain or (event.replayed and not undo.is_loose)
        return [Receipt(f"Nothing forgotten, as nothing was just stored. {advice}")] if is_awaited else []
    receipts: list[Thought] = []
    for item in reversed(mind.state.pop("stored")):
        with suppress(NotFoundError):
            receipts.insert(0, await mind.once(partial(_take_back, item, mind)))
    return receipts


async def _take_back(item: dict[str, Any], mind: Mind) -> Receipt:
    if "corrects" in item:
        await mind.core.memories.take_back(item["memory"])
        old = item["corrects"]
        return Receipt(f"Forgot the correction. [m{old}] stands again.", f"memory:{old}")
    if "memory" in item:
        return await forget(item["memory"], mind)
    if "todo" in item:
        todo = await mind.drop_todo(item["todo"])
        return Receipt(f"Forgot the todo: {quotation(todo)}", todo.key)
    for entry in await mind.store.entries.get_many([item["entry"]]):
        if len(entry.body) == item["now"]:
            if item["was"]:
                characters, names = item["was"]
                body, aliases = entry.body[:characters], entry.aliases[:names]
                await mind.core.entries.put(entry.name, entry.project, body, aliases=aliases)
            else:
                await mind.core.entries.delete(entry.name, entry.project)
            return Receipt(f"Forgot what was just written on {entry.name}.", entry.key)
    return Receipt("Nothing forgotten: that entry has changed since.")


async def visible_memory(memory_id: int, mind: Mind) -> Memory:
    memory = await mind.store.memories.get(memory_id)
    if not mind.scope.sees(memory.project):
        raise NotFoundError(f"There is no memory m{memory_id} in this project.")
    return memory
