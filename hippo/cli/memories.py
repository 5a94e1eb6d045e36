"""Remember, recall, correct and forget."""

import re
import sys
from typing import Annotated, Any, Literal

import typer

from hippo.cli import output
from hippo.cli.output import AsJson, Everywhere, ProjectOption, Purge, Words, chosen_project, show
from hippo.client import FROM_AN_AGENT, Client, branch_in, limits_of
from hippo.hook_shims import agent_around

app = typer.Typer()

ENTRY_CHARACTERS = 600

Mark = Annotated[str, typer.Argument(help="As in m12.")]
KindOption = Annotated[Literal["fact", "rule", "fix"] | None, typer.Option(help="Rules open every session.")]
Triggers = list[str] | None


@app.command()
def remember(
    words: Words,
    kind: KindOption = None,
    cue: Annotated[Triggers, typer.Option(help="Something that might be said when it matters.")] = None,
    command: Annotated[Triggers, typer.Option(help="How a command that it bears on begins.")] = None,
    path: Annotated[Triggers, typer.Option(help="A glob of files, from the repository's root.")] = None,
    error: Annotated[Triggers, typer.Option(help="Part of an error's text.")] = None,
    before: Annotated[Triggers, typer.Option(help="How a command to pause before begins.")] = None,
    tag: Annotated[list[str] | None, typer.Option(help="May be repeated.")] = None,
    replaces: Annotated[str | None, typer.Option(help="The memory that this corrects, as in m12.")] = None,
    quote: Annotated[str | None, typer.Option(help="The user's own words behind it.")] = None,
    until: Annotated[str | None, typer.Option(help="Its last day, as in 2027-01-15 or Friday.")] = None,
    branch: Annotated[str | None, typer.Option(help="The one branch where it holds.")] = None,
    folder: Annotated[str | None, typer.Option(help="The one folder where it holds, as in web/.")] = None,
    project: ProjectOption = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Store a memory in this project. Each trigger may be repeated."""
    note = {
        "text": output.text_of(words),
        "kind": kind,
        "when": {"cues": cue, "commands": command, "paths": path, "errors": error, "before": before},
        "tags": tag,
        "quote": quote,
        "until": until,
        "branch": branch,
        "folder": folder,
        "source": "cli",
        "supersedes": id_of(replaces) if replaces else None,
    }
    if project or everywhere or not replaces:
        where = chosen_project(project, everywhere)
        note |= {"project": where, "written_on": branch_in(where)}
    stored = _client().call("POST", "/api/memories", note)
    lines = [f"Noted {_line(stored)}", *output.redaction(stored)]
    if stored["speaker"] == "file":
        lines.append("This device's token is limited, so it is not kept as your order. Say it in a session.")
    elif quote and not stored["quote"]:
        lines.append("Hippo heard no such instruction from the user, so the quote was left out.")
    show(stored, as_json, lines + [f"  related: {_line(memory)}" for memory in stored["related"]])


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
    named = []
    if words and not kind:
        named = client.get("/api/entries", limit=min(limit, 3), by_meaning=True, **query)["items"]
    if named:
        found["entries"] = named
    lines = [f"{entry['name']}: {entry['body'][:ENTRY_CHARACTERS]}" for entry in named]
    show(found, as_json, [*lines, *map(_line, found["items"])], "Nothing comes to mind.")


@app.command()
def forget(mark: Mark, purge: Purge = False, as_json: AsJson = False) -> None:
    """Hide a memory. `hippo restore` brings it back."""
    answer = _client().call("DELETE", f"/api/memories/{id_of(mark)}", purge=purge)
    if purge:
        marks = ", ".join(f"m{number}" for number in answer["purged"])
        show(answer, as_json, [f"Erased {marks}.", *output.erasure_lines(answer)])
    else:
        show(answer, as_json, [f"Forgot {_line(answer)}"])


@app.command()
def restore(marks: Annotated[list[str], typer.Argument(help="As in m12.")], as_json: AsJson = False) -> None:
    """Bring back forgotten memories."""
    for number in list(map(id_of, marks)):
        memory = _client().call("POST", f"/api/memories/{number}/restore")
        show(memory, as_json, [f"Restored {_line(memory)}"])


@app.command()
def quiet(
    mark: Mark,
    off: Annotated[bool, typer.Option("--off", help="Let it come up again.")] = False,
    as_json: AsJson = False,
) -> None:
    """Keep a memory for when it is asked for, and never bring it up."""
    memory = _client().call("PATCH", f"/api/memories/{id_of(mark)}", {"quiet": not off})
    show(memory, as_json, [_line(memory)])


def _client() -> Client:
    """An agent's shell has no terminal. That of an editor may have the agent's variable too."""
    is_an_agent = agent_around() and not (sys.stdin.isatty() or sys.stdout.isatty())
    return Client(headers=FROM_AN_AGENT if is_an_agent else None)


def id_of(mark: str) -> int:
    found = re.fullmatch(r"\[?m?(\d+)\]?", mark.strip(), re.IGNORECASE)
    if not found:
        raise typer.BadParameter(f"{mark!r} is not a memory's mark, such as m12. `hippo recall` shows them.")
    return int(found[1])


def _line(memory: dict[str, Any]) -> str:
    asides = [] if memory["kind"] == "fact" else [memory["kind"]]
    if memory["quiet"]:
        asides.append("quiet")
    if memory.get("label") and memory["speaker"] != "user":
        asides.append(memory["label"])
    heading = f"[m{memory['id']}] {output.local_time(memory['created_at'], '%Y-%m-%d')}"
    heading += "".join(f" ({aside})" for aside in [*asides, *limits_of(memory)])
    triggers = "".join(f"\n    {name}: {'; '.join(items)}" for name, items in memory["when"].items())
    return f"{heading}: {memory.get('passage') or memory['text']}{triggers}"
