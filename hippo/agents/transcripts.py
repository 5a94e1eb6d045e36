"""The transcripts of every agent, and how to read them from this machine's disk."""

import json
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from hippo.agents import AGENTS
from hippo.transcripts import Format, Session

# A transcript shows whose it is within its first rows.
TELLING_ROWS = 200


def formats() -> list[Format]:
    return [agent.part("transcripts").FORMAT for agent in AGENTS.values()]


def transcript_files(folder: Path | None) -> list[Path]:
    """Those in this folder, or else all that the agents keep."""
    if folder and folder.is_file():
        return [folder]
    folders = [folder] if folder else [known.folder() for known in formats()]
    return sorted(file for top in folders for file in top.rglob("*.jsonl") if file.is_file())


def sessions_in(file: Path, known: Sequence[Format]) -> Iterator[Session]:
    """None, if it is no transcript."""
    rows, head = _rows_of(file), []
    for line, row in rows:
        head.append((line, row))
        for candidate in known:
            if candidate.recognises(row):
                yield from candidate.read(chain(head, rows))
                return
        if len(head) == TELLING_ROWS:
            return


def _rows_of(file: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """A line that is cut short, as by a crash or because it is still being written, is passed over."""
    with file.open(encoding="utf-8-sig", errors="replace") as lines:
        for number, line in enumerate(lines, start=1):
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                continue
            if isinstance(row, dict):
                yield number, row
