"""Store what a study found, and undo it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hippo.core.fingerprints import fingerprint, restates
from hippo.core.likeness import adds_nothing, reverses
from hippo.core.writer import Owner
from hippo.errors import ConflictError
from hippo.store import Store
from hippo.store.records import Memory, NewMemory
from hippo.store.studies import PurgeMark, Study, StudyAction

SOURCE = "study"
WAITING = "study:waiting"
# A shorter quote, such as "fix it", would be found everywhere.
FEWEST_QUOTED_TERMS = 3


@dataclass(frozen=True)
class Finding:
    note: NewMemory
    replaces: list[int]


@dataclass(frozen=True)
class Findings:
    """What came of one request. A study of a long history has several."""

    project: str
    sessions: list[str]
    turns: list[str]
    notes: list[Finding]
    retire: dict[int, str]
    hunches: list[str]
    tokens: int
    dollars: float | None


@dataclass
class _Known:
    """A project's notes, kept current while one batch is stored."""

    notes: dict[int, Memory]
    purged: list[frozenset[int]]
    prints: dict[int, frozenset[int]] = field(default_factory=dict)

    def refuses(self, text: str, replaced: Sequence[Memory]) -> bool:
        """It is known already, or the user had it removed or made quiet."""
        own = fingerprint(text)
        if any(restates(own, mark) for mark in self.purged):
            return True
        for note in self.notes.values():
            if note.id not in self.prints:
                self.prints[note.id] = fingerprint(note.text)
            if note in replaced or not restates(own, self.prints[note.id]):
                continue
            is_unwanted = note.quiet or not note.live
            if adds_nothing(text, note.text) or (is_unwanted and not reverses(text, note.text)):
                return True
        return False


def is_locked(note: Memory) -> bool:
    """No study may change it: it is the user's, a file's, or holds beyond one project."""
    is_claudes = note.speaker == "claude" and not note.edited
    return not is_claudes or note.project is None or bool(note.origin) or note.source == "claude-memory"


def tally(counts: dict[str, int]) -> str:
    added = counts.get("added", 0)
    others = [action for action in ("corrected", "merged", "retired", "pointed_out") if counts.get(action)]
    parts = [f"{counts[action]} {action.replace('_', ' ')}" for action in others]
    return ", ".join([counted(added, "new note"), *parts])


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


async def remember_purge(store: Store, purged: Sequence[Memory]) -> None:
    """Call it inside the change that purges them. No study then reads their sessions or learns them anew."""
    for memory in purged:
        prints = [fingerprint(memory.text)]
        quoted = fingerprint(memory.quote or "")
        if len(quoted) >= FEWEST_QUOTED_TERMS:
            prints.append(quoted)
        for buckets in prints:
            await store.studies.add_purge_mark(PurgeMark(memory.project, memory.session_id, sorted(buckets)))


class Studies(Owner):
    async def store(self, findings: Findings, study_id: int | None) -> Study:
        """All or nothing. With `study_id`, as a further batch of that study."""
        project = self._writable(findings.project) or findings.project
        studies = self._store.studies
        async with self._change() as touched:
            await studies.lock()
            study = await studies.get(study_id or await studies.begin(project))
            if study.undone or study.project != project:
                raise ConflictError(f"Study {study.id} was undone, or is another project's.")
            marks = [mark for mark in await studies.purge_marks() if mark.project in (project, None)]
            notes = {note.id: note for note in await studies.notes(project)}
            known = _Known(notes, [frozenset(mark.buckets) for mark in marks])
            for finding in findings.notes:
                touched += await self._add(study, finding, known)
            for memory_id, why in findings.retire.items():
                touched += await self._retire(study, memory_id, why, known)
            hunches = [hunch for hunch in findings.hunches if not known.refuses(hunch, ())]
            await studies.add_batch(
                study.id, findings.sessions, findings.turns, hunches, findings.tokens, findings.dollars
            )
            return await self._announced(study.id)

    async def undo(self, study_id: int) -> Study:
        """A note that the user or a later study has changed since stays as it is."""
        studies, memories = self._store.studies, self._store.memories
        async with self._change() as touched:
            await studies.lock()
            if (await studies.get(study_id)).undone:
                raise ConflictError(f"Study {study_id} is undone already.")
            await studies.mark_undone(study_id)
            for change in reversed(await studies.changes(study_id)):
                note = await memories.lock(change.memory.id)
                back = []
                if change.action == "pointed_out":
                    await memories.update(note.id, concern=None)
                elif change.action == "retired":
                    back = [(await memories.restore(note.id)).id]
                elif not (note.edited or note.superseded_by):
                    back = [note.id, *await memories.reinstate(note.id)]
                await studies.forget_if_undone(back)
                touched += [note.id, *back]
            await studies.drop_notice(f"study:{study_id}")
            return await studies.get(study_id)

    async def tell_of_waiting(self, sessions: int) -> None:
        text = f"Hippo has not studied {counted(sessions, 'past session')}. Run `hippo learn` in a terminal."
        async with self._change():
            await self._store.studies.drop_notice(WAITING)
            await self._store.notices.leave(None, text, [WAITING])

    async def _add(self, study: Study, finding: Finding, known: _Known) -> list[int]:
        named = await self._standing(finding.replaces, known)
        replaced = [note for note in named if not is_locked(note)]
        new = replace(finding.note, project=study.project, speaker="claude", source=SOURCE, days=[])
        for note in replaced:
            new = replace(new, when=note.when | new.when, broad=sorted({*note.broad, *new.broad}))
        if len(replaced) == 1:
            [old] = replaced
            if (old.text, old.kind, old.when, old.until) == (new.text, new.kind, new.when, new.until):
                return []
            new = replace(new, branch=old.branch, folder=old.folder, tags=old.tags, repeats=old.repeats)
        if known.refuses(new.text, replaced):
            return []
        [added] = await self._store.memories.add([new])
        known.notes[added.id] = added
        action: StudyAction = "added"
        if replaced:
            action = "corrected" if len(replaced) == 1 else "merged"
        await self._store.studies.add_change(study.id, added.id, action)
        for note in named:
            if is_locked(note):
                await self._point_out(study, note, f"A study found m{added.id}, which may take its place.")
            else:
                await self._store.memories.update(note.id, superseded_by=added.id)
                del known.notes[note.id]
        return [added.id, *(note.id for note in named)]

    async def _retire(self, study: Study, memory_id: int, why: str, known: _Known) -> list[int]:
        named = await self._standing([memory_id], known)
        for note in named:
            if is_locked(note):
                await self._point_out(study, note, why)
            else:
                await self._store.memories.forget(note.id)
                await self._store.studies.add_change(study.id, note.id, "retired", why)
        return [note.id for note in named]

    async def _point_out(self, study: Study, note: Memory, why: str) -> None:
        await self._store.memories.update(note.id, concern=why)
        await self._store.studies.add_change(study.id, note.id, "pointed_out", why)

    async def _standing(self, memory_ids: Sequence[int], known: _Known) -> list[Memory]:
        """An answer may name any id, but reaches only the live notes that its project sees."""
        notes = [await self._store.memories.lock(it) for it in sorted(known.notes.keys() & set(memory_ids))]
        return [note for note in notes if note.live and not note.quiet]

    async def _announced(self, study_id: int) -> Study:
        study, key = await self._store.studies.get(study_id), f"study:{study_id}"
        await self._store.studies.drop_notice(key)
        await self._store.studies.drop_notice(WAITING)
        if study.counts:
            text = (
                f"Hippo studied {counted(study.sessions, 'past session')}: {tally(study.counts)}. "
                f"`hippo open` shows them, and `hippo learn --undo {study.id}` takes them back."
            )
            await self._store.notices.leave(study.project, text, [key])
        return study
