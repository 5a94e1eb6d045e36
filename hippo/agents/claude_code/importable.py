"""What this machine holds that is worth importing. Only file names are looked at."""

import shlex
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from hippo.core.studies import counted


def importable(claude_config_dir: Path, user_home: Path) -> Iterator[str]:
    """One line for each find, with the command that imports it."""
    elle, projects = user_home / ".elle-memory/store.json", claude_config_dir / "projects"
    if glob(elle.name, root_dir=elle.parent):
        yield _found("Elle's Journal", elle)
    for folder, diaries in remembrance_diaries(claude_config_dir, user_home).items():
        yield _found(f"{diaries:,} remembrance {'diary' if diaries == 1 else 'diaries'}", folder)
    notes, transcripts = glob("*/memory/*.md", root_dir=projects), glob("*/*.jsonl", root_dir=projects)
    if notes:
        yield (
            _found(f"{counted(len(notes), 'note')} in Claude Code's memory", projects) + " --format markdown"
        )
    if transcripts:
        yield _found(counted(len(transcripts), "Claude Code transcript"), projects)


def remembrance_diaries(claude_config_dir: Path, user_home: Path) -> dict[Path, int]:
    counts = {}
    for folder in (claude_config_dir / "memories", user_home / ".claude" / "memories"):
        diaries = glob("sessions/*.json", root_dir=folder) + glob("pending_summary.json", root_dir=folder)
        if diaries:
            counts[folder] = len(diaries)
    return counts


def _found(what: str, path: Path) -> str:
    return f"Found {what}. To import: hippo import {shlex.quote(str(path))}"
