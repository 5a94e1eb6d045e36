"""The names in a cue that Hippo knows: Alphapedia's names and aliases, and those that its memories hold.

A person, or an entry's name that can be nothing else, is a cue by itself. Any other name only gives its
memories a place before the gate: tools are names too, and are named all day.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from hippo.phrases.calendar import MONTHS, WEEKDAYS
from hippo.phrases.triggers import MANIFESTS
from hippo.recall.cascade.association import gated, weigh_utterance
from hippo.recall.cascade.changes import with_changes
from hippo.recall.cascade.focus import focus
from hippo.recall.cascade.gate import Gate
from hippo.recall.cascade.shortlist import Probe
from hippo.recall.cascade.stages import DELIBERATE, NOTES, Stages, latest_first
from hippo.recall.cue import Cue, Match
from hippo.recall.index.postings import Rows
from hippo.recall.model.thread_pools import ThreadPools
from hippo.recall.names import name_or_word
from hippo.recall.names.directory import Directory, Listed, Spelling
from hippo.recall.names.lexicon import Lexicon
from hippo.recall.names.name_or_word import Token, is_addressed, is_personal, tokens
from hippo.recall.names.recogniser import Recogniser
from hippo.recall.words import NAME, fold, is_unspaced, stem, term_id, terms
from hippo.store import Store
from hippo.store.records import Scope

MOST_NAMES = 4
MOST_PASSAGES = 16
MOST_RECOGNISED = 2
CONSIDERED = 6
# In log-odds. One sentence of a prompt looks more to the point than the whole, which the associator hears.
SENTENCE_DOUBT = 2.0
# A dictionary word less rare than this needs positive signs of being used as a name.
COMMON_RARITY = 0.8
# And one less rare than this is not taken for a name in Claude's replies, which capitalise many a term.
EVERYDAY_RARITY = 0.72
# A word is one of the store's names if it is capitalised in this share of the memories that hold it.
CAPITALISED_SHARE = 0.7
CALENDAR = frozenset(WEEKDAYS + [month[:3] for month in MONTHS if month != "may"])
KEEPS_COMING_UP = 3
NOTE_CHARACTERS = 600

_INTRODUCES = (
    r"(?:\b(?:my|user['’]s) (?:first |full )?name(?: is|['’]s|:)|\bcall me|^i(?:['’]m| am)"
    r"|\buser(?: is(?: called| named)?| goes by|,|:)) "
)
_ALIVE = re.compile(
    r"\b(?:she|he|her|his|him|cat|dog|kitten|puppy|vet|sister|brother|wife|husband|partner|friend|son|daughter"
    r"|mum|mom|dad|colleague|boss|neighbou?r|birthday)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Name:
    name: str
    heard: str
    sentence: str
    spellings: tuple[Spelling, ...]
    entry_id: int | None = None
    is_cue: bool = True
    """Whether its memories come for the name alone."""

    @property
    def key(self) -> str:
        return f"name:{self.name.casefold()}"


class Names:
    def __init__(self, store: Store, stages: Stages, gate: Gate, folder: Path, pools: ThreadPools) -> None:
        self._stages = stages
        self._gate = gate
        self._lexicon = Lexicon(folder)
        self._directory = Directory(store, self._lexicon)
        self._recogniser = Recogniser(folder, pools)
        self.catch_up, self.prepare = self._directory.catch_up, self._recogniser.prepare

    async def heard_in(self, cue: Cue, is_spent: Callable[[str], bool]) -> list[Name]:
        """Names whose key `is_spent` are left out, which saves recognising them again."""
        prose, by_user = focus(cue.text).prose, cue.speaker == "user"
        names: dict[str, Name] = {}
        recognitions = 0

        def is_news(name: str, said: list[Token], span: range) -> bool:
            key = f"name:{name.casefold()}"
            return key not in names and not is_spent(key) and (by_user or not is_addressed(said, span))

        for sentence in dict.fromkeys([*prose[: MOST_PASSAGES // 2], *prose[-MOST_PASSAGES // 2 :]]):
            said, covered = tokens(sentence), set[int]()
            for span, listed in self._entries_in(said, cue.scope):
                covered.update(span)
                typed = sentence[said[span[0]].start : said[span[-1]].start + len(said[span[-1]].typed)]
                name = Name(listed.name, typed, sentence, listed.spellings, listed.id, by_user)
                if listed.is_silent or not is_news(name.name, said, span):
                    continue
                if self._is_unmistakable(said, span, by_user) or await self._bears_on_its_entry(name, cue):
                    names[name.key] = name
            stored = [at for at in self._stored_names_in(said, cue.scope) if at not in covered]
            suspects = [at for at in stored if is_news(said[at].typed, said, range(at, at + 1))]
            if suspects and recognitions < MOST_RECOGNISED:
                recognitions += 1
                for name in await self._recognised(cue, sentence, said, suspects):
                    names.setdefault(name.key, name)
        first = list(names.values())[:MOST_NAMES]
        return [name for name in first if not await self._is_the_user(name.name, cue)]

    async def lacking_entries(self, cue: Cue) -> list[str]:
        """The people and pets in a note who are in several others too."""
        text = cue.text[:NOTE_CHARACTERS]
        said, lacking = tokens(text), []
        covered = {at for span, _ in self._entries_in(said, cue.scope) for at in span}
        for at in self._stored_names_in(said, cue.scope):
            word = said[at]
            if at in covered or not word.typed.istitle() or (at and said[at - 1].typed in lacking):
                continue
            notes = await self._notes_naming(word.typed, cue.scope)
            if len(notes) < KEEPS_COMING_UP or await self._is_the_user(word.typed, cue):
                continue
            is_alive = any(map(_ALIVE.search, notes))
            if is_alive or word.start in await self._recogniser.people_in(text, cue.deadline):
                lacking.append(word.typed)
        return lacking

    async def _is_the_user(self, name: str, cue: Cue) -> bool:
        first = re.escape(name.split()[0])
        says = rf"{_INTRODUCES}{first}\b(?!['’]s)|\b{first}(?: \w+)?(?: is| \(|,) ?the user\b(?!['’]s)"
        notes = await self._notes_naming(name.split()[0], cue.scope)
        return any(re.search(says, note, re.IGNORECASE) for note in notes)

    async def _notes_naming(self, word: str, scope: Scope) -> list[str]:
        """A few of them: first those that may introduce the user, and then the oldest."""
        index, view = self._stages.index, self._stages.view(scope, NOTES, entries=False)
        rows = index.holding([term_id(NAME + fold(word))], view.visible)[0]
        likely = np.isin(rows, index.holding_any(list(map(term_id, terms("name call user"))), view.visible))
        judged = await self._stages.look_up(view, rows[np.argsort(~likely, kind="stable")[:CONSIDERED]])
        return [one.memory.text[:NOTE_CHARACTERS] for one in judged]

    async def memories_of(self, name: Name, cue: Cue) -> list[Match]:
        """Those that fit the sentence best, with the latest in second place."""
        stages, reading = self._stages, await self._stages.read(name.sentence)
        view = stages.view(cue.scope, DELIBERATE, entries=False)
        rows = np.zeros(0, np.int64)
        for spelling in name.spellings:
            glue = "" if is_unspaced(spelling[0]) else " "
            sought = terms(glue.join(spelling)) or [NAME + spelling[0]]
            holding = stages.index.holding(list(map(term_id, sought)), view.visible)
            each, counts = np.unique(np.concatenate(holding), return_counts=True)
            rows = np.union1d(rows, each[counts == len(sought)])
        if not name.is_cue:
            matches = await self._passing_the_gate(cue, rows)
            return [replace(match, reason=f"heard {name.heard}; {match.reason}") for match in matches]
        judged = await stages.among(Probe(view, reading), rows, CONSIDERED)
        judged = [one for one in judged if self._is_named_in(one.passage, name)]
        latest = latest_first(judged[1:])[:1]
        ordered = [*judged[:1], *latest, *(one for one in judged[1:] if one is not latest[0])]
        ranked = [one.match(0.45 - rank / 20, f"heard {name.heard}") for rank, one in enumerate(ordered)]
        return await with_changes(stages, cue.scope, ranked)

    async def _passing_the_gate(self, cue: Cue, rows: Rows) -> list[Match]:
        rows = rows[self._stages.view(cue.scope, NOTES).visible[rows]]
        ids = set(self._stages.index.memory_ids[rows].tolist())
        weighed = await weigh_utterance(self._stages, cue, also=rows) if ids else []
        own = [one for one in weighed if one.judged.memory.id in ids]
        return (await gated(self._stages, self._gate, cue, own, -SENTENCE_DOUBT)).matches

    async def _bears_on_its_entry(self, name: Name, cue: Cue) -> bool:
        rows = self._stages.index.rows_of([-(name.entry_id or 0)])
        return bool(await self._passing_the_gate(replace(cue, text=name.sentence), rows))

    def _is_unmistakable(self, said: list[Token], span: range, by_user: bool) -> bool:
        word = said[span[0]].folded
        if len(span) > 1 or not (word in MANIFESTS or self._is_common(word)):
            return True
        is_claudes_word = not by_user and self._is_common(word, EVERYDAY_RARITY)
        return not is_claudes_word and word not in MANIFESTS and is_personal(said, span[0])

    def _entries_in(self, said: list[Token], scope: Scope) -> Iterator[tuple[range, Listed]]:
        """The longest spelling wins, and a project's entry comes before a global one."""
        at = 0
        while at < len(said):
            beginning = self._directory.by_first_word.get(said[at].folded, ())
            fitting = [
                (len(spelling), listed)
                for spelling, listed in beginning
                if scope.sees(listed.project) and self._spells(said, at, spelling)
            ]
            longest = max((length for length, _ in fitting), default=1)
            for length, listed in sorted(fitting, key=lambda pair: pair[1].project is None):
                is_first_name = length == 1 and len(listed.spellings[0]) > 1
                if length == longest and not (is_first_name and name_or_word.has_surname(said, at)):
                    yield range(at, at + length), listed
            at += longest

    def _stored_names_in(self, said: list[Token], scope: Scope) -> list[int]:
        index, visible = self._stages.index, self._stages.view(scope, DELIBERATE, entries=False).visible
        places = [at for at in range(len(said)) if self._may_be_a_name(said, at)]
        capitalised = index.holding([term_id(NAME + said[at].folded) for at in places], visible)
        found = []
        for at, rows in zip(places, capitalised, strict=True):
            if len(rows) and self._spells(said, at, (said[at].folded,)):
                [in_any_case] = index.holding([term_id(stem(said[at].folded))], visible)
                if len(rows) >= CAPITALISED_SHARE * len(in_any_case):
                    found.append(at)
        return found

    def _may_be_a_name(self, said: list[Token], at: int) -> bool:
        typed, folded = said[at].typed, said[at].folded
        if len(typed) < 2 or not typed.isalpha() or typed.isupper() or folded in CALENDAR:
            return False
        is_ordinary = not typed[0].isupper() and folded in self._lexicon
        return not is_ordinary and not name_or_word.is_part_of_code(said, at)

    async def _recognised(self, cue: Cue, sentence: str, said: list[Token], places: list[int]) -> list[Name]:
        # The recogniser goes by capitals, so it is given those that the store has.
        letters = list(sentence)
        for at in places:
            letters[said[at].start] = letters[said[at].start].upper()[0]
        # It takes many a tool for a person, so the grammar must agree.
        personal = [at for at in places if cue.speaker == "user" and is_personal(said, at)]
        people = await self._recogniser.people_in("".join(letters), cue.deadline) if personal else set()
        names: list[Name] = []
        for at in places:
            word = said[at]
            if names and said[at - 1].typed == names[-1].heard:
                continue  # A surname: the first name stands for both.
            is_person = at in personal and word.start in people
            names.append(Name(word.typed, word.typed, sentence, ((word.folded,),), is_cue=is_person))
        return names

    def _is_named_in(self, text: str, name: Name) -> bool:
        said = tokens(text)
        # The recogniser was shown "Json", but nobody is written "JSON".
        is_acronym = not is_unspaced(name.name) and any(token.typed == name.name.upper() for token in said)
        if is_acronym and not name.entry_id:
            return False
        return any(self._spells(said, at, spelling) for spelling in name.spellings for at in range(len(said)))

    def _spells(self, said: list[Token], at: int, spelling: Spelling) -> bool:
        if said[at].folded != spelling[0]:
            return False
        if len(spelling) > 1:
            return tuple(token.folded for token in said[at : at + len(spelling)]) == spelling
        ordinary, common = spelling[0] in self._lexicon, self._is_common(spelling[0])
        return name_or_word.is_used_as_name(said, at, ordinary=ordinary, common=common)

    def _is_common(self, word: str, rarity: float = COMMON_RARITY) -> bool:
        return word in self._lexicon and bool(self._stages.calibration.rarities([stem(word)])[0] < rarity)
