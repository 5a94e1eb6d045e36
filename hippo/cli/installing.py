"""Join Hippo to the agents, and part them again."""

import json
import os
import shutil
import sys
from urllib.parse import urlsplit

import typer

from hippo.agents import AGENTS, Agent, agent_named
from hippo.cli.output import say
from hippo.client import Client
from hippo.errors import SetupError, UnavailableError
from hippo.files import private_folder, write_atomically
from hippo.hook_shims.common.relay import LEARN_CHECKED
from hippo.host import control
from hippo.host.home import PROGRAM, copy_shim, ensure_token, keep_shim_out_of, point_shim_at, tell_shim
from hippo.network import is_loopback
from hippo.settings import Settings, load_settings, save_setting
from hippo.settings_file import find_home, stored_token, told_to_shim


def install(start: bool, agent_names: list[str] | None = None, **chosen: object) -> None:
    """`chosen` holds the settings that were given as options."""
    agents = [agent_named(name) for name in agent_names] if agent_names else _agents_to_join()
    for agent in agents:
        agent.installer.check_readable()
    settings = load_settings().model_copy(update={name: value for name, value in chosen.items() if value})
    home = private_folder(settings.home)
    if settings.url:
        _join(settings, is_new=bool(chosen["url"]), must_answer=start)
    else:
        # The hooks and a restarted daemon run without this shell's variables.
        for name in ("port", "database_url"):
            if os.environ.get(f"HIPPO_{name.upper()}"):
                save_setting(settings, (name,), getattr(settings, name))
        ensure_token(settings)
        if start:
            say(f"Hippo {control.start(settings)}.")
    settings = load_settings()
    point_shim_at(settings, Client(settings).url)
    daily = {"command": [*PROGRAM, "learn", "--background"], "env": {"HIPPO_HOME": str(home)}}
    tell_shim(home, learn=json.dumps(daily))
    if not settings.learn_daily:
        (home / LEARN_CHECKED).touch()  # The first session need not count what waits.
    copy_shim(home)
    for agent in agents:
        for remark in agent.installer.install(settings, _ask):
            say(remark)
    if start and sys.stdin.isatty():
        from hippo.cli.learn_dialogue import offer_first_study

        offer_first_study()
    else:
        say("Next, `hippo learn` studies your past sessions. It asks first.")


def uninstall(agent_names: list[str] | None = None) -> None:
    """The daemon stops with the last agent."""
    named = [agent_named(name) for name in agent_names or ()]
    leaving = named or [agent for agent in AGENTS.values() if agent.installer.is_installed()]
    for agent in leaving:
        agent.installer.check_readable()
    for agent in leaving:
        agent.installer.uninstall()
        say(f"Hippo is out of {agent.label}.")
    if not any(agent.installer.is_installed() for agent in AGENTS.values()):
        home = find_home()
        control.stop(home)
        shutil.rmtree(home / "shim", ignore_errors=True)
        say(f"Hippo has stopped. Your memories are still in {home}.")


def _agents_to_join() -> list[Agent]:
    """Those that have Hippo already, and each other that is found and wanted."""
    joined = [agent for agent in AGENTS.values() if agent.installer.is_installed()]
    found = [agent for agent in AGENTS.values() if agent.is_present() and agent not in joined]
    if found and sys.stdin.isatty():
        joined += [agent for agent in found if typer.confirm(f"Add Hippo to {agent.label}?", default=True)]
        if not joined:
            raise SetupError("No agent was chosen, so nothing was changed.")
        return joined
    joined = joined or [agent_named(None)]
    for agent in found:
        if agent not in joined:
            say(f"{agent.label} is here too. To add Hippo to it: hippo install --agent {agent.name}")
    return joined


def _ask(question: str) -> bool:
    return sys.stdin.isatty() and typer.confirm(question)


def _join(settings: Settings, *, is_new: bool, must_answer: bool) -> None:
    address = urlsplit(settings.daemon_url)
    if address.scheme not in ("http", "https") or not address.hostname or address.username:
        raise SetupError("The daemon's address should look like https://raspberrypi.local:4477.")
    if address.scheme == "http" and not is_loopback(address.hostname) and not settings.trusted_network:
        raise SetupError("Plain http would send your prompts in the clear. Use https, or --trusted-network.")
    token = settings.token or (not is_new and stored_token(settings.home))
    token = token or typer.prompt("Token (from `hippo device add NAME` on that machine)", hide_input=True)
    try:
        client = Client(settings.model_copy(update={"token": token}), timeout=10)
        keep_shim_out_of(settings.home, client.projects_off())
    except UnavailableError as error:
        if must_answer:
            raise
        say(str(error))
    own_port = urlsplit(told_to_shim(settings.home).get("url", "")).port
    is_own = is_loopback(address.hostname) and address.port == own_port
    if not is_own and control.stop(settings.home):
        say("This machine's own daemon has stopped. docs/pi.md says how to move its memories.")
    write_atomically(settings.home / "token", f"{token}\n")
    save_setting(settings, ("url",), settings.daemon_url)
    save_setting(settings, ("trusted_network",), settings.trusted_network or None)
    if settings.ca_certificate:
        copy = settings.home / "daemon.crt"
        write_atomically(copy, settings.ca_certificate.expanduser().read_text())
        save_setting(settings, ("ca_certificate",), str(copy))
    say(f"Joined the daemon at {settings.daemon_url}.")
