"""A session in a plain folder works in the repositories below it."""

import posix

from . import read, write
from .project import Repository, absolute, mark_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .project import Calls

_TURN_ENDED = "-"
_NOT_IN_A_NAME = str.maketrans(dict.fromkeys("/`'\",:;!?()@", " "))


def repository_worked_in(
    home: str, top: str, folder: str, calls: "Calls", session_id: str, prompt: str
) -> "tuple[str, bool]":
    """The one that these calls act in, else the latest turn's only one, and whether it is just entered."""
    acted_in = [root for path in _paths_of(calls, folder) for root in _root_below(top, path)]
    if not session_id:
        return "".join(acted_in[-1:]), False
    file = mark_file(home, "worked-in", session_id)
    marked = read(file).splitlines()
    if acted_in:
        earlier = [] if _TURN_ENDED in marked else marked
        roots = list(dict.fromkeys(earlier + acted_in))
        if roots != marked:
            write(file, "\n".join(roots))
        return acted_in[-1], acted_in[-1] not in marked
    roots = [root for root in marked if root != _TURN_ENDED]
    if prompt and roots:
        if len(roots) == 1 and _names_a_neighbour(prompt, roots[0]):
            roots = []
        write(file, "\n".join([*roots, _TURN_ENDED]))
    return roots[0] if len(roots) == 1 else "", False


def _paths_of(calls: "Calls", folder: str) -> "list[str]":
    paths = []
    for _, command, path in calls:
        if command:
            from .shell_files import ShellLine

            line = ShellLine(command, folder)
            paths += [place for place in (*line.folders, *line.changed, *line.read) if place != folder]
        paths.append(path)
    return [absolute(path, folder) for path in paths if path]


def _root_below(top: str, path: str) -> "list[str]":
    """Hidden folders hold settings and caches, which are nobody's project."""
    if not path.startswith(f"{top}/") or "/.." in path:
        return []
    root = Repository(path).root
    return [root] if root.startswith(f"{top}/") and not root.startswith(f"{top}/.") else []


def _names_a_neighbour(prompt: str, root: str) -> bool:
    """The user has turned to another repository, so their words may not go to this one."""
    parent, _, own_name = root.rpartition("/")
    words = {word.rstrip(".") for word in prompt.lower().translate(_NOT_IN_A_NAME).split()}
    named = (name for name in posix.listdir(parent) if name != own_name and name.lower() in words)
    return any(posix.access(f"{parent}/{name}/.git", posix.F_OK) for name in named)
