"""Who may call: the owner's token, a device's, or a one-time code that signs the page in."""

import secrets
import time

from hippo.store.devices import Devices

CODE_SECONDS = 120


class Tokens:
    def __init__(self, owner_token: str, devices: Devices) -> None:
        self._owner_token = owner_token.encode()
        self._devices = devices
        self._codes: dict[str, tuple[str, float]] = {}

    def is_owner(self, token: str) -> bool:
        return secrets.compare_digest(token.encode(), self._owner_token)

    async def accepts(self, token: str) -> bool:
        """Devices are looked up every time, so revoking one takes effect at once on every daemon."""
        return self.is_owner(token) or await self._devices.holder_of(token) is not None

    def issue_code(self, token: str) -> str:
        now = time.monotonic()
        self._codes = {code: grant for code, grant in self._codes.items() if grant[1] > now}
        code = secrets.token_urlsafe(24)
        self._codes[code] = (token, now + CODE_SECONDS)
        return code

    def redeem(self, code: str) -> str | None:
        token, expires = self._codes.pop(code, (None, 0))
        return token if expires > time.monotonic() else None
