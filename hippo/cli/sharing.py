"""Share a note through the repository."""

import typer

app = typer.Typer()
