"""What every change goes through: one transaction, and then the index."""

import asyncio
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from hippo import limits
from hippo.core.projects import ProjectBook
from hippo.errors import InvalidError
from hippo.store import Store
from hippo.store.memories import changed_ids

if TYPE_CHECKING:
    from hippo.recall import Recall


@dataclass(slots=True)
class _Touched:
    memory_ids: list[int] = field(default_factory=list)
    entries: bool = False


class Writer:
    def __init__(
        self, store: Store, recall: "Recall", projects: ProjectBook, deadline: float | None = None
    ) -> None:
        """`deadline` is by `time.monotonic`, for the changes that a hook makes."""
        self.store, self.recall, self.projects, self.deadline = store, recall, projects, deadline
        self._open: dict[asyncio.Task[Any] | None, _Touched] = {}

    @asynccontextmanager
    async def change(self, *, entries: bool = False) -> AsyncIterator[list[int]]:
        """Commit the block whole or not at all. Then the memories in the list are indexed."""
        task, own = asyncio.current_task(), _Touched()
        touched = self._open.setdefault(task, own)
        touched.entries |= entries
        try:
            async with self.store.db.transaction():
                yield touched.memory_ids
        finally:
            if touched is own:
                del self._open[task]
        # The index cannot see an inner change until the outermost has committed.
        if touched is own:
            await self.reindex(own.memory_ids, entries=own.entries)

    async def reindex(self, memory_ids: Sequence[int], *, entries: bool = False) -> None:
        # The change feed indexes them anyway, so a busy index need not make a hook's receipt late.
        seconds = self.deadline and (self.deadline - time.monotonic()) / 2
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                if entries:
                    await asyncio.shield(self.recall.refresh_entries())
                if memory_ids:
                    await asyncio.shield(self.recall.refresh(memory_ids))


class Owner:
    """Makes the changes to one kind of record."""

    def __init__(self, writer: Writer) -> None:
        self._writer, self._store, self._writable = writer, writer.store, writer.projects.writable

    @asynccontextmanager
    async def _change(self, *, entries: bool = False) -> AsyncIterator[None]:
        """One transaction. When it ends, each memory that was written in it can be recalled."""
        async with self._writer.change(entries=entries) as to_index:
            token = changed_ids.set(to_index)
            try:
                yield
            finally:
                changed_ids.reset(token)


def checked(text: str, what: str) -> str:
    if not text.strip() or len(text) > limits.MEMORY_CHARACTERS:
        raise InvalidError(f"A {what} has 1 to {limits.MEMORY_CHARACTERS:,} characters.")
    return text
