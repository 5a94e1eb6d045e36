"""Add Hippo to Claude Code's files, check it there, and take it out again."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from hippo.agents import config_files, hook_entries
from hippo.agents.claude_code import remembrance
from hippo.agents.claude_code.importable import importable
from hippo.agents.config_files import Document, drop_if_empty, editing, is_our_server, read_json
from hippo.agents.hook_entries import TIMEOUT_SECONDS
from hippo.hook_shims.claude_code import SHIM
from hippo.host.checks import Check
from hippo.settings import Settings

# A command may be paused, a subagent's task is its cue, and the MCP server must know where Claude is.
MATCHERS = {"PreToolUse": f"^({hook_entries.tools_that(SHIM, 'run', 'delegate')}|mcp__hippo__.*)$"}
# The permission rule for every tool of the server named hippo. A user's `ask` or `deny` outranks it.
OUR_TOOLS = "mcp__hippo"


def config_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def settings_file() -> Path:
    return config_dir() / "settings.json"


def mcp_file() -> Path:
    folder = config_dir() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()
    return folder / ".claude.json"


def check_readable() -> None:
    for file in (settings_file(), mcp_file()):
        read_json(file)


def is_installed() -> bool:
    return hook_entries.has_hooks(settings_file()) or is_our_server(_server())


def install(settings: Settings, ask: Callable[[str], bool]) -> Iterator[str]:
    if remembrance.is_in(config_dir()):
        yield from remembrance.offer_move(config_dir(), ask)
    with editing(mcp_file()) as config:
        config_files.add_server(config, "mcpServers", {"HIPPO_HOME": str(settings.home)}, type="stdio")
    with editing(settings_file()) as document:
        _add_hooks(document, settings.home)
        if not is_our_server(_server()):
            yield f"{mcp_file()} has another MCP server named hippo, so ours was not registered."
        elif OUR_TOOLS not in document.setdefault("permissions", {}).setdefault("allow", []):
            document["permissions"]["allow"].append(OUR_TOOLS)
    yield from config_files.install_skills(SHIM, config_dir() / "skills", settings.home)
    yield f"Hooks, skills and the MCP server are in {config_dir()}. New sessions will use them."
    if settings.follow_claude_memory:
        yield f"Hippo follows Claude Code's memory. To stop: follow_claude_memory = false in {settings.file}"
    yield from importable(config_dir(), Path.home())


def uninstall() -> None:
    with editing(settings_file()) as document:
        hook_entries.remove_hooks(document)
        if is_our_server(_server()) and OUR_TOOLS in document.get("permissions", {}).get("allow", []):
            document["permissions"]["allow"].remove(OUR_TOOLS)
            drop_if_empty(document["permissions"], "allow")
            drop_if_empty(document, "permissions")
    with editing(mcp_file()) as config:
        config_files.remove_server(config, "mcpServers")
    config_files.remove_skills(SHIM, config_dir() / "skills")


def checks(settings: Settings) -> Iterator[Check]:
    if read_json(settings_file()).get("disableAllHooks") is True:
        remedy = f"Remove disableAllHooks from {settings_file()}."
        yield Check("hooks", "fail", "Claude Code is set to run no hooks.", remedy)
    else:
        yield hook_entries.check_hooks(SHIM, settings_file(), settings, _add_hooks)
    if remembrance.is_in(config_dir()):
        detail = "remembrance is installed too: two briefings, and its /diary."
        yield Check("others", "warn", detail, "`hippo install`, in a terminal, offers the move.")
    yield hook_entries.check_server(SHIM, mcp_file(), _server())


def _add_hooks(settings: Document, home: Path) -> None:
    for event in SHIM.EVENTS:
        command = hook_entries.hook_command(SHIM, home, event)
        hook_entries.put_hook(settings, event, command, MATCHERS.get(event), timeout=TIMEOUT_SECONDS)
    # The longest timeout here becomes the time that every hook, of any tool, may hold up the exit.
    for hook in hook_entries.hooks_in(settings, "SessionEnd"):
        if hook.get("timeout") == TIMEOUT_SECONDS:
            del hook["timeout"]


def _server() -> object:
    return read_json(mcp_file()).get("mcpServers", {}).get("hippo")
