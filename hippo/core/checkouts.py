"""Keep what the shim finds of a note's files and branch, and say which notes need the user's look."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Annotated, Any, Literal

from pydantic import Field

from hippo import limits
from hippo.core.validity import is_abandoned, missing_files, side_branch, told_of
from hippo.core.writer import Owner
from hippo.phrases.triggers import When
from hippo.recall.triggers import with_inferred_triggers
from hippo.store.records import Memory, Scope


@dataclass(frozen=True, slots=True)
class Finding:
    id: int
    seen: dict[str, str]
    """The checkout in which each of its files was first found."""
    missing: dict[str, str]
    """Where each that is no longer there has gone, or ""."""
    state: Literal["open", "merged", "abandoned"] | None = None
    branch: str | None = None
    """The new name of the branch that it was written on."""
    tip: str | None = None
    repository: str | None = None


@dataclass(frozen=True, slots=True)
class Look:
    memory: Memory
    reason: Literal["lapsed", "missing", "pointed_out"]
    detail: str
    answer: Annotated[dict[str, Any], Field(exclude=True)]
    """The changes that keeping it makes."""


class Checkouts(Owner):
    async def record(self, project: str, branch: str | None, findings: Sequence[Finding]) -> None:
        by_id = {finding.id: finding for finding in findings}
        async with self._change():
            for memory in await self._store.memories.get_many(list(by_id)):
                if memory.project == project and _changes(memory, by_id[memory.id], branch):
                    await self._record(await self._store.memories.lock(memory.id), by_id[memory.id], branch)

    async def _record(self, old: Memory, finding: Finding, branch: str | None) -> None:
        changes = {"checkout": old.checkout} | _changes(old, finding, branch)
        if is_abandoned(await self._store.memories.update(old.id, **changes)) and not is_abandoned(old):
            told = f"[m{old.id}] is now silent: its branch {old.written_on} was deleted unmerged."
            await self._store.notices.leave(old.project, f"{told} `hippo looks --keep m{old.id}` keeps it.")

    async def note(self, memory_id: int, **findings: object) -> None:
        async with self._change():
            await self._store.memories.note_in_checkout(memory_id, **findings)

    async def looks(self, scope: Scope, today: date) -> list[Look]:
        doubtful = await self._store.followed.in_doubt(scope, today)
        return [look for memory in doubtful for look in _looks_at(memory, today)[:1]]

    async def keep(self, memory_id: int, today: date) -> Memory:
        """The user has looked, and says that it holds."""
        async with self._change():
            memory = await self._store.memories.lock((await self._store.memories.latest(memory_id)).id)
            self._writable(memory.project)
            for look in _looks_at(memory, today):
                memory = await self._store.memories.update(memory.id, **look.answer)
            return memory


def _looks_at(memory: Memory, today: date) -> list[Look]:
    looks = []
    if memory.until and memory.until < today:
        looks.append(Look(memory, "lapsed", f"It ended on {memory.until}.", {"until": None}))
    if is_abandoned(memory):
        detail = f"Its branch {memory.written_on} was deleted unmerged."
        looks.append(Look(memory, "lapsed", detail, {"written_on": None}))
    if memory.concern:
        looks.append(Look(memory, "pointed_out", memory.concern, {"concern": None}))
    missing: dict[str, str] = {}
    for branch in memory.checkout.get("missing", ()):
        missing |= missing_files(memory, branch)
    if missing.keys() - set(memory.checkout.get("looked_at", ())):
        detail = "; ".join(told_of(path, went_to) for path, went_to in missing.items())
        answer = {"checkout": memory.checkout | {"looked_at": list(missing)}}
        looks.append(Look(memory, "missing", f"{detail}.", answer))
    return looks


def _changes(memory: Memory, finding: Finding, branch: str | None) -> dict[str, Any]:
    on_trunk = memory.checkout.get("missing", {}).get("", {})
    missing = {"": on_trunk, side_branch(branch) or "": finding.missing}
    # Of the side branches only the latest is kept, and only where it differs.
    missing = {name: files for name, files in missing.items() if files != (on_trunk if name else {})}
    checkout = memory.checkout | {"seen": finding.seen, "missing": missing}
    written_on = finding.branch or memory.written_on
    if finding.state == "merged":
        written_on = None
        checkout |= {"tip": None, "repository": None, "abandoned": None}
    elif finding.state:
        checkout["abandoned"] = finding.state == "abandoned"
        checkout["tip"] = finding.tip or checkout.get("tip")
        checkout["repository"] = finding.repository or checkout.get("repository")
    wanted = {
        "checkout": {name: value for name, value in checkout.items() if value},
        "written_on": written_on,
        "when": _following(memory, {old: new for old, new in finding.missing.items() if new}),
    }
    if memory.folder and not side_branch(branch):
        wanted["folder"] = finding.missing.get(memory.folder) or memory.folder
    return {name: value for name, value in wanted.items() if value != getattr(memory, name)}


def _following(memory: Memory, moves: dict[str, str]) -> When:
    """Its triggers with the new places too. Another branch may still have the old ones."""
    if not moves:
        return memory.when
    when = with_inferred_triggers(memory)
    for name in ("paths", "commands", "before"):
        items = when.get(name, [])
        moved = [
            item.replace(old, new, 1) for item in items for old, new in moves.items() if item.startswith(old)
        ]
        fitting = [item for item in items + moved if len(item) <= limits.TRIGGER_CHARACTERS]
        if fitting:
            when[name] = list(dict.fromkeys(fitting))[: limits.TRIGGERS]
    return when
