"""Bring the daemon back after a reboot or crash: by systemd, by launchd, or else by the shim."""

import json
import os
import plistlib
import pwd
import shutil
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

from platformdirs import user_config_path, user_data_path

from hippo.errors import SetupError
from hippo.files import write_atomically
from hippo.host.cache import cache_dir
from hippo.host.home import PROGRAM, tell_shim
from hippo.settings_file import told_to_shim

SERVE = [*PROGRAM, "serve", "--quiet"]
LABEL = "local.hippo"
CLIENT_VARIABLES = ("HIPPO_URL", "HIPPO_TOKEN", "HIPPO_OFF")


def service_for(home: Path) -> "Service":
    # A service manager knows one Hippo: the one in the default home of the user's real home folder.
    is_usual = home == user_data_path("hippo") and str(Path.home()) == pwd.getpwuid(os.getuid()).pw_dir
    if is_usual and sys.platform == "darwin":
        return Launchd(home)
    if is_usual and shutil.which("systemctl") and _succeeds("systemctl", "--user", "show-environment"):
        return Systemd(home)
    return Service(home)


def daemon_environment(home: Path) -> dict[str, str]:
    """A daemon that is started again must find the same database, port, cache and Postgres."""
    names = [name for name in os.environ if name.startswith("HIPPO_") and name not in CLIENT_VARIABLES]
    chosen = {name: os.environ[name] for name in names if os.environ[name]}
    # A service manager's own PATH is minimal. A relative folder would mean another one to the daemon.
    path = os.pathsep.join(filter(os.path.isabs, os.get_exec_path()))
    return {**chosen, "PATH": path, "HIPPO_HOME": str(home), "HIPPO_CACHE": str(cache_dir())}


class Service:
    """With no service manager, the shim starts the daemon when it finds none."""

    name = "the next hook"

    def __init__(self, home: Path) -> None:
        self._home = home
        self._environment = daemon_environment(home)

    def enable(self) -> None:
        tell_shim(self._home, start=json.dumps({"command": SERVE, "env": self._environment}))

    def launch(self) -> subprocess.Popen[bytes] | None:
        """The process, if it is our own child."""
        nothing, env = subprocess.DEVNULL, {**os.environ, **self._environment}
        return subprocess.Popen(
            SERVE, env=env, stdin=nothing, stdout=nothing, stderr=nothing, start_new_session=True
        )

    def disable(self) -> None:
        tell_shim(self._home, start=None)

    def is_enabled(self) -> bool:
        return "start" in told_to_shim(self._home)


class Systemd(Service):
    name = "systemd"
    unit = user_config_path("systemd") / "user" / "hippo.service"

    def enable(self) -> None:
        super().disable()
        write_atomically(self.unit, user_unit(self._environment))
        _run("systemctl", "--user", "daemon-reload")
        _run("systemctl", "--user", "enable", self.unit.name)

    def launch(self) -> None:
        _run("systemctl", "--user", "start", "--no-block", self.unit.name)

    def disable(self) -> None:
        super().disable()
        if self.unit.exists():
            _run("systemctl", "--user", "disable", "--now", self.unit.name)
            self.unit.unlink()

    def is_enabled(self) -> bool:
        return self.unit.exists()


class Launchd(Service):
    name = "launchd"
    agent = Path.home() / "Library" / "LaunchAgents" / f"{LABEL}.plist"
    domain = f"gui/{os.getuid()}"

    def enable(self) -> None:
        write_atomically(self.agent, launch_agent(self._environment))

    def launch(self) -> None:
        _succeeds("launchctl", "bootout", f"{self.domain}/{LABEL}")
        _run("launchctl", "bootstrap", self.domain, str(self.agent))

    def disable(self) -> None:
        _succeeds("launchctl", "bootout", f"{self.domain}/{LABEL}")
        self.agent.unlink(missing_ok=True)

    def is_enabled(self) -> bool:
        return self.agent.exists()


def user_unit(environment: dict[str, str]) -> str:
    def quoted(word: str) -> str:
        return json.dumps(word, ensure_ascii=False).replace("%", "%%")

    template = (files("hippo.deploy") / "hippo-user.service.in").read_text()
    variables = " ".join(quoted(f"{name}={value}") for name, value in environment.items())
    return template.format(command=" ".join(map(quoted, SERVE)), environment=variables)


def launch_agent(environment: dict[str, str]) -> str:
    agent = {
        "Label": LABEL,
        "ProgramArguments": SERVE,
        "EnvironmentVariables": environment,
        "RunAtLoad": True,
        # Else launchd limits its CPU and disk, while each prompt waits for it.
        "ProcessType": "Interactive",
        "KeepAlive": {"SuccessfulExit": False},
    }
    return plistlib.dumps(agent).decode()


def _succeeds(*command: str) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def _run(*command: str) -> None:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise SetupError(f"`{' '.join(command)}` failed: {done.stderr.strip()}")
