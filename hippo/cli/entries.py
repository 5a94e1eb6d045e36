"""Alphapedia's entries, and the revisions of any record."""

import json
from typing import Annotated

import typer

from hippo.cli import output
from hippo.cli.output import AsJson, Everywhere, ProjectOption, Purge, Words, chosen_project, say, show
from hippo.client import Client, entry_path

app = typer.Typer()
entry = typer.Typer(help="Alphapedia: what is known about a name.", no_args_is_help=True)
app.add_typer(entry, name="entry")


@app.command()
def revisions(
    limit: int = 10,
    erase: Annotated[int | None, typer.Option(help="Erase the revision with this number for good.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show text that an edit, a deletion or an import replaced, the newest first."""
    if erase is not None:
        erased = Client().call("DELETE", f"/api/revisions/{erase}")
        show(erased, as_json, [f"Erased revision {erase}.", *output.erasure_lines(erased["erasure"])])
        return
    found = Client().get("/api/revisions", limit=limit)
    lines = (
        f"{output.local_time(old['replaced_at'])}  {old['kind']}, {old['reason']} (revision {old['id']})\n"
        + json.dumps(old["body"], indent=2, ensure_ascii=False)
        for old in found["items"]
    )
    show(found, as_json, lines, "Nothing has been replaced.")


@entry.command("set")
def set_entry(
    name: str,
    words: Words,
    alias: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    pinned: Annotated[bool | None, typer.Option("--pin/--unpin", help="Open every session with it.")] = None,
    project: ProjectOption = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Write or replace an entry."""
    draft = {"body": output.text_of(words), "aliases": alias, "pinned": pinned}
    saved = Client().call("PUT", entry_path(name), draft, project=chosen_project(project, everywhere))
    show(saved, as_json, [f"Saved {saved['name']}.", *output.redaction(saved)])


@entry.command("rename")
def rename_entry(
    name: str, new_name: str, project: ProjectOption = None, everywhere: Everywhere = False
) -> None:
    """Give an entry another name."""
    where = chosen_project(project, everywhere)
    say(f"Renamed to {Client().call('PATCH', entry_path(name), {'name': new_name}, project=where)['name']}.")


@entry.command("restore")
def restore_entry(name: str, project: ProjectOption = None, everywhere: Everywhere = False) -> None:
    """Bring back a deleted entry."""
    where = chosen_project(project, everywhere)
    restored = Client().call("POST", f"{entry_path(name)}/restore", project=where)
    say(f"Restored {restored['name']}.")


@entry.command("list")
def list_entries(
    containing: Annotated[str, typer.Argument()] = "", project: ProjectOption = None, as_json: AsJson = False
) -> None:
    """Show this project's and global entries."""
    found = Client().get("/api/entries", q=containing, project=chosen_project(project), limit=1000)
    lines = (f"{one['name']}{' (pinned)' if one['pinned'] else ''}: {one['body']}" for one in found["items"])
    show(found, as_json, lines, "No entries.")


@entry.command("delete")
def delete_entry(
    name: str, project: ProjectOption = None, everywhere: Everywhere = False, purge: Purge = False
) -> None:
    """Delete an entry. Its text stays among the revisions."""
    where = chosen_project(project, everywhere)
    deleted = Client().call("DELETE", entry_path(name), project=where, purge=purge)
    line = f"{'Erased' if purge else 'Deleted'} {deleted['name']}."
    say("\n".join([line, *output.erasure_lines(deleted.get("erasure") or {})]))
