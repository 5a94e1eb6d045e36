"""Study past sessions. Imports wait for the command that needs them."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from hippo.cli.output import AsJson, show
from hippo.client import Client

if TYPE_CHECKING:
    from hippo.host.checks import Check
    from hippo.settings import Settings

app = typer.Typer()


@app.command()
def learn(
    folder: Annotated[
        Path | None, typer.Argument(exists=True, help="A folder of transcripts, in place of the agents' own.")
    ] = None,
    project: Annotated[str | None, typer.Option(help="Only this project, by name or folder.")] = None,
    agent: Annotated[str | None, typer.Option(help="The agent whose model does the reading.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Print what would be sent.")] = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
    undo: Annotated[int | None, typer.Option(metavar="N", min=1, help="Take study N back.")] = None,
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
    as_json: AsJson = False,
) -> None:
    """Have your own agent's model read the sessions that are not yet studied, and keep what they teach."""
    if undo and dry_run:
        raise typer.BadParameter("--undo has no dry run. `hippo open` lists what a study changed.")
    if undo:
        study = Client().call("POST", f"/api/studies/{undo}/undo")
        show(study, as_json, [f"Study {undo} is undone, and its sessions wait to be studied again."])
        return
    from hippo.cli import learn_dialogue

    if background:
        learn_dialogue.in_background()
    elif dry_run:
        learn_dialogue.print_requests(folder, project, as_json=as_json)
    else:
        learn_dialogue.learn(folder, project, agent, yes=yes, as_json=as_json)


def doctor_checks(settings: "Settings") -> Iterator["Check"]:
    from hippo.files import locked
    from hippo.host.checks import Check
    from hippo.learning.last_run import RunRecord

    last = RunRecord.load(settings.home)
    if not last.at:
        yield Check("learn", "ok", "No study has run on this machine.", "`hippo learn` runs one.")
        return
    try:
        with locked(settings.home / "learn.lock", wait=False):
            when = f"{last.at.astimezone():%Y-%m-%d %H:%M}"
    except BlockingIOError:
        yield Check("learn", "ok", "A study is running.")
        return
    if last.failed:
        yield Check("learn", "warn", f"The run of {when} failed. {last.outcome}", "Run `hippo learn`.")
    else:
        yield Check("learn", "ok", f"Last run {when}: {last.outcome}")
