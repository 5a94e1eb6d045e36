"""Forget, restore and quieten memories, and take back what was just stored."""

from contextlib import suppress
from functools import partial
from typing import Any

from hippo.deeds.receipts import listing_of, quotation
from hippo.deeds.this_turn import just_heard_of
from hippo.errors import NotFoundError
from hippo.loop import Mind, Prompt, Proposal, Receipt, Thought, Utterance
from hippo.phrases.requests import MemoryChange, Undo
from hippo.store.records import Entry, Memory
from hippo.text import storable


async def forget(memory_id: int, mind: Mind) -> Receipt:
    try:
        memory = await mind.forget(memory_id)
    except NotFoundError as missing:
        return Receipt(f"Nothing forgotten. {missing}")
    return Receipt(f"Forgot [m{memory.id}]: {quotation(memory)}", memory.key)


async def change_marked(change: MemoryChange, event: Utterance, mind: Mind) -> list[Thought]:
    """The memories that are named by their marks, or else what has just been stored or brought up."""
    receipts: list[Thought] = []
    for memory_id in change.ids or await just_heard_of("memory", event, mind):
        receipts.append(await _change_memory(change.action, await visible_memory(memory_id, mind), mind))
    if not change.ids and change.action == "hush":
        for entry in await mind.store.entries.get_many(await just_heard_of("entry", event, mind)):
            receipts.append(await _hush_entry(entry, True, mind))
    if change.is_plain and not receipts:
        return [
            Receipt("Nothing changed, as nothing has just come up. Name its subject, or its mark, as in m12.")
        ]
    return receipts


async def _change_memory(action: str, memory: Memory, mind: Mind) -> Receipt:
    if action == "forget":
        return await forget(memory.id, mind)
    if action == "restore":
        await mind.core.memories.restore(memory.id)
    elif action == "share":
        await mind.core.memories.correct(memory.id, project=None)
    else:
        await mind.core.memories.correct(memory.id, quiet=action == "hush")
    said = {"restore": "Restored", "share": "Offered everywhere", "hush": "Kept for when you ask"}
    return Receipt(f"{said.get(action, 'May come up again')} [m{memory.id}]: {quotation(memory)}", memory.key)


async def _hush_entry(entry: Entry, quiet: bool, mind: Mind) -> Receipt:
    await mind.core.entries.put(entry.name, entry.project, "", append=True, quiet=quiet)
    return Receipt(
        f"{'Kept for when you ask' if quiet else 'May come up again'}: the entry {entry.name}", entry.key
    )


async def change_subject(change: MemoryChange, event: Utterance, mind: Mind) -> list[Thought]:
    about, subject = await mind.core.memories.about(change.subject, mind.scope), storable(change.subject)
    if not (about.memories or about.entries or (about.todos and change.action == "sweep")):
        return [Receipt(f"Nothing changed: nothing here names “{subject}”.")] * change.is_plain
    keys = tuple(it.key for it in about.memories) + tuple(it.key for it in about.entries + about.mentioned_in)
    if change.action != "sweep":
        # A rule that names the subject may well be the very one that says not to bring it up.
        receipts = [
            await _change_memory(change.action, it, mind) for it in about.memories if it.kind != "rule"
        ]
        receipts += [await _hush_entry(it, change.action == "hush", mind) for it in about.entries]
        told = [_tell_claude("Hippo will no longer bring that up unasked. Do likewise.", keys)]
        return [
            Receipt(listing_of([it.text for it in receipts]) or "Nothing changed."),
            *told * (change.action == "hush"),
        ]
    lines = [f"  the entry {it.name}" for it in about.entries]
    lines += [f"  todo {it.id}: {quotation(it)}" for it in about.todos]
    lines += [f"  [m{it.id}] {quotation(it)}" for it in about.memories]
    stay = "".join(f"\nThe entry {it.name} mentions it too, and would stay." for it in about.mentioned_in)
    how = "Ask again to go ahead." if event.replayed else "Say “yes” to go ahead. Anything else keeps them."
    if not event.replayed:
        kinds = (about.memories, about.entries, about.todos)
        mind.state["to_forget"] = [[it.id for it in records] for records in kinds]
    return [
        Receipt(f"Forgetting “{subject}” would take:\n{listing_of(lines)}{stay}\n{how}"),
        _tell_claude("Hippo has shown the user what it would forget, and will do so if they say yes.", keys),
    ]


async def forget_listed(listed: list[list[int]], mind: Mind) -> list[Thought]:
    memory_ids, entry_ids, todo_ids = listed
    lines = [(await forget(it, mind)).text.partition(":")[0] for it in memory_ids]
    for entry in await mind.store.entries.get_many(entry_ids):
        await mind.core.entries.delete(entry.name, entry.project)
        lines.append(f"Forgot the entry {entry.name} (`hippo entry restore` brings it back)")
    for todo_id in todo_ids:
        with suppress(NotFoundError):
            lines.append(f"Closed todo {(await mind.core.todos.change(todo_id, done=True)).id}")
    back = f" “Hey Memno, restore m{memory_ids[0]}” brings a memory back." if memory_ids else ""
    return [Receipt(f"{'. '.join(lines)}.{back}"), _tell_claude("Hippo has now forgotten what it listed.")]


async def undo_last(undo: Undo, event: Utterance, mind: Mind) -> list[Thought]:
    """Take back what the latest turn stored, if that was this turn or the last."""
    if isinstance(event, Prompt):
        mind.state["user_undid"] = mind.turn
    elif mind.state.get("user_undid") == mind.turn:
        return []  # Claude is only agreeing, and must not take back the note that the user put right.
    items = mind.state.get("stored", []) if mind.state.get("turn", -2) >= mind.turn - 1 else []
    if not items or (undo.is_loose and not any(it.get("by_user") for it in items)):
        advice = "Name a mark, as in “Hey Memno, forget m12”, or say “Hey Memno, forget everything about …”."
        # The shim has promised a receipt for one that it kept.
        is_awaited = undo.is_plain or (event.replayed and not undo.is_loose)
        return [Receipt(f"Nothing forgotten, as nothing was just stored. {advice}")] * is_awaited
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
            if was := item["was"]:
                await mind.core.entries.put(
                    entry.name, entry.project, entry.body[: was[0]], aliases=entry.aliases[: was[1]]
                )
            else:
                await mind.core.entries.delete(entry.name, entry.project)
            return Receipt(f"Forgot what was just written on {entry.name}.", entry.key)
    return Receipt("Nothing forgotten: that entry has changed since.")


async def visible_memory(memory_id: int, mind: Mind) -> Memory:
    if not mind.scope.sees((memory := await mind.store.memories.get(memory_id)).project):
        raise NotFoundError(f"There is no memory m{memory_id} in this project.")
    return memory


def _tell_claude(text: str, covers: tuple[str, ...] = ()) -> Proposal:
    """It covers what the request names, so that no other listener brings that up in answer."""
    return Proposal(
        "forgetting", text, "asked to", 20, covers=covers, form="directive", asked=True, once=False
    )
