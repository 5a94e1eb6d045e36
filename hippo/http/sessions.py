"""What the trace holds: sessions, their state, their stories, and the memories that surfaced in them."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query
from pydantic import Field

from hippo import limits
from hippo.http.parameters import Hippo, InProject, Paging, Seeing
from hippo.store.records import Memory, Page
from hippo.store.sessions import TraceItem
from hippo.store.stories import Order, Step, Story, Surfacing


async def _up_to_date(hippo: Hippo) -> None:
    """A hook's trace is written after its reply."""
    await hippo.reflex.written()


router = APIRouter(prefix="/api", tags=["reflexes"], dependencies=[Depends(_up_to_date)])

Ids = Annotated[list[Annotated[int, Field(ge=1, lt=2**63)]] | None, Query(max_length=limits.PAGE_ITEMS)]


@dataclass(frozen=True, slots=True)
class StateItem:
    key: str
    value: Any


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


@router.get("/sessions/{id}/state")
async def session_state(id: str, hippo: Hippo, window: Paging) -> Page[StateItem]:
    state = await hippo.store.sessions.state(id)
    return window.of([StateItem(key, state[key]) for key in sorted(state)])


@router.delete("/sessions/{id}/state")
async def reset_session(id: str, hippo: Hippo) -> dict[str, str]:
    """Everything may be said again. The trace stays."""
    await hippo.reflex.settled()
    await hippo.store.sessions.reset(id)
    return {"reset": id}


@router.get("/sessions/{id}/trace")
async def session_trace(id: str, hippo: Hippo, window: Paging) -> Page[TraceItem]:
    """One item a verdict, the newest hook first. Items of one hook share `hook`."""
    return await hippo.store.sessions.trace(id, **asdict(window))


@router.get("/why")
async def last_prompt(hippo: Hippo, project: InProject) -> Page[TraceItem]:
    """The trace of the last prompt."""
    return await hippo.store.sessions.last_prompt(project)


@router.get("/sessions")
@router.get("/stories")
async def list_stories(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Story]:
    """Sessions, each named by its first request."""
    return await hippo.store.stories.page(scope, **asdict(window))


@router.get("/stories/{session:path}")
async def read_story(session: str, hippo: Hippo, window: Paging) -> Told:
    """One item a hook, the oldest first."""
    stories = hippo.store.stories
    steps = await stories.steps(session, **asdict(window))
    return Told(await stories.find(session), steps.items, steps.total)


@router.get("/surfacings")
async def list_surfacings(
    hippo: Hippo, scope: Seeing, window: Paging, order: Order = "latest", id: Ids = None
) -> Page[Surfaced]:
    """The memories that came to mind in the sessions that the trace still holds."""
    page = await hippo.store.stories.surfacings(scope, order, id or [], **asdict(window))
    by_id = {surfacing.memory_id: surfacing for surfacing in page.items}
    memories = {memory.id: memory for memory in await hippo.store.memories.get_many(list(by_id))}
    found = [Surfaced(memories[number], by_id[number]) for number in by_id if number in memories]
    return Page(found, page.total)
