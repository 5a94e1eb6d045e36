"""Change an agent's own files, leaving all else in them as it was. A changed file is copied first."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from datetime import datetime
from pathlib import Path
from typing import Any

from hippo.errors import SetupError
from hippo.files import replacing, write_atomically
from hippo.hook_shims import folder_of
from hippo.hook_shims.common import Shim
from hippo.host.home import PROGRAM, shipped_shims

OUR_SKILL = "<!-- Written by `hippo install`. Remove this line to keep your own changes. -->"
MCP_ARGUMENTS = [*PROGRAM[1:], "mcp"]

Document = dict[str, Any]


def read_json(file: Path) -> Document:
    try:
        content = file.read_bytes() if file.exists() else b""
        document = json.loads(content) if content.strip(b"\xef\xbb\xbf \t\r\n") else {}
    except (OSError, ValueError, RecursionError) as error:
        raise cannot_parse(file, error) from None
    if not _has_expected_shape(document):
        raise SetupError(f"{file} is not laid out as its agent writes it. Nothing was changed.")
    return dict(document)


def cannot_parse(file: Path, error: Exception) -> SetupError:
    return SetupError(f"Cannot parse {file}: {error}. Nothing was changed. Mend it and try again.")


@contextmanager
def editing(file: Path) -> Iterator[Document]:
    """A JSON file, which is written back if the block changes it."""
    before = read_json(file)
    after = deepcopy(before)
    yield after
    if after != before:
        rewrite(file, f"{json.dumps(after, indent=2, ensure_ascii=False)}\n")


def rewrite(file: Path, text: str) -> None:
    mode = 0o600
    if file.exists():
        mode = file.stat().st_mode & 0o777
        with replacing(backup_of(file)) as backup:
            backup.write(file.read_bytes())
    with replacing(file, mode) as written:
        written.write(text.encode(errors="backslashreplace"))


def backup_of(file: Path) -> Path:
    return file.with_name(f"{file.name}.hippo-backup-{datetime.now().astimezone():%Y%m%d-%H%M%S-%f}")


def is_our_server(server: object) -> bool:
    return isinstance(server, dict) and server.get("args") == MCP_ARGUMENTS


def add_server(config: Document, table: str, env: dict[str, str], **defaults: str) -> None:
    """Another server that is named hippo stays, and so does what the user changed of ours."""
    servers = config.setdefault(table, {})
    if "hippo" not in servers:
        servers["hippo"] = {**defaults, "command": PROGRAM[0], "args": MCP_ARGUMENTS, "env": env}
    elif is_our_server(servers["hippo"]):
        servers["hippo"]["command"] = PROGRAM[0]
        servers["hippo"].setdefault("env", {}).update(env)


def remove_server(config: Document, table: str) -> None:
    if is_our_server(config.get(table, {}).get("hippo")):
        del config[table]["hippo"]
        drop_if_empty(config, table)


def drop_if_empty(document: Document, key: str) -> None:
    if not document[key]:
        del document[key]


def install_skills(shim: Shim, folder: Path, home: Path) -> Iterator[str]:
    """Yields what to tell the user."""
    command = shlex.join(["env", f"HIPPO_HOME={home}", *PROGRAM])
    for source, target in _skills(shim, folder):
        if target.exists() and not _is_our_skill(target):
            yield f"Your own {target.parent.name} skill was left as it is."
        else:
            write_atomically(target, f"{source.read_text().replace('{hippo}', command)}\n{OUR_SKILL}\n")


def remove_skills(shim: Shim, folder: Path) -> None:
    for _, target in _skills(shim, folder):
        if target.exists() and _is_our_skill(target):
            target.unlink()
            if not any(target.parent.iterdir()):
                target.parent.rmdir()


def _skills(shim: Shim, folder: Path) -> Iterator[tuple[Path, Path]]:
    for owner in ("common", folder_of(shim.NAME)):
        for source in sorted((shipped_shims() / owner).glob("skills/*/SKILL.md")):
            yield source, folder / source.parent.name / source.name


def _is_our_skill(file: Path) -> bool:
    return OUR_SKILL.encode() in file.read_bytes()


def _has_expected_shape(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    hooks, permissions = document.get("hooks", {}), document.get("permissions", {})
    if not _are_objects([hooks, permissions, document.get("mcpServers", {})]):
        return False
    for groups in hooks.values():
        if not _are_objects(groups) or not all(_are_objects(group.get("hooks", [])) for group in groups):
            return False
    return isinstance(permissions.get("allow", []), list)


def _are_objects(items: object) -> bool:
    return isinstance(items, list) and all(isinstance(item, dict) for item in items)
