"""Store what a study found, and undo it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

from hippo import limits
from hippo.core.fingerprints import fingerprint, restates
from hippo.core.likeness import adds_nothing
from hippo.core.writer import Owner
from hippo.errors import ConflictError
from hippo.phrases.reversals import reverses
from hippo.store import Store
from hippo.store.followed import MEMORY_FILE
from hippo.store.records import Memory, NewMemory, When
from hippo.store.studies import Batch, PurgeMark, Study, StudyAction

SOURCE = "study"
WAITING = "study:waiting"
# A shorter quote, such as "fix it", would be found everywhere.
FEWEST_QUOTED_TERMS = 3

StudiedNote: TypeAlias = tuple[NewMemory, list[int]]
"""With the ids of the notes that it replaces."""


def is_locked(note: Memory) -> bool:
    """No study may change it: it is the user's, a file's, or holds beyond one project."""
    is_claudes = note.speaker == "claude" and not note.edited
    return not is_claudes or note.project is None or bool(note.origin) or note.source == MEMORY_FILE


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
    async def store(
        self,
        project: str,
        notes: Sequence[StudiedNote],
        retire: Mapping[int, str],
        batch: Batch,
        study_id: int | None,
    ) -> int:
        """All or nothing. With `study_id`, as a further batch of that study. Returns the study's id."""
        project, studies = self._writable(project) or project, self._store.studies
        async with self._change():
            await studies.lock()
            study = await studies.get(study_id) if study_id else await studies.begin(project)
            if study.undone or study.project != project:
                raise ConflictError(f"Study {study.id} was undone, or is another project's.")
            purged = await studies.purged_in(project)
            answer = _Answer(self._store, study, await studies.notes(project), purged)
            await answer.apply(notes, retire)
            hunches = [hunch for hunch in batch.hunches if not answer.is_refused(hunch)]
            await studies.add_batch(study.id, replace(batch, hunches=hunches))
            await self._announce(await studies.get(study.id))
            return study.id

    async def undo(self, study_id: int) -> None:
        """A note that the user or a later study has changed since stays as it is."""
        studies, memories = self._store.studies, self._store.memories
        async with self._change():
            await studies.lock()
            study = await studies.get(study_id)
            if study.undone:
                raise ConflictError(f"Study {study_id} is undone already.")
            await studies.mark_undone(study_id)
            for change in reversed(await studies.changes(study_id)):
                note = await memories.lock(change.memory.id)
                if change.action == "pointed_out":
                    if note.concern == change.why:
                        await memories.update(note.id, concern=None)
                elif change.action == "retired":
                    if note.forgotten_at == study.created_at:
                        await self._forget_if_undone(await memories.restore(note.id))
                elif not note.superseded_by and not note.edited:
                    for version in [note, *await memories.get_many(await memories.reinstate(note.id))]:
                        await self._forget_if_undone(version)
            await self._store.notices.drop(f"study:{study_id}")

    async def tell_of_waiting(self, sessions: int) -> None:
        text = f"Hippo has not studied {counted(sessions, 'past session')}. Run `hippo learn` in a terminal."
        async with self._change():
            await self._store.notices.drop(WAITING)
            await self._store.notices.leave(None, text, [WAITING])

    async def _forget_if_undone(self, note: Memory) -> None:
        """An undone study's notes go as of its undoing, which tells them from what the user forgot."""
        undone_at = await self._store.studies.undone_at(note.id)
        if undone_at:
            await self._store.memories.forget(note.id, undone_at)

    async def _announce(self, study: Study) -> None:
        await self._store.notices.drop(f"study:{study.id}", WAITING)
        if study.counts:
            text = (
                f"Hippo studied {counted(study.sessions, 'past session')}: {tally(study.counts)}. "
                f"`hippo open` shows them, and `hippo learn --undo {study.id}` takes them back."
            )
            await self._store.notices.leave(study.project, text, [f"study:{study.id}"])


class _Answer:
    """What one answer does to the notes that its project sees."""

    def __init__(self, store: Store, study: Study, notes: list[Memory], purged: list[frozenset[int]]) -> None:
        self._store, self._study, self._purged = store, study, purged
        self._known = {note.id: (note, fingerprint(note.text)) for note in notes}

    async def apply(self, notes: Sequence[StudiedNote], retire: Mapping[int, str]) -> None:
        # A note that is about to go must not keep out the one that says the same in its place.
        retiring = [note.id for note in await self._standing(list(retire)) if not is_locked(note)]
        for new, replaces in notes:
            # A note that is written again may have gained a quote, a trigger or a new last day.
            twins = [old.id for old, _ in self._known.values() if old.text == new.text and not is_locked(old)]
            await self._add(new, await self._standing([*replaces, *twins]), retiring)
        for note in await self._standing(list(retire)):
            if is_locked(note):
                await self._point_out(note, retire[note.id])
            else:
                # It goes as of the study's beginning, which tells it from what the user forgot.
                await self._store.memories.forget(note.id, self._study.created_at)
                await self._store.studies.add_change(self._study.id, note.id, "retired", retire[note.id])

    def is_refused(self, text: str, leaving: Sequence[int] = ()) -> bool:
        """It is known already, or the user had it removed or made quiet."""
        own = fingerprint(text)
        for note, known in self._known.values():
            if note.id not in leaving and restates(own, known):
                is_unwanted = note.quiet or not note.live
                if adds_nothing(text, note.text) or (is_unwanted and not reverses(text, note.text)):
                    return True
        return any(restates(own, mark) for mark in self._purged)

    async def _add(self, new: NewMemory, named: list[Memory], retiring: list[int]) -> None:
        replaced = [note for note in named if not is_locked(note)]
        when = _triggers_of(replaced) | new.when
        broad = sorted(set(new.broad).union(*(note.broad for note in replaced)))
        new = replace(new, when=when, broad=broad, project=self._study.project, source=SOURCE, days=[])
        action: StudyAction = "merged" if replaced else "added"
        if len(replaced) == 1:
            action, [old] = "corrected", replaced
            if not new.quote and adds_nothing(new.text, old.text):
                new = replace(new, quote=old.quote, until=new.until or old.until)
            if _gist(new) == _gist(old) and old.id not in retiring:
                return
            new = replace(new, branch=old.branch, folder=old.folder, tags=old.tags, repeats=old.repeats)
        if self.is_refused(new.text, retiring + [note.id for note in replaced]):
            return
        [added] = await self._store.memories.add([replace(new, speaker="claude")])
        self._known[added.id] = added, fingerprint(added.text)
        await self._store.studies.add_change(self._study.id, added.id, action)
        for note in named:
            if is_locked(note):
                await self._point_out(note, f"A study found m{added.id}, which may take its place.")
            else:
                await self._store.memories.update(note.id, superseded_by=added.id)
                del self._known[note.id]

    async def _point_out(self, note: Memory, why: str) -> None:
        await self._store.memories.update(note.id, concern=why)
        await self._store.studies.add_change(self._study.id, note.id, "pointed_out", why)

    async def _standing(self, memory_ids: Sequence[int]) -> list[Memory]:
        """An answer may name any id, but reaches only the live notes that its project sees."""
        known_ids = sorted(self._known.keys() & set(memory_ids))
        notes = [await self._store.memories.lock(memory_id) for memory_id in known_ids]
        return [note for note in notes if note.live and not note.quiet]


def _gist(note: Memory | NewMemory) -> tuple[object, ...]:
    return note.text, note.kind, note.when, note.until, bool(note.quote)


def _triggers_of(notes: Sequence[Memory]) -> When:
    when: When = {}
    for note in notes:
        for name, items in note.when.items():
            when[name] = list(dict.fromkeys(when.get(name, []) + items))[: limits.TRIGGERS]
    return when
