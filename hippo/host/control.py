"""Start and stop this home's daemon. Its lock, not its pid file, says whether one runs."""

import hashlib
import os
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from hippo.client import Client
from hippo.errors import SetupError
from hippo.files import locked, private_folder
from hippo.host.logs import log_file
from hippo.host.service import service_for

if TYPE_CHECKING:
    from hippo.settings import Settings

START_SECONDS = 600
STOP_SECONDS = 40
# A daemon that a service manager starts takes a moment to appear.
APPEAR_SECONDS = 30
PACKAGES = ("hippo", "hippo.listeners", "hippo.migrations", "hippo.hook_shims")


def build_id() -> str:
    """A digest of the code. An install from git changes the code without changing the version."""
    sources = {file for package in PACKAGES for file in Path(str(files(package))).rglob("*.py")}
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in sources)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]


@contextmanager
def only_daemon(home: Path) -> Iterator[None]:
    with ExitStack() as held:
        # `running_pid` holds the lock for an instant, so one refusal proves nothing.
        for _ in range(10):
            with suppress(BlockingIOError):
                pid_file = held.enter_context(locked(private_folder(home) / "daemon.pid", wait=False))
                break
            time.sleep(0.02)
        else:
            raise SetupError(f"Hippo is already running for {home} (pid {running_pid(home)}).")
        # Overwritten in place and never shortened, so that this works on a full disk.
        os.pwrite(pid_file.fileno(), f"{os.getpid():<15}\n".encode(), 0)
        yield


def running_pid(home: Path) -> int | None:
    """0 for a daemon that has not yet written its pid."""
    file = home / "daemon.pid"
    if not file.exists():
        return None
    try:
        with locked(file, wait=False, shared=True):
            return None
    except BlockingIOError:
        written = file.read_text(errors="replace").split()
        return int(written[0]) if written and written[0].isdecimal() else 0


def start(settings: "Settings") -> str:
    """Leave a daemon of this build answering, and say what that took."""
    if settings.url:
        raise SetupError(f"This machine uses the daemon at {settings.url}. Start it there.")
    client, service = Client(settings, timeout=5), service_for(settings.home)
    health = client.health() if running_pid(settings.home) is not None else None
    if health and health["build"] == build_id():
        service.enable()
        return "is already running"
    if health:
        stop(settings.home)
    _fetch_what_is_lacking(settings)
    service.enable()
    logged = len(_log_of(settings.home))
    child = None if running_pid(settings.home) is not None else service.launch()
    # The daemon about to start takes its address from the settings, whatever the last one used.
    client = Client(settings.model_copy(update={"url": settings.local_url}), timeout=5)
    began = time.monotonic()
    while running_pid(settings.home) is None or not client.health():
        waited = time.monotonic() - began
        has_ended = child.poll() is not None if child else waited > APPEAR_SECONDS
        if running_pid(settings.home) is None:
            cause = last_failure(settings.home, logged)
            if cause or has_ended:
                raise SetupError(cause or f"The daemon did not start. See {log_file(settings.home)}.")
        if waited > (START_SECONDS if child else APPEAR_SECONDS * 2):
            raise SetupError("The daemon runs but does not answer. Try `hippo restart`, or `hippo doctor`.")
        time.sleep(0.05)
    return "was replaced with this build" if health else "has started"


def stop(home: Path) -> bool:
    """False if none was running."""
    was_running = running_pid(home) is not None
    service_for(home).disable()
    for ending in (signal.SIGTERM, signal.SIGKILL):
        until, signalled = time.monotonic() + STOP_SECONDS, 0
        while time.monotonic() < until:
            pid = running_pid(home)
            if pid is None:
                break
            if pid and pid != signalled:
                signalled = pid
                with suppress(ProcessLookupError):
                    os.kill(pid, ending)
                    os.kill(pid, signal.SIGCONT)
            time.sleep(0.05)
    return was_running


def last_failure(home: Path, since: int = 0) -> str | None:
    """Why the daemon last refused to start, if that is the last thing in its log."""
    _, found, cause = _log_of(home)[since:].rpartition(" CRITICAL ")
    return cause.strip() if found and " INFO " not in cause else None


def _log_of(home: Path) -> str:
    return log_file(home).read_text(errors="replace") if log_file(home).exists() else ""


def _fetch_what_is_lacking(settings: "Settings") -> None:
    """Here rather than in the daemon, so that the user sees the progress."""
    from hippo.host.models import ensure_models
    from hippo.host.postgres import EmbeddedPostgres

    ensure_models(settings)
    if not settings.database_url:
        EmbeddedPostgres(settings.home).find_programs()
