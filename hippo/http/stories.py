"""Sessions as stories, and the memories that surfaced in them."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from hippo import limits
from hippo.http.parameters import Hippo, Paging, Seeing
from hippo.store.records import Memory, Page
from hippo.store.stories import Order, Step, Story, Surfacing

router = APIRouter(prefix="/api", tags=["reflexes"])

Ids = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]] | None, Query(max_length=limits.PAGE_ITEMS)]


@dataclass(frozen=True, slots=True)
class Told:
    story: Story | None
    """Null once the session's trace has aged out."""
    items: list[Step]
    total: int


@dataclass(frozen=True, slots=True)
class Surfaced:
    memory: Memory
    surfacing: Surfacing


@router.get("/stories")
async def list_stories(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Story]:
    """Sessions, each named by its first request."""
    await hippo.reflex.written()
    return await hippo.store.stories.page(scope, **asdict(window))


@router.get("/stories/{session:path}")
async def read_story(session: str, hippo: Hippo, window: Paging) -> Told:
    """One item a hook, the oldest first."""
    await hippo.reflex.written()
    stories = hippo.store.stories
    steps = await stories.steps(session, **asdict(window))
    return Told(await stories.find(session), steps.items, steps.total)


@router.get("/surfacings")
async def list_surfacings(
    hippo: Hippo, scope: Seeing, window: Paging, order: Order = "latest", id: Ids = None
) -> Page[Surfaced]:
    """The memories that came to mind in the sessions that the trace still holds."""
    await hippo.reflex.written()
    page = await hippo.store.stories.surfacings(scope, order, id or [], **asdict(window))
    memories = {it.id: it for it in await hippo.store.memories.get_many([it.memory_id for it in page.items])}
    found = [Surfaced(memories[it.memory_id], it) for it in page.items if it.memory_id in memories]
    return Page(found, page.total)
