"""`hippo doctor`."""

import os
import shlex
import shutil
from collections.abc import Callable, Iterator

from hippo.agents import AGENTS, agent_named
from hippo.cli import learning
from hippo.client import Client, current_project
from hippo.errors import HippoError
from hippo.hook_shims.common.project import project_of
from hippo.host import control
from hippo.host.checks import REINSTALL, Check
from hippo.host.models import missing_models
from hippo.host.service import service_for
from hippo.settings import Settings, load_settings
from hippo.settings_file import told_to_shim

Examination = Callable[[Settings], Iterator[Check]]

LOW_DISK_BYTES = 200 * 2**20


def run_checks() -> list[Check]:
    try:
        settings = load_settings()
    except HippoError as error:
        return [Check("settings", "fail", str(error))]
    checks = [Check("settings", "ok", str(settings.file))]
    for part, examine in (("home", _home), ("hooks", _agents), ("daemon", _daemon)):
        checks += _examined(part, examine, settings)
    if any(check.part == "daemon" and check.state == "fail" for check in checks):
        return checks
    for part, examine in (("learn", learning.doctor_checks), ("project", _project)):
        checks += _examined(part, examine, settings)
    return checks


def _examined(part: str, examine: Examination, settings: Settings) -> Iterator[Check]:
    try:
        yield from examine(settings)
    except (HippoError, OSError) as error:
        yield Check(part, "fail", str(error))


def _home(settings: Settings) -> Iterator[Check]:
    home = settings.home
    if not home.exists():
        yield Check("home", "fail", f"{home} does not exist.", REINSTALL)
        return
    free = shutil.disk_usage(home).free
    if home.stat().st_mode & 0o077:
        yield Check("home", "fail", "Others can read it.", f"Run `chmod 700 {shlex.quote(str(home))}`.")
    elif free < LOW_DISK_BYTES:
        yield Check("home", "warn", f"Only {free // 2**20} MB of disk is free.", "Make room.")
    else:
        yield Check("home", "ok", str(home))
    waiting, refused = len(list(home.glob("spool/*.hook"))), len(list(home.glob("spool-refused/*")))
    if waiting:
        yield Check("spool", "warn", f"{waiting} hooks wait for the daemon.", "They go in once it answers.")
    if refused:
        yield Check("spool", "warn", f"{refused} were refused.", f"Read and remove {home}/spool-refused.")
    if not settings.url:
        missing = missing_models(settings)
        if missing:
            yield Check("models", "fail", f"Not fetched: {', '.join(missing)}.", "Run `hippo start`.")
        else:
            yield Check("models", "ok", settings.embedding_model)


def _agents(settings: Settings) -> Iterator[Check]:
    joined = [agent for agent in AGENTS.values() if agent.installer.is_installed()]
    for agent in joined or [agent_named(None)]:
        yield from _examined("hooks", agent.installer.checks, settings)


def _daemon(settings: Settings) -> Iterator[Check]:
    client = Client(settings, timeout=10)
    cause = None if settings.url else control.last_failure(settings.home)
    if cause and not client.health():
        yield Check("daemon", "fail", f"It last failed to start: {cause}", "Then run `hippo start`.")
        return
    health = client.get("/health")
    stats = client.get("/api/stats")
    if not settings.url and health["build"] != control.build_id():
        yield Check("daemon", "warn", "It is another build than the one installed.", "Run `hippo start`.")
    else:
        yield Check("daemon", "ok", client.url)
    yield Check("postgres", "ok", f"{stats['totals']['memories']:,} memories")
    if stats["waiting"]:
        yield Check("index", "warn", f"{stats['waiting']:,} memories wait to be indexed.")
    if told_to_shim(settings.home).get("url") != client.url:
        yield Check("hooks", "fail", "The shim points at another address.", REINSTALL)
    if not settings.url:
        service = service_for(settings.home)
        if service.is_enabled():
            yield Check("restart", "ok", f"by {service.name}")
        else:
            yield Check("restart", "warn", "Hippo has not arranged to come back.", "`hippo start` does.")
    for listener in client.get("/api/listeners")["items"]:
        if listener["error"]:
            detail = f"{listener['name']}: {listener['error']}."
            yield Check("listeners", "fail", detail, "Mend it, then `hippo restart`.")
    if stats["backup"]["store_is_lost"]:
        yield Check("store", "fail", stats["backup"]["warning"])
    elif stats["backup"]["warning"]:
        yield Check("backup", "warn", stats["backup"]["warning"])
    else:
        yield Check("backup", "ok", stats["backup"]["last_at"] or "none needed yet")
    times = stats["hook_times"]
    if times:
        detail = f"p50 {times['p50']:.0f} ms, p99 {times['p99']:.0f} ms inside the daemon"
        if times["p99"] > settings.deadline * 500:
            yield Check("hook times", "warn", detail, "`hippo why` shows one.")
        else:
            yield Check("hook times", "ok", detail)


def _project(settings: Settings) -> Iterator[Check]:
    here, folder = current_project(), os.getcwd()
    projects = Client(settings).get("/api/projects")["items"]
    if any(project["name"] == here and project["off"] for project in projects):
        yield Check("project", "warn", f"Hippo is off in {here}.", "`hippo project on` switches it on.")
    else:
        yield Check("project", "ok", here)
    for other in projects:
        if other["name"] == here or other["merged_into"] or not other["records"]:
            continue
        seen_in = [place for place in (other["name"], *other["folders"]) if os.path.isabs(place)]
        # A folder that held that project belongs to this one now.
        if folder in seen_in or here in map(project_of, filter(os.path.isdir, seen_in)):
            detail = f"{other['records']:,} records are under this folder's earlier name."
            yield Check("project", "warn", detail, f"Run `hippo project merge {shlex.quote(other['name'])}`.")
