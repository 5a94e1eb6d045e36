"""Every request passes here first: Host and Origin, token, rate, and then the body.

A HippoError from any route becomes its answer here.
"""

import socket
import time
from urllib.parse import urlsplit

from starlette.datastructures import Headers, QueryParams
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from hippo import limits
from hippo.errors import HippoError
from hippo.http.bodies import TooLargeError, refuse_too_large, vetted
from hippo.http.tokens import Tokens, is_everyday
from hippo.network import as_address, is_loopback
from hippo.settings import Settings

SIGN_IN = "/api/sign-in"


def refusal(status: int, cause: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": cause}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings, tokens: Tokens) -> None:
        self._app = app
        self._tokens = tokens
        self._beyond_loopback = not is_loopback(settings.host)
        machine = socket.gethostname()
        own_names = [settings.host, machine, f"{machine}.local"] if self._beyond_loopback else []
        self._hosts = {name.lower() for name in (*own_names, *settings.allowed_hosts)}
        self._requests = _Rate(limits.REMOTE_REQUESTS_PER_SECOND)
        self._failures = _Rate(limits.FAILED_SIGN_INS_PER_SECOND)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        try:
            self._check_origin(headers)
            if not _is_public(scope):
                await self._check_token(scope, headers)
                receive = await vetted(scope, headers, receive)
            await self._app(scope, receive, send)
        except TooLargeError:
            await refuse_too_large(receive, send)
        except HTTPException as error:
            await refusal(error.status_code, error.detail, dict(error.headers or {}))(scope, receive, send)
        except HippoError as error:
            await refusal(error.status, str(error))(scope, receive, send)

    def _check_origin(self, headers: Headers) -> None:
        """A web page can make a browser call us, but cannot hide its origin or the name it used."""
        host = headers.get("host", "").lower()
        try:
            name = urlsplit(f"//{host}").hostname or ""
        except ValueError:
            name = ""
        if not (is_loopback(name) or name in self._hosts or (self._beyond_loopback and as_address(name))):
            raise HTTPException(403, "That Host is not this daemon's. Add it to allowed_hosts if it is.")
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise HTTPException(403, "Requests from another Origin are refused.")

    async def _check_token(self, scope: Scope, headers: Headers) -> None:
        client = (scope.get("client") or ("",))[0]
        if not is_loopback(client):
            self._requests.spend(client)
        scheme, _, token = headers.get("authorization", "").partition(" ")
        token = token.strip() if scheme.lower() == "bearer" else ""
        if scope["path"] == SIGN_IN:
            token = self._tokens.redeem(token) or token
        device = None
        if not self._tokens.is_owner(token):
            device = await self._tokens.devices.with_token(token) if token else None
            if device is None:
                self._failures.spend(client)
                cause = "The token is missing, wrong or revoked. Send `Authorization: Bearer <token>`."
                raise HTTPException(401, cause, {"WWW-Authenticate": "Bearer"})
        is_limited = bool(device and device.limited)
        if is_limited and not is_everyday(scope["method"], scope["path"], QueryParams(scope["query_string"])):
            cause = "This device's token is limited to everyday use. Do that on the daemon's machine."
            raise HTTPException(403, cause)
        scope.setdefault("state", {}).update(token=token, is_limited=is_limited, device=device)


class _Rate:
    def __init__(self, per_second: int) -> None:
        self._per_second = per_second
        self._second = 0
        self._counts: dict[str, int] = {}

    def spend(self, client: str) -> None:
        second = int(time.monotonic())
        if second != self._second:
            self._second, self._counts = second, {}
        self._counts[client] = self._counts.get(client, 0) + 1
        if self._counts[client] > self._per_second:
            raise HTTPException(429, f"More than {self._per_second} requests a second.", {"Retry-After": "1"})


def _is_public(scope: Scope) -> bool:
    path: str = scope["path"]
    return scope["method"] in ("GET", "HEAD") and (path in ("/", "/health") or path.startswith("/static/"))
