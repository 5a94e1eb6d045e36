"""Add Hippo to Claude Code's files, and take it out again, leaving all else as it was."""

import json
import os
import re
import shlex
from collections.abc import Callable
from copy import deepcopy
from datetime import datetime
from functools import partial
from importlib.resources import files
from pathlib import Path
from typing import Any

from hippo.errors import SetupError
from hippo.files import replacing, write_atomically
from hippo.host.home import PROGRAM, SHIM_COPY, SHIM_PACKAGE, shim_command

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolBatch",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "PreCompact",
    "PostCompact",
    "SessionEnd",
)
# A command may be paused, a subagent's task is its cue, and the MCP server must know where Claude is.
MATCHERS = {"PreToolUse": {"matcher": "^(Bash|Agent|Task|mcp__hippo__.*)$"}}
SHOWN_TO_USER = ("SessionStart", "UserPromptSubmit", "Stop")
CANNOT_RUN = (
    "Hippo cannot run, so nothing is being remembered: its files, or every Python from 3.11 on, are gone. "
    "Install Hippo again."
)
OUR_HOOK = re.compile(rf"/{SHIM_COPY}/hippo_hook\.py(?![\w.-])")
REMEMBRANCES_HOOK = re.compile(r"""/hooks/memory\.py["']?\s+(?:load|prompt|save)(?![\w-])""")
# The permission rule for every tool of the server named hippo. A user's `ask` or `deny` outranks it.
OUR_TOOLS = "mcp__hippo"
OUR_SKILL = "<!-- Written by `hippo install`. Remove this line to keep your own changes. -->"
# The shim keeps its own, shorter deadline. This only bounds one that is itself stuck.
HOOK_TIMEOUT_SECONDS = 35

Document = dict[str, Any]


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def settings_file() -> Path:
    return config_dir() / "settings.json"


def mcp_file() -> Path:
    return (config_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json"


def check_readable() -> None:
    for file in (settings_file(), mcp_file()):
        _read(file)


def hook_command(home: Path, event: str) -> str:
    """It always exits 0. Status 2 would block the prompt, and Python gives that for a missing script."""
    ways = (shim_command(home), ["/bin/sh", str(home / SHIM_COPY / "find_python.sh"), str(home)])
    told = ["echo", json.dumps({"systemMessage": CANNOT_RUN})] if event in SHOWN_TO_USER else ["true"]
    return " || ".join([*(f"{shlex.join(way)} 2>/dev/null" for way in ways), shlex.join(told)])


def install(home: Path) -> list[str]:
    """Returns remarks for the user."""

    def add_hooks(settings: Document) -> None:
        hooks = settings.setdefault("hooks", {})
        for event in EVENTS:
            hook = {"type": "command", "command": hook_command(home, event)}
            if ours := _hooks(settings, event):
                ours[0].update(hook)
            else:
                group = {"hooks": [{**hook, "timeout": HOOK_TIMEOUT_SECONDS}]}
                hooks.setdefault(event, []).append({**MATCHERS.get(event, {}), **group})

    def add_server(config: Document) -> None:
        servers = config.setdefault("mcpServers", {})
        if "hippo" in servers and not _is_our_server(servers["hippo"]):
            remarks.append(f"{mcp_file()} has another MCP server named hippo, so ours was not registered.")
        else:
            command = {"command": PROGRAM[0], "args": [*PROGRAM[1:], "mcp"]}
            servers["hippo"] = {"type": "stdio", **command, "env": {"HIPPO_HOME": str(home)}}

    remarks: list[str] = []
    _edit(mcp_file(), add_server)
    _edit(settings_file(), add_hooks, *([_allow_tools] if mcp_program() else []))
    command = shlex.join(["env", f"HIPPO_HOME={home}", *PROGRAM])
    for source, target in _skills():
        if target.exists() and not _is_our_skill(target):
            remarks.append(f"Your own /{target.parent.name} skill was left as it is.")
        else:
            write_atomically(target, f"{source.read_text().replace('{hippo}', command)}\n{OUR_SKILL}\n")
    return remarks


def uninstall() -> None:
    check_readable()
    _edit(settings_file(), _remove_hooks, *([_disallow_tools] if mcp_program() else []))
    _edit(mcp_file(), _remove_server)
    for _, target in _skills():
        if target.exists() and _is_our_skill(target):
            target.unlink()
            if not any(target.parent.iterdir()):
                target.parent.rmdir()


def hook_commands() -> dict[str, str]:
    settings = _read(settings_file())
    return {event: hook["command"] for event in EVENTS for hook in _hooks(settings, event)}


def hooks_are_disabled() -> bool:
    return _read(settings_file()).get("disableAllHooks") is True


def mcp_program() -> str | None:
    """None if our server is not registered."""
    server = _read(mcp_file()).get("mcpServers", {}).get("hippo")
    return str(server.get("command")) if _is_our_server(server) else None


def has_remembrance() -> bool:
    settings = _read(settings_file())
    hooked = any(_hooks(settings, event, REMEMBRANCES_HOOK) for event in settings.get("hooks", {}))
    return hooked or _remembrances_skill() is not None


def remove_remembrance() -> None:
    """Its hooks and its /diary, with a copy of each file. Its diaries stay where they are."""
    _edit(settings_file(), partial(_remove_hooks, command=REMEMBRANCES_HOOK))
    if skill := _remembrances_skill():
        skill.rename(_backup_of(skill))


def _remembrances_skill() -> Path | None:
    skill = config_dir() / "skills" / "diary" / "SKILL.md"
    return skill if skill.is_file() and b"memories/pending_summary.json" in skill.read_bytes() else None


def _hooks(settings: Document, event: str, command: re.Pattern[str] = OUR_HOOK) -> list[Document]:
    groups = settings.get("hooks", {}).get(event, [])
    return [
        hook
        for group in groups
        for hook in group.get("hooks", [])
        if command.search(str(hook.get("command")))
    ]


def _remove_hooks(settings: Document, command: re.Pattern[str] = OUR_HOOK) -> None:
    for event in list(settings.get("hooks", {})):
        if ours := _hooks(settings, event, command):
            groups = settings["hooks"][event]
            for group in [it for it in groups if any(hook in ours for hook in it.get("hooks", []))]:
                group["hooks"] = [hook for hook in group["hooks"] if hook not in ours]
                if not group["hooks"]:
                    groups.remove(group)
            if not groups:
                del settings["hooks"][event]
            if not settings["hooks"]:
                del settings["hooks"]


def _allow_tools(settings: Document) -> None:
    allowed = settings.setdefault("permissions", {}).setdefault("allow", [])
    if OUR_TOOLS not in allowed:
        allowed.append(OUR_TOOLS)


def _disallow_tools(settings: Document) -> None:
    if OUR_TOOLS in (allowed := settings.get("permissions", {}).get("allow", [])):
        allowed.remove(OUR_TOOLS)
        if not allowed:
            del settings["permissions"]["allow"]
        if not settings["permissions"]:
            del settings["permissions"]


def _remove_server(config: Document) -> None:
    if _is_our_server(config.get("mcpServers", {}).get("hippo")):
        del config["mcpServers"]["hippo"]
        if not config["mcpServers"]:
            del config["mcpServers"]


def _is_our_server(server: object) -> bool:
    return isinstance(server, dict) and server.get("args") == [*PROGRAM[1:], "mcp"]


def _is_our_skill(file: Path) -> bool:
    return OUR_SKILL.encode() in file.read_bytes()


def _skills() -> list[tuple[Path, Path]]:
    sources = sorted(Path(str(files(SHIM_PACKAGE))).glob("skills/*/SKILL.md"))
    return [(source, config_dir() / "skills" / source.parent.name / source.name) for source in sources]


def _read(file: Path) -> Document:
    try:
        content = file.read_bytes() if file.exists() else b""
        document = json.loads(content) if content.strip(b"\xef\xbb\xbf \t\r\n") else {}
    except (OSError, ValueError, RecursionError) as error:
        raise SetupError(
            f"Cannot parse {file}: {error}. Nothing was changed. Mend it and try again."
        ) from None
    if not _has_expected_shape(document):
        raise SetupError(f"{file} is not laid out as Claude Code writes it. Nothing was changed.")
    return dict(document)


def _has_expected_shape(document: Any) -> bool:
    def objects(items: object) -> bool:
        return isinstance(items, list) and all(isinstance(item, dict) for item in items)

    return (
        isinstance(document, dict)
        and objects(
            [document.get("hooks", {}), document.get("mcpServers", {}), document.get("permissions", {})]
        )
        and isinstance(document.get("permissions", {}).get("allow", []), list)
        and all(
            objects(groups) and all(objects(group.get("hooks", [])) for group in groups)
            for groups in document.get("hooks", {}).values()
        )
    )


def _backup_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.hippo-backup-{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}")


def _edit(file: Path, *changes: Callable[[Document], None]) -> None:
    after = deepcopy(before := _read(file))
    for change in changes:
        change(after)
    if after == before:
        return
    mode = 0o600
    if file.exists():
        mode = file.stat().st_mode & 0o777
        with replacing(_backup_of(file)) as backup:
            backup.write(file.read_bytes())
    with replacing(file, mode) as written:
        written.write(
            f"{json.dumps(after, indent=2, ensure_ascii=False)}\n".encode(errors="backslashreplace")
        )
