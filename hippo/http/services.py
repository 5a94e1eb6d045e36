"""The running daemon, as its routes see it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import tzinfo

from hippo.core import Core
from hippo.core.erasing import Record, clear_spool
from hippo.core.projects import ProjectBook
from hippo.http.tokens import Tokens
from hippo.loop.reflex import Reflex
from hippo.loop.registry import Registry
from hippo.settings import Settings
from hippo.store import Store
from hippo.store.erasing import Erasure
from hippo.transfer.backups import Backups


@dataclass(frozen=True, slots=True)
class Services:
    settings: Settings
    core: Core
    registry: Registry
    reflex: Reflex
    tokens: Tokens
    backups: Backups
    zone: tzinfo
    build: str

    @property
    def store(self) -> Store:
        """For reading. Changes go through `core`."""
        return self.core.store

    @property
    def projects(self) -> ProjectBook:
        return self.core.projects

    async def finish_purge(self, records: Sequence[Record], erasure: Erasure) -> Erasure:
        """Take purged records out of the daemon's files too."""
        clear_spool(self.settings.home, records)
        names = await self.backups.drop_purged()
        failed = [f"the backup {name}, which could not be rewritten" for name in names]
        return replace(erasure, still_held_by=erasure.still_held_by + failed)
