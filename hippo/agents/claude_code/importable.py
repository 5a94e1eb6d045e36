"""What this machine holds that is worth importing. Only file names are looked at."""

import shlex
from collections.abc import Iterator
from pathlib import Path


def importable(claude_config_dir: Path, user_home: Path) -> Iterator[str]:
    """One line for each find, with the command that imports it."""
    elle, projects = user_home / ".elle-memory/store.json", claude_config_dir / "projects"
    if _count(elle.parent, elle.name):
        yield _found("Elle's Journal", elle)
    for folder, diaries in remembrance_diaries(claude_config_dir, user_home).items():
        yield _found(_so_many(diaries, "remembrance diary", "remembrance diaries"), folder)
    notes, transcripts = _count(projects, "*/memory/*.md"), _count(projects, "*/*.jsonl")
    if notes:
        what = f"{_so_many(notes, 'note', 'notes')} in Claude Code's memory"
        yield f"{_found(what, projects)} --format markdown"
    if transcripts:
        yield _found(_so_many(transcripts, "Claude Code transcript", "Claude Code transcripts"), projects)


def remembrance_diaries(claude_config_dir: Path, user_home: Path) -> dict[Path, int]:
    folders = (claude_config_dir / "memories", user_home / ".claude" / "memories")
    counts = {it: _count(it, "sessions/*.json") + _count(it, "pending_summary.json") for it in folders}
    return {folder: count for folder, count in counts.items() if count}


def _found(what: str, path: Path) -> str:
    return f"Found {what}. To import: hippo import {shlex.quote(str(path))}"


def _so_many(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"


def _count(folder: Path, pattern: str) -> int:
    try:
        return sum(1 for _ in folder.glob(pattern))
    except OSError:
        return 0
