"""Remember, recall, correct and forget; and Alphapedia."""

import json
import re
import sys
from collections.abc import Iterator
from typing import Annotated, Any, Literal
from urllib.parse import quote

import typer

from hippo.cli.output import AsJson, Everywhere, ProjectOption, chosen_project, local_time, say, show
from hippo.client import Client

app = typer.Typer()
entry = typer.Typer(help="Alphapedia: what is known about a name.", no_args_is_help=True)
app.add_typer(entry, name="entry")

ENTRY_CHARACTERS = 600

Words = Annotated[list[str], typer.Argument(help="The text, or - for standard input.")]
Mark = Annotated[str, typer.Argument(help="As in m12.")]
Purge = Annotated[bool, typer.Option("--purge", help="Erase it for good, history and all.")]
KindOption = Annotated[
    Literal["fact", "rule", "fix"] | None, typer.Option(help="A rule opens every session.")
]


@app.command()
def remember(
    words: Words,
    kind: KindOption = None,
    cue: Annotated[
        list[str] | None, typer.Option(help="Something that might be said when it matters.")
    ] = None,
    command: Annotated[list[str] | None, typer.Option(help="How a command that it bears on begins.")] = None,
    path: Annotated[
        list[str] | None, typer.Option(help="A glob of files, from the repository's root.")
    ] = None,
    error: Annotated[list[str] | None, typer.Option(help="Part of an error's text.")] = None,
    before: Annotated[list[str] | None, typer.Option(help="How a command to pause before begins.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    replaces: Annotated[str | None, typer.Option(help="The memory that this corrects, as in m12.")] = None,
    project: ProjectOption = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Store a memory in this project. Each trigger may be repeated."""
    note = {
        "text": _text(words),
        "kind": kind,
        "when": {"cues": cue, "commands": command, "paths": path, "errors": error, "before": before},
        "tags": tag,
        "project": chosen_project(project, everywhere),
        "source": "cli",
    }
    stored = Client().call("POST", "/api/memories", {**note, "supersedes": replaces and _id(replaces)})
    related = [f"  related: {_line(memory)}" for memory in stored["related"]]
    show(stored, as_json, [f"Noted {_line(stored)}", *redaction(stored), *related])


@app.command()
def recall(
    words: Annotated[list[str] | None, typer.Argument(help="Left out, the newest are listed.")] = None,
    limit: int = 10,
    kind: KindOption = None,
    project: ProjectOption = None,
    everywhere: Annotated[bool, typer.Option("--all", help="Search every project.")] = False,
    as_json: AsJson = False,
) -> None:
    """Search this project's and global memories and entries by words and meaning."""
    client, query = Client(), {"q": " ".join(words or []), "project": chosen_project(project, everywhere)}
    found = client.get("/api/memories", limit=limit, kind=kind, episodes=True, **query)
    wants_entries = query["q"] and not kind
    entries = (
        client.get("/api/entries", limit=min(limit, 3), by_meaning=True, **query)["items"]
        if wants_entries
        else []
    )
    lines = [
        *(f"{it['name']}: {it['body'][:ENTRY_CHARACTERS]}" for it in entries),
        *map(_line, found["items"]),
    ]
    show(found | ({"entries": entries} if entries else {}), as_json, lines, "Nothing comes to mind.")


@app.command()
def forget(
    mark: Mark,
    purge: Purge = False,
    as_json: AsJson = False,
) -> None:
    """Hide a memory. `hippo restore` brings it back."""
    answer = Client().call("DELETE", f"/api/memories/{_id(mark)}", purge=purge)
    line = f"Erased {', '.join(f'm{it}' for it in answer['purged'])}." if purge else f"Forgot {_line(answer)}"
    show(answer, as_json, [line, *_erasure(answer)])


@app.command()
def restore(mark: Mark, as_json: AsJson = False) -> None:
    """Bring back a forgotten memory."""
    memory = Client().call("POST", f"/api/memories/{_id(mark)}/restore")
    show(memory, as_json, [f"Restored {_line(memory)}"])


@app.command()
def quiet(
    mark: Mark,
    off: Annotated[bool, typer.Option("--off", help="Let it come up again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a memory for when it is asked for, and never bring it up."""
    memory = Client().call("PATCH", f"/api/memories/{_id(mark)}", {"quiet": not off})
    show(memory, as_json, [_line(memory)])


@app.command()
def revisions(
    limit: int = 10,
    erase: Annotated[int | None, typer.Option(help="Erase the revision with this number for good.")] = None,
    as_json: AsJson = False,
) -> None:
    """Show text that an edit, a deletion or an import replaced, the newest first."""
    if erase is not None:
        erased = Client().call("DELETE", f"/api/revisions/{erase}")
        show(erased, as_json, [f"Erased revision {erase}.", *_erasure(erased["erasure"])])
        return
    found = Client().get("/api/revisions", limit=limit)
    lines = (
        f"{local_time(it['replaced_at'])}  {it['kind']}, {it['reason']} (revision {it['id']})\n"
        + json.dumps(it["body"], indent=2, ensure_ascii=False)
        for it in found["items"]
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
    draft = {"body": _text(words), "aliases": alias, "pinned": pinned}
    saved = Client().call("PUT", _entry_path(name), draft, project=chosen_project(project, everywhere))
    show(saved, as_json, [f"Saved {saved['name']}.", *redaction(saved)])


@entry.command("rename")
def rename_entry(
    name: str, new_name: str, project: ProjectOption = None, everywhere: Everywhere = False
) -> None:
    """Give an entry another name."""
    where = chosen_project(project, everywhere)
    say(f"Renamed to {Client().call('PATCH', _entry_path(name), {'name': new_name}, project=where)['name']}.")


@entry.command("restore")
def restore_entry(name: str, project: ProjectOption = None, everywhere: Everywhere = False) -> None:
    """Bring back a deleted entry."""
    restored = Client().call(
        "POST", f"{_entry_path(name)}/restore", project=chosen_project(project, everywhere)
    )
    say(f"Restored {restored['name']}.")


@entry.command("list")
def list_entries(
    containing: Annotated[str, typer.Argument()] = "", project: ProjectOption = None, as_json: AsJson = False
) -> None:
    """Show this project's and global entries."""
    found = Client().get("/api/entries", q=containing, project=chosen_project(project), limit=1000)
    lines = (f"{it['name']}{' (pinned)' * it['pinned']}: {it['body']}" for it in found["items"])
    show(found, as_json, lines, "No entries.")


@entry.command("delete")
def delete_entry(
    name: str, project: ProjectOption = None, everywhere: Everywhere = False, purge: Purge = False
) -> None:
    """Delete an entry. Its text stays among the revisions."""
    deleted = Client().call(
        "DELETE", _entry_path(name), project=chosen_project(project, everywhere), purge=purge
    )
    line = f"{'Erased' if purge else 'Deleted'} {deleted['name']}."
    say("\n".join([line, *_erasure(deleted.get("erasure") or {})]))


def _erasure(report: dict[str, Any]) -> Iterator[str]:
    if removed := report.get("removed"):
        yield f"With it went {', '.join(f'{sort}: {count}' for sort, count in removed.items())}."
    if holders := report.get("still_held_by"):
        yield f"Its words are still in: {', '.join(holders)}."
    if "removed" in report:
        yield "Earlier backups and Claude Code's own transcripts may hold it too."


def redaction(saved: dict[str, Any]) -> list[str]:
    return ["Something in it looked like a secret, and was redacted."] if saved.get("redacted") else []


def _entry_path(name: str) -> str:
    return f"/api/entries/{quote(name, safe='').replace('.', '%2E')}"


def _text(words: list[str]) -> str:
    raw = sys.stdin.buffer.read() if words == ["-"] else " ".join(words).encode(errors="surrogateescape")
    return raw.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()


def _id(mark: str) -> int:
    if not (found := re.fullmatch(r"\[?m?(\d+)\]?", mark.strip(), re.IGNORECASE)):
        raise typer.BadParameter(f"{mark!r} is not a memory's mark, such as m12. `hippo recall` shows them.")
    return int(found[1])


def _line(memory: dict[str, Any]) -> str:
    text = memory.get("passage") or memory["text"]
    kind = "" if memory.get("kind", "fact") == "fact" else f" ({memory['kind']})"
    kind += " (quiet)" if memory.get("quiet") else ""
    triggers = "".join(f"\n    {name}: {'; '.join(items)}" for name, items in memory.get("when", {}).items())
    return f"[m{memory['id']}] {local_time(memory['created_at'], '%Y-%m-%d')}{kind}: {text}{triggers}"
