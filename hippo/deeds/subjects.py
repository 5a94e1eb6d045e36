"""Forget or quieten all that names a subject, and withdraw a rule that is named by its words."""

import re
from contextlib import suppress
from typing import Any
from uuid import UUID

from hippo import limits
from hippo.core.followed import digest_of
from hippo.core.subjects import Subject, subject_named, without_lines
from hippo.deeds.forgetting import change_marked, change_memory, forget, quieten_entry
from hippo.deeds.receipts import QUOTED_CHARACTERS, listing_of, quotation
from hippo.deeds.this_turn import avoid
from hippo.errors import NotFoundError
from hippo.loop import Mind, Proposal, Receipt, Thought, Utterance
from hippo.phrases.requests import MemoryChange
from hippo.recall.words import terms
from hippo.store.records import Entry, Memory
from hippo.text import one_line, storable

NO_SUCH_RULE = "Nothing changed: no rule here has those words. “Hey Memno, what are my rules?” lists them."
_ONLY_POINTS = re.compile(r"(?i)\b(?:rules?|says?|against|last|previous|old|stupid|silly)\b")


async def change_subject(change: MemoryChange, event: Utterance, mind: Mind) -> list[Thought]:
    if change.action == "withdraw":
        return await _withdraw(change, event, mind)
    if change.action in ("hush", "avoid"):
        avoid(change.subject, mind)
    if change.action == "avoid":
        return []
    if change.action == "unhush":
        mind.state.pop("avoided", None)
    about = await subject_named(mind.store, mind.scope, change.subject)
    if change.action == "sweep" and (about.memories or about.entries or about.todos or about.lines):
        return _ask_first(change.subject, about, event, mind)
    # A rule that names the subject may well be the very one that says not to bring it up.
    notes = [note for note in about.memories if note.kind != "rule" or change.action == "unhush"]
    receipts = [await change_memory(change.action, note.id, event, mind) for note in notes]
    receipts += [await quieten_entry(change.action, entry, mind) for entry in about.entries]
    if not receipts:
        nothing = Receipt(f"Nothing changed: no note or entry here names “{storable(change.subject)}”.")
        return [nothing] if change.is_plain else []
    done: list[Thought] = [Receipt(listing_of([receipt.text for receipt in receipts]), receipts[0].key)]
    if change.action == "hush":
        done.append(_tell_claude("Hippo will no longer bring that up unasked. Do likewise.", about))
    return done


async def _withdraw(change: MemoryChange, event: Utterance, mind: Mind) -> list[Thought]:
    """One rule that has all the words goes at once. Otherwise the user is shown what may be meant."""
    named = _ONLY_POINTS.sub("", change.subject)
    words = {term for term in terms(named) if term.isalnum()}
    if not words:
        return await change_marked(MemoryChange("forget", is_plain=change.is_plain), event, mind)
    rules = (await mind.store.memories.rules(mind.scope, limits.PAGE_ITEMS)).items
    shared = {rule.id: len(words.intersection(terms(f"{rule.text} {rule.quote or ''}"))) for rule in rules}
    meant = [rule for rule in rules if shared[rule.id] == len(words)]
    if len(meant) == 1:
        gone = _tell_claude(f"The user has withdrawn the rule m{meant[0].id}.", Subject(meant))
        return [await forget(meant[0].id, mind), gone]
    if not (meant or change.is_plain):
        return []
    near = meant or sorted((rule for rule in rules if shared[rule.id]), key=lambda rule: -shared[rule.id])
    if not near:
        return [Receipt(NO_SUCH_RULE)]
    listed = listing_of([f"  [m{rule.id}] {quotation(rule)}" for rule in near])
    return [Receipt(f"Nothing forgotten yet. Say which, as in “Hey Memno, forget m{near[0].id}”:\n{listed}")]


def _ask_first(words: str, about: Subject, event: Utterance, mind: Mind) -> list[Thought]:
    lines = [f"  the entry {entry.name}" for entry in about.entries]
    lines += [f"  todo {todo.id}: {quotation(todo)}" for todo in about.todos]
    lines += [f"  in a save-state: {one_line(line, QUOTED_CHARACTERS)}" for _, line in about.lines]
    lines += [f"  [m{memory.id}] {quotation(memory)}" for memory in about.memories]
    stays = [f"The entry {entry.name} mentions it too, and would stay." for entry in about.mentioned_in]
    how = "Ask again to go ahead." if event.replayed else "Say “yes” to go ahead. Anything else keeps them."
    if not event.replayed:
        mind.state["to_forget"] = {
            "memories": [memory.id for memory in about.memories],
            "entries": [entry.id for entry in about.entries],
            "todos": [todo.id for todo in about.todos],
            "lines": [[str(uid), digest_of(line)] for uid, line in about.lines],
        }
    listing = "\n".join([f"Forgetting “{storable(words)}” would take:", listing_of(lines), *stays, how])
    waiting = "Hippo has shown the user what it would forget, and will do so if they say yes."
    return [Receipt(listing), _tell_claude(waiting, about)]


async def forget_listed(listed: dict[str, list[Any]], mind: Mind) -> list[Thought]:
    forgotten = [await forget(memory_id, mind) for memory_id in listed["memories"]]
    done = [receipt.text.partition(":")[0] for receipt in forgotten]
    keys = [receipt.key for receipt in forgotten]
    for entry in await mind.store.entries.get_many(listed["entries"]):
        await mind.core.entries.delete(entry.name, entry.project)
        done.append(f"Forgot the entry {entry.name} (`hippo entry restore` brings it back)")
        keys.append(entry.key)
    for todo_id in listed["todos"]:
        with suppress(NotFoundError):
            todo = await mind.core.todos.change(todo_id, done=True, repeat=None)
            done.append(f"Closed todo {todo.id}")
            keys.append(todo.key)
    digests = {digest for _, digest in listed["lines"]}
    for uid in {UUID(uid) for uid, _ in listed["lines"]}:
        with suppress(NotFoundError):
            state = await mind.core.episodes.get(uid)
            await mind.core.episodes.edit(uid, without_lines(state.body, digests))
            done.append(f"Took it out of the save-state of {state.day}")
            keys.append(state.key)
    if listed["memories"]:
        done.append(f"“Hey Memno, restore m{listed['memories'][0]}” brings a memory back")
    receipt = Receipt(f"{'. '.join(done)}.", next(filter(None, keys), None))
    return [receipt, _tell_claude("Hippo has now forgotten what it listed.", Subject([]))]


def _tell_claude(text: str, about: Subject) -> Proposal:
    """It covers what the request names, so that no other listener brings that up in answer."""
    named: list[Memory | Entry] = [*about.memories, *about.entries, *about.mentioned_in]
    keys = tuple(record.key for record in named)
    return Proposal("forgetting", text, "asked to", 20, covers=keys, form="directive", asked=True, once=False)
