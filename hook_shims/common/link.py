"""One HTTP request to the daemon, within a deadline, on the C modules beneath `socket` and `json`."""

import _json
import _socket
import posix
import time

from . import read, setting

DEFAULT_URL = "http://127.0.0.1:4477"
LARGEST_ANSWER = 1_000_000


class NoAnswerError(Exception):
    """`status` is the HTTP status, or one of the three below."""

    REFUSED, TIMED_OUT, BROKEN = 0, 1, 2

    def __init__(self, status: int, cause: str = "") -> None:
        self.status = status
        self.cause = cause


class Hook:
    def __init__(
        self, id: str, at: float, project: str, timezone: str, body: bytes, more: dict[str, str]
    ) -> None:
        self.id = id
        self.at = at
        self.project = project
        self.timezone = timezone
        self.body = body
        self.more = more
        """Further `X-Hippo-` headers. The spool keeps only those that will still hold later."""


class _JsonOptions:
    strict = False
    object_hook = object_pairs_hook = array_hook = None
    parse_int = parse_float = parse_constant = float


def parse(body: bytes) -> dict[str, object]:
    """Raises unless `body` is a JSON object."""
    document, _ = _json.make_scanner(_JsonOptions)(body.decode(errors="replace").lstrip("\ufeff \t\r\n"), 0)  # type: ignore[arg-type]
    if not isinstance(document, dict):
        raise ValueError("not a JSON object")
    return document


class Link:
    def __init__(self, home: str) -> None:
        self.home = home
        self.spool = f"{self.home}/spool"
        lines = read(f"{self.home}/shim.conf").split("\n")
        self.told = dict(line.split("=", 1) for line in lines if "=" in line)
        self.deadline = float(setting("HIPPO_DEADLINE") or self.told.get("deadline", 1))
        on_port = setting("HIPPO_PORT") and f"http://127.0.0.1:{setting('HIPPO_PORT')}"
        self.url = setting("HIPPO_URL") or on_port or self.told.get("url", DEFAULT_URL)

    def is_off(self, project: str) -> bool:
        return project in self.told.get("off", "").split("\t")

    def has_backlog(self) -> bool:
        try:
            return bool(posix.listdir(self.spool))
        except OSError:
            return False

    def send(self, hook: Hook, until: float, *, replay: bool = False, route: str = "/hooks") -> bytes:
        """The daemon's JSON, or NoAnswerError."""
        scheme, _, rest = self.url.partition("://")
        authority, _, path = rest.partition("/")
        token = (setting("HIPPO_TOKEN") or read(f"{self.home}/token")).split()
        head = [
            f"POST /{path.strip('/')}{route} HTTP/1.1".replace("//", "/"),
            f"Host: {authority}",
            f"Authorization: Bearer {token[0] if token else 'none'}",
            f"X-Hippo-Hook: {hook.id}",
            f"X-Hippo-Project: {_percent_encoded(hook.project)}",
            f"X-Hippo-Timezone: {hook.timezone}",
            f"X-Hippo-Deadline: {max(until - time.monotonic(), 0.01):.3f}",
            f"X-Hippo-Time: {hook.at}",
            *(f"X-Hippo-{name}: {_percent_encoded(value)}" for name, value in hook.more.items() if value),
            *(["X-Hippo-Replay: 1"] if replay else []),
            f"Content-Length: {len(hook.body)}",
            "Content-Type: application/json\r\nConnection: close\r\n\r\n",
        ]
        connection = self._connect(authority, scheme == "https", until)
        try:
            connection.settimeout(_left(until))
            connection.sendall("\r\n".join(head).encode() + hook.body)
            return _receive(connection, until)
        except (OSError, ValueError, LookupError, StopIteration, SystemError) as error:
            status = NoAnswerError.TIMED_OUT if isinstance(error, TimeoutError) else NoAnswerError.BROKEN
            raise NoAnswerError(status) from None
        finally:
            connection.close()

    def _connect(self, authority: str, secure: bool, until: float) -> _socket.socket:
        host, _, port = authority.rpartition(":")
        if not port.isdecimal():
            host, port = authority, "443" if secure else "80"
        try:
            if secure or not host.replace(".", "").isdecimal():
                from .remote import connect

                trusted = self.told.get("ca_certificate")
                return connect(host.strip("[]"), int(port), _left(until), secure, trusted)
            connection = _socket.socket()
            connection.settimeout(_left(until))
            connection.connect((host, int(port)))
        except OSError as error:
            status = NoAnswerError.TIMED_OUT if isinstance(error, TimeoutError) else NoAnswerError.REFUSED
            raise NoAnswerError(status, getattr(error, "verify_message", "")) from None
        return connection


def _receive(connection: _socket.socket, until: float) -> bytes:
    received = b""
    while len(received) < LARGEST_ANSWER:
        connection.settimeout(_left(until))
        chunk = connection.recv(65536)
        received += chunk
        head, ended, body = received.partition(b"\r\n\r\n")
        length = head.lower().partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
        if not chunk or (ended and length and len(body) >= int(length)):
            break
    status = int(head.split()[1])
    if status != 200:
        raise NoAnswerError(status, str(parse(body).get("detail", "")) if body.startswith(b'{"') else "")
    parse(body)
    return body.strip()


def age_of(path: str) -> "float | None":
    """Seconds since the file was written, or None if there is none."""
    try:
        return abs(time.time() - posix.stat(path).st_mtime)
    except OSError:
        return None


def _left(until: float) -> float:
    seconds = until - time.monotonic()
    if seconds <= 0:
        raise TimeoutError
    return seconds


def _percent_encoded(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text.replace("%", "%25").replace(" ", "%20")
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="replace"))
