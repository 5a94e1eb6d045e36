"""The turns that wait to be studied, project by project."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b

from hippo.core.fingerprints import retells
from hippo.core.subjects import mentions, names_in
from hippo.hook_shims.common import privacy
from hippo.learning.digest import Digest, digest_of, own_words_of
from hippo.learning.places import Places
from hippo.phrases.deeds import deeds_in
from hippo.phrases.requests import MemoryChange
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


class _Private:
    """What must not be sent. A fork repeats its parent's turns, and either may be read first."""

    def __init__(self) -> None:
        self.turns: set[str] = set()
        self._origins: dict[str, str] = {}
        self._left_off_the_record: set[str] = set()
        self._subjects: list[tuple[str, datetime, list[str]]] = []

    def hear(self, session: Session) -> None:
        """A fork's own transcript may lack the request that took its conversation off the record."""
        self._origins[session.id] = session.forked_from or _key_of(session.turns[0])
        if session.record == privacy.SESSION:
            keys = (_key_of(turn) for turn in session.turns if turn.off_the_record)
            self._left_off_the_record.update(filter(None, [session.id, *keys]))

    def hear_requests(self, turn: Turn, project: str) -> None:
        """What was said before "forget everything about Dana" must not teach of her again."""
        for message in turn.asked:
            for deed in deeds_in(message.speech.own, by_user=True):
                if isinstance(deed, MemoryChange) and deed.action in ("sweep", "hush") and deed.is_plain:
                    self._subjects.append((project, message.at, names_in(deed.subject)))

    def holds(self, digest: Digest, project: str) -> bool:
        for asked_in, asked_at, names in self._subjects:
            if asked_in == project and digest.at <= asked_at and mentions(digest.text, names):
                return True
        return digest.key in self.turns or self._origins.get(digest.session) in self._left_off_the_record


def backlogs_of(
    sessions: Iterable[Session],
    agents: Collection[str],
    places: Places,
    studied: Collection[str],
    marks: Sequence[PurgeMark],
) -> list[Backlog]:
    """The project that was last worked in comes first. `marks` are of the notes that must not be sent.

    Only the turns of `agents` are studied, but a request to forget counts whichever agent heard it.
    """
    backlogs: dict[str, Backlog] = {}
    digests: dict[str, tuple[Backlog, Digest]] = {}
    messages_seen = Counter[str]()
    private, purged_sessions = _Private(), {mark.session_id for mark in marks}
    for session in sessions:
        private.hear(session)
        for place, turn in places.turns_of(session):
            key = _key_of(turn)
            private.hear_requests(turn, place.project)
            if session.agent not in agents:
                continue
            if turn.off_the_record or session.hippo_was_off or session.id in purged_sessions:
                private.turns.add(key)
            # A fork of a compacted session has only the end of one turn.
            if key in private.turns or len(turn.said) <= messages_seen[key]:
                continue
            messages_seen[key] = len(turn.said)
            backlog = backlogs.setdefault(place.project, Backlog(place.project))
            backlog.steps.extend(map(_shortened, turn.steps))
            backlog.roots[place.root] += 1
            digests.pop(key, None)
            text = "" if key in studied else digest_of(turn, place.root)
            if text and not _holds_purged_words(text, place.project, marks):
                digest = Digest(key, session.id or key, session.agent, turn.at, text, own_words_of(turn))
                digests[key] = backlog, digest
    for backlog, digest in digests.values():
        if not private.holds(digest, backlog.project):
            backlog.digests.append(digest)
    waiting = [backlog for backlog in backlogs.values() if backlog.digests]
    for backlog in waiting:
        _put_in_order(backlog.digests)
    return sorted(waiting, key=lambda backlog: backlog.digests[-1].at, reverse=True)


def _key_of(turn: Turn) -> str:
    """A fork's copy of a turn has the same key. A turn that has gone on since it was studied has another."""
    if not turn.said:
        return ""
    last = turn.said[-1]
    return blake2b(f"{last.id} {last.at} {last.speech.own}".encode(), digest_size=8).hexdigest()


def _holds_purged_words(text: str, project: str, marks: Sequence[PurgeMark]) -> bool:
    notes = [frozenset(mark.buckets) for mark in marks if mark.project in (project, None)]
    return bool(notes) and any(retells(line.partition(": ")[2], notes) for line in text.splitlines())


def _shortened(step: ToolCall) -> ToolCall:
    return replace(step, command=step.command[:STEP_CHARACTERS], result=step.result[:STEP_CHARACTERS])


def _put_in_order(digests: list[Digest]) -> None:
    began = {digest.session: digest.at for digest in reversed(digests)}
    digests.sort(key=lambda digest: (began[digest.session], digest.session))
