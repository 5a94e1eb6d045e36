"""Add Hippo to Codex's files, check it there, and take it out again. Trust is the user's to give."""

import json
import os
import re
import tomllib
from collections.abc import Callable, Iterator
from hashlib import sha256
from pathlib import Path

import tomlkit

from hippo.agents import config_files, hook_entries
from hippo.agents.config_files import Document, editing, is_our_server, read_json
from hippo.hook_shims.codex import SHIM
from hippo.host.checks import Check
from hippo.host.home import python_link
from hippo.settings import Settings

# Codex asks for trust again whenever an entry changes, so change nothing of these between releases.
MATCHERS = {"PreToolUse": f"^({hook_entries.tools_that(SHIM, 'run', 'delegate')})$"}
USUAL_OPTIONS = {"timeout": hook_entries.TIMEOUT_SECONDS}
OPTIONS = {
    # In tokens of four bytes. The default would cut a briefing that is not all ASCII.
    "SessionStart": {**USUAL_OPTIONS, "additionalContextLimit": 10_000},
    "SessionEnd": {"timeout": 3},
}
SERVER_OPTIONS = {"default_tools_approval_mode": "approve"}
HOW_TO_TRUST = "Start `codex` in a terminal and trust Hippo's hooks when it asks, or under /hooks."


def config_dir() -> Path:
    return Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()


def hooks_file() -> Path:
    return config_dir() / "hooks.json"


def config_file() -> Path:
    return config_dir() / "config.toml"


def check_readable() -> None:
    read_json(hooks_file())
    _read_config()


def is_installed() -> bool:
    return hook_entries.has_hooks(hooks_file())


def install(settings: Settings, ask: Callable[[str], bool]) -> Iterator[str]:
    with editing(hooks_file()) as document:
        _add_hooks(document, settings.home)
    env = {"HIPPO_HOME": str(settings.home), "HIPPO_AGENT": SHIM.NAME}
    _edit_config(lambda config: config_files.add_server(config, "mcp_servers", env, **SERVER_OPTIONS))
    if not is_our_server(_server()):
        yield f"{config_file()} has another MCP server named hippo, so ours was not registered."
    yield from config_files.install_skills(SHIM, config_dir() / "skills", settings.home)
    yield f"Hooks, skills and the MCP server are in {config_dir()}."
    if _untrusted():
        yield f"Codex runs no hook until you trust it, and `codex exec` skips it in silence. {HOW_TO_TRUST}"


def uninstall() -> None:
    with editing(hooks_file()) as document:
        hook_entries.remove_hooks(document)
    _edit_config(lambda config: config_files.remove_server(config, "mcp_servers"))
    config_files.remove_skills(SHIM, config_dir() / "skills")


def checks(settings: Settings) -> Iterator[Check]:
    untrusted = _untrusted()
    if _read_config().get("features", {}).get("hooks") is False:
        remedy = f"Remove features.hooks from {config_file()}."
        yield Check("hooks", "fail", "Codex is set to run no hooks.", remedy)
    else:
        yield hook_entries.check_hooks(SHIM, hooks_file(), settings, _add_hooks)
    if untrusted:
        yield Check("trust", "fail", f"Codex skips the untrusted hooks {', '.join(untrusted)}.", HOW_TO_TRUST)
    else:
        yield Check("trust", "ok", "Codex trusts Hippo's hooks.")
    yield hook_entries.check_server(SHIM, config_file(), _server())


def _add_hooks(document: Document, home: Path) -> None:
    for event in SHIM.EVENTS:
        command = hook_entries.hook_command(SHIM, home, event, python_link(home))
        options = OPTIONS.get(event, USUAL_OPTIONS)
        hook_entries.put_hook(document, event, command, MATCHERS.get(event), **options)


def _untrusted() -> list[str]:
    document = read_json(hooks_file())
    states = _read_config().get("hooks", {}).get("state", {})
    untrusted = []
    for event in SHIM.EVENTS:
        ours = hook_entries.hooks_in(document, event)
        for number, group in enumerate(document.get("hooks", {}).get(event, [])):
            for place, hook in enumerate(group.get("hooks", [])):
                if hook in ours and not _is_trusted(states, event, f"{number}:{place}", group, hook):
                    untrusted.append(event)
    return untrusted


def _is_trusted(states: Document, event: str, position: str, group: Document, hook: Document) -> bool:
    """Codex keeps a hash of each hook that the user trusted, under its file, event and position."""
    name = re.sub(r"(?<!^)(?=[A-Z])", "_", event).lower()
    entry = {**group, "event_name": name, "hooks": [{"async": False, **hook}]}
    spelled = json.dumps(entry, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
    for folder in (config_dir(), config_dir().resolve()):
        state = states.get(f"{folder}/hooks.json:{name}:{position}", {})
        if state.get("trusted_hash") == f"sha256:{sha256(spelled.encode()).hexdigest()}":
            return state.get("enabled") is not False
    return False


def _server() -> object:
    return _read_config().get("mcp_servers", {}).get("hippo")


def _config_text() -> str:
    return config_file().read_bytes().decode("utf-8-sig") if config_file().exists() else ""


def _read_config() -> Document:
    try:
        return tomllib.loads(_config_text())
    except (OSError, ValueError) as error:
        raise config_files.cannot_parse(config_file(), error) from None


def _edit_config(change: Callable[[Document], None]) -> None:
    wanted = _read_config()
    change(wanted)
    if wanted == _read_config():
        return
    with_comments = tomlkit.parse(_config_text())
    change(with_comments)
    text = tomlkit.dumps(with_comments)
    # Beside dotted keys, tomlkit may put a new table where it takes in the keys that follow.
    if tomllib.loads(text) != wanted:
        text = tomlkit.dumps(wanted)
    config_files.rewrite(config_file(), text)
