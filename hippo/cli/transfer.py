"""import, imports, export and backup."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from hippo.cli.output import AsJson, local_time, say, show
from hippo.client import Client
from hippo.errors import HippoError, NotFoundError
from hippo.transfer.report import DateOrder, ExportFormat, Format, OnConflict, Report

app = typer.Typer()

SOME_SKIPPED = 3
INTERRUPTED = 130
# Embedding a batch, or undoing a large import, takes minutes on a small machine.
PATIENCE_SECONDS = 3600


@app.command("import")
def import_(
    source: Annotated[str, typer.Argument(help="A file, a folder, or the postgresql:// URL of a Pond.")] = "",
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only say what would happen.")] = False,
    on_conflict: Annotated[OnConflict, typer.Option(help="Which of two versions stays.")] = "newer",
    project: Annotated[str | None, typer.Option(help="For records that name none. Else global.")] = None,
    format: Annotated[Format | None, typer.Option(help="If it is not to be detected.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2025.")] = None,
    encoding: Annotated[str | None, typer.Option(help="If it is not Unicode or Windows-1252.")] = None,
    schema: Annotated[str | None, typer.Option(help="Only this tenant of a Pond.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Undo the last import, or number SOURCE.")] = False,
    as_json: AsJson = False,
) -> None:
    """Bring memories in. Safe to repeat or interrupt. Exits with 3 if some records were skipped."""
    client = Client(timeout=PATIENCE_SECONDS)
    if undo:
        if dry_run or (source and not source.isdecimal()):
            raise typer.BadParameter("--undo takes a number from `hippo imports`, and has no dry run.")
        _undo(client, source, as_json)
        return
    if not source:
        raise typer.BadParameter("Name a file, a folder or a Pond's URL.")

    from pydantic_core import to_jsonable_python
    from rich.console import Console
    from tzlocal import get_localzone

    from hippo.cli.importing import send
    from hippo.transfer.files import Options

    options = Options(get_localzone(), project, dates, encoding, schema)
    console = Console(stderr=True)
    with console.status("Reading") as status:
        sent = 0

        def progress(so_far: Report) -> None:
            nonlocal sent
            status.update(_counts(so_far))
            sent += 1
            if sent % 20 == 0 and not console.is_terminal:
                print(_counts(so_far), file=sys.stderr)

        try:
            report = send(client, source, format, options, on_conflict, dry_run, progress)
        except KeyboardInterrupt:
            print("Interrupted. The same command continues this import.", file=sys.stderr)
            raise typer.Exit(INTERRUPTED) from None
        except HippoError as error:
            if sent and not dry_run:
                raise HippoError(f"{error} The same command continues this import.") from None
            raise
    show(to_jsonable_python(report), as_json, _lines(report))
    if report.skipped:
        raise typer.Exit(SOME_SKIPPED)


@app.command()
def imports(as_json: AsJson = False) -> None:
    """List the imports that changed something."""
    page = Client().get("/api/imports")
    show(page, as_json, map(_import_line, page["items"]), "Nothing has been imported.")


@app.command()
def export(
    path: Annotated[Path, typer.Argument(help="The file to write, or for Markdown a new folder.")],
    format: Annotated[ExportFormat, typer.Option(help="`hippo` is the full backup.")] = "hippo",
    as_json: AsJson = False,
) -> None:
    """Take everything out, from one snapshot."""
    from hippo.cli.exporting import receive

    receive(Client(timeout=PATIENCE_SECONDS), format, path.expanduser())
    limit = " Elle's format holds only journal entries and save-states." if format == "elle" else ""
    show({"path": str(path), "format": format}, as_json, [f"Wrote {path}.{limit}"])


@app.command()
def backup() -> None:
    """Have the daemon write a backup now, beside its daily ones."""
    Client(timeout=PATIENCE_SECONDS).call("POST", "/api/backups")
    say("Backed up, to the folder `backups` in the daemon's home.")


def _undo(client: Client, number: str, as_json: bool) -> None:
    if not number:
        standing = [run for run in client.get("/api/imports")["items"] if not run["undone_at"]]
        if not standing:
            raise NotFoundError("There is no import to undo.")
        number = standing[0]["id"]
    undone = client.call("DELETE", f"/api/imports/{number}")
    lines = [f"Undid import {number}: {undone['removed']:,} removed, {undone['restored']:,} put back."]
    show(undone, as_json, lines + [f"Kept, because it was edited since: {name}" for name in undone["kept"]])


def _counts(report: Report) -> str:
    return (
        f"{report.added:,} added, {report.updated:,} updated, {report.unchanged:,} unchanged, "
        f"{len(report.skipped):,} skipped"
    )


def _lines(report: Report) -> Iterator[str]:
    yield from (f"Skipped {skip.where}: {skip.why}" for skip in report.skipped)
    for conflict in report.conflicts:
        outcome = f"the {conflict.kept} version stays, of {conflict.what} (revisions of {conflict.subject})"
        yield f"Conflict at {conflict.where}: {outcome}"
    yield from (f"Note: {note}" for note in report.notes)
    yield f"{'Dry run' if report.dry_run else 'Read'} as {report.format}: {_counts(report)}."
    if report.id:
        yield f"`hippo import --undo {report.id}` takes it back."


def _import_line(run: dict[str, Any]) -> str:
    state = "" if run["finished_at"] else " (not finished)"
    if run["undone_at"]:
        state = " (undone)"
    outcome = f"{run['added']:,} added, {run['updated']:,} updated{state}"
    return f"{run['id']:>3}  {local_time(run['started_at'])}  {run['source']} as {run['format']}: {outcome}"
