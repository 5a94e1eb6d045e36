"""Install, run, stop and look in on the daemon. Imports wait for the command that needs them."""

import gc
import os
from dataclasses import asdict
from pathlib import Path
from typing import Annotated
from urllib.parse import quote, urlencode

import typer

from hippo.cli.output import AsJson, say, show
from hippo.client import Client, current_project
from hippo.errors import HippoError
from hippo.hook_shims import AGENTS
from hippo.settings_file import find_home

app = typer.Typer()

Agents = Annotated[
    list[str] | None,
    typer.Option(help=f"{' or '.join(AGENTS)}. With none, in a terminal, each that is found is offered."),
]


@app.command()
def install(
    agent: Agents = None,
    start: Annotated[bool, typer.Option(help="Start the daemon unless one answers.")] = True,
    url: Annotated[str | None, typer.Option(help="Use the daemon on another machine.")] = None,
    token: Annotated[str | None, typer.Option(help="This device's token. Asked for if left out.")] = None,
    ca_certificate: Annotated[Path | None, typer.Option(help="The daemon's own certificate.")] = None,
    trusted_network: Annotated[bool, typer.Option("--trusted-network", help="Allow plain http.")] = False,
) -> None:
    """Add Hippo's hooks, skills and MCP server to your agents, and start the daemon. Safe to repeat."""
    from hippo.cli.installing import install

    install(
        start, agent, url=url, token=token, ca_certificate=ca_certificate, trusted_network=trusted_network
    )


@app.command()
def uninstall(agent: Agents = None) -> None:
    """Take Hippo out of your agents and stop the daemon. Memories stay."""
    from hippo.cli import installing

    installing.uninstall(agent)


@app.command()
def serve(quiet: Annotated[bool, typer.Option(help="Write to the log only.")] = False) -> None:
    """Run the daemon in the foreground, fetching whatever it lacks."""
    import logging

    from hippo.host import control
    from hippo.host.logs import start_logging
    from hippo.settings import load_settings

    home = find_home()
    with control.only_daemon(home):
        start_logging(home, to_stderr=not quiet)
        try:
            settings = load_settings(home)
            if quiet:
                os.chdir(home)  # Started by a hook, it would otherwise hold on to that project's folder.
            os.environ["OPENBLAS_NUM_THREADS"] = "1"  # More would spin, and keep their buffers.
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
    from hippo.host import control
    from hippo.settings import load_settings

    say(f"Hippo {control.start(load_settings())}.")


@app.command()
def stop() -> None:
    """Stop the daemon until the next `hippo start`. Notes made meanwhile are kept."""
    from hippo.host import control

    say("Hippo has stopped." if control.stop(find_home()) else "Hippo was not running.")


@app.command()
def restart() -> None:
    """Stop and start the daemon, which loads changed settings and listeners."""
    from hippo.host import control
    from hippo.settings import load_settings

    settings = load_settings()
    control.stop(settings.home)
    say(f"Hippo {control.start(settings)}.")


@app.command()
def status(as_json: AsJson = False) -> None:
    """Say whether the daemon answers, and what it holds. Exits 1 if it does not answer."""
    from hippo.host import control

    client = Client(timeout=10)
    health = client.health()
    if not health:
        from hippo.settings import load_settings

        load_settings()  # If the fault is a bad setting, this names it.
        show({"running": False, "url": client.url}, as_json, [f"Hippo is not running at {client.url}."])
        raise typer.Exit(1)
    stats, pid = client.get("/api/stats"), control.running_pid(find_home())
    outdated = pid is not None and health["build"] != control.build_id()
    lines = [
        f"Hippo {health['version']} is running at {client.url}" + (f" (pid {pid})." if pid else "."),
        ", ".join(f"{count:,} {kind.replace('_', ' ')}" for kind, count in stats["totals"].items()),
        stats["backup"]["warning"],
    ]
    if outdated:
        lines.append("It is an older build than the one installed. `hippo start` replaces it.")
    answer = {"running": True, "url": client.url, "pid": pid, "outdated": outdated, **health, **stats}
    show(answer, as_json, filter(None, lines))


@app.command("open")
def open_page(browser: Annotated[bool, typer.Option(help="Else only print the link.")] = True) -> None:
    """Open the journal in a browser, signed in with a one-time code."""
    import webbrowser

    client = Client()
    code = client.call("POST", "/api/sign-in-codes")["code"]
    link = f"{client.url}/#{urlencode({'code': code, 'project': current_project()}, quote_via=quote)}"
    say(link)
    if browser:
        webbrowser.open(link)


@app.command()
def doctor(as_json: AsJson = False) -> None:
    """Check each part, and say how to mend it. Exits 1 if one is broken."""
    from hippo.cli.checks import run_checks

    checks = run_checks()
    healthy = all(check.state != "fail" for check in checks)
    lines = (f"{check.state:<5}{check.part:<11}{check.detail} {check.remedy}".rstrip() for check in checks)
    show({"ok": healthy, "items": list(map(asdict, checks)), "total": len(checks)}, as_json, lines)
    raise typer.Exit(0 if healthy else 1)
