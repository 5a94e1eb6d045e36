"""Study past sessions."""

import typer

app = typer.Typer()
