"""Other machines' tokens. Only a hash is stored."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from hippo.errors import ConflictError, NotFoundError
from hippo.store.database import Database
from hippo.text import new_token


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    created_at: datetime


class Devices:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, name: str) -> str:
        token = new_token()
        sql = (
            "INSERT INTO hippo.devices (name, token_hash) VALUES ($1, $2) ON CONFLICT DO NOTHING RETURNING 1"
        )
        if not await self._db.value(sql, name, _hash(token)):
            raise ConflictError(f"The device {name!r} already has a token. Revoke it first.")
        return token

    async def all(self) -> list[Device]:
        return await self._db.all(Device, "SELECT name, created_at FROM hippo.devices ORDER BY name")

    async def holder_of(self, token: str) -> str | None:
        name: str | None = await self._db.value(
            "SELECT name FROM hippo.devices WHERE token_hash = $1", _hash(token)
        )
        return name

    async def revoke(self, name: str) -> None:
        if not await self._db.value("DELETE FROM hippo.devices WHERE name = $1 RETURNING 1", name):
            raise NotFoundError(f"There is no device {name!r}.")


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
