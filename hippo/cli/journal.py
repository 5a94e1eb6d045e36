"""The briefing, past sessions, pasted captures, decisions, the diary prompt and the MCP server."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from hippo.cli import output
from hippo.cli.memories import Mark, id_of
from hippo.cli.output import AsJson, Everywhere, ProjectOption, chosen_project, local_time, say, show
from hippo.client import Client, branch_in
from hippo.errors import InvalidError

app = typer.Typer()

Mode = Literal["structured", "hot", "full"]


@app.command()
def wake(
    mode: Annotated[Mode, typer.Option(case_sensitive=False, help="Journal, resume, or both.")] = "full",
    sources: Annotated[str | None, typer.Option(help="Only these, with commas between.")] = None,
    chat: Annotated[bool, typer.Option("--chat", help="Add the /hibernate protocol, for a chat.")] = False,
    project: ProjectOption = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Print the briefing for this project."""
    where = chosen_project(project, everywhere)
    place = {"project": where, "branch": branch_in(where)}
    answer = Client().get("/api/briefing", mode=mode, sources=sources, chat=chat, **place)
    show(answer, as_json, [answer["text"]])


@app.command()
def read(mark: Mark, as_json: AsJson = False) -> None:
    """Print what was kept of the past session that a mark is from."""
    answer = Client().get(f"/api/memories/{id_of(mark)}/session")
    turns = (
        f"[m{turn['id']}] {local_time(turn['created_at'])}\n{turn['text']}\n" for turn in answer["items"]
    )
    show(answer, as_json, turns)


@app.command()
def capture(
    file: Annotated[Path | None, typer.Argument(help="Standard input without it.")] = None,
    source: Annotated[str, typer.Option(help="Where the session took place.")] = "claude-chat",
    date: Annotated[str | None, typer.Option(help="YYYY-MM-DD. Today without it.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Read it, but save nothing.")] = False,
    project: ProjectOption = None,
    everywhere: Everywhere = False,
    as_json: AsJson = False,
) -> None:
    """Save a /hibernate capture that was copied from a chat."""
    body = {"text": _text_of(file), "source": source, "date": date}
    where = chosen_project(project, everywhere)
    answer = Client().call("POST", "/api/captures", body, project=where, preview=dry_run)
    parts = [name for key, name in (("entry", "journal entry"), ("save_state", "save-state")) if answer[key]]
    done = f"{'Found' if dry_run else 'Saved'} the {' and the '.join(parts)} of {answer['date']}."
    strays = (f"Kept, though it fits no field: {text}" for text in answer["unplaced"])
    show(answer, as_json, [done, *output.redaction(answer), *strays])


@app.command()
def decisions(
    workstream: str | None = None,
    reversibility: Annotated[str | None, typer.Option(help="easy, hard or irreversible.")] = None,
    confidence: Annotated[str | None, typer.Option(help="high, medium or low.")] = None,
    limit: int = 50,
    project: ProjectOption = None,
    as_json: AsJson = False,
) -> None:
    """List this project's decisions, the newest first."""
    from hippo.core.pieces import decision_text

    query: dict[str, Any] = {"reversibility": reversibility, "confidence": confidence, "limit": limit}
    answer = Client().get("/api/decisions", project=chosen_project(project), workstream=workstream, **query)
    lines = (f"{decision['date']}  {decision_text(decision)}" for decision in answer["items"])
    show(answer, as_json, lines, "No decisions.")


@app.command()
def diary_prompt(
    text: Annotated[str | None, typer.Argument(help="The new prompt.")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Bring Hippo's own back.")] = False,
) -> None:
    """Show or change what Claude is asked when it writes a diary."""
    change = {"diary_prompt": None if reset else text} if reset or text else {}
    say(Client().call("PATCH", "/api/journal-settings", change)["diary_prompt"])


@app.command()
def mcp(project: ProjectOption = None, everywhere: Everywhere = False) -> None:
    """Serve Hippo's tools over standard input and output, for Claude Code or Claude Desktop."""
    from hippo.mcp_server import serve

    serve(project, everywhere=everywhere)


def _text_of(file: Path | None) -> str:
    from hippo.transfer.files import File

    written = file.read_bytes() if file and file != Path("-") else sys.stdin.buffer.read()
    with File("capture", written).text() as opened:
        text = opened.read()
    if "\x00" in text:
        raise InvalidError("That is not text. Save the capture as a plain text file.")
    return text
