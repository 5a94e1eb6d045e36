"""Where Claude Code keeps its instructions and its own memory."""

from __future__ import annotations

import json
import posixpath

from ..common import read, setting
from ..common.project import Repository

RULES_FOLDER = ".claude/rules"
INSTRUCTION_FILES = ("CLAUDE.md", "CLAUDE.local.md", ".claude/CLAUDE.md", f"{RULES_FOLDER}/**/*.md")
MEMORY_INDEX = "MEMORY.md"
LONGEST_FOLDER_NAME = 200


def memory_folder(payload: dict[str, object], launched_in: str) -> tuple[str, bool]:
    """The folder, if there is one, and whether a file of the repository chose it."""
    transcript = str(payload.get("transcript_path") or "")
    main_root = Repository(launched_in).main_root or launched_in
    user_settings = f"{setting('CLAUDE_CONFIG_DIR') or setting('HOME') + '/.claude'}/settings.json"
    chosen: dict[str, tuple[object, str]] = {}
    for file in (
        user_settings,
        f"{launched_in}/.claude/settings.json",
        f"{launched_in}/.claude/settings.local.json",
        f"{main_root}/.claude/settings.local.json",
    ):
        chosen |= {name: (value, file) for name, value in _settings_in(file).items()}
    is_disabled = setting("CLAUDE_CODE_DISABLE_AUTO_MEMORY").lower() in ("1", "true", "yes", "on")
    if not transcript or is_disabled or chosen.get("autoMemoryEnabled", (True, ""))[0] is False:
        return "", False
    moved, chosen_in = chosen.get("autoMemoryDirectory", ("", ""))
    if isinstance(moved, str) and _absolute(moved):
        return _absolute(moved), chosen_in != user_settings
    # Worktrees and subfolders have transcripts of their own, and share the repository's memory.
    beside = posixpath.dirname(transcript)
    shared = f"{posixpath.dirname(beside)}/{folder_name(main_root)}"
    return f"{shared if posixpath.isdir(shared) else beside}/memory", False


def folder_name(path: str) -> str:
    """What a project's folder under `projects` is called. A long name is cut, and ends in a hash."""
    units = memoryview(path.encode("utf-16-le", "surrogatepass")).cast("H")
    name = "".join(chr(unit) if unit < 128 and chr(unit).isalnum() else "-" for unit in units)
    if len(name) <= LONGEST_FOLDER_NAME:
        return name
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return f"{name[:LONGEST_FOLDER_NAME]}-{digits}"


def _settings_in(file: str) -> dict[str, object]:
    try:
        return dict(json.loads(read(file)))
    except (ValueError, TypeError):
        return {}


def _absolute(folder: str) -> str:
    """Empty for what Claude Code ignores: a relative path, the root, and `~/` unless it leads downwards."""
    if folder.startswith("~/"):
        below = posixpath.normpath(folder[2:].lstrip("/"))
        return "" if below.split("/")[0] in (".", "..") else f"{setting('HOME')}/{below}"
    return posixpath.normpath(folder).rstrip("/") if folder.startswith("/") else ""
