"""The turns that wait to be studied, project by project."""

from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import blake2b

from hippo.core.fingerprints import contains, fingerprint
from hippo.learning.digest import Digest, digest_of, own_words_of
from hippo.learning.places import Places
from hippo.recall.cue import ToolCall
from hippo.store.studies import PurgeMark
from hippo.transcripts import Session, Turn

# Enough of a project's past to tell a broad trigger by.
STEPS_KEPT = 3_000
STEP_CHARACTERS = 400


@dataclass
class Backlog:
    project: str
    digests: list[Digest] = field(default_factory=list)
    """The oldest session first."""
    steps: deque[ToolCall] = field(default_factory=lambda: deque(maxlen=STEPS_KEPT))
    """Of studied turns too."""
    roots: Counter[str] = field(default_factory=Counter)

    @property
    def sessions(self) -> Counter[str]:
        """How many there are, by agent."""
        return Counter({digest.session: digest.agent for digest in self.digests}.values())


def backlogs_of(
    sessions: Iterable[Session],
    places: Places,
    studied: Collection[str],
    purged: Sequence[PurgeMark],
    is_wanted: Callable[[str], bool],
) -> list[Backlog]:
    """The project that was last worked in comes first."""
    backlogs: dict[str, Backlog] = {}
    seen: set[str] = set()
    purged_sessions = {mark.session_id for mark in purged}
    for session in sessions:
        for place, turn in places.turns_of(session):
            key = key_of(turn)
            if key is None or key in seen:
                continue
            seen.add(key)
            if turn.off_the_record or session.id in purged_sessions or not is_wanted(place.project):
                continue
            backlog = backlogs.setdefault(place.project, Backlog(place.project))
            backlog.steps.extend(map(_shortened, turn.steps))
            backlog.roots[place.root] += 1
            text = "" if key in studied else digest_of(turn, place.root)
            if text and not _holds_purged(text, place.project, purged):
                digest = Digest(key, session.id or key, session.agent, turn.at, text, own_words_of(turn))
                backlog.digests.append(digest)
    waiting = [backlog for backlog in backlogs.values() if backlog.digests]
    for backlog in waiting:
        _put_in_order(backlog.digests)
    return sorted(waiting, key=lambda it: it.digests[-1].at, reverse=True)


def key_of(turn: Turn) -> str | None:
    """A fork's copy of a turn has the same key. A turn that has gone on since it was studied has another."""
    if not turn.said:
        return None
    last = turn.said[-1]
    return blake2b(f"{last.id} {last.at} {last.speech.own}".encode(), digest_size=8).hexdigest()


def _holds_purged(text: str, project: str, purged: Sequence[PurgeMark]) -> bool:
    marks = [frozenset(mark.buckets) for mark in purged if mark.project in (project, None)]
    lines = [fingerprint(line.partition(": ")[2]) for line in text.splitlines()] if marks else []
    return any(contains(line, mark) for line in lines for mark in marks)


def _shortened(step: ToolCall) -> ToolCall:
    return replace(step, command=step.command[:STEP_CHARACTERS], result=step.result[:STEP_CHARACTERS])


def _put_in_order(digests: list[Digest]) -> None:
    began = {digest.session: digest.at for digest in reversed(digests)}
    digests.sort(key=lambda it: (began[it.session], it.session))
