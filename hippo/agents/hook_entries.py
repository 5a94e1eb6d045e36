"""Hippo's entries under `hooks` in an agent's settings, and whether they work."""

import json
import os
import re
import shlex
import shutil
import subprocess
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any

from hippo.agents.config_files import Document, drop_if_empty, is_our_server, read_json
from hippo.client import Client
from hippo.errors import HippoError
from hippo.hook_shims import folder_of
from hippo.hook_shims.common import SHOWN_EVENTS, Shim
from hippo.host.checks import Check
from hippo.host.home import shim_command, shim_is_current
from hippo.settings import Settings

CANNOT_RUN = (
    "Hippo cannot run, so nothing is being remembered: its files, or every Python from 3.11 on, are gone. "
    "Install Hippo again."
)
OUR_HOOK = re.compile(r"/shim/\w+/hippo_hook\.py(?![\w.-])")
# The shim keeps its own, shorter deadline. This only bounds one that is itself stuck.
TIMEOUT_SECONDS = 35
TRIAL_SESSION = "hippo-doctor"

AddHooks = Callable[[Document, Path], None]
"""What an install does to an agent's settings, given Hippo's home."""


def hook_command(shim: Shim, home: Path, event: str, python: Path | None = None) -> str:
    """It always exits 0. Status 2 would block the prompt, and Python gives that for a missing script."""
    usual = shim_command(home, agent=shim.NAME)
    if python:
        usual[0] = str(python)
    fallback = ["/bin/sh", str(home / "shim/common/find_python.sh"), folder_of(shim.NAME), str(home)]
    last_resort = ["true"]
    if shim.EVENTS[event] in SHOWN_EVENTS:
        last_resort = ["echo", json.dumps({"systemMessage": CANNOT_RUN})]
    return " 2>/dev/null || ".join(map(shlex.join, (usual, fallback, last_resort)))


def tools_that(shim: Shim, *actions: str) -> str:
    """For a matcher."""
    return "|".join(tool for tool, action in shim.ACTIONS.items() if action in actions)


def put_hook(settings: Document, event: str, command: str, matcher: str | None, **more: object) -> None:
    """One that is there keeps its place, and whatever the user changed of `more`."""
    ours = hooks_in(settings, event)
    groups = settings.setdefault("hooks", {}).setdefault(event, [])
    if ours:
        hook = ours[0]
        hook["command"] = command
    else:
        hook = {"type": "command", "command": command, **more}
        groups.append({"hooks": [hook]})
    for group in groups:
        if matcher and group.get("hooks") == [hook]:
            group["matcher"] = matcher


def hooks_in(settings: Document, event: str, command: re.Pattern[str] = OUR_HOOK) -> list[Document]:
    hooks = (hook for group in settings.get("hooks", {}).get(event, []) for hook in group.get("hooks", []))
    return [hook for hook in hooks if command.search(str(hook.get("command")))]


def has_hooks(file: Path, command: re.Pattern[str] = OUR_HOOK) -> bool:
    settings = read_json(file)
    return any(hooks_in(settings, event, command) for event in settings.get("hooks", {}))


def remove_hooks(settings: Document, command: re.Pattern[str] = OUR_HOOK) -> None:
    for event, groups in list(settings.get("hooks", {}).items()):
        for hook in hooks_in(settings, event, command):
            group = next(group for group in groups if hook in group.get("hooks", []))
            group["hooks"].remove(hook)
            if not group["hooks"]:
                groups.remove(group)
                drop_if_empty(settings["hooks"], event)
                drop_if_empty(settings, "hooks")


def _reinstall(shim: Shim) -> str:
    return f"Run `hippo install --agent {shim.NAME}`."


def check_hooks(shim: Shim, file: Path, settings: Settings, add_hooks: AddHooks) -> Check:
    document, remedy = read_json(file), _reinstall(shim)
    commands = {event: hook["command"] for event in shim.EVENTS for hook in hooks_in(document, event)}
    missing = [event for event in shim.EVENTS if event not in commands]
    if missing:
        return Check("hooks", "fail", f"No hook for {', '.join(missing)} in {file}.", remedy)
    lines = [shlex.split(command) for command in commands.values()]
    if not all(str(settings.home) in words for words in lines):
        return Check("hooks", "fail", f"The hooks in {file} use another HIPPO_HOME.", remedy)
    at_reply = next(event for event, name in shim.EVENTS.items() if name == "reply")
    fault = _send_a_hook(settings, at_reply, commands[at_reply])
    if fault:
        return Check("hooks", "fail", fault, remedy)
    gone = [words[0] for words in lines if not shutil.which(words[0])]
    if gone:
        return Check("hooks", "warn", f"{gone[0]} is gone, so the hooks use another Python.", remedy)
    renewed = deepcopy(document)
    add_hooks(renewed, settings.home)
    if renewed != document or not shim_is_current(settings.home):
        return Check("hooks", "warn", f"The hooks in {file} are from another build.", remedy)
    return Check("hooks", "ok", str(file))


def check_server(shim: Shim, file: Path, server: Any) -> Check:
    if not is_our_server(server):
        return Check("mcp", "warn", f"The MCP server is not registered in {file}.", _reinstall(shim))
    program = str(server.get("command"))
    if not shutil.which(program):
        return Check("mcp", "fail", f"{program} is gone, so the MCP server cannot start.", _reinstall(shim))
    return Check("mcp", "ok", str(file))


def _send_a_hook(settings: Settings, event: str, command: str) -> str | None:
    """Run the installed command as the agent would, on an empty reply. Returns what went wrong."""
    client = Client(settings, timeout=10)

    def last_heard() -> object:
        return client.get(f"/api/sessions/{TRIAL_SESSION}/trace", limit=1)["items"]

    env = {name: value for name, value in os.environ.items() if not name.startswith("HIPPO_")}
    try:
        before = last_heard()
    except HippoError:
        # The daemon's own check says why. The shim must neither start it nor keep the trial for it.
        before, env["HIPPO_OFF"] = None, "1"
    hook = {"session_id": TRIAL_SESSION, "hook_event_name": event, "cwd": "/", "last_assistant_message": ""}
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps({**hook, "is_trial": True}),
            env=env,
            cwd="/",
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        said = json.loads(done.stdout or "{}").get("systemMessage", "")
    except subprocess.TimeoutExpired:
        return "The hook command does not end."
    except (ValueError, AttributeError):
        return "The hook command prints something other than Hippo's answer."
    if said == CANNOT_RUN:
        return "The hook command finds no shim, or no Python to run it."
    if before is not None and last_heard() == before:
        return f"A hook sent through the installed command did not reach the daemon. {said}".rstrip()
    return None
