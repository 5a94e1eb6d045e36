"""The shim's listings of the files that Hippo follows."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from typing import Annotated

from fastapi import APIRouter, Depends, Header, Request
from pydantic import AfterValidator, Base64Bytes, Field

from hippo.agents import AGENTS
from hippo.agents.claude_code.memory_files import memory_item
from hippo.agents.claude_code.rule_files import notes_in
from hippo.core.followed import Changes, Item, digest_of
from hippo.errors import InvalidError
from hippo.hook_shims.common.listings import own_files_of
from hippo.http.parameters import Body, Hippo, Name, told_by
from hippo.loop.contexts import is_off_the_record
from hippo.loop.session import Session
from hippo.store.records import NewMemory
from hippo.text import clean

router = APIRouter(prefix="/api", tags=["hooks"])

MOST_INSTRUCTIONS = 2_000

FilePath = Annotated[str, Field(min_length=1, max_length=5_000), AfterValidator(clean)]


class ListedFile(Body):
    name: FilePath
    content: Base64Bytes | None = Field(default=None, max_length=300_000)
    modified: float | None = None

    @property
    def modified_at(self) -> datetime | None:
        """None for a time that no file can have."""
        is_plausible = self.modified and 0 < self.modified <= datetime.now(UTC).timestamp()
        return datetime.fromtimestamp(self.modified or 0, UTC) if is_plausible else None


class Files(Body):
    files: list[ListedFile] = Field(max_length=20_000)


class Listing(Files):
    folder: FilePath
    session_id: Name | None = None


async def _shims_project(
    request: Request, hippo: Hippo, x_hippo_project: Annotated[str, Header(min_length=1)]
) -> str | None:
    told, projects = told_by(request), hippo.projects
    root = told.get("root", "")
    project = await projects.arrive(told, root, may_merge=not request.state.is_limited)
    is_off = projects.is_off(project, root) or projects.is_off(projects.resolve(told.get("above")))
    return None if is_off else project


ShimsProject = Annotated[str | None, Depends(_shims_project)]
"""None if it is switched off."""


@router.post("/followed/memories")
@router.post("/memories/{agent}/hooks", include_in_schema=False)
async def follow_memory_folder(listing: Listing, hippo: Hippo, project: ShimsProject) -> Changes:
    """Each file is a memory in the project. One that was listed before and no longer is, is forgotten."""
    if not project or not hippo.settings.follow_claude_memory:
        return Changes()
    await hippo.reflex.settled()
    session = Session(await hippo.store.sessions.state(listing.session_id or ""))
    items = await asyncio.to_thread(_memory_items, listing, is_off_the_record(session))
    return await hippo.core.followed.follow(project, items, listing.folder)


@router.post("/followed/instructions")
async def follow_instructions(listing: Files, hippo: Hippo, project: ShimsProject) -> Changes:
    """Each instruction that names a command, a file or an error is a memory, for as long as it is listed."""
    if not project or not hippo.settings.follow_instructions:
        return Changes()
    items, by_agent = await asyncio.to_thread(_instructions, listing.files)
    changes = await hippo.core.followed.follow(project, items)
    await hippo.core.followed.mark_rules_in_files(project, by_agent)
    return changes


def _memory_items(listing: Listing, is_private: bool) -> list[Item]:
    items, session_id = [], listing.session_id
    for file in listing.files:
        item = Item(file.name) if file.content is None else memory_item(file.name, file.content)
        if item:
            note = item.note and replace(item.note, created_at=file.modified_at, session_id=session_id)
            items.append(replace(item, note=note, is_private=is_private))
    return items


def _instructions(files: list[ListedFile]) -> tuple[list[Item], dict[str, list[str]]]:
    """Those to store, and for each agent all that it reads by itself."""
    items: dict[str, Item] = {}
    by_agent: dict[str, list[str]] = {agent: [] for agent in AGENTS}
    read_by = dict.fromkeys(AGENTS, b"")
    for file in files:
        notes: tuple[NewMemory, ...] = ()
        with suppress(InvalidError):
            notes = notes_in(file.name, file.content or b"")
        for agent, texts in by_agent.items():
            patterns = own_files_of(agent).INSTRUCTION_FILES
            is_own = any(fnmatchcase(file.name, pattern.replace("**/", "")) for pattern in patterns)
            # An importing file is listed first. Many a CLAUDE.md holds only "@AGENTS.md".
            if is_own or f"@{file.name}".encode() in read_by[agent]:
                read_by[agent] += file.content or b""
                texts += [note.text for note in notes]
        for note in notes:
            name = f"{note.text} {note.when} {note.folder}"
            if note.when:
                dated = replace(note, created_at=file.modified_at)
                items.setdefault(name, Item(name, digest_of(f"{name} {file.name}"), dated))
    return list(items.values())[:MOST_INSTRUCTIONS], by_agent
