"""The embedded server: real Postgres, a child of the daemon, reachable through a private socket only."""

import asyncio
import hashlib
import logging
import os
import pwd
import shutil
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psutil

from hippo.errors import SetupError
from hippo.files import private_folder
from hippo.host.postgres_programs import postgres_programs

log = logging.getLogger(__name__)

START_SECONDS = 120
STOP_SECONDS = 10
RESTART_SECONDS = 0.2
LONGEST_SOCKET_FOLDER = 85
LOG_BYTES = 1_000_000
OPTIONS = {
    "listen_addresses": "",
    "port": "5432",
    "unix_socket_permissions": "0700",
    "max_connections": "40",
    "shared_buffers": "64MB",
    "jit": "off",
    # Statements and their errors' details quote what the user said.
    "log_min_messages": "fatal",
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}


class EmbeddedPostgres:
    def __init__(self, home: Path, programs: Path | None = None) -> None:
        self._data = home / "postgres" / "data"
        self._log = home / "logs" / "postgres.log"
        self._sockets = home / "postgres" / "socket"
        if len(os.fsencode(self._sockets)) > LONGEST_SOCKET_FOLDER or "," in str(home):
            digest = hashlib.sha256(os.fsencode(home)).hexdigest()[:16]
            self._sockets = Path(f"/tmp/hippo-{os.geteuid()}-{digest}/socket")
        self._server: subprocess.Popen[bytes] | None = None
        self._programs = programs or Path()

    @property
    def url(self) -> str:
        return f"postgresql://hippo@/postgres?host={quote(str(self._sockets), safe='')}&port=5432"

    def find_programs(self) -> None:
        """Fetches them if need be. A data folder stays with the major version that made it."""
        version_file = self._data / "PG_VERSION"
        self._programs = postgres_programs(int(version_file.read_text()) if version_file.exists() else None)

    def prepare(self) -> None:
        if self._programs == Path():
            self.find_programs()
        private_folder(self._log.parent)
        if not (self._data / "PG_VERSION").exists():
            self._initialise()

    async def start(self) -> None:
        await asyncio.to_thread(self._end_leftovers)
        _folder_for_server(self._sockets)
        if self._log.exists() and self._log.stat().st_size > LOG_BYTES:
            self._log.replace(self._log.with_suffix(".log.1"))
        options = {**OPTIONS, "unix_socket_directories": f'"{self._sockets}"'}
        command = [str(self._programs / "postgres"), "-D", str(self._data)]
        command += [f"--{name}={value}" for name, value in options.items()]
        with self._log.open("ab") as output:
            # Started from the main thread: the parent-death signal follows the thread, not the process.
            self._server = subprocess.Popen(
                [*_launcher(), *command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                cwd="/",
                env=_environment(),
                start_new_session=True,
            )
        for _ in range(START_SECONDS * 50):
            if self._is_ready(self._server.pid):
                return
            if self._server.poll() is not None:
                break
            await asyncio.sleep(0.02)
        await self.stop()
        last_words = "\n".join(self._log.read_text(errors="replace").splitlines()[-3:])
        disk = " The disk is full." if shutil.disk_usage(self._data).free < 2**20 else ""
        raise SetupError(f"Postgres did not start.{disk} From {self._log}:\n{last_words}")

    async def keep_running(self) -> None:
        """Start the server again whenever it ends."""
        pause = RESTART_SECONDS
        while True:
            if self._server:
                await asyncio.to_thread(self._server.wait)
            if not (self._data / "PG_VERSION").exists():
                # As after a crash, the daemon is started again, and then tells of the loss.
                log.critical("Postgres's data folder %s has vanished.", self._data)
                os._exit(1)
            log.warning("Postgres has stopped; starting it again")
            try:
                await self.start()
                pause = RESTART_SECONDS
            except (SetupError, OSError) as error:
                log.error("%s", error)
                await asyncio.sleep(pause)
                pause = min(pause * 2, 5)

    async def stop(self) -> None:
        if self._server is None:
            return
        for ending in (signal.SIGINT, signal.SIGQUIT, signal.SIGKILL):
            self._server.send_signal(ending)
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(self._server.wait, STOP_SECONDS)
                break
        if not self._sockets.is_relative_to(self._data.parent):
            shutil.rmtree(self._sockets.parent, ignore_errors=True)

    def _initialise(self) -> None:
        # A folder left half made by an interrupted first run must not pass for a database.
        draft = self._data.with_name("data.new")
        shutil.rmtree(draft, ignore_errors=True)
        _folder_for_server(draft)
        flags = ["--username=hippo", "--auth=trust", "--encoding=UTF8", "--locale=C", "--data-checksums"]
        command = [*_launcher(), str(self._programs / "initdb"), *flags, str(draft)]
        done = subprocess.run(command, capture_output=True, text=True, cwd="/", env=_environment())
        if done.returncode:
            raise SetupError(f"Postgres could not make its data folder {self._data}: {done.stderr.strip()}")
        draft.rename(self._data)

    def _is_ready(self, pid: int) -> bool:
        try:
            lines = (self._data / "postmaster.pid").read_text().splitlines()
        except OSError:
            return False
        return len(lines) > 7 and lines[0] == str(pid) and lines[7].strip() == "ready"

    def _end_leftovers(self) -> None:
        """After a crash, end what still runs in our data folder. Only then is its pid file surely stale."""
        pid_file = self._data / "postmaster.pid"
        if not pid_file.exists():
            return
        data = str(self._data.resolve())
        leftovers = [
            process
            for process in psutil.process_iter(["name", "cwd"])
            if process.info["name"] == "postgres" and process.info["cwd"] == data
        ]
        for ending in (signal.SIGQUIT, signal.SIGKILL):
            for process in leftovers:
                with suppress(psutil.Error):
                    process.send_signal(ending)
            leftovers = psutil.wait_procs(leftovers, timeout=1)[1]
        pid_file.unlink(missing_ok=True)
        (self._sockets / ".s.PGSQL.5432.lock").unlink(missing_ok=True)


def _folder_for_server(folder: Path) -> None:
    """The outer folder keeps everyone else out, whoever the server runs as."""
    if private_folder(folder.parent).lstat().st_uid != os.geteuid():
        raise SetupError(f"{folder.parent} belongs to another user. Remove it, or run Hippo as that user.")
    private_folder(folder)
    if os.geteuid() == 0:
        nobody = pwd.getpwnam("nobody")
        os.chown(folder, nobody.pw_uid, nobody.pw_gid)


def _environment() -> dict[str, str]:
    """launchd sets no locale. macOS then starts a thread to look one up, and Postgres refuses to run."""
    return {**os.environ, "LC_ALL": "C"}


def _launcher() -> list[str]:
    """The command prefix that ends the server with the daemon and, for root, runs it as `nobody`."""
    setpriv = shutil.which("setpriv", path=f"{os.environ.get('PATH', '')}:/usr/bin:/bin")
    launcher = [setpriv, "--pdeathsig=INT"] if setpriv else []
    if os.geteuid() != 0:
        return launcher
    nobody = pwd.getpwnam("nobody")
    launcher += [f"--reuid={nobody.pw_uid}", f"--regid={nobody.pw_gid}", "--clear-groups"]
    # It must pass through root's private folders to reach its own. Containers often lack the lesser right.
    for right in ("dac_read_search", "dac_override") if setpriv else ():
        rights = ["--securebits=+no_setuid_fixup", f"--inh-caps=+{right}", f"--ambient-caps=+{right}"]
        if subprocess.run([*launcher, *rights, "/bin/true"], capture_output=True).returncode == 0:
            return [*launcher, *rights]
    raise SetupError(
        "Postgres does not run as root, and util-linux's setpriv is not able to start it as `nobody` here. "
        "Run Hippo as a plain user, or set HIPPO_DATABASE_URL."
    )
