"""Check each part, and say how to mend it."""

import json
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from hippo.agents.claude_code import installer
from hippo.client import Client, current_project
from hippo.errors import HippoError
from hippo.hook_shims.common.project import project_of
from hippo.host import control
from hippo.host.build import build_id
from hippo.host.home import shim_is_current, told_to_shim
from hippo.host.service import service_for
from hippo.settings import Settings, load_settings

LOW_DISK_BYTES = 200 * 2**20
REINSTALL = "Run `hippo install`."
TRIAL_SESSION = "hippo-doctor"


@dataclass(frozen=True, slots=True)
class Check:
    part: str
    state: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str = ""


def run_checks() -> list[Check]:
    try:
        settings = load_settings()
    except HippoError as error:
        checks = [Check("settings", "fail", str(error))]
    else:
        checks = [Check("settings", "ok", str(settings.file))]
        for part, examine in (("home", _home), ("hooks", _claude_code), ("daemon", _daemon)):
            try:
                for check in examine(settings):
                    checks.append(check)
            except (HippoError, OSError) as error:
                checks.append(Check(part, "fail", str(error)))
    return checks


def _home(settings: Settings) -> Iterator[Check]:
    home = settings.home
    if not home.exists():
        yield Check("home", "fail", f"{home} does not exist.", REINSTALL)
        return
    if home.stat().st_mode & 0o077:
        yield Check("home", "fail", "Others can read it.", f"Run `chmod 700 {shlex.quote(str(home))}`.")
    elif (free := shutil.disk_usage(home).free) < LOW_DISK_BYTES:
        yield Check("home", "warn", f"Only {free // 2**20} MB of disk is free.", "Make room.")
    else:
        yield Check("home", "ok", str(home))
    if waiting := len(list(home.glob("spool/*.hook"))):
        yield Check("spool", "warn", f"{waiting} hooks wait for the daemon.", "They go in once it answers.")
    if refused := len(list(home.glob("spool-refused/*"))):
        yield Check("spool", "warn", f"{refused} were refused.", f"Read and remove {home}/spool-refused.")
    if not settings.url:
        from hippo.host.models import missing_models

        if missing := missing_models(settings):
            yield Check("models", "fail", f"Not fetched: {', '.join(missing)}.", "Run `hippo start`.")
        else:
            yield Check("models", "ok", settings.embedding_model)


def _claude_code(settings: Settings) -> Iterator[Check]:
    commands = installer.hook_commands()
    words = [shlex.split(command) for command in commands.values()]
    if missing := [event for event in installer.EVENTS if event not in commands]:
        yield Check("hooks", "fail", f"No hook for {', '.join(missing)}.", REINSTALL)
    elif installer.hooks_are_disabled():
        remedy = f"Remove disableAllHooks from {installer.settings_file()}."
        yield Check("hooks", "fail", "Claude Code is set to run no hooks.", remedy)
    elif not all(str(settings.home) in it for it in words):
        yield Check("hooks", "fail", "The hooks use another HIPPO_HOME.", REINSTALL)
    elif fault := _send_a_hook(settings, commands["Stop"]):
        yield Check("hooks", "fail", fault, REINSTALL)
    elif gone := [it[0] for it in words if not shutil.which(it[0])]:
        yield Check("hooks", "warn", f"{gone[0]} is gone, so the hooks use another Python.", REINSTALL)
    elif not shim_is_current(settings.home):
        yield Check("hooks", "warn", "The shim is from another build.", REINSTALL)
    else:
        yield Check("hooks", "ok", str(installer.settings_file()))
    if installer.has_remembrance():
        detail = "remembrance is installed too: two briefings, and its /diary."
        yield Check("others", "warn", detail, "`hippo install`, in a terminal, offers the move.")
    if (program := installer.mcp_program()) is None:
        yield Check("mcp", "warn", "The MCP server is not registered.", REINSTALL)
    elif not shutil.which(program):
        yield Check("mcp", "fail", f"{program} is gone, so the MCP server cannot start.", REINSTALL)
    else:
        yield Check("mcp", "ok", str(installer.mcp_file()))


def _send_a_hook(settings: Settings, command: str) -> str | None:
    """Run the installed command as Claude Code would, on an empty reply. Returns what went wrong."""
    client = Client(settings, timeout=10)

    def last_heard() -> object:
        return client.get(f"/api/sessions/{TRIAL_SESSION}/trace", limit=1)["items"]

    env = {name: value for name, value in os.environ.items() if not name.startswith("HIPPO_")}
    try:
        before = last_heard()
    except HippoError:
        # The daemon's own check says why. The shim must neither start it nor keep the trial for it.
        before, env["HIPPO_OFF"] = None, "1"
    hook = {"session_id": TRIAL_SESSION, "hook_event_name": "Stop", "cwd": "/", "last_assistant_message": ""}
    try:
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            input=json.dumps({**hook, "is_trial": True}),
            env=env,
            capture_output=True,
            text=True,
            timeout=installer.HOOK_TIMEOUT_SECONDS,
        )
        said = json.loads(done.stdout or "{}").get("systemMessage", "")
    except subprocess.TimeoutExpired:
        return "The hook command does not end."
    except (ValueError, AttributeError):
        return "The hook command prints something other than Hippo's answer."
    if said == installer.CANNOT_RUN:
        return "The hook command finds no shim, or no Python to run it."
    if before is not None and last_heard() == before:
        return f"A hook sent through the installed command did not reach the daemon. {said}".rstrip()
    return None


def _daemon(settings: Settings) -> Iterator[Check]:
    client = Client(settings, timeout=10)
    if not settings.url and (cause := control.last_failure(settings)) and not client.health():
        yield Check("daemon", "fail", f"It last failed to start: {cause}", "Then run `hippo start`.")
        return
    health = client.get("/health")
    stats = client.get("/api/stats")
    if not settings.url and health["build"] != build_id():
        yield Check("daemon", "warn", "It is another build than the one installed.", "Run `hippo start`.")
    else:
        yield Check("daemon", "ok", client.url)
    yield Check("postgres", "ok", f"{stats['totals']['memories']:,} memories")
    if told_to_shim(settings.home).get("url") != client.url:
        yield Check("hooks", "fail", "The shim points at another address.", REINSTALL)
    if not settings.url:
        if (service := service_for(settings.home)).is_enabled():
            yield Check("restart", "ok", f"by {service.name}")
        else:
            yield Check("restart", "warn", "Hippo has not arranged to come back.", "`hippo start` does.")
    for it in client.get("/api/listeners")["items"]:
        if it["error"]:
            yield Check(
                "listeners", "fail", f"{it['name']}: {it['error']}.", "Mend it, then `hippo restart`."
            )
    if warning := stats["backup"]["warning"]:
        yield Check("backup", "warn", warning)
    else:
        yield Check("backup", "ok", stats["backup"]["last_at"] or "none needed yet")
    if times := stats["hook_times"]:
        detail = f"p50 {times['p50']:.0f} ms, p99 {times['p99']:.0f} ms inside the daemon"
        is_slow = times["p99"] > settings.deadline * 500
        yield Check("hook times", "warn" if is_slow else "ok", detail, "`hippo why` shows one." * is_slow)
    yield from _project(client)


def _project(client: Client) -> Iterator[Check]:
    here, folder = current_project(), os.getcwd()
    projects = client.get("/api/projects")["items"]
    if any(it["name"] == here and it["off"] for it in projects):
        yield Check("project", "warn", f"Hippo is off in {here}.", "`hippo project on` switches it on.")
    else:
        yield Check("project", "ok", here)
    for it in projects:
        seen_in = [place for place in (it["name"], *it["folders"]) if os.path.isabs(place)]
        # A folder that held that project belongs to this one now.
        was_here = folder in seen_in or any(os.path.isdir(at) and project_of(at) == here for at in seen_in)
        if was_here and it["name"] != here and it["records"] and not it["merged_into"]:
            detail = f"{it['records']:,} records are under this folder's earlier name."
            yield Check("project", "warn", detail, f"Run `hippo project merge {shlex.quote(it['name'])}`.")
