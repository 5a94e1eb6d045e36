"""Read an agent's memory folder and a checkout's instruction files, and send each whole."""

from __future__ import annotations

import json
import os
import re
from binascii import b2a_base64
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from .. import AGENTS, folder_of
from . import Shim, read, setting
from .link import Hook, Link
from .project import locate

MOST_FILES = 1_000
FILE_BYTES = 200_000
FOLDER_BYTES = 6_000_000
_IMPORT = r"(?ms)^```.*?^```|`[^`\n]*`|<!--.*?-->|(?<!\S)@([\w./-]+\.md)\b"


def own_files_of(agent: str) -> Any:
    return import_module(f"..{folder_of(agent)}.own_files", __package__)


def post(link: Link, hook: Hook, route: str, body: object, until: float) -> Any:
    request = Hook(hook.id, hook.at, hook.project, hook.timezone, json.dumps(body).encode(), hook.more)
    return json.loads(link.send(request, until, route=route))


def send_memory_folder(
    shim: Shim, link: Link, hook: Hook, payload: dict[str, object], until: float, touched: str = ""
) -> None:
    """With `touched`, only if those paths and commands name it."""
    launched_in = shim.launched_in() or str(payload.get("cwd"))
    own_files = own_files_of(shim.NAME)
    folder, is_repositorys_choice = own_files.memory_folder(payload, launched_in)
    if not folder or (touched and "/".join(folder.split("/")[-2:]) not in touched):
        return
    # The folder belongs to the project where the session began, wherever it has gone since.
    project, headers = locate("", launched_in)
    top = Path(folder)
    if link.is_off(project) or _is_switched_off(link, "follow_claude_memory") or not _can_be_listed(top):
        return
    names = sorted(str(path.relative_to(top)) for path in top.rglob("*.[mM][dD]"))
    index = own_files.MEMORY_INDEX.upper()
    names = [name for name in names if name.upper() != index and "/." not in f"/{name}"]
    if is_repositorys_choice:
        # A clone can name any folder of the user's. Only what looks like a memory may leave it.
        names = [name for name in names if _has_a_type(top / name)]
    listing = {
        "folder": f"{machine_of(link)}:{folder}",
        "session_id": payload.get("session_id") if touched else None,
        "files": _contents(top, names),
    }
    of_folder = Hook(hook.id, hook.at, project, hook.timezone, b"", headers)
    post(link, of_folder, "/api/followed/memories", listing, until)


def send_instructions(link: Link, hook: Hook, root: str, until: float) -> None:
    if not _is_switched_off(link, "follow_instructions") and os.path.isdir(root):
        files = _contents(Path(root), instruction_files(root))
        post(link, hook, "/api/followed/instructions", {"files": files}, until)


def instruction_files(root: str) -> list[str]:
    """Every agent's and their `@` imports, by their names within the checkout. None lies outside it."""
    from .git import git

    top = Path(root).resolve()
    patterns = [pattern for agent in AGENTS for pattern in own_files_of(agent).INSTRUCTION_FILES]
    names = [str(path.relative_to(top)) for pattern in patterns for path in sorted(top.glob(pattern))]
    names = [name for name in names if _is_a_page_of(top, name)]
    # The loop goes on into what it appends, as an imported file may import another.
    for name in names:
        for imported in filter(None, re.findall(_IMPORT, read(str(top / name)))):
            path = os.path.normpath(os.path.join(os.path.dirname(name), imported))
            if path not in names and not os.path.isabs(path) and _is_a_page_of(top, path):
                names.append(path)
    nested = (f":(glob)*/**/{pattern}" for pattern in patterns if "/" not in pattern)
    tracked = git(root, "ls-files", "-z", "--", *nested).split("\0") if (top / ".git").exists() else []
    return names + [name for name in tracked if name not in names and _is_a_page_of(top, name)]


def _is_a_page_of(top: Path, name: str) -> bool:
    target = Path(os.path.realpath(top / name))
    return target.is_file() and top in target.parents and target.suffix.lower() == ".md"


def machine_of(link: Link) -> str:
    """Two machines may have different folders at one path, and a host's name changes with its network."""
    file = f"{link.home}/machine"
    with suppress(OSError), open(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as made:
        made.write(os.urandom(8).hex())
    return read(file).strip()


def _can_be_listed(top: Path) -> bool:
    """A folder that cannot be reached says nothing of its files. One that was deleted has none."""
    if top.exists():
        return os.access(top, os.R_OK | os.X_OK)
    return top.parent.is_dir() and not top.is_symlink()


def _has_a_type(path: Path) -> bool:
    text = read(str(path)).lstrip() if path.is_file() else ""
    return text.startswith("---") and "type:" in text[3:].partition("\n---")[0]


def _contents(top: Path, names: list[str]) -> list[dict[str, object]]:
    """A file that cannot be sent is listed without content, so that it does not count as deleted."""
    files: list[dict[str, object]] = []
    room = FOLDER_BYTES
    for name in names:
        files.append({"name": name})
        with suppress(OSError):
            path = top / name
            status = path.stat()
            if path.is_file() and status.st_size <= min(FILE_BYTES, room) and len(files) <= MOST_FILES:
                content = b2a_base64(path.read_bytes(), newline=False).decode()
                files[-1].update(content=content, modified=status.st_mtime)
                room -= status.st_size
    return files


def _is_switched_off(link: Link, option: str) -> bool:
    """Read here too, so that with the setting off no file leaves this machine."""
    lines = (line.partition("#")[0].partition("=") for line in read(f"{link.home}/hippo.toml").split("\n"))
    written = (value for name, _, value in lines if name.strip("\t \"'").lower() == option)
    value = setting(f"HIPPO_{option.upper()}") or next(written, "")
    return value.strip("\t\r \"'").lower() in ("0", "false", "no", "off", "f", "n")
