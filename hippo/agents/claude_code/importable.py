"""What this machine holds that is worth importing. Only file names are looked at."""

import shlex
from collections.abc import Iterator
from pathlib import Path


def importable(claude_config_dir: Path, user_home: Path) -> list[str]:
    """One line for each find, with the command that imports it."""
    return [
        f"Found {what}. To import: hippo import {shlex.quote(str(path))}{options}"
        for what, path, options in _finds(claude_config_dir, user_home)
    ]


def remembrance_diaries(claude_config_dir: Path, user_home: Path) -> dict[Path, int]:
    folders = (claude_config_dir / "memories", user_home / ".claude" / "memories")
    counts = {it: _count(it, "sessions/*.json") + _count(it, "pending_summary.json") for it in folders}
    return {folder: count for folder, count in counts.items() if count}


def _finds(claude: Path, home: Path) -> Iterator[tuple[str, Path, str]]:
    if _count(home, ".elle-memory/store.json"):
        yield "Elle's Journal", home / ".elle-memory" / "store.json", ""
    for folder, diaries in remembrance_diaries(claude, home).items():
        yield _so_many(diaries, "remembrance diary", "remembrance diaries"), folder, ""
    projects = claude / "projects"
    notes, transcripts = _count(projects, "*/memory/*.md"), _count(projects, "*/*.jsonl")
    if notes:
        yield f"{_so_many(notes, 'note', 'notes')} in Claude Code's memory", projects, " --format markdown"
    if transcripts:
        yield _so_many(transcripts, "Claude Code transcript", "Claude Code transcripts"), projects, ""


def _so_many(count: int, singular: str, plural: str) -> str:
    return f"{count:,} {singular if count == 1 else plural}"


def _count(folder: Path, pattern: str) -> int:
    try:
        return sum(1 for _ in folder.glob(pattern))
    except OSError:
        return 0
