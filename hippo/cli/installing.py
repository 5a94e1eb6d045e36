"""Join Hippo to Claude Code, and part them again."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import typer

from hippo.agents.claude_code import installer
from hippo.cli.output import say
from hippo.client import Client
from hippo.errors import SetupError, UnavailableError
from hippo.files import private_folder, write_atomically
from hippo.host import control
from hippo.host.home import (
    PROGRAM,
    copy_shim,
    ensure_token,
    keep_shim_out_of,
    point_shim_at,
    read_token,
    remove_shim,
    told_to_shim,
)
from hippo.host.importable import importable, remembrance_diaries
from hippo.network import is_loopback
from hippo.settings import Settings, load_settings, save_setting
from hippo.settings_file import find_home


def install(start: bool, **chosen: object) -> None:
    """`chosen` holds the settings that were given as options."""
    installer.check_readable()
    settings = load_settings()
    home = private_folder(settings.home)
    settings = settings.model_copy(update={name: value for name, value in chosen.items() if value})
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
    copy_shim(home)
    if installer.has_remembrance():
        _offer_move_from_remembrance()
    for remark in installer.install(home):
        say(remark)
    say(f"Hooks, skills and the MCP server are in {installer.config_dir()}. New sessions will use them.")

    if settings.follow_claude_memory:
        say(f"Hippo follows Claude Code's memory. To stop: follow_claude_memory = false in {settings.file}")
    for found in importable(installer.config_dir(), Path.home()):
        say(found)


def uninstall() -> None:
    installer.uninstall()
    home = find_home()
    control.stop(home)
    remove_shim(home)
    say(f"Hippo is out of Claude Code. Your memories are still in {home}.")


def _offer_move_from_remembrance() -> None:
    say("remembrance is installed too: sessions would get two briefings, and /diary would write to it.")
    question = "Import its diaries, and take its hooks and /diary out of Claude Code (copies are kept)?"
    if not (sys.stdin.isatty() and typer.confirm(question)):
        say("It was left as it is. To move from it, run `hippo install` in a terminal and answer yes.")
        return
    for folder in remembrance_diaries(installer.config_dir(), Path.home()):
        if subprocess.run([*PROGRAM, "import", str(folder)]).returncode:
            say("Not all of its diaries came in, so it was left as it is.")
            return
    installer.remove_remembrance()
    say("remembrance is out of Claude Code. Its diaries are in Hippo, and also where they were.")


def _join(settings: Settings, *, is_new: bool, must_answer: bool) -> None:
    address = urlsplit(settings.daemon_url)
    if address.scheme not in ("http", "https") or not address.hostname or address.username:
        raise SetupError("The daemon's address should look like https://raspberrypi.local:4477.")
    if address.scheme == "http" and not is_loopback(address.hostname) and not settings.trusted_network:
        raise SetupError("Plain http would send your prompts in the clear. Use https, or --trusted-network.")
    token = settings.token or (not is_new and read_token(settings))
    token = token or typer.prompt("Token (from `hippo device add NAME` on that machine)", hide_input=True)
    try:
        projects = Client(settings.model_copy(update={"token": token}), timeout=10).get("/api/projects")
        keep_shim_out_of(settings.home, [it["name"] for it in projects["items"] if it["off"]])
    except UnavailableError as error:
        if must_answer:
            raise
        say(str(error))
    own_port = urlsplit(told_to_shim(settings.home).get("url", "")).port
    is_own = is_loopback(address.hostname) and address.port == own_port
    if not is_own and control.stop(settings.home):
        say(
            "This machine's own daemon has stopped. Its memories stay here: docs/pi.md says how to move them."
        )
    write_atomically(settings.home / "token", f"{token}\n")
    save_setting(settings, ("url",), settings.daemon_url)
    save_setting(settings, ("trusted_network",), settings.trusted_network or None)
    if settings.ca_certificate:
        write_atomically(
            copy := settings.home / "daemon.crt", settings.ca_certificate.expanduser().read_text()
        )
        save_setting(settings, ("ca_certificate",), str(copy))
    say(f"Joined the daemon at {settings.daemon_url}.")
