"""Small values that belong with the memories rather than with one machine."""

from typing import Any

from hippo.store.table import Queries
from hippo.text import storable_json


class Preferences(Queries):
    async def get(self, key: str, default: Any = None) -> Any:
        value = await self._db.value("SELECT value FROM hippo.preferences WHERE key = $1", key)
        return default if value is None else value

    async def put(self, key: str, value: object) -> None:
        """None removes the preference."""
        if value is None:
            await self._db.rows("DELETE FROM hippo.preferences WHERE key = $1", key)
        else:
            sql = "INSERT INTO hippo.preferences VALUES ($1, $2) ON CONFLICT (key) DO UPDATE SET value = $2"
            await self._db.rows(sql, key, storable_json(value))
