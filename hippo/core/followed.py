"""Follow files one way: what a file holds is a memory for as long as a file holds it."""

import asyncio
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from hashlib import sha256
from uuid import uuid4

from hippo.core.fingerprints import retells
from hippo.core.likeness import adds_nothing, terms_in
from hippo.core.writer import Owner
from hippo.phrases.claims import claims_in
from hippo.phrases.reversals import reverses
from hippo.recall.triggers import with_inferred_triggers
from hippo.store import Store
from hippo.store.followed import INSTRUCTIONS, MEMORY_FILE, UNKNOWN_PLACE, LedgerLine, place_of_instructions
from hippo.store.records import Memory, NewMemory

FILE_CHANGED = "The file that it came from has changed since it was edited."
# A shorter paragraph or sentence may recur by chance.
TELLING_WORDS = 4
SECTION = " (Section: "
"""Ends an instruction, to name the heading that it stood under."""

_SENTENCE = re.compile(r".+?(?:[.!?]\s+|\n\n|\n(?=[-*] )|\Z)", re.DOTALL)
_NARROWING = re.compile(r"\b(?:only|just|except|unless|but|if|when|until|elsewhere|still)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Item:
    """A memory file, or one instruction of an instruction file."""

    name: str
    digest: str = ""
    note: NewMemory | None = None
    """None if the file is there but could not be read."""
    title: str = ""
    """What an import would have named its entry."""
    is_private: bool = False
    """Listed in a turn off the record. What is new in it is passed over until the file changes again."""


@dataclass(slots=True)
class Changes:
    added: int = 0
    corrected: int = 0
    forgotten: int = 0


class FollowedFiles(Owner):
    async def follow(self, project: str, items: Sequence[Item], folder: str | None = None) -> Changes:
        """`items` is all that a folder of memory files holds or, with no folder, the instruction files."""
        self._writable(project)
        async with self._change():
            await self._store.followed.lock()
            listing = _Listing(self._store, project, folder)
            await listing.apply(items)
        return listing.changes

    async def mark_rules_in_files(self, project: str, instructions: dict[str, list[str]]) -> None:
        """An agent need not be briefed on a rule that it reads in a file. `instructions` is by agent."""
        rules = await self._store.followed.rules(project)
        readers = await asyncio.to_thread(lambda: [_readers_of(rule, instructions) for rule in rules])
        async with self._change():
            for rule, agents in zip(rules, readers, strict=True):
                if agents != rule.checkout.get("in_file", []):
                    await self._store.memories.note_in_checkout(rule.id, in_file=agents)


class _Listing:
    """What one listing does to the store."""

    def __init__(self, store: Store, project: str, folder: str | None) -> None:
        self._store, self._project = store, project
        self._source = MEMORY_FILE if folder else INSTRUCTIONS
        self._place = digest_of(folder) if folder else place_of_instructions(project)
        self._migrated_place = UNKNOWN_PLACE + digest_of(f"{folder} {project}")
        self._taken: list[Memory] = []
        self._forgotten: list[Memory] = []
        self._purged_notes: list[frozenset[int]] = []
        self.changes = Changes()

    async def apply(self, items: Sequence[Item]) -> None:
        followed = self._store.followed
        stored = await followed.lines(self._place, self._project)
        self._lines = [replace(line) for line in stored]
        if self._source == MEMORY_FILE:
            self._purged_notes = await self._store.studies.purged_in(self._project)
        self._latest = await followed.latest_of([line.memory for line in stored if line.memory])
        own = {line.name: line for line in self._lines if line.place == self._place}
        for line in self._lines:
            if line.place == self._migrated_place and line.name not in own:
                line.place, line.project = self._place, self._project
                own[line.name] = line
        listed = {digest_of(item.name): item for item in items}
        absent = [line for name, line in own.items() if line.is_there and name not in listed]
        for line in absent:
            line.state = "gone"
        for name, item in listed.items():
            if item.note:
                line = own.get(name) or await self._new_line(name, item, item.note)
                await self._take(line, item, item.note)
        for line in absent:
            await self._let_go(line)
        await self._compare_with_notes()
        changed = [(old, new) for old, new in zip(stored, self._lines, strict=False) if old != new]
        kept = [new for _, new in changed] + self._lines[len(stored) :]
        kept = [line for line in kept if line.is_there or line.memory]
        await followed.replace([old for old, _ in changed], kept)
        if self._source == MEMORY_FILE:
            await self._tell_user()

    async def _new_line(self, name: str, item: Item, note: NewMemory) -> LedgerLine:
        """It may be a file that is known already: renamed, or from another machine."""
        line = LedgerLine(self._place, name, self._project)
        for other in self._lines:
            if other.digest == item.digest and other.project in (None, self._project):
                line.digest, line.memory = other.digest, other.memory
                line.state = "twin" if other.state == "twin" else "held"
        if not line.digest and self._source == MEMORY_FILE:
            copy = await self._store.followed.with_text(self._project, note.text)
            if copy:
                line.digest, line.memory = item.digest, copy.uid
                self._latest |= await self._store.followed.latest_of([copy.uid])
        self._lines.append(line)
        return line

    async def _take(self, line: LedgerLine, item: Item, note: NewMemory) -> None:
        has_changed, is_twin = line.digest != item.digest, line.state == "twin"
        old = self._memory_of(line)
        if old and old.forgotten_at and any(other.state == "forgotten" for other in self._lines_of(old)):
            old = await self._restore(old)
        if old and old.forgotten_at and is_twin and self._source == INSTRUCTIONS:
            has_changed = True  # A note is often forgotten because the file has taken it over.
        line.digest, line.state = item.digest, "twin" if is_twin else "held"
        parts = note.text.split("\n\n") + _SENTENCE.findall(note.text)
        line.parts = sorted({*line.parts, *filter(None, map(_part_digest, parts))})
        is_purged = line.memory and not old
        if not has_changed or is_purged or item.is_private or (old and old.forgotten_at and not is_twin):
            return
        # A file stays with the project that it came from, though a folder may serve several.
        if line.project != self._project:
            line.digest = ""
            return
        note = replace(note, text=self._without_purged(note.text), project=self._project, uid=uuid4())
        if not note.text:
            return
        is_shared = old and any(other.is_there and other.name != line.name for other in self._lines_of(old))
        # A twin stands again once the note that it gave way to is taken back.
        if old and not is_shared and (not is_twin or old.uid == line.memory):
            await self._correct(line, old, note)
        elif old or await self._takes_over_from_import(item.title, note):
            [memory] = await self._store.memories.add([note])
            self._point(line, memory)
            self.changes.added += 1

    async def _correct(self, line: LedgerLine, old: Memory, note: NewMemory) -> None:
        is_same = (old.text, old.kind, old.when) == (note.text, note.kind, note.when)
        if is_same and (self._source == MEMORY_FILE or old.origin == note.origin):
            return
        if not self._is_the_files(old):
            await self._store.memories.update(old.id, concern=FILE_CHANGED)
            return
        quote = old.quote if old.when == note.when and adds_nothing(note.text, old.text) else None
        note = replace(note, project=old.project, quiet=old.quiet, quote=quote)
        memory = await self._store.memories.supersede(old.id, note)
        for other in self._lines_of(old):
            self._latest[other.memory or old.uid] = memory
        self._point(line, memory)
        self.changes.corrected += 1

    async def _let_go(self, line: LedgerLine) -> None:
        memory = self._memory_of(line)
        if not memory or not memory.live or not self._is_the_files(memory):
            return
        places = [other.place for other in self._lines_of(memory) if other.is_there]
        if any(not place.startswith(UNKNOWN_PLACE) for place in places):
            return
        if self._source == INSTRUCTIONS:
            await self._store.memories.purge(memory.id)  # Git has its history.
            line.memory = None
        else:
            self._latest[line.memory or memory.uid] = await self._store.memories.forget(memory.id)
            self._forgotten.append(memory)
        line.state = "forgotten"
        self.changes.forgotten += 1

    async def _restore(self, memory: Memory) -> Memory:
        restored = await self._store.memories.restore(memory.id)
        for line in self._lines_of(memory):
            line.state = "gone" if line.state == "forgotten" else line.state
            self._latest[line.memory or memory.uid] = restored
        return restored

    async def _takes_over_from_import(self, title: str, note: NewMemory) -> bool:
        """An import made an entry of the file. That gives way, unless the user has made it their own."""
        if not title:
            return True
        entries = self._store.entries
        entry = await entries.imported_as(title, self._project, note.text)
        if entry is None:
            deleted = await entries.deleted(self._project)
            return not any(old.name == title and old.body.startswith(note.text) for old in deleted)
        is_older = bool(note.created_at and entry.updated_at <= note.created_at)
        is_unchanged = re.match(rf"{re.escape(note.text)}(?:\n\n\w+:|\s*$)", entry.body)
        if entry.pinned or not (is_older or is_unchanged):
            return False
        await entries.delete(entry, "its file is now followed")
        return True

    async def _compare_with_notes(self) -> None:
        """A file that adds nothing to a note gives way to it. Of two that are opposed, the newer holds."""
        held = []
        for line in self._lines:
            memory = self._memory_of(line)
            if (line.place, line.state) == (self._place, "held") and memory and memory.live:
                held.append((line, memory))
        files = {memory.id: memory for _, memory in held if self._is_the_files(memory)}
        if not files:
            return
        notes = list(filter(_holds_throughout, await self._store.followed.notes(self._project)))
        if self._source == INSTRUCTIONS:
            notes = [note for note in notes if note.live and not note.quiet]
        twins = await asyncio.to_thread(_twins, list(files.values()), notes)
        for line, memory in held:
            if memory.id in twins:
                await self._store.memories.update(memory.id, superseded_by=twins[memory.id].id)
                line.state = "twin"
        self._taken = [memory for memory in self._taken if memory.id not in twins]
        if self._source == MEMORY_FILE:
            for older, newer in await asyncio.to_thread(_opposed, self._taken, notes):
                await self._overrule(older, newer)

    async def _overrule(self, older: Memory, newer: Memory) -> None:
        is_ban = all(claim.is_denied for sentence in claims_in(older.text) for claim in sentence)
        # Claude may update a choice, but may not lift what the user forbade.
        if older.edited or (older.is_users and (is_ban or "before" in older.when)):
            concern = f"A memory file, m{newer.id}, says the reverse."
            await self._store.memories.update(older.id, concern=concern)
            return
        await self._store.memories.forget(older.id)
        told = f"Forgot [m{older.id}]: the newer [m{newer.id}] says the reverse."
        await self._store.notices.leave(self._project, f"{told} `hippo restore m{older.id}` undoes that.")

    async def _tell_user(self) -> None:
        if self._taken:
            marks = " ".join(f"[m{memory.id}]" for memory in self._taken[:3])
            more = f" and {len(self._taken) - 3} more" if self._taken[3:] else ""
            told = f"Took {marks}{more} from Claude's memory files, as Claude's notes for this project."
            await self._store.notices.leave(self._project, told)
        if self._forgotten:
            count, marks = len(self._forgotten), " ".join(f"m{memory.id}" for memory in self._forgotten)
            what = f"{count} notes, as their memory files were"
            if count == 1:
                what = "1 note, as its memory file was"
            told = f"Forgot {what} deleted. To undo that: `hippo restore {marks}`"
            await self._store.notices.leave(self._project, told)

    def _without_purged(self, text: str) -> str:
        """Empty if most of it was purged."""
        lines = (line for line in self._lines if line.memory and line.memory not in self._latest)
        purged = {part for line in lines for part in line.parts}
        if not (purged or self._purged_notes):
            return text

        def stays(part: str) -> bool:
            return _part_digest(part) not in purged and not retells(part, self._purged_notes)

        rest = "\n\n".join(filter(stays, text.split("\n\n")))
        rest = "".join(filter(stays, _SENTENCE.findall(rest))).strip()
        return rest if 2 * len(rest) > len(text) else ""

    def _is_the_files(self, memory: Memory) -> bool:
        return memory.source == self._source and not memory.edited

    def _memory_of(self, line: LedgerLine) -> Memory | None:
        return self._latest.get(line.memory) if line.memory else None

    def _lines_of(self, memory: Memory) -> list[LedgerLine]:
        uids = {uid for uid, latest in self._latest.items() if latest.id == memory.id}
        return [line for line in self._lines if line.memory in uids]

    def _point(self, line: LedgerLine, memory: Memory) -> None:
        line.memory, line.state = memory.uid, "held"
        self._latest[memory.uid] = memory
        self._taken.append(memory)


def _readers_of(rule: Memory, instructions: dict[str, list[str]]) -> list[str]:
    def says_it(text: str) -> bool:
        return bool(terms_in(rule.text) & terms_in(text)) and adds_nothing(rule.text, text)

    return [agent for agent, texts in instructions.items() if any(map(says_it, texts))]


def _holds_throughout(note: Memory) -> bool:
    return not (note.until or note.for_session or note.branch or note.source == INSTRUCTIONS)


def _twins(files: list[Memory], notes: list[Memory]) -> dict[int, Memory]:
    """For each file that has one, the note that says all that it does. A live one goes first."""
    notes = sorted((note for note in notes if note.source != MEMORY_FILE), key=lambda note: note.live)
    return {
        file.id: note
        for file, note in _pairs_on_one_subject(files, notes)
        if (note.folder in (None, file.folder) or note.checkout.get("shared_as") == file.origin)
        and adds_nothing(file.text.partition(SECTION)[0], note.text)
        and set().union(*file.when.values()) <= set().union(*with_inferred_triggers(note).values())
    }


def _opposed(files: list[Memory], notes: list[Memory]) -> list[tuple[Memory, Memory]]:
    """The older and the newer of each pair."""
    pairs = {}
    for pair in _pairs_on_one_subject(files, [note for note in notes if note.live and not note.folder]):
        older, newer = sorted(pair, key=lambda memory: memory.created_at)
        if any(reverses(point, older.text) for point in _points_of(newer.text)):
            pairs[older.id] = older, newer
    return list(pairs.values())


def _points_of(text: str) -> list[str]:
    """A file makes its point in its first two paragraphs, often in the sentence that opens one."""
    paragraphs = text.split("\n\n")[:2]
    unqualified = [paragraph for paragraph in paragraphs if paragraph and not _NARROWING.search(paragraph)]
    return paragraphs + [_SENTENCE.findall(paragraph)[0] for paragraph in unqualified]


def _pairs_on_one_subject(files: list[Memory], notes: list[Memory]) -> list[tuple[Memory, Memory]]:
    """Comparing words is cheap, and leaves few pairs to be read."""
    noted = [(note, terms_in(note.text)) for note in notes] if files else []
    filed = [(file, terms_in(file.text)) for file in files]
    return [
        (file, note)
        for file, own in filed
        for note, other in noted
        if file.id != note.id and 2 * len(own & other) >= min(len(own), len(other))
    ]


def _part_digest(paragraph: str) -> str:
    words = re.findall(r"\w+", paragraph.casefold())
    return digest_of(" ".join(words)) if len(words) >= TELLING_WORDS else ""


def digest_of(content: str | bytes) -> str:
    return sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:16]
