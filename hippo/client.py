"""The HTTP client that the CLI and the MCP server share."""

import os
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx
from tzlocal import get_localzone_name

from hippo.errors import HippoError, UnavailableError
from hippo.host.home import read_token, told_to_shim
from hippo.settings import Settings, load_settings
from hippo.shim import project_of


class RefusedError(HippoError):
    """The daemon answered with an error."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def current_project() -> str:
    return project_of(os.getcwd())


def daemon_url(settings: Settings) -> str:
    """Unless told otherwise, go where the shim goes: the daemon may have been started with HIPPO_PORT."""
    is_chosen = settings.url or settings.model_fields_set & {"port", "host"}
    return settings.daemon_url if is_chosen else told_to_shim(settings.home).get("url", settings.daemon_url)


class Client:
    def __init__(self, settings: Settings | None = None, timeout: float = 300) -> None:
        self._settings = settings or load_settings()
        self.url = daemon_url(self._settings)
        self._http = httpx.Client(
            base_url=self.url,
            headers={"X-Hippo-Timezone": _zone_name()},
            timeout=httpx.Timeout(timeout, connect=3),
            verify=self.url.startswith("https") and _trust(self._settings),
            # A proxy must never see the token or the memories.
            trust_env=False,
        )

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        """The answer's JSON. Query parameters that are None are left out."""
        with self.stream(method, path, body, **query) as response:
            response.read()
            return response.json()

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    @contextmanager
    def stream(self, method: str, path: str, body: object = None, **query: Any) -> Iterator[httpx.Response]:
        params = {name: value for name, value in query.items() if value is not None}
        # Read each time: a long-lived client may be older than the daemon's first start.
        headers = {"Authorization": f"Bearer {read_token(self._settings) or 'none'}"}
        try:
            with self._http.stream(method, path, json=body, params=params, headers=headers) as response:
                if response.is_error:
                    raise RefusedError(response.status_code, _cause(response))
                yield response
        except httpx.TransportError as error:
            remedy = "Check that it runs there" if self._settings.url else "`hippo start` starts it"
            raise UnavailableError(f"Hippo does not answer at {self.url} ({error}). {remedy}.") from None

    def health(self) -> dict[str, str] | None:
        try:
            answer = self.get("/health")
        except (HippoError, ValueError):
            return None
        return answer if isinstance(answer, dict) and "build" in answer else None


def _cause(response: httpx.Response) -> str:
    response.read()
    try:
        return str(response.json()["detail"])
    except (ValueError, LookupError, TypeError):
        return f"{response.url} answered {response.status_code}. Is that Hippo?"


def _trust(settings: Settings) -> ssl.SSLContext:
    certificate = settings.ca_certificate or settings.tls_certificate
    try:
        return ssl.create_default_context(cafile=certificate and Path(certificate).expanduser())
    except OSError as error:
        raise HippoError(f"Cannot read the certificate {certificate}: {error}") from None


def _zone_name() -> str:
    try:
        return get_localzone_name() or ""
    except (LookupError, ValueError):
        return ""
