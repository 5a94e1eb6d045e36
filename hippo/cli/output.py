"""Options and printing that commands share."""

import json
import re
import sys
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Annotated, Any

import typer

from hippo.client import current_project

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ProjectOption = Annotated[str | None, typer.Option("--project", help="Another project than this folder's.")]
Everywhere = Annotated[bool, typer.Option("--global", "--everywhere", help="Global, not this project's.")]
Words = Annotated[list[str], typer.Argument(help="The text, or - for standard input.")]
Purge = Annotated[bool, typer.Option("--purge", help="Erase it for good, history and all.")]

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


def text_of(words: list[str]) -> str:
    raw = sys.stdin.buffer.read() if words == ["-"] else " ".join(words).encode(errors="surrogateescape")
    return raw.decode("utf-8-sig", "replace").replace("\r\n", "\n").strip()


def redaction(saved: dict[str, Any]) -> list[str]:
    return ["Something in it looked like a secret, and was redacted."] if saved.get("redacted") else []


def erasure_lines(report: dict[str, Any]) -> Iterator[str]:
    if report.get("removed"):
        counts = ", ".join(f"{sort}: {count}" for sort, count in report["removed"].items())
        yield f"With it went {counts}."
    if report.get("still_held_by"):
        yield f"Its words are still in: {', '.join(report['still_held_by'])}."
    if "removed" in report:
        yield "Your own exports and your agent's transcripts may hold it too."
