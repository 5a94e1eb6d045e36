"""What was kept of past sessions."""

from fastapi import APIRouter

from hippo.errors import NotFoundError
from hippo.http.parameters import Hippo, Id
from hippo.store.records import EVERYWHERE, Memory, Page

router = APIRouter(prefix="/api", tags=["past sessions"])


@router.get("/memories/{memory_id}/session")
async def read_session(memory_id: Id, hippo: Hippo) -> Page[Memory]:
    """All that was kept of the session that this memory is a turn of, in order."""
    turns = await hippo.store.past.session_of(memory_id, EVERYWHERE)
    if not turns:
        raise NotFoundError(f"m{memory_id} is no turn of a past session.")
    return Page(turns, len(turns))
