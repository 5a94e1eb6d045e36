"""Run the daemon."""

import os

import typer

from hippo.host.files import locked, private_folder
from hippo.host.logs import start_logging
from hippo.settings import load_settings

app = typer.Typer()


@app.command()
def serve() -> None:
    """Run the daemon in the foreground, fetching whatever it lacks."""
    settings = load_settings()
    with locked(private_folder(settings.home) / "daemon.pid", wait=False) as pid_file:
        print(os.getpid(), file=pid_file, flush=True)
        start_logging(settings.home, to_stderr=True)
        from hippo import daemon

        daemon.serve(settings)
