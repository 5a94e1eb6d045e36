"""The HTTP client that the CLI and the MCP server share. It imports little, so that a command starts fast."""

import json
import os
import ssl
from collections.abc import Iterator
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection, IncompleteRead
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode, urlsplit

from tzlocal import get_localzone_name

from hippo.errors import HippoError, UnavailableError
from hippo.hook_shims.common.project import branch_of, gone_to, locate, project_of
from hippo.settings_file import HOST, PORT, find_home, local_url, read_toml, stored_token, told_to_shim

if TYPE_CHECKING:
    from hippo.settings import Settings

CONNECT_SECONDS = 3
CHUNK_BYTES = 256 * 1024
FROM_AN_AGENT = {"X-Hippo-Speaker": "claude"}
LIMITS = {"until": "until {}", "branch": "only on the branch {}", "folder": "only in {}"}


class RefusedError(HippoError):
    """The daemon answered with an error."""

    def __init__(self, status: int, cause: str) -> None:
        super().__init__(cause)
        self.status = status


def entry_path(name: str) -> str:
    return f"/api/entries/{quote(name, safe='').replace('.', '%2E')}"


def limits_of(memory: dict[str, Any]) -> list[str]:
    return [words.format(memory[name]) for name, words in LIMITS.items() if memory.get(name)]


def current_project() -> str:
    """As a hook in this folder would name it. What is filed under its former name follows."""
    folder = os.getcwd()
    project, told = locate("", folder, os.environ.get("CLAUDE_PROJECT_DIR", ""))
    arrival = {"former": told.get("Former-Project", ""), "checkout": told.get("Checkout", "")}
    if any(arrival.values()):
        # If the daemon is away, the command's own request says so.
        with suppress(HippoError):
            Client().call("POST", "/api/projects/arrival", {"project": project, "folder": folder, **arrival})
    return project


def agents_project() -> str:
    """For an MCP server, which stays in the folder that the agent began in when the agent moves on."""
    launched_in = os.environ.get("CLAUDE_PROJECT_DIR", "").rstrip("/") or os.getcwd()
    return gone_to(str(find_home()), launched_in) or current_project()


def branch_in(project: str | None) -> str | None:
    """The branch of this folder, if it is that project's."""
    return branch_of(os.getcwd()) if project == project_of(os.getcwd()) else None


class Client:
    def __init__(
        self, settings: "Settings | None" = None, timeout: float = 300, headers: dict[str, str] | None = None
    ) -> None:
        self._settings, self._timeout, self._headers = settings, timeout, headers or {}
        self._home = settings.home if settings else find_home()
        given = settings.model_dump(exclude_unset=True) if settings else _written(self._home)
        self._chosen = chosen = {name: str(value) for name, value in given.items() if value}
        own = local_url(chosen.get("host", HOST), chosen.get("port", PORT), "tls_certificate" in chosen)
        if not chosen.keys() & {"port", "host"}:
            # Go where the shim goes: the daemon may have been started with HIPPO_PORT.
            own = told_to_shim(self._home).get("url", own)
        self.url = chosen.get("url", own).rstrip("/")

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        """The answer's JSON. Query parameters that are None are left out."""
        return json.loads(b"".join(self.chunks(method, path, body, **query)))

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    def chunks(self, method: str, path: str, body: object = None, **query: Any) -> Iterator[bytes]:
        given = {name: value for name, value in query.items() if value is not None}
        content = None if body is None else json.dumps(body).encode()
        # Read each time: a long-lived client may be older than the daemon's first start.
        token = self._chosen.get("token") or stored_token(self._home) or "none"
        headers = {
            "Authorization": f"Bearer {token}",
            "Content-Type": "application/json",
            "X-Hippo-Timezone": _zone_name(),
            **self._headers,
        }
        try:
            target = f"{urlsplit(self.url).path}{path}?{urlencode(given, doseq=True)}".removesuffix("?")
            with closing(self._connect()) as connection:
                # The daemon refuses a large body without reading it, and its answer says why.
                with suppress(ConnectionError, ssl.SSLEOFError):
                    connection.request(method, target, content, headers)
                with connection.getresponse() as response:
                    if response.status >= 300:
                        raise RefusedError(response.status, self._cause(response))
                    yield from iter(lambda: response.read(CHUNK_BYTES), b"")
                    if response.length:
                        raise IncompleteRead(b"", response.length)
        except (OSError, HTTPException, ValueError) as error:
            from hippo.settings import load_settings

            # If the fault is a bad setting, this names it.
            is_remote = (self._settings or load_settings()).url
            remedy = "Check that it runs there" if is_remote else "`hippo start` starts it"
            raise UnavailableError(f"Hippo does not answer at {self.url} ({error}). {remedy}.") from None

    def health(self) -> dict[str, str] | None:
        try:
            answer = self.get("/health")
        except (HippoError, ValueError):
            return None
        return answer if isinstance(answer, dict) and "build" in answer else None

    def projects_off(self) -> list[str]:
        return [project["name"] for project in self.get("/api/projects")["items"] if project["off"]]

    def _connect(self) -> HTTPConnection:
        """Directly: a proxy must never see the token or the memories."""
        address = urlsplit(self.url)
        if address.scheme not in ("http", "https"):
            raise ValueError("it must begin with http:// or https://")
        connection = HTTPConnection(address.netloc, timeout=CONNECT_SECONDS)
        if address.scheme == "https":
            connection = HTTPSConnection(address.netloc, timeout=CONNECT_SECONDS, context=self._trust())
        connection.connect()
        connection.sock.settimeout(self._timeout)
        return connection

    def _trust(self) -> ssl.SSLContext:
        certificate = self._chosen.get("ca_certificate") or self._chosen.get("tls_certificate")
        try:
            return ssl.create_default_context(cafile=certificate and Path(certificate).expanduser())
        except OSError as error:
            raise HippoError(f"Cannot read the certificate {certificate}: {error}") from None

    def _cause(self, response: HTTPResponse) -> str:
        try:
            return str(json.load(response)["detail"])
        except (ValueError, LookupError, TypeError):
            return f"{self.url} answered {response.status}. Is that Hippo?"


def _written(home: Path) -> dict[str, Any]:
    written = {name.lower(): value for name, value in read_toml(home).items()}
    for name, value in os.environ.items():
        if value and name.upper().startswith("HIPPO_"):
            written[name.lower().removeprefix("hippo_")] = value
    return written


def _zone_name() -> str:
    try:
        return get_localzone_name() or ""
    except (LookupError, ValueError):
        return ""
