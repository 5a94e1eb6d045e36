"""What the daemon does between hooks."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from datetime import timedelta

from hippo import limits
from hippo.core import Core
from hippo.errors import UnavailableError
from hippo.store.changes import Change

log = logging.getLogger(__name__)

RETRY_SECONDS = 0.2
FIRST_CHORES_SECONDS = 60
CHORES_SECONDS = 3600


async def follow_changes(
    core: Core, noticed: Callable[[Change], None], applied: Callable[[Change], Awaitable[None]]
) -> None:
    """Keep this daemon's caches in step with Postgres, whoever wrote to it."""

    async def apply(change: Change) -> None:
        while True:
            try:
                if change.table in (None, "projects"):
                    await core.projects.refresh()
                noticed(change)
                if change.table is None:
                    await core.recall.catch_up()
                await core.writer.reindex(change.ids, entries=change.table == "entries")
                await applied(change)
            except UnavailableError:
                # The pool may have lost a connection while the feed kept its own.
                await asyncio.sleep(RETRY_SECONDS)
                continue
            except Exception:
                log.exception("A change could not be applied")
            return

    async with asyncio.TaskGroup() as applying:
        async for change in core.store.whole.changes():
            # Each on its own, so that a forgotten memory does not wait behind an import.
            applying.create_task(apply(change))


async def do_chores(core: Core, back_up: Callable[[], Awaitable[object]]) -> None:
    await asyncio.sleep(FIRST_CHORES_SECONDS)
    while True:
        try:
            await core.store.sessions.age_out(timedelta(days=limits.IDLE_SESSION_DAYS))
            await back_up()
        except Exception:
            log.exception("The hourly chores failed, and will be tried again")
        await asyncio.sleep(CHORES_SECONDS)
