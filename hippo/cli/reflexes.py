"""Ask why Hippo spoke or kept silent, and manage listeners and sessions."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any
from urllib.parse import quote

import typer

from hippo.cli.output import AsJson, ProjectOption, chosen_project, local_time, say, show
from hippo.client import Client

app = typer.Typer()
listener = typer.Typer(help="List the listeners, and switch them on and off.", no_args_is_help=True)
session = typer.Typer(help="Sessions that Hippo has heard.", no_args_is_help=True)
app.add_typer(listener, name="listener")
app.add_typer(session, name="session")


@app.command()
def why(
    words: Annotated[list[str] | None, typer.Argument(help="A prompt to try. Nothing is changed.")] = None,
    session: Annotated[str | None, typer.Option(help="A whole session, or the one to try it in.")] = None,
    project: ProjectOption = None,
    as_json: AsJson = False,
) -> None:
    """Show what each listener proposed for the last prompt, and why it was said, held or dropped."""
    client = Client()
    if words:
        trial = {"text": " ".join(words), "project": chosen_project(project), "session_id": session}
        answer = client.call("POST", "/api/why", trial)
        outcome = "\n".join([*answer["would_store"], answer["context"]]).strip()
        lines = [*map(_verdict, answer["items"]), "", outcome or "Hippo would stay silent."]
    else:
        path = f"{_session_path(session)}/trace" if session else "/api/why"
        answer = client.get(path, project=project, limit=1000)
        lines = list(_hooks(answer["items"]))
    show(answer, as_json, lines, "Hippo has heard nothing there yet.")


@listener.command("list")
def list_listeners(as_json: AsJson = False) -> None:
    """Show every listener, and any that failed to load."""
    found = Client().get("/api/listeners")
    lines = (
        f"{'on' if row['enabled'] else 'off':<4}{row['name']:<13}{row['error'] or row['description']}"
        for row in found["items"]
    )
    show(found, as_json, lines)


@listener.command()
def on(name: str) -> None:
    """Switch a listener on."""
    _switch(name, enabled=True)


@listener.command()
def off(name: str) -> None:
    """Switch a listener off."""
    _switch(name, enabled=False)


@session.command("list")
def list_sessions(limit: int = 20, as_json: AsJson = False) -> None:
    """Show the latest sessions. `hippo why --session ID` shows one's trace."""
    found = Client().get("/api/sessions", limit=limit)
    lines = (
        f"{row['id']}  {local_time(row['last_heard_at'])}  {row['hooks']:>4} hooks  {row['project']}"
        for row in found["items"]
    )
    show(found, as_json, lines, "No sessions yet.")


@session.command()
def state(id: str, as_json: AsJson = False) -> None:
    """Show what a session has been told, and what its listeners keep."""
    found = Client().get(f"{_session_path(id)}/state", limit=1000)
    show(found, as_json, (f"{row['key']} = {row['value']}" for row in found["items"]), "No state.")


@session.command()
def reset(id: str) -> None:
    """Let everything be said again in a session."""
    Client().call("DELETE", f"{_session_path(id)}/state")
    say(f"Reset {id}.")


def _switch(name: str, *, enabled: bool) -> None:
    Client().call("PATCH", f"/api/listeners/{quote(name, safe='')}", {"enabled": enabled})
    say(f"{name} is {'on' if enabled else 'off'}.")


def _session_path(id: str) -> str:
    return f"/api/sessions/{quote(id, safe='')}"


def _hooks(items: list[dict[str, Any]]) -> Iterator[str]:
    for _, group in groupby(sorted(items, key=lambda item: item["hook"]), lambda item: item["hook"]):
        first, *others = group
        took = f"{first['milliseconds']:.0f} ms"
        yield f"{local_time(first['at'])}  {first['event']} ({took})  {first['heard']}"
        yield from map(_verdict, [first, *others])


def _verdict(item: dict[str, Any]) -> str:
    score = "" if item["score"] is None else f"{item['score']:.2f}"
    subject = f"{item['key']}: " if item["key"] else ""
    text = f"\n{'':<29}“{item['text']}”" if item["text"] else ""
    return f"  {item['listener']:<13}{item['outcome']:<8}{score:<6}{subject}{item['reason']}{text}"
