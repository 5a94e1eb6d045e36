"""Run, start, stop and look in on the daemon."""

import gc
import logging
import os
import webbrowser
from typing import Annotated
from urllib.parse import quote, urlencode

import typer

from hippo.cli.output import AsJson, say, show
from hippo.client import Client, current_project
from hippo.errors import HippoError
from hippo.host import control
from hippo.host.build import build_id
from hippo.host.logs import start_logging
from hippo.settings import find_home, load_settings

app = typer.Typer()


@app.command()
def serve(quiet: Annotated[bool, typer.Option(help="Write to the log only.")] = False) -> None:
    """Run the daemon in the foreground, fetching whatever it lacks."""
    home = find_home()
    with control.only_daemon(home):
        start_logging(home, to_stderr=not quiet)
        try:
            settings = load_settings(home)
            if quiet:
                os.chdir(home)  # Started by a hook, it would otherwise hold on to that project's folder.
            gc.disable()  # Until the daemon is up: loading makes many objects and next to no garbage.
            from hippo import daemon

            daemon.serve(settings)
        except (HippoError, OSError) as error:
            logging.getLogger("hippo").critical("%s", error)
            raise typer.Exit(1) from None
    # A listener's thread or a model's may still be busy, and nothing is left to wait for.
    os._exit(0)


@app.command()
def start() -> None:
    """Start the daemon, and have it come back after a reboot or crash. Replaces one of an older build."""
    say(f"Hippo {control.start(load_settings())}.")


@app.command()
def stop() -> None:
    """Stop the daemon until the next `hippo start`. Notes made meanwhile are kept."""
    say("Hippo has stopped." if control.stop(find_home()) else "Hippo was not running.")


@app.command()
def restart() -> None:
    """Stop and start the daemon, which loads changed settings and listeners."""
    settings = load_settings()
    control.stop(settings.home)
    say(f"Hippo {control.start(settings)}.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the daemon answers, and what it holds. Exits 1 if it does not answer."""
    settings = load_settings()
    client = Client(settings, timeout=10)
    if not (health := client.health()):
        show({"running": False, "url": client.url}, as_json, [f"Hippo is not running at {client.url}."])
        raise typer.Exit(1)
    stats, pid = client.get("/api/stats"), control.running_pid(settings.home)
    outdated = pid is not None and health["build"] != build_id()
    lines = [
        f"Hippo {health['version']} is running at {client.url}" + (f" (pid {pid})." if pid else "."),
        ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in stats["totals"].items()),
        stats["backup"]["warning"],
        "It is an older build than the one installed. `hippo start` replaces it." * outdated,
    ]
    answer = {"running": True, "url": client.url, "pid": pid, "outdated": outdated, **health, **stats}
    show(answer, as_json, filter(None, lines))


@app.command("open")
def open_page(browser: Annotated[bool, typer.Option(help="Else only print the link.")] = True) -> None:
    """Open the journal in a browser, signed in with a one-time code."""
    client = Client()
    code = client.call("POST", "/api/sign-in-codes")["code"]
    link = f"{client.url}/#{urlencode({'code': code, 'project': current_project()}, quote_via=quote)}"
    say(link)
    if browser:
        webbrowser.open(link)
