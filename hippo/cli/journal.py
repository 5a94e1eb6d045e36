"""The journal commands."""

import typer

app = typer.Typer()
