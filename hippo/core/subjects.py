"""All that names one subject, by its words alone: what is forgotten must be easy to foresee."""

import re
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from hippo import limits
from hippo.core.followed import digest_of
from hippo.recall.words import fold, is_unspaced
from hippo.store import Store
from hippo.store.episodes import Fields, Filter, texts_in
from hippo.store.records import Entry, Memory, Scope, Todo

_ARTICLE = re.compile(r"^(?:the|my|our|an?) ", re.IGNORECASE)
_BETWEEN_NAMES = re.compile(r" and (?=[A-Z])")
# "My ex Dana" is Dana.
_BEFORE_A_NAME = re.compile(r"^(?i:my|our) (?:[a-z-]+ ){1,2}(?=[A-Z])")
_FULL_NAME = re.compile(r"(?!Project|Team|The)([A-Z][a-z]+)(?: [A-Z][a-z'’-]+){1,2}")
MOST_NAMES = 10
# These parts of a save-state are briefed, and have no memory row that could be forgotten.
BRIEFED_FIELDS = ("antiGoals", "guardrails", "vibe", "wakeUpInjection")


@dataclass(frozen=True, slots=True)
class Subject:
    memories: list[Memory]
    entries: list[Entry] = field(default_factory=list)
    todos: list[Todo] = field(default_factory=list)
    lines: list[tuple[UUID, str]] = field(default_factory=list)
    """Lines of save-states, each with its episode."""
    mentioned_in: list[Entry] = field(default_factory=list)
    """Entries on something else."""


def names_in(words: str) -> list[str]:
    return [_ARTICLE.sub("", _BEFORE_A_NAME.sub("", part)) for part in _BETWEEN_NAMES.split(words)]


def first_names(names: list[str]) -> list[str]:
    return [found[1] for found in map(_FULL_NAME.fullmatch, names) if found]


def mentions(text: str, names: list[str]) -> bool:
    """Dana Whitlock is in "Dana wants the rent", but not in "Dana Scully"."""
    folded = fold(text)
    if any(_holds(folded, name) for name in names):
        return True
    return any(re.search(rf"\b{name}\b(?! [A-Z][a-z]+\b(?<!day))", text) for name in first_names(names))


async def subject_named(store: Store, scope: Scope, words: str) -> Subject:
    """An entry's name stands for its aliases, and each of them for the name."""
    most, said = limits.PAGE_ITEMS, names_in(words)
    entries: dict[int, Entry] = {}
    mentioning: dict[int, Entry] = {}
    for name in dict.fromkeys([words, *said]):
        entries |= {entry.id: entry for entry in await store.entries.called(name, scope)}
    for name in dict.fromkeys([words, *said, *first_names(said)]):
        found = await store.entries.page(scope, name, limit=most, offset=0)
        mentioning |= {entry.id: entry for entry in found.items}
    others = (name for entry in entries.values() for name in (entry.name, *entry.aliases))
    names = [*said, *(f'"{name}"' for name in others if name.casefold() != "me")][:MOST_NAMES]

    def names_it(*texts: str) -> bool:
        return mentions("\n".join(texts), names)

    memories: dict[int, Memory] = {}
    lines: set[tuple[UUID, str]] = set()
    for name in [*names, *first_names(said)]:
        memories |= {memory.id: memory for memory in await store.memories.holding(scope, name, most)}
        states = await store.episodes.page(Filter(scope, "save_state", containing=name), limit=most)
        for state in states.items:
            briefed = "\n".join(texts_in([state.body.get(part) for part in BRIEFED_FIELDS]))
            lines |= {(state.uid, line) for line in briefed.split("\n") if names_it(line)}
    entries |= {entry.id: entry for entry in mentioning.values() if names_it(entry.name, *entry.aliases)}
    staying = [entry for entry in mentioning.values() if entry.id not in entries and names_it(entry.body)]
    todos = await store.todos.page(scope, False, limit=most, offset=0)
    return Subject(
        [memory for memory in memories.values() if names_it(memory.text, memory.quote or "", *memory.tags)],
        list(entries.values()),
        [todo for todo in todos.items if names_it(todo.text)],
        sorted(lines),
        staying[:MOST_NAMES],
    )


def without_lines(save_state: Fields, digests: set[str]) -> Fields:
    """Its briefed fields, without these lines."""

    def cleared(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cleared(part) for name, part in value.items()}
        if isinstance(value, list):
            return list(filter(None, map(cleared, value)))
        if isinstance(value, str):
            return "\n".join(line for line in value.split("\n") if digest_of(line) not in digests)
        return value

    return {name: cleared(save_state[name]) for name in BRIEFED_FIELDS if name in save_state}


def _holds(folded: str, name: str) -> bool:
    """Dana is not in "Danann"."""
    words = re.findall(r"\w+", fold(name))
    return bool(words) and all(
        word in folded if is_unspaced(word) else re.search(rf"\b{word}(?:e?s)?\b", folded) for word in words
    )
