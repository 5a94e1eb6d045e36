"""Other machines' tokens. Only a hash is stored."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from hippo.errors import ConflictError, NotFoundError
from hippo.store.database import Database
from hippo.store.records import columns
from hippo.text import new_token


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    created_at: datetime
    limited: bool = False


class Devices:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def add(self, name: str, *, limited: bool = False) -> str:
        token = new_token()
        sql = """INSERT INTO hippo.devices (name, token_hash, limited) VALUES ($1, $2, $3)
                 ON CONFLICT DO NOTHING RETURNING 1"""
        if not await self._db.value(sql, name, _hash(token), limited):
            raise ConflictError(f"The device {name!r} already has a token. Revoke it first.")
        return token

    async def all(self) -> list[Device]:
        return await self._db.all(Device, f"SELECT {columns(Device)} FROM hippo.devices ORDER BY name")

    async def with_token(self, token: str) -> Device | None:
        sql = f"SELECT {columns(Device)} FROM hippo.devices WHERE token_hash = $1"
        return await self._db.one(Device, sql, _hash(token))

    async def revoke(self, name: str) -> None:
        if not await self._db.value("DELETE FROM hippo.devices WHERE name = $1 RETURNING 1", name):
            raise NotFoundError(f"There is no device {name!r}.")


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
