"""How often each trigger fires in a project, which is what tells a broad one from a telling one."""

from collections import Counter
from collections.abc import Iterable
from hashlib import sha256

from hippo.recall.triggers import Firing
from hippo.recall.words import term_id
from hippo.store import Store

# A trigger is broad once it fires in more than this share of the turns that use tools. These figures were set
# with `benchmarks.sessions`.
BROAD_SHARE = 0.1
BROAD_ERROR_SHARE = 0.2
# A project is counted as having had this many turns at least, and nothing is learnt from fewer steps.
FEWEST_TURNS = 30
FEWEST_STEPS = 60
# A project is crowded if files set off more triggers than this in a turn. There a file's must be rarer.
CROWDED = 0.7
CROWDED_FILE_SHARE = 1 / FEWEST_TURNS
# At this many turns every count is halved, so that a trigger which was busy long ago is a promise again.
REMEMBERED_TURNS = 200
SAVED_EVERY_TURNS = 10
CONTEXTS_AT_ONCE = 100
STEPS, TURNS, FILES = "steps", "turns", "files"


class FiringCounts:
    """One project's. They hold no text."""

    def __init__(self, counts: dict[str, int] | None = None) -> None:
        self.counts = Counter(counts or {})
        self.unsaved_turns = 0
        self._turns: dict[str, tuple[int, set[str]]] = {}
        """For each context, its turn and what has been counted in it."""

    def count_step(self, context: str, turn: int, firings: Iterable[tuple[int, Firing]]) -> None:
        """Each firing comes with its note's id. A trigger counts once in a turn."""
        last_turn, counted = self._turns.pop(context, (None, set()))
        if last_turn != turn:
            counted = set()
            self._begin_turn()
        self._turns[context] = turn, counted
        self.counts[STEPS] += 1
        for memory_id, firing in firings:
            key = _key(memory_id, firing)
            if key not in counted and not firing.is_broad:
                counted.add(key)
                self.counts[key] += 1
                self.counts[FILES] += firing.is_of_a_file

    def share(self, memory_id: int, firing: Firing) -> float:
        return self._share(_key(memory_id, firing))

    def is_broad(self, memory_id: int, firing: Firing) -> bool:
        if firing.is_broad or not self._has_learnt or firing.way == "folder":
            return firing.is_broad
        if firing.is_of_a_file and self._share(FILES) > CROWDED:
            # Most files are only looked at, so here the promise waits for a change.
            return firing.way == "read" or self.share(memory_id, firing) > CROWDED_FILE_SHARE
        return self.share(memory_id, firing) > (BROAD_ERROR_SHARE if firing.way == "error" else BROAD_SHARE)

    def usual_notes(self) -> list[int]:
        """The ids of the notes whose commands are run too often to bring them, the most often first."""
        commands = (key for key, _ in self.counts.most_common() if " command " in key)
        usual = (key for key in commands if self._has_learnt and self._share(key) >= BROAD_SHARE)
        return list(dict.fromkeys(int(key.partition(" ")[0]) for key in usual))

    @property
    def _has_learnt(self) -> bool:
        return self.counts[STEPS] >= FEWEST_STEPS

    def _share(self, key: str) -> float:
        return self.counts[key] / max(self.counts[TURNS], FEWEST_TURNS)

    def _begin_turn(self) -> None:
        self.counts[TURNS] += 1
        self.unsaved_turns += 1
        if self.counts[TURNS] >= REMEMBERED_TURNS:
            self.counts = Counter({key: count // 2 for key, count in self.counts.items() if count > 1})
        if len(self._turns) > CONTEXTS_AT_ONCE:
            del self._turns[next(iter(self._turns))]


class ProjectsCounts:
    """They are kept beside the sessions' state, and age out as that does."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._loaded: dict[str | None, FiringCounts] = {}

    async def of(self, project: str | None) -> FiringCounts:
        if project not in self._loaded:
            state = await self._store.sessions.state(_state_id(project))
            self._loaded.setdefault(project, FiringCounts(state.get("counts")))
        return self._loaded[project]

    async def save(self, least_turns: int = SAVED_EVERY_TURNS) -> None:
        for project, own in list(self._loaded.items()):
            if own.unsaved_turns >= least_turns:
                own.unsaved_turns = 0
                await self._store.sessions.save(_state_id(project), {"counts": dict(own.counts)}, [])


def _key(memory_id: int, firing: Firing) -> str:
    way = "file" if firing.is_of_a_file else firing.way
    return f"{memory_id} {way} {term_id(firing.trigger)}"


def _state_id(project: str | None) -> str:
    return f"firings {sha256(str(project).encode()).hexdigest()[:16]}"
