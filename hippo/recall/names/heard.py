"""The names in a cue that Hippo knows: Alphapedia's names and aliases, and those that its memories hold.

A person, or an entry's name that can be nothing else, is a cue by itself. Any other name only gives its
memories a place before the gate: tools are names too, and are named all day.
"""

import re
from collections.abc import Callable, Iterator, Sequence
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
from hippo.recall.names.directory import Directory, Listed, Spelling
from hippo.recall.names.lexicon import Lexicon
from hippo.recall.names.name_or_word import (
    Token,
    is_addressed,
    is_part_of_code,
    is_personal,
    is_used_as_name,
    tokens,
)
from hippo.recall.names.recogniser import Recogniser
from hippo.recall.words import NAME, fold, is_stop_word, is_unspaced, stem, term_id, terms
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
        for sentence in dict.fromkeys([*prose[: MOST_PASSAGES // 2], *prose[-MOST_PASSAGES // 2 :]]):
            said, covered = tokens(sentence), set[int]()
            for span, listed in self._entries_in(said, cue.scope):
                covered.update(span)
                name = Name(
                    listed.name, _typed(sentence, said, span), sentence, listed.spellings, listed.id, by_user
                )
                if (
                    listed.is_silent
                    or name.key in names
                    or is_spent(name.key)
                    or (not by_user and is_addressed(said, span))
                ):
                    continue
                if self._is_unmistakable(said, span, by_user) or await self._bears_on_its_entry(name, cue):
                    names[name.key] = name
            suspects = [
                at
                for at in self._stored_names_in(said, cue.scope)
                if at not in covered and not is_spent(key := f"name:{said[at].typed.casefold()}")
                if key not in names and (by_user or not is_addressed(said, range(at, at + 1)))
            ]
            if suspects and recognitions < MOST_RECOGNISED:
                recognitions += 1
                for name in await self._recognised(cue, sentence, said, suspects):
                    names.setdefault(name.key, name)
        return [it for it in list(names.values())[:MOST_NAMES] if not await self._is_the_user(it.name, cue)]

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
            is_alive = any(_ALIVE.search(it) for it in notes)
            entities = None if is_alive else await self._recogniser.entities(text, cue.deadline)
            if is_alive or any(
                start <= word.start < end and it == "PERSON" for start, end, it in entities or ()
            ):
                lacking.append(word.typed)
        return lacking

    async def _is_the_user(self, name: str, cue: Cue) -> bool:
        first = re.escape(name.split()[0])
        says = re.compile(
            rf"{_INTRODUCES}{first}\b(?!['’]s)|\b{first}(?: \w+)?(?: is| \(|,) ?the user\b(?!['’]s)", re.I
        )
        return any(map(says.search, await self._notes_naming(name.split()[0], cue.scope)))

    async def _notes_naming(self, word: str, scope: Scope) -> list[str]:
        """A few of them: first those that may introduce the user, and then the oldest."""
        index, view = self._stages.index, self._stages.view(scope, NOTES, entries=False)
        rows = index.holding([term_id(NAME + fold(word))], view.visible)[0]
        likely = np.isin(rows, index.holding_any(list(map(term_id, terms("name call user"))), view.visible))
        probe = Probe(view, None)
        chosen = (
            probe.best_of(rows[np.argsort(~likely, kind="stable")[:CONSIDERED]], CONSIDERED)
            if len(rows)
            else []
        )
        return [it.memory.text[:NOTE_CHARACTERS] for it in await self._stages.judge(probe, chosen)]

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
            return [replace(it, reason=f"heard {name.heard}; {it.reason}") for it in matches]
        judged = await stages.among(Probe(view, reading), rows, CONSIDERED)
        judged = [it for it in judged if self._names(it.passage, name.spellings)]
        # The recogniser was shown "Json", but nobody is written "JSON".
        acronym = None if name.entry_id or is_unspaced(name.name) else name.name.upper()
        judged = [it for it in judged if all(token.typed != acronym for token in tokens(it.passage))]
        latest = latest_first(judged[1:])[:1]
        ordered = [*judged[:1], *latest, *(it for it in judged[1:] if it is not latest[0])]
        ranked = [(it, it.match(0.45 - rank / 20, f"heard {name.heard}")) for rank, it in enumerate(ordered)]
        return await with_changes(stages, cue.scope, ranked)

    async def _passing_the_gate(self, cue: Cue, rows: Rows) -> list[Match]:
        rows = rows[self._stages.view(cue.scope, NOTES).visible[rows]]
        ids = set(self._stages.index.memory_ids[rows].tolist())
        weighed = await weigh_utterance(self._stages, cue, also=rows) if ids else []
        own = [it for it in weighed if it.judged.memory.id in ids]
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
            fitting = [
                (len(spelling), listed.project is not None, listed)
                for spelling, listed in self._directory.beginning(said[at].folded)
                if scope.sees(listed.project) and self._spells(said, at, spelling)
            ]
            longest = max((length for length, _, _ in fitting), default=1)
            for length, _, listed in sorted(fitting, key=lambda it: not it[1]):
                is_someone_else = length == 1 and len(listed.spellings[0]) > 1 and _has_surname(said, at)
                if length == longest and not is_someone_else:
                    yield range(at, at + length), listed
            at += longest

    def _stored_names_in(self, said: list[Token], scope: Scope) -> list[int]:
        places = [
            at
            for at, it in enumerate(said)
            if len(it.typed) > 1
            and it.typed.isalpha()
            and not it.typed.isupper()
            and it.folded not in CALENDAR
            and not is_part_of_code(said, at)
            if it.typed[0].isupper() or it.folded not in self._lexicon
        ]
        index, visible = self._stages.index, self._stages.view(scope, DELIBERATE, entries=False).visible
        capitalised = index.holding([term_id(NAME + said[at].folded) for at in places], visible)
        return [
            at
            for at, rows in zip(places, capitalised, strict=True)
            if len(rows) and self._spells(said, at, (said[at].folded,))
            if len(rows)
            >= CAPITALISED_SHARE * len(index.holding([term_id(stem(said[at].folded))], visible)[0])
        ]

    async def _recognised(
        self, cue: Cue, sentence: str, said: list[Token], suspects: list[int]
    ) -> list[Name]:
        # The recogniser goes by capitals, so it is given those that the store has.
        letters = list(sentence)
        for at in suspects:
            letters[said[at].start] = letters[said[at].start].upper()[0]
        # It takes many a tool for a person, so the grammar must agree.
        personal = [at for at in suspects if cue.speaker == "user" and is_personal(said, at)]
        entities = await self._recogniser.entities("".join(letters), cue.deadline) if personal else None
        names: list[Name] = []
        for at in suspects:
            word = said[at]
            if names and said[at - 1].typed == names[-1].heard:
                continue  # A surname: the first name stands for both.
            label = next((label for start, end, label in entities or () if start <= word.start < end), None)
            is_person = at in personal and label == "PERSON"
            names.append(Name(word.typed, word.typed, sentence, ((word.folded,),), is_cue=is_person))
        return names

    def _names(self, text: str, spellings: Sequence[Spelling]) -> bool:
        said = tokens(text)
        return any(self._spells(said, at, spelling) for spelling in spellings for at in range(len(said)))

    def _spells(self, said: list[Token], at: int, spelling: Spelling) -> bool:
        if said[at].folded != spelling[0]:
            return False
        if len(spelling) > 1:
            return tuple(token.folded for token in said[at : at + len(spelling)]) == spelling
        return is_used_as_name(
            said, at, ordinary=spelling[0] in self._lexicon, common=self._is_common(spelling[0])
        )

    def _is_common(self, word: str, rarity: float = COMMON_RARITY) -> bool:
        return word in self._lexicon and bool(self._stages.calibration.rarities([stem(word)])[0] < rarity)


def _typed(sentence: str, said: list[Token], span: range) -> str:
    return sentence[said[span[0]].start : said[span[-1]].start + len(said[span[-1]].typed)]


def _has_surname(said: list[Token], at: int) -> bool:
    following = said[at + 1] if at + 1 < len(said) else None
    return following is not None and following.typed.istitle() and not is_stop_word(following.folded)
