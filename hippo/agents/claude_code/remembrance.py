"""Move from remembrance, another memory that hooks into Claude Code."""

import re
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path

from hippo.agents.claude_code.importable import remembrance_diaries
from hippo.agents.config_files import backup_of, editing
from hippo.agents.hook_entries import has_hooks, remove_hooks
from hippo.host.home import PROGRAM

ITS_HOOK = re.compile(r"""/hooks/memory\.py["']?\s+(?:load|prompt|save)(?![\w-])""")


def is_in(config_dir: Path) -> bool:
    return has_hooks(config_dir / "settings.json", ITS_HOOK) or _its_skill(config_dir) is not None


def offer_move(config_dir: Path, ask: Callable[[str], bool]) -> Iterator[str]:
    """Yields what to tell the user."""
    yield "remembrance is installed too: sessions would get two briefings, and /diary would write to it."
    if not ask("Import its diaries, and take its hooks and /diary out of Claude Code (copies are kept)?"):
        yield "It was left as it is. To move from it, run `hippo install` in a terminal and answer yes."
        return
    for folder in remembrance_diaries(config_dir, Path.home()):
        if subprocess.run([*PROGRAM, "import", str(folder)]).returncode:
            yield "Not all of its diaries came in, so it was left as it is."
            return
    with editing(config_dir / "settings.json") as settings:
        remove_hooks(settings, ITS_HOOK)
    skill = _its_skill(config_dir)
    if skill:
        skill.rename(backup_of(skill))
    yield "remembrance is out of Claude Code. Its diaries are in Hippo, and also where they were."


def _its_skill(config_dir: Path) -> Path | None:
    skill = config_dir / "skills" / "diary" / "SKILL.md"
    return skill if skill.is_file() and b"memories/pending_summary.json" in skill.read_bytes() else None
