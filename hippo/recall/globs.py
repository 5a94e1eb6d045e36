"""Whether a file fits a note's path, and the term under which the index holds that path."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache
from itertools import islice, product

from hippo.phrases.triggers import FILE_ENDINGS, MANIFESTS

MOST_GLOBS = 30
_WILD = re.compile(r"[*?\[\]{}]")
_BRACES = re.compile(r"\{([^{}]*)\}")


def key_of(glob: str) -> str:
    parts = segments(glob.lower())
    plain = [part for part in parts if not _WILD.search(part)]
    if plain:
        return f"/{plain[-1]}"
    ending = parts[-1].rpartition(".")[2]
    return "/" if _WILD.search(ending) else f"/.{ending}"


def segments(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "~")] or [""]


def spelt_out(glob: str) -> list[str]:
    """`*.{ts,tsx}` is two globs, and <name> is any name."""
    pieces = _BRACES.split(re.sub(r"<[\w -]+>", "*", glob))
    choices = [[piece] for piece in pieces]
    choices[1::2] = [list(map(str.strip, braced.split(","))) for braced in pieces[1::2]]
    return ["".join(choice) for choice in islice(product(*choices), MOST_GLOBS)]


@lru_cache(maxsize=1024)
def is_within(path: str, glob: str, root: str) -> bool:
    """A glob may begin at any folder, but must end below the root. A folder covers its files."""
    parts = segments(path.lower())[-40:]
    is_rooted = bool(root) and path.startswith(f"{root}/") and not glob.startswith((root, "~"))
    above = len(parts) - len(segments(path.removeprefix(root))) if is_rooted else 0
    for wanted in map(segments, spelt_out(glob.lower())):
        reached = set(range(len(parts)))
        for part in wanted:
            if part == "**":
                reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(parts) and _fits(parts[at], part)}
        if any(at > above for at in reached):
            return True
    return False


def is_a_neighbours(path: str, glob: str, root: str) -> bool:
    """It lies in a folder beside the checkout, which the glob does not name. A worktree is named after it."""
    parent, _, name = root.rpartition("/")
    folder, is_below, _ = path.removeprefix(f"{parent}/").partition("/")
    is_beside = bool(parent and is_below) and path.startswith(f"{parent}/")
    return is_beside and not folder.startswith((".", name, "worktree")) and folder not in segments(glob)


def _fits(name: str, pattern: str) -> bool:
    if pattern[:1] == "." and pattern[1:] in FILE_ENDINGS:
        return name.endswith(pattern)
    return name == pattern or fnmatchcase(name, pattern)  # `[id].tsx` is also a file's plain name.


def is_anywhere(glob: str) -> bool:
    """It fits most of a project's code."""
    parts = [part for part in segments(glob.lower()) if part.strip("*")]
    return bool(re.fullmatch(r"|src|lib|app|\*?\.(?:py|[jt]sx?|go|rs|rb|java|cs|md)", "/".join(parts)))


def is_broad(glob: str) -> bool:
    return is_anywhere(glob) or "/".join(segments(glob.lower())).strip("*/") in MANIFESTS
