"""Rotating backups."""

from dataclasses import dataclass
from datetime import datetime

from hippo.settings import Settings
from hippo.store.database import Database


@dataclass(frozen=True, slots=True)
class BackupStatus:
    last_at: datetime | None
    warning: str | None


def backup_status(settings: Settings) -> BackupStatus:
    return BackupStatus(None, "There is no backup yet.")


async def back_up_if_due(db: Database, settings: Settings) -> None:
    """The daemon calls this a minute after it starts, and then hourly."""


async def back_up_before_migration(db: Database, settings: Settings) -> None:
    """The schema is still the old one."""
