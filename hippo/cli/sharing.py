"""Share a note through the repository, and see the notes that need a look."""

import os
from typing import Annotated

import typer

from hippo.cli.memories import Mark, id_of
from hippo.cli.output import AsJson, ProjectOption, chosen_project, say, show
from hippo.client import Client, current_project
from hippo.errors import InvalidError
from hippo.hook_shims.common.project import Repository
from hippo.text import one_line

app = typer.Typer()


@app.command()
def share(mark: Mark, as_json: AsJson = False) -> None:
    """Write a note into this repository's rule files, for your team. Hippo commits nothing."""
    from hippo.hook_shims.common.checkout import write_shared

    client, here = Client(), current_project()
    path = f"/api/memories/{id_of(mark)}"
    project = client.get(path)["project"]
    merged_into = {known["name"]: known["merged_into"] for known in client.get("/api/projects")["items"]}
    if project not in (None, here, merged_into.get(here)):
        raise InvalidError(f"{mark} belongs to {project}. Run this in a checkout of that project.")
    shared = client.call("POST", f"{path}/share", {"now": True})
    fault = write_shared(Repository(os.getcwd()).root or os.getcwd(), shared["file"], shared["content"])
    if fault:
        raise InvalidError(f"Could not share {mark}: {fault}.")
    show(shared, as_json, [f"Wrote [m{shared['id']}] to {shared['file']}. Commit it to share it."])


@app.command()
def looks(
    keep: Annotated[str | None, typer.Option(help="Say that this note still holds, as in m12.")] = None,
    project: ProjectOption = None,
    as_json: AsJson = False,
) -> None:
    """Show the notes that have lapsed, miss a file, or were pointed out."""
    if keep:
        say(f"Kept [m{Client().call('POST', f'/api/looks/{id_of(keep)}/keep')['id']}].")
        return
    found = Client().get("/api/looks", project=chosen_project(project))
    lines = []
    for look in found["items"]:
        lines.append(f"[m{look['memory']['id']}] {one_line(look['memory']['text'], 100)}\n  {look['detail']}")
    if found["total"] > len(lines):
        lines.append(f"And {found['total'] - len(lines)} more.")
    show(found, as_json, lines, "Nothing needs a look.")
