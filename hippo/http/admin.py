"""Health, statistics, projects, devices and signing in."""

import asyncio
import statistics
from dataclasses import dataclass
from importlib.metadata import version
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import StringConstraints

from hippo.errors import UnavailableError
from hippo.http.guard import SIGN_IN
from hippo.http.parameters import Body, Hippo, Name
from hippo.store.devices import Device
from hippo.store.projects import Project
from hippo.store.records import Page
from hippo.store.whole import Totals
from hippo.transfer.backups import BackupStatus

router = APIRouter(tags=["admin"])

RECENT_HOOKS = 500
VERSION = version("hippo")

ProjectName = Annotated[str, StringConstraints(min_length=1)]


class ProjectSwitch(Body):
    name: ProjectName
    off: bool


class ProjectMerge(Body):
    old: ProjectName
    new: ProjectName


class NewDevice(Body):
    name: Name
    limited: bool = False


@dataclass(frozen=True, slots=True)
class HookTimes:
    """Milliseconds inside the daemon, over the most recent prompts."""

    count: int
    p50: float
    p99: float


@dataclass(frozen=True, slots=True)
class Stats:
    totals: Totals
    indexed: int
    waiting: int
    """Memories that are stored, and not yet indexed."""
    hook_times: HookTimes | None
    backup: BackupStatus


async def _owner_only(request: Request, hippo: Hippo) -> None:
    if not hippo.tokens.is_owner(request.state.token):
        raise HTTPException(403, "Only the daemon's own token manages devices. Run this on its machine.")


@router.get("/health", openapi_extra={"security": []})
async def health(hippo: Hippo) -> dict[str, str]:
    """200 once hooks can be served in full."""
    try:
        await asyncio.wait_for(hippo.store.whole.ping(), 2)
    except TimeoutError:
        raise UnavailableError("Postgres is away: it does not answer.") from None
    return {"status": "ok", "version": VERSION, "build": hippo.build}


@router.get("/api/stats")
async def stats(hippo: Hippo) -> Stats:
    times = sorted(await hippo.store.sessions.recent_milliseconds(RECENT_HOOKS))
    hook_times = None
    if times:
        hook_times = HookTimes(len(times), statistics.median(times), times[len(times) * 99 // 100])
    totals, recall = await hippo.store.whole.totals(), hippo.core.recall
    return Stats(totals, recall.size, recall.waiting, hook_times, hippo.backups.status())


@router.get("/api/projects")
async def list_projects(hippo: Hippo) -> Page[Project]:
    return Page.of(await hippo.store.projects.counted())


@router.patch("/api/projects")
async def switch_project(switch: ProjectSwitch, hippo: Hippo) -> ProjectSwitch:
    """In a project that is off, nothing is heard, stored, traced or said."""
    return ProjectSwitch(name=await hippo.projects.switch(switch.name, off=switch.off), off=switch.off)


@router.post("/api/projects/merge")
async def merge_projects(merge: ProjectMerge, hippo: Hippo) -> ProjectMerge:
    return ProjectMerge(old=merge.old, new=await hippo.projects.merge(merge.old, merge.new))


@router.get("/api/devices", dependencies=[Depends(_owner_only)])
async def list_devices(hippo: Hippo) -> Page[Device]:
    return Page.of(await hippo.store.devices.all())


@router.post("/api/devices", dependencies=[Depends(_owner_only)])
async def add_device(device: NewDevice, hippo: Hippo) -> dict[str, str]:
    """The token is shown this once. A `limited` one cannot export, import, purge or change settings."""
    return {"name": device.name, "token": await hippo.store.devices.add(device.name, limited=device.limited)}


@router.delete("/api/devices/{name:path}", dependencies=[Depends(_owner_only)])
async def revoke_device(name: str, hippo: Hippo) -> dict[str, str]:
    await hippo.store.devices.revoke(name)
    return {"revoked": name}


@router.post("/api/sign-in-codes")
async def issue_code(request: Request, hippo: Hippo) -> dict[str, str]:
    """A code that works once, for two minutes. `hippo open` passes it to the page as `/#code=…`."""
    return {"code": hippo.tokens.issue_code(request.state.token)}


@router.post(SIGN_IN)
async def sign_in(request: Request) -> dict[str, str]:
    """Send a code as the bearer token, and get the token of whoever asked for that code."""
    return {"token": request.state.token}
