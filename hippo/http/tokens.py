"""Who may call: the owner's token, a device's, or a one-time code that signs the page in."""

import secrets
import time

from starlette.datastructures import QueryParams

from hippo.store.devices import DeviceTable

CODE_SECONDS = 120
# What a limited token may ask, by method and how the path begins. A new route is closed until listed.
EVERYDAY = {
    "GET": "anti-goals briefing decisions diaries entries episodes journal journal-settings lately listeners "
    "looks memories projects revisions sessions shock-scores sources stats stories studies surfacings "
    "timeline todos why workstreams",
    "POST": "captures checkouts diaries followed hooks looks memories projects/arrival revisions sign-in "
    "sign-in-codes studies threads todos why",
    "PUT": "diaries entries episodes journal",
    "PATCH": "entries memories todos",
    "DELETE": "entries episodes memories",
}


def is_everyday(method: str, path: str, query: QueryParams) -> bool:
    """Remembering, recalling, and forgetting that can be undone."""
    route = path.removeprefix("/api") + "/"
    purges = any(value.lower() not in ("false", "0") for value in query.getlist("purge"))
    return not purges and any(route.startswith(f"/{name}/") for name in EVERYDAY.get(method, "").split())


class Tokens:
    def __init__(self, owner_token: str, devices: DeviceTable) -> None:
        self._owner_token = owner_token.encode()
        self.devices = devices
        """Asked every time, so that revoking one takes effect at once on every daemon."""
        self._codes: dict[str, tuple[str, float]] = {}

    def is_owner(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self._owner_token)

    def issue_code(self, token: str) -> str:
        now = time.monotonic()
        self._codes = {code: grant for code, grant in self._codes.items() if grant[1] > now}
        code = secrets.token_urlsafe(24)
        self._codes[code] = (token, now + CODE_SECONDS)
        return code

    def redeem(self, code: str) -> str | None:
        token, expires = self._codes.pop(code, (None, 0))
        return token if expires > time.monotonic() else None
