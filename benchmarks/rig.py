"""A real daemon in a scratch home, for benchmarks and tests."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote
from uuid import uuid4

import httpx

from hippo.host.cache import cache_dir
from hippo.host.home import shim_command

PROJECT = "/projects/shop"
START_SECONDS = 300


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port: int = probe.getsockname()[1]
        return port


def context_of(answer: dict[str, Any]) -> str:
    return str(answer.get("hookSpecificOutput", {}).get("additionalContext", ""))


def marks_in(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\[m(\d+)\]", text)]


class Daemon:
    """`folder` stands in for the user's home folder, so nothing of the real one is touched."""

    def __init__(self, folder: Path, database_url: str | None = None, toml: str = "") -> None:
        self.folder = folder
        self.home = folder / "hippo home"
        self.database_url = database_url
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.program = [sys.executable, "-P", "-m", "hippo"]
        self.process: subprocess.Popen[bytes] | None = None
        self.http = httpx.Client(base_url=self.url, timeout=300, trust_env=False)
        inherited = ("HIPPO_", "CLAUDE", "ANTHROPIC", "CODEX", "OPENAI", "XDG_", "DBUS_")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(inherited)} | {
            "HOME": str(folder),
            "CLAUDE_CONFIG_DIR": str(folder / "claude"),
            "CODEX_HOME": str(folder / "codex"),
            "HIPPO_HOME": str(self.home),
            "HIPPO_CACHE": str(cache_dir()),
            "HIPPO_PORT": str(self.port),
            "HIPPO_DATABASE_URL": database_url or "",
        }
        self.home.mkdir(parents=True, exist_ok=True)
        if toml:
            (self.home / "hippo.toml").write_text(toml)

    def __enter__(self) -> "Daemon":
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()
        self.http.close()

    def start(self) -> "Daemon":
        with (self.folder / "serve.log").open("ab") as log:
            self.process = subprocess.Popen([*self.program, "serve"], env=self.env, stdout=log, stderr=log)
        return self.wait_until_healthy()

    def wait_until_healthy(self) -> "Daemon":
        deadline = time.monotonic() + START_SECONDS
        while not self.is_healthy():
            if (self.process and self.process.poll() is not None) or time.monotonic() > deadline:
                self.stop()
                raise RuntimeError(f"The daemon did not start:\n{(self.folder / 'serve.log').read_text()}")
            time.sleep(0.02)
        self.http.headers["Authorization"] = f"Bearer {self.token}"
        return self

    def is_healthy(self) -> bool:
        try:
            return self.http.get("/health").status_code == 200
        except httpx.TransportError:
            return False

    def stop(self, ending: signal.Signals = signal.SIGTERM) -> None:
        if self.process:
            self.process.send_signal(ending)
            self.process.wait(60)
            self.process = None

    @property
    def token(self) -> str:
        return (self.home / "token").read_text().strip()

    def call(self, method: str, path: str, body: object = None, **query: Any) -> Any:
        response = self.http.request(method, path, json=body, params=query or None)
        if response.is_error:
            raise RuntimeError(f"{method} {path} answered {response.status_code}: {response.text}")
        return response.json()

    def get(self, path: str, **query: Any) -> Any:
        return self.call("GET", path, **query)

    def remember(self, text: str, **fields: Any) -> int:
        return int(self.call("POST", "/api/memories", {"text": text, **fields})["id"])

    def only(self, *names: str) -> None:
        """Switch these listeners on and the others off. With no names, all are on."""
        for it in self.get("/api/listeners")["items"]:
            if not it["error"] and it["enabled"] != (wanted := it["name"] in names or not names):
                self.call("PATCH", f"/api/listeners/{it['name']}", {"enabled": wanted})

    def hook(
        self,
        event: str,
        session: str | None = None,
        project: str = PROJECT,
        headers: dict[str, str] | None = None,
        **fields: Any,
    ) -> dict[str, Any]:
        """The hook JSON. Without a session, each call is a new one."""
        headers = {"X-Hippo-Project": quote(project), **(headers or {})}
        response = self.http.post(
            "/hooks", content=payload(event, session, project, **fields), headers=headers
        )
        answer: dict[str, Any] = response.raise_for_status().json()
        return answer

    def prompt(self, text: str, session: str | None = None, **more: Any) -> str:
        """What the model is given."""
        return context_of(self.hook("UserPromptSubmit", session, prompt=text, **more))

    def reply(self, text: str, session: str | None = None, **more: Any) -> str:
        """Claude ends its turn with `text`. Returns what the model is given."""
        return context_of(self.hook("Stop", session, last_assistant_message=text, **more))

    def shim(self, body: bytes, **env: str) -> subprocess.CompletedProcess[bytes]:
        command = shim_command(self.home, installed=False)
        return subprocess.run(command, input=body, capture_output=True, env=env)

    def cli(
        self, *arguments: str, cwd: Path | None = None, input: str = ""
    ) -> subprocess.CompletedProcess[str]:
        command = [*self.program, *arguments]
        return subprocess.run(
            command, env=self.env, cwd=cwd or self.folder, input=input, capture_output=True, text=True
        )


def payload(event: str, session: str | None = None, cwd: str = PROJECT, **fields: Any) -> bytes:
    shared = {"session_id": session or uuid4().hex, "transcript_path": "", "cwd": cwd}
    return json.dumps({**shared, "hook_event_name": event, **fields}).encode()


@contextmanager
def scratch_daemon(toml: str = "") -> Iterator[Daemon]:
    """A running daemon with its own embedded Postgres, removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="hippo-") as folder, Daemon(Path(folder), toml=toml) as daemon:
        yield daemon
