"""The transfer commands."""

import typer

app = typer.Typer()
