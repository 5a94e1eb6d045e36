"""Read Claude Code's own memory folder and send it to the daemon, which may be on another machine."""

from __future__ import annotations

import posix
import time

from ..common import read, setting
from ..common.link import Hook, Link

ROUTE = "/api/memories/claude-code"
BACKGROUND_SECONDS = 25
MOST_FILES = 1_000
FILE_BYTES = 200_000
FOLDER_BYTES = 6_000_000
_WRITERS = ("Write", "Edit", "MultiEdit")


def follow(link: Link, hook: Hook, payload: dict[str, object], until: float) -> None:
    """A file that Claude has just written goes at once. Nobody waits for the rest, or hears of a failure."""
    if not payload.get("transcript_path") or hook.project in link.told.get("off", "").split("\t"):
        return
    if payload.get("hook_event_name") == "PostToolBatch":
        if touched := _touched_by(payload):
            folders = [it for it in _folders(payload) if any(_is_in(it, one) for one in touched)]
            _send_all(link, hook, folders, payload.get("session_id"), until)
    elif not posix.fork():
        try:
            posix.setsid()
            # Claude Code waits for our output to close.
            for descriptor in (0, 1, 2):
                posix.dup2(posix.open("/dev/null", posix.O_RDWR), descriptor)
            _send_all(link, hook, _folders(payload), None, time.monotonic() + BACKGROUND_SECONDS)
        finally:
            posix._exit(0)


def _touched_by(payload: dict[str, object]) -> list[str]:
    calls, touched = payload.get("tool_calls"), []
    for call in calls if isinstance(calls, list) else ():
        given = call.get("tool_input") if isinstance(call, dict) else None
        if isinstance(given, dict):
            if call.get("tool_name") in _WRITERS and str(given.get("file_path")).lower().endswith(".md"):
                touched.append(given["file_path"])
            elif "/memory" in str(given.get("command")):
                touched.append(given["command"])
    return touched


def _is_in(folder: str, path_or_command: str) -> bool:
    return "/".join(folder.split("/")[-2:]) in path_or_command


def _folders(payload: dict[str, object]) -> list[str]:
    """Worktrees and subfolders have transcripts of their own, and share the repository's memory."""
    beside = str(payload["transcript_path"]).rpartition("/")[0]
    projects = beside.rpartition("/")[0]
    launched_in = setting("CLAUDE_PROJECT_DIR") or str(payload.get("cwd"))
    for file in (
        f"{launched_in}/.claude/settings.local.json",
        f"{setting('CLAUDE_CONFIG_DIR') or setting('HOME') + '/.claude'}/settings.json",
    ):
        if "autoMemoryDirectory" in (text := read(file)):
            import json

            if isinstance(moved := json.loads(text).get("autoMemoryDirectory"), str) and moved:
                return [(setting("HOME") + moved[1:] if moved.startswith("~/") else moved).rstrip("/")]
    root = _main_root_of(launched_in)
    spelled = "".join(it if it.isascii() and it.isalnum() else "-" for it in root)
    return [f"{it}/memory" for it in dict.fromkeys([beside, *[f"{projects}/{spelled}"] * bool(root)])]


def _main_root_of(folder: str) -> str:
    while folder and not posix.access(f"{folder}/.git", posix.F_OK):
        folder = folder.rpartition("/")[0]
    linked = read(f"{folder}/.git").partition("gitdir:")[2].strip()
    return linked.partition("/.git/worktrees/")[0] if "/.git/worktrees/" in linked else folder


def _is_switched_off(link: Link) -> bool:
    """Read here too, so that with the setting off no file leaves this machine."""
    lines = (line.partition("#")[0].partition("=") for line in read(f"{link.home}/hippo.toml").split("\n"))
    written = (value for name, _, value in lines if name.strip("\t \"'").lower() == "follow_claude_memory")
    value = setting("HIPPO_FOLLOW_CLAUDE_MEMORY") or next(written, "")
    return value.strip("\t\r \"'").lower() in ("0", "false", "no", "off", "f", "n")


def _send_all(link: Link, hook: Hook, folders: list[str], session: object, until: float) -> None:
    if not folders or _is_switched_off(link):
        return
    import json

    link.url = link.url.rstrip("/") + ROUTE
    for folder in folders:
        if (files := _files_in(folder)) is not None:
            listing = {"folder": f"{_machine(link)}:{folder}", "session_id": session, "files": files}
            link.send(
                Hook(hook.id, hook.at, hook.project, hook.timezone, json.dumps(listing).encode()), until
            )


def _files_in(folder: str) -> list[dict[str, object]] | None:
    """A file that cannot be sent is listed without content, so that it does not count as deleted."""
    from binascii import b2a_base64
    from pathlib import Path

    top, room = Path(folder), FOLDER_BYTES
    # A folder that cannot be reached says nothing of its files.
    if not top.parent.is_dir() or (top.is_symlink() and not top.exists()):
        return None
    if top.exists() and not posix.access(folder, posix.R_OK | posix.X_OK):
        return None
    files: list[dict[str, object]] = []
    for path in sorted(top.rglob("*.[mM][dD]")):
        name = str(path.relative_to(top))
        if name.upper() == "MEMORY.MD" or name.startswith(".") or "/." in name:
            continue
        files.append({"name": name})
        try:
            status = path.stat()
            if path.is_file() and status.st_size <= min(FILE_BYTES, room) and len(files) <= MOST_FILES:
                content = b2a_base64(path.read_bytes(), newline=False).decode()
                files[-1].update(content=content, modified=status.st_mtime)
                room -= status.st_size
        except OSError:
            continue
    return files


def _machine(link: Link) -> str:
    """Two machines may have different folders at one path, and a host's name changes with its network."""
    file = f"{link.home}/machine"
    if not read(file):
        from contextlib import suppress

        with (
            suppress(OSError),
            open(posix.open(file, posix.O_WRONLY | posix.O_CREAT | posix.O_EXCL, 0o600), "w") as made,
        ):
            made.write(posix.urandom(8).hex())
    return read(file).strip()
