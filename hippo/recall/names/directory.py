"""Alphapedia's names and aliases, by their first word. The bodies stay in Postgres."""

import asyncio
from dataclasses import dataclass

from hippo.recall.names.lexicon import Lexicon
from hippo.recall.names.name_or_word import tokens
from hippo.recall.words import is_stop_word
from hippo.store import Store
from hippo.store.records import Entry

PAGE = 200
THE_USER = ("me", "myself", "the user", "user")
TITLES = ("Dr", "Mr", "Mrs", "Ms", "Prof")

Spelling = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Listed:
    id: int
    name: str
    project: str | None
    spellings: tuple[Spelling, ...]
    is_silent: bool
    """It is quiet, or the user's own."""


class Directory:
    def __init__(self, store: Store, lexicon: Lexicon) -> None:
        self._store = store
        self._lexicon = lexicon
        self._reading = asyncio.Lock()
        self._revisions: dict[int, int] = {}
        self._listed: dict[int, Listed] = {}
        self.by_first_word: dict[str, list[tuple[Spelling, Listed]]] = {}

    async def catch_up(self) -> None:
        async with self._reading:
            ids, revisions = await self._store.vectors.entry_revisions()
            now = {-one: revision for one, revision in zip(ids, revisions, strict=True)}
            changed = [one for one, revision in now.items() if self._revisions.get(one) != revision]
            for start in range(0, len(changed), PAGE):
                for entry in await self._store.entries.get_many(changed[start : start + PAGE]):
                    is_silent = entry.quiet or any(alias.lower() in THE_USER for alias in entry.aliases)
                    spellings = self._spellings(entry)
                    self._listed[entry.id] = Listed(entry.id, entry.name, entry.project, spellings, is_silent)
            self._listed = {one: listed for one, listed in self._listed.items() if one in now}
            self._revisions, self.by_first_word = now, {}
            for listed in self._listed.values():
                for spelling in listed.spellings:
                    self.by_first_word.setdefault(spelling[0], []).append((spelling, listed))

    def _spellings(self, entry: Entry) -> tuple[Spelling, ...]:
        spellings = [_spelling(name) for name in (entry.name, *entry.aliases) if name.lower() not in THE_USER]
        parts = entry.name.split()
        # A person goes by the first name too. "Release Process" does not.
        if 1 < len(parts) <= 3 and all(part[0].isupper() for part in parts):
            first, last = _spelling(parts[0]), _spelling(parts[-1])
            is_title = is_stop_word(first[0]) or parts[0].rstrip(".") in TITLES
            if not is_title and not (first[0] in self._lexicon and last[0] in self._lexicon):
                spellings.append(first)
        return tuple(filter(None, dict.fromkeys(spellings)))


def _spelling(name: str) -> Spelling:
    return tuple(token.folded for token in tokens(name))
