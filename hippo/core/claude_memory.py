"""Follow Claude Code's own memory folder, one way: each file is a memory.

A folder's ledger, in the preferences, says which memory each file became. It outlives a purge, so that the
file does not come back, and holds only digests.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import sha256
from typing import Any
from uuid import UUID

from hippo.core.likeness import Statement
from hippo.core.writer import Owner
from hippo.store.overheard import CLAUDE_MEMORY
from hippo.store.records import Kind, Memory, NewMemory, When

NOTES_COMPARED = 500


@dataclass(frozen=True, slots=True)
class Lesson:
    title: str
    text: str
    kind: Kind
    when: When
    tags: list[str]


@dataclass(frozen=True, slots=True)
class MemoryFile:
    name: str
    content: bytes | None
    """None if it is there but could not be read."""
    modified: datetime | None = None


@dataclass(slots=True)
class Changes:
    added: int = 0
    corrected: int = 0
    forgotten: int = 0


Reader = Callable[[str, bytes], Lesson | None]
Line = dict[str, Any]
"""Of the ledger: the file's `digest`, its `memory`, and whether it is `gone` or has a `twin`."""


class ClaudeMemory(Owner):
    async def follow(
        self, folder: str, project: str | None, files: Sequence[MemoryFile], read: Reader, session: str | None
    ) -> Changes:
        """`files` is all that the folder holds."""
        project, changes = self._writable(project), Changes()
        key, preferences = (
            f"{CLAUDE_MEMORY}:{_digest(f'{folder} {project}'.encode())}",
            self._store.preferences,
        )
        listed = {_digest(it.name.encode()): it for it in files}
        async with self._change() as touched:
            await self._store.followed.lock()
            stored = await preferences.get(key, {})
            ledger: dict[str, Line] = {name: dict(it) for name, it in stored.get("files", {}).items()}
            absent = {name for name, line in ledger.items() if name not in listed and not line.get("gone")}
            for name, file in listed.items():
                if file.content is None:
                    continue
                digest = _digest(file.content)
                if name not in ledger and (was := [it for it in absent if ledger[it]["digest"] == digest]):
                    absent.remove(was[0])
                    ledger[name] = ledger.pop(was[0])  # It was renamed.
                line = ledger.setdefault(name, {})
                if line.get("digest") == digest and not line.get("gone"):
                    continue
                if lesson := await asyncio.to_thread(read, file.name, file.content):
                    new = NewMemory(lesson.text, file.modified, project, lesson.tags, "claude", CLAUDE_MEMORY)
                    new = replace(new, session_id=session, kind=lesson.kind, when=lesson.when)
                    touched += await self._take(line, new, lesson.title, changes)
                else:
                    absent.add(name)
                line["digest"] = digest
            for name in absent:
                touched += await self._let_go(ledger[name], list(ledger.values()), changes)
            compared = stored.get("compared", 0)
            if ledger:
                compared = await self._join_twins(ledger, project, compared, touched)
                if (new_state := {"files": ledger, "compared": compared}) != stored:
                    await preferences.put(key, new_state)
        return changes

    async def _take(self, line: Line, new: NewMemory, title: str, changes: Changes) -> list[int]:
        memories, followed = self._store.memories, self._store.followed
        was_gone = line.pop("gone", None)
        if "memory" not in line:
            if same := await followed.with_text(new.project, new.text):
                line["memory"] = str(same.uid)
                return []
            if not await self._takes_over_from_import(title, new):
                return []
        old = await followed.latest(UUID(line["memory"])) if "memory" in line else None
        if "memory" in line and (old is None or (old.forgotten_at and was_gone != "forgotten")):
            return []  # The user purged or forgot it.
        if old and old.forgotten_at:
            await memories.restore(old.id)
        if old and line.get("twin") and Statement(old.text).is_in(Statement(new.text)):
            return []
        if old is None or line.pop("twin", False):
            [memory] = await memories.add([new])
            line["memory"] = str(memory.uid)
            changes.added += 1
            return [memory.id]
        if (old.text, old.kind, old.when) == (new.text, new.kind, new.when):
            return [old.id]
        changes.corrected += 1
        return [
            old.id,
            (await memories.supersede(old.id, replace(new, project=old.project, quiet=old.quiet))).id,
        ]

    async def _takes_over_from_import(self, title: str, new: NewMemory) -> bool:
        """An import made an entry of the file. That gives way, unless the user has made it their own."""
        followed = self._store.followed
        if (entry := await followed.imported_entry(title, new.project, new.text)) is None:
            return not await followed.was_deleted_as_entry(title, new.project, new.text)
        is_older = bool(new.created_at and entry.updated_at <= new.created_at)
        rest = entry.body.removeprefix(new.text).strip()
        if entry.pinned or not (is_older or not rest or rest.startswith(("metadata:", "originSessionId:"))):
            return False
        await followed.retire(entry)
        return True

    async def _let_go(self, line: Line, ledger: list[Line], changes: Changes) -> list[int]:
        if line.get("gone"):
            return []
        line["gone"] = "kept"
        is_shared = any(it.get("memory") == line.get("memory") and not it.get("gone") for it in ledger)
        if "memory" not in line or line.get("twin") or is_shared:
            return []
        memory = await self._store.followed.latest(UUID(line["memory"]))
        if memory is None or not memory.live:
            return []
        await self._store.memories.forget(memory.id)
        line["gone"] = "forgotten"
        changes.forgotten += 1
        return [memory.id]

    async def _join_twins(
        self, ledger: dict[str, Line], project: str | None, compared: int, touched: list[int]
    ) -> int:
        """A note that says what a file does takes its place, so the fact surfaces and is forgotten once.

        Returns the id of the latest note that all files have been compared with.
        """
        after = 0 if touched else compared
        latest = await self._store.overheard.notes_of(project, after=after, limit=NOTES_COMPARED)
        if notes := [it for it in latest if it.source != CLAUDE_MEMORY]:
            lines = {it["memory"]: it for it in ledger.values() if "memory" in it and not it.get("twin")}
            heads = await self._store.followed.latest_of(list(map(UUID, lines)))
            own = {uid: it for uid, it in heads.items() if it.live and it.source == CLAUDE_MEMORY}
            others = [it for it in notes if it not in heads.values()]
            for uid, note in (await asyncio.to_thread(_twins, own, others)).items():
                await self._store.followed.give_way(own[uid], note)
                lines[str(uid)]["twin"] = True
                touched.append(own[uid].id)
        return max([compared, *(it.id for it in latest)])


def _twins(files: dict[UUID, Memory], notes: list[Memory]) -> dict[UUID, Memory]:
    stated = [(note, Statement(note.text)) for note in sorted(notes, key=lambda it: it.live)] if files else []
    lessons = {uid: Statement(it.text) for uid, it in files.items()}
    return {uid: note for uid, lesson in lessons.items() for note, it in stated if it.is_in(lesson)}


def _digest(content: bytes) -> str:
    return sha256(content).hexdigest()[:16]
