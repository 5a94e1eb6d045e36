"""The `hippo` command."""

import os
import sys

import typer

from hippo.cli import admin, daemon, entries, journal, learning, memories, reflexes, sharing, todos, transfer
from hippo.errors import HippoError


def main() -> None:
    app = typer.Typer(
        help="Hippo: a prosthetic hippocampus for Claude Code.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,  # Loading rich would double the time that help takes.
        context_settings={"max_content_width": 120},
    )
    for commands in (daemon, learning, memories, entries, sharing, todos, reflexes, journal, transfer, admin):
        app.add_typer(commands.app)
    os.umask(0o077)
    try:
        app(prog_name="hippo")
    except (HippoError, OSError) as error:
        sys.exit(f"hippo: {error}")
