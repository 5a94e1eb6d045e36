"""Which project a folder belongs to. Reads git's files itself: running git would double the hook's time."""

import posix

from . import read, remove, setting, write

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    Calls = Sequence[tuple[str, str, str]]
    """Each tool call's action, command and path."""

LOOKED_AT = 500
_SHELL_SYNTAX = str.maketrans(dict.fromkeys("\"'=;&|()<>\0", " "))


class Repository:
    """The checkout that a folder is in. Outside git all of it is empty."""

    def __init__(self, folder: str) -> None:
        self.name = self.former_name = self.main_root = self._own_git = self._shared_git = ""
        self.root, has_git_folder = _checkout_of(folder)
        if not self.root:
            return
        if has_git_folder:
            self._own_git = self._shared_git = f"{self.root}/.git"
        else:
            self._own_git, self._shared_git = _linked_git_folders(self.root)
        self.main_root = self._shared_git.removesuffix("/.git") or self.root
        from .remotes import remote_names

        name, former = remote_names(read(f"{self._shared_git}/config"))
        self.name, self.former_name = name or self.main_root, former or self.main_root
        # A repository of dotfiles does not make one project of all the work in the home folder.
        if folder[len(self.root) + 1 : len(self.root) + 2] not in ("", ".") and _is_home(self.root):
            self.name = self.root = self.main_root = ""

    def branch(self) -> str:
        """Empty on a detached head, unless a rebase has detached it."""
        head = read(f"{self._own_git}/HEAD") if self.root else ""
        if head and not head.startswith("ref:"):
            head = read(f"{self._own_git}/rebase-merge/head-name")
        # A repository that keeps its refs in a reftable leaves this stand-in.
        return head.partition("refs/heads/")[2].strip().removesuffix(".invalid")

    def identity(self) -> str:
        """It outlasts a move and a change of remote, and differs for a new repository in the same folder.

        Unless it was cloned, its folder comes next: what is filed under that name is about this same work.
        """
        try:
            status = posix.stat(f"{self._shared_git}/description")  # Git writes it once.
        except (OSError, ValueError):
            return ""
        identity = f"{status.st_ino:x}-{status.st_mtime_ns:x}"
        try:
            with open(f"{self._shared_git}/logs/HEAD", "rb", buffering=0) as log:
                was_cloned = b"\tclone: " in log.read(400)
        except OSError:
            was_cloned = False
        return identity if was_cloned else f"{identity} {self.main_root}"


def project_of(folder: str) -> str:
    return Repository(folder).name or folder


def branch_of(folder: str) -> "str | None":
    return Repository(folder).branch() or None


def locate(
    home: str, folder: str, launched_in: str = "", calls: "Calls" = (), session_id: str = "", prompt: str = ""
) -> "tuple[str, dict[str, str]]":
    """The project, and the `X-Hippo-` headers that say more."""
    launched_in = launched_in.rstrip("/")
    # A `cd` into a subfolder or a submodule must not change the project.
    start = launched_in if launched_in and folder.startswith(f"{launched_in}/") else folder
    repository, above, is_entered = Repository(start), "", False
    is_where_it_began = start == launched_in and bool(repository.name)
    if not repository.name and start != folder:
        repository = Repository(folder)
    if not repository.name and home and _may_be_below(home, start, folder, calls, session_id):
        from .workspace import repository_worked_in

        below, is_entered = repository_worked_in(home, start, folder, calls, session_id, prompt)
        if below:
            repository, above = Repository(below), start
    project = repository.name or start
    if home and launched_in:
        has_left = not is_where_it_began and project != project_of(launched_in)
        _tell_mcp_server(mark_file(home, "gone-to", launched_in), project if has_left else "")
    may_be_renamed = not calls or any("remote" in command or "gh repo" in command for _, command, _ in calls)
    headers = {
        "Former-Project": "" if repository.former_name == project else repository.former_name,
        "Checkout": repository.identity() if repository.root and may_be_renamed else "",
        "Branch": repository.branch(),
        "Root": repository.root or start,
        "Above": above,
        "Entered": "1" if is_entered else "",
    }
    return project, {name: value for name, value in headers.items() if value}


def gone_to(home: str, launched_in: str) -> str:
    """The project that a session which began there is in now, if it is another."""
    return read(mark_file(home, "gone-to", launched_in))


def mark_file(home: str, purpose: str, key: str) -> str:
    digest = int.from_bytes(key.encode(errors="replace"), "big") % (2**61 - 1)
    return f"{home}/{purpose}-{digest:x}"


def _may_be_below(home: str, top: str, folder: str, calls: "Calls", session_id: str) -> bool:
    """A quick look, to spare most hooks the parsing of a command line."""
    if posix.access(mark_file(home, "worked-in", session_id), posix.F_OK):
        return True
    for _, command, path in calls:
        for word in {path, *command[:LOOKED_AT].translate(_SHELL_SYNTAX).split()}:
            place = absolute(word, folder)
            is_entered = "cd " in command and word.isascii() and posix.access(f"{place}/", posix.F_OK)
            if word and (is_entered or _checkout_of(place, top)[0]):
                return True
    return False


def absolute(path: str, folder: str) -> str:
    if path.startswith("~/"):
        return setting("HOME") + path[1:]
    return path if path.startswith("/") else f"{folder}/{path.removeprefix('./')}"


def _tell_mcp_server(file: str, project: str) -> None:
    """It never leaves the first folder."""
    if not project:
        remove(file)
    elif project != read(file):
        write(file, project)


def _checkout_of(folder: str, below: str = "") -> "tuple[str, bool]":
    """Its top, and whether the `.git` there is a folder."""
    root = folder.rstrip("/")
    while root.startswith(f"{below}/"):
        try:
            return root, bool(posix.stat(f"{root}/.git").st_mode & 0o40000)
        except (OSError, ValueError):
            root = root.rpartition("/")[0]
    return "", False


def _is_home(folder: str) -> bool:
    try:
        return posix.stat(folder)[1:3] == posix.stat(setting("HOME"))[1:3]
    except OSError:
        return False


def _linked_git_folders(root: str) -> "tuple[str, str]":
    """Those of a worktree or a submodule: its own, and the one that it shares."""
    own = read(f"{root}/.git").partition("gitdir:")[2].strip()
    if not own:
        return "", ""
    if not own.startswith("/"):
        own = f"{root}/{own}"
    shared = read(f"{own}/commondir").strip()
    return own, _real_path(shared if shared.startswith("/") else f"{own}/{shared}")


def _real_path(path: str) -> str:
    """By hand, unless a link is on the way: importing `os` would slow every hook in a worktree."""
    reached = ""
    for part in path.split("/"):
        if part == "..":
            reached = reached.rpartition("/")[0]
        elif part not in ("", "."):
            reached = f"{reached}/{part}"
        try:
            posix.readlink(reached)
        except (OSError, ValueError):
            continue
        from os.path import realpath

        return realpath(path)
    return reached
