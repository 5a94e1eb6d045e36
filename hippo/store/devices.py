"""Other machines' tokens. Only a hash is stored."""

import hashlib
from dataclasses import dataclass
from datetime import datetime

from hippo.errors import ConflictError, NotFoundError
from hippo.store.table import Table
from hippo.text import new_token


@dataclass(frozen=True, slots=True)
class Device:
    name: str
    created_at: datetime
    limited: bool = False


class DeviceTable(Table[Device]):
    table, record = "hippo.devices", Device

    async def add(self, name: str, *, limited: bool = False) -> str:
        token = new_token()
        row = {"name": name, "token_hash": _hash(token), "limited": limited}
        if not await self._insert([row], "ON CONFLICT DO NOTHING"):
            raise ConflictError(f"The device {name!r} already has a token. Revoke it first.")
        return token

    async def all(self) -> list[Device]:
        return await self._where("TRUE ORDER BY name")

    async def with_token(self, token: str) -> Device | None:
        return await self._first("token_hash = $1", _hash(token))

    async def revoke(self, name: str) -> None:
        if not await self._db.value("DELETE FROM hippo.devices WHERE name = $1 RETURNING 1", name):
            raise NotFoundError(f"There is no device {name!r}.")


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
