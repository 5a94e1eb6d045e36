"""Whether a note still holds, here and now."""

from dataclasses import dataclass
from datetime import date

from hippo.hook_shims.common.remotes import TRUNKS
from hippo.store.records import Memory


@dataclass(frozen=True, slots=True)
class Place:
    """When and where a hook happened."""

    today: date
    session_id: str
    branch: str | None = None


def side_branch(branch: str | None) -> str | None:
    """What a new note keeps as `written_on`."""
    return None if branch in TRUNKS else branch


def objection(memory: Memory, place: Place) -> str | None:
    """Why the note must not be said unasked here. None if it holds."""
    if memory.until and memory.until < place.today:
        return f"it ended on {memory.until}"
    if memory.for_session and memory.for_session != place.session_id:
        return "it was for another session"
    if memory.branch and memory.branch != place.branch:
        return f"it holds only on the branch {memory.branch}"
    return None


def remarks(memory: Memory, place: Place) -> list[str]:
    """What Claude must be told beside the note's text."""
    found = []
    if memory.until:
        found.append(f"until {memory.until}")
    if memory.folder:
        found.append(f"only in {memory.folder}")
    if memory.written_on and memory.written_on != place.branch:
        found.append(f"written on the branch {memory.written_on}, which is not merged")
    return found
