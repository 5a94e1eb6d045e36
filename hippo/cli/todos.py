"""List, add and finish todos."""

from typing import Annotated, Any

import typer

from hippo.cli.output import AsJson, Everywhere, ProjectOption, chosen_project, local_time, redaction, show
from hippo.client import Client

app = typer.Typer()
todo = typer.Typer(help="Todos. On its own, lists the open ones.")
app.add_typer(todo, name="todo")


@todo.callback(invoke_without_command=True)
@todo.command("list")
def list_todos(
    context: typer.Context,
    everything: Annotated[bool, typer.Option("--all", help="Finished ones and other projects' too.")] = False,
    project: ProjectOption = None,
    as_json: AsJson = False,
) -> None:
    """List this project's open todos."""
    if context.invoked_subcommand is None:
        query = {"project": chosen_project(project, everything), "done": None if everything else False}
        todos = Client().get("/api/todos", limit=1000, **query)
        show(todos, as_json, map(_line, todos["items"]), "Nothing to do.")


@todo.command()
def add(
    words: list[str], project: ProjectOption = None, everywhere: Everywhere = False, as_json: AsJson = False
) -> None:
    """Add a todo. Words such as "tomorrow at 9" or "every Friday" set when it is due."""
    new = {"text": " ".join(words), "project": chosen_project(project, everywhere)}
    added = Client().call("POST", "/api/todos", new)
    lines = [_line(added), *redaction(added)]
    if added["unclear"]:
        lines.append(f"{'But' if added['due'] else 'It has no due time, because'} {added['unclear']}.")
    show(added, as_json, lines)


@todo.command()
def done(number: int, as_json: AsJson = False) -> None:
    """Mark a todo as finished. One that recurs moves to its next time."""
    finished = Client().call("PATCH", f"/api/todos/{number}", {"done": True})
    show(finished, as_json, [_line(finished)])


def _line(item: dict[str, Any]) -> str:
    line = f"{item['id']:>4} [{'x' if item['done'] else ' '}] {item['text']}"
    if not item["due"]:
        return line
    repeat = f", {item['repeat']}" if item["repeat"] else ""
    return f"{line} (due {local_time(item['due'])}{repeat})"
