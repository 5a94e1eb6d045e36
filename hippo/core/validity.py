"""Whether a note still holds, here and now."""

import re
from dataclasses import dataclass
from datetime import date

from hippo.hook_shims.common.remotes import TRUNKS
from hippo.phrases.triggers import triggers_in
from hippo.store.records import SESSION, Memory
from hippo.text import one_line

REMARK_CHARACTERS = 240
_WILD = re.compile(r"[*?{<]")


@dataclass(frozen=True, slots=True)
class Place:
    """When and where a hook happened."""

    today: date
    session_id: str
    branch: str | None = None
    agent: str | None = None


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
    if is_abandoned(memory) and memory.written_on != place.branch:
        return f"it was written on the branch {memory.written_on}, which was deleted unmerged"
    return None


def remarks(memory: Memory, place: Place) -> list[str]:
    """What Claude must be told beside the note's text."""
    found = []
    if memory.until:
        found.append(f"until {memory.until}")
    if memory.folder:
        found.append(f"only in {memory.folder}")
    if memory.source == SESSION:
        return found  # Its branch is only where it took place.
    if side_branch(memory.written_on) and memory.written_on != place.branch:
        fate = "was deleted unmerged" if memory.checkout.get("abandoned") else "is not merged"
        found.append(f"written on the branch {memory.written_on}, which {fate}")
    return found + [told_of(path, went_to) for path, went_to in missing_files(memory, place.branch).items()]


def is_in_instruction_file(memory: Memory, place: Place) -> bool:
    """Whether the agent has read it there already."""
    return place.agent in memory.checkout.get("in_file", ())


def is_abandoned(memory: Memory) -> bool:
    """The user's own rule says how to work, not what the code is like, so it outlives its branch."""
    is_users_rule = memory.is_users and memory.kind == "rule"
    return bool(memory.written_on and memory.checkout.get("abandoned")) and not is_users_rule


def missing_files(memory: Memory, branch: str | None) -> dict[str, str]:
    """Where each file that it names has gone, or "". What was found on the trunk holds for other branches."""
    by_branch = memory.checkout.get("missing", {})
    missing: dict[str, str] = by_branch.get(side_branch(branch) or "", by_branch.get("", {}))
    # A correction may have named the new place.
    return {path: went_to for path, went_to in missing.items() if path in files_named(memory)}


def files_named(memory: Memory) -> list[str]:
    scripts = [command.split()[0] for name in ("commands", "before") for command in memory.when.get(name, ())]
    paths = [*triggers_in(memory.text).get("paths", ()), *memory.when.get("paths", ()), memory.folder or ""]
    paths += [script for script in scripts if "/" in script]
    return [path for path in dict.fromkeys(paths) if path and not _WILD.search(path)]


def told_of(path: str, went_to: str) -> str:
    return one_line(f"{path} has moved to {went_to}" if went_to else f"{path} is gone", REMARK_CHARACTERS)
