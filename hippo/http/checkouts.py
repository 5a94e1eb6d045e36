"""What the shim finds in a checkout, the notes that need a look, and sharing through the repository."""

import asyncio
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from fastapi import APIRouter, Request
from pydantic import Field

from hippo.agents.claude_code.rule_files import rule_file
from hippo.core.checkouts import Finding, Look
from hippo.core.validity import files_named
from hippo.errors import ConflictError
from hippo.http.followed import FilePath, ShimsProject
from hippo.http.parameters import Body, Hippo, Id, Paging, Seeing, Zone, told_by
from hippo.store.followed import INSTRUCTIONS
from hippo.store.records import Memory, Page
from hippo.text import one_line

router = APIRouter(prefix="/api", tags=["checkouts"])

# The answer must stay within what the shim reads.
MOST_SURVEYED = 1_000


class Arrival(Body):
    project: FilePath
    folder: FilePath
    former: str = ""
    checkout: str = ""


class Findings(Body):
    notes: list[Finding] = Field(max_length=MOST_SURVEYED)
    shared: dict[int, str]
    """For each note that was to be shared, why it could not be, or ""."""


class Sharing(Body):
    now: bool = False
    """The caller writes the file itself."""


@dataclass(frozen=True, slots=True)
class RuleFile:
    id: int
    project: str | None
    file: str
    content: str


@router.post("/projects/arrival")
async def arrive(arrival: Arrival, request: Request, hippo: Hippo) -> dict[str, str | None]:
    """What a hook's headers do, for a command: if the project's name has changed, its records follow."""
    told = {"project": arrival.project, "former-project": arrival.former, "checkout": arrival.checkout}
    may_merge = not request.state.is_limited
    return {"project": await hippo.projects.arrive(told, arrival.folder, may_merge=may_merge)}


@router.post("/checkouts/survey")
async def survey(hippo: Hippo, project: ShimsProject) -> dict[str, Any]:
    """What the shim is to look for in its checkout, and the files that it is to write there."""
    notes = await hippo.store.followed.tied_to_checkout(project) if project else []
    questions, shares = [], []
    for note in notes:
        if note.source == INSTRUCTIONS:
            continue
        await asyncio.sleep(0)  # Reading thousands of notes must not hold a hook up.
        question = _question(note)
        if question["paths"] or question["branch"]:
            questions.append(question)
        if note.checkout.get("to_share") and not (note.quiet or note.until or note.branch):
            shares.append(RuleFile(note.id, project, *rule_file(note)))
    return {"notes": questions[:MOST_SURVEYED], "shares": shares}


@router.post("/checkouts/findings")
async def take_findings(
    findings: Findings, request: Request, hippo: Hippo, project: ShimsProject
) -> dict[str, str]:
    if not project:
        return {}
    await hippo.core.checkouts.record(project, told_by(request).get("branch"), findings.notes)
    for note in await hippo.store.memories.get_many(list(findings.shared)):
        if note.project == project and note.checkout.get("to_share"):
            await hippo.core.checkouts.note(note.id, to_share=False)
            fault = one_line(findings.shared[note.id], 200)
            told = f"Wrote [m{note.id}] to {note.checkout['shared_as']}. Commit it to share it."
            if fault:
                told = f"Could not share [m{note.id}]: {fault}."
            await hippo.store.notices.leave(project, told)
    return {}


@router.post("/memories/{memory_id}/share")
async def share(memory_id: Id, hippo: Hippo, sharing: Sharing | None = None) -> RuleFile:
    """The daemon opens no path, so the file is written by the next session in the note's project."""
    note = await hippo.store.memories.latest(memory_id)
    file, content = rule_file(note)
    is_for_later = not (sharing and sharing.now)
    if is_for_later and not hippo.projects.writable(note.project):
        advice = f"Run `hippo share m{note.id}` in the repository that you mean."
        raise ConflictError(f"m{note.id} is global. {advice}")
    await hippo.core.checkouts.note(note.id, to_share=is_for_later, shared_as=file)
    return RuleFile(note.id, note.project, file, content)


@router.get("/looks")
async def list_looks(hippo: Hippo, scope: Seeing, window: Paging, zone: Zone) -> Page[Look]:
    """The notes that have lapsed, miss a file or were pointed out, the newest first."""
    return window.of(await hippo.core.checkouts.looks(scope, datetime.now(zone).date()))


@router.post("/looks/{memory_id}/keep")
async def keep(memory_id: Id, hippo: Hippo, zone: Zone) -> Memory:
    """It leaves the list. If it had lapsed, it holds again, with no end."""
    return await hippo.core.checkouts.keep(memory_id, datetime.now(zone).date())


def _question(note: Memory) -> dict[str, Any]:
    return {
        "id": note.id,
        "written_at": (note.corrected_at or note.created_at).timestamp(),
        "paths": files_named(note),
        "seen": note.checkout.get("seen", {}),
        "branch": note.written_on,
        "tip": note.checkout.get("tip", ""),
        "repository": note.checkout.get("repository", ""),
    }
