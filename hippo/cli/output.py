"""Options and printing that commands share."""

import json
import re
from collections.abc import Iterable
from datetime import datetime
from typing import Annotated, Any

import typer

from hippo.client import current_project

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProjectOption = Annotated[str | None, typer.Option("--project", help="Another project than this folder's.")]
Everywhere = Annotated[bool, typer.Option("--global", "--everywhere", help="Global, not this project's.")]

# Stored text must not be able to drive the terminal.
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def chosen_project(project: str | None, everywhere: bool = False) -> str | None:
    return None if everywhere else project or current_project()


def say(text: str) -> None:
    print(_CONTROL.sub(" ", text), flush=True)


def show(answer: Any, as_json: bool, lines: Iterable[str], empty: str = "") -> None:
    if as_json:
        print(json.dumps(answer, indent=2))
    else:
        say("\n".join(lines) or empty)


def local_time(moment: str, layout: str = "%Y-%m-%d %H:%M") -> str:
    return datetime.fromisoformat(moment).astimezone().strftime(layout)
