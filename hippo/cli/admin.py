"""Projects and devices."""

from typing import Annotated
from urllib.parse import quote

import typer

from hippo.cli.output import AsJson, chosen_project, local_time, say, show
from hippo.client import Client
from hippo.settings_file import find_home

app = typer.Typer()
project = typer.Typer(help="List, merge and switch off projects.", no_args_is_help=True)
device = typer.Typer(help="Tokens for other machines.", no_args_is_help=True)
app.add_typer(project, name="project")
app.add_typer(device, name="device")

ProjectName = Annotated[str | None, typer.Argument(help="This folder's, if left out.")]


@project.command("list")
def list_projects(as_json: AsJson = False) -> None:
    """Show every project. This folder's is starred."""
    found, here = Client().get("/api/projects"), chosen_project(None)
    lines = []
    for row in found["items"]:
        star = "*" if row["name"] == here else " "
        state = f"merged into {row['merged_into']}" if row["merged_into"] else f"{row['records']:,} records"
        lines.append(f"{star} {row['name']}: {state}{' (off)' if row['off'] else ''}")
    show(found, as_json, lines, "No projects yet.")


@project.command()
def merge(old: str, new: ProjectName = None) -> None:
    """Move all that one project holds into another."""
    merged = Client().call("POST", "/api/projects/merge", {"old": old, "new": chosen_project(new)})
    say(f"{merged['old']} is now part of {merged['new']}.")


@project.command()
def off(name: ProjectName = None) -> None:
    """Hear, store and say nothing in a project."""
    _switch(name, off=True)


@project.command()
def on(name: ProjectName = None) -> None:
    """Switch a project on again."""
    _switch(name, off=False)


@device.command()
def add(
    name: str,
    limited: Annotated[bool, typer.Option("--limited", help="No export, import, purge or settings.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make a token for another machine. It is shown this once."""
    added = Client().call("POST", "/api/devices", {"name": name, "limited": limited})
    show(added, as_json, [added["token"]])


@device.command("list")
def list_devices(as_json: AsJson = False) -> None:
    """Show the machines that have a token."""
    found = Client().get("/api/devices")
    lines = (
        f"{row['name']} (since {local_time(row['created_at'])}){', limited' if row['limited'] else ''}"
        for row in found["items"]
    )
    show(found, as_json, lines, "No devices.")


@device.command()
def revoke(name: str) -> None:
    """End a machine's access, at once."""
    Client().call("DELETE", f"/api/devices/{quote(name, safe='')}")
    say(f"Revoked {name}.")


def _switch(name: str | None, *, off: bool) -> None:
    from hippo.host.home import keep_shim_out_of

    client = Client()
    switched = client.call("PATCH", "/api/projects", {"name": chosen_project(name), "off": off})
    keep_shim_out_of(find_home(), client.projects_off())
    say(f"Hippo is {'off' if off else 'on'} in {switched['name']}.")
