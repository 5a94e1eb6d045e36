"""Find the fenced stretches of a text: code blocks, long strings, block comments and here-documents."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

FENCE_LINE = re.compile(r"\s*(?:`{3,}|~{3,})[\w+#-]{0,20}\s*")
"""A whole line that only opens or closes a Markdown fence."""
PROSE = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "none", "capture", "diary")
# Models also give these names to a fence that holds just a form, whose dashes and brackets look the part.
LOOKALIKES = ("yaml", "yml", "ini")

_MARK = re.compile(r"""```+|~~~+|"{3}|'{3}|/\*|\*/|`(?<=[=( ]`)(?=\\?\r?\n)|<<[-~]? ?['"]?([A-Z_]{2,20})\b""")
_LANGUAGE = re.compile(r" ?([\w+#.-]*)\s*")
_ASSIGNED = re.compile(r"[=(] ?[a-z]{0,2}$")


def fenced(text: str, *, source_only: bool = False) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch, with its marks. `source_only` looks through fences around prose.

    Tracebacks and globs look like fences too, so only Markdown's plainest opener may stay unclosed.
    """
    place, unclosed = 0, set[str]()
    while mark := _MARK.search(text, place):
        place = mark.end()
        before = text[max(mark.start() - 20, 0) : mark.start()].rpartition("\n")[2]
        after, _, below = text[place : place + 200].partition("\n")
        if not _opens(mark[0], before, after) or (source_only and _wraps(mark[0], before, after, below)):
            continue
        # An opener that never closes costs a search of the rest, and here-documents have countless names.
        is_hopeless = mark[0] in unclosed or (mark[1] and len(unclosed) > 20)
        closer = None if is_hopeless else _closer(mark).search(text, place)
        if closer or (mark[0].startswith("```") and _is_margin(before) and not source_only):
            place = closer.end() if closer else len(text)
            yield mark.start(), place
        else:
            unclosed.add(mark[0])


def unfenced(text: str) -> Iterator[tuple[int, int]]:
    """The start and end of each stretch of prose."""
    place = 0
    for start, end in fenced(text):
        yield place, start
        place = end
    yield place, len(text)


def fenced_lines(lines: list[str], *, source_only: bool = False) -> Iterator[range]:
    """The places of each stretch's lines, from its opening mark to its closing one."""
    ends = list(accumulate(len(line) + 1 for line in lines))
    for start, end in fenced("\n".join(lines), source_only=source_only):
        yield range(bisect_right(ends, start), bisect_right(ends, end) + 1)


def _is_margin(before: str) -> bool:
    return not before.strip(" \t-*>0123456789.")


def _opens(mark: str, before: str, after: str) -> bool:
    match mark[:2]:
        case "``":
            is_last = _LANGUAGE.fullmatch(after) and mark not in before
            return mark not in after and bool(_is_margin(before) or is_last)
        case "~~":
            return bool(_LANGUAGE.fullmatch(after)) and len(mark) <= 4 and not before.strip(" >")
        case '""' | "''":
            return _is_margin(before) or not after.strip("\\ \r")
        case "/*":
            return _is_margin(before) and after[:1] in " *\r"
        case "`":
            return bool(_ASSIGNED.search(before))
    return mark.startswith("<<")


def _wraps(mark: str, before: str, after: str, below: str) -> bool:
    if mark[:2] in ("``", "~~"):
        named = _LANGUAGE.match(after)
        language = named[1].lower() if named else ""
        return language in PROSE or (language in LOOKALIKES and below.startswith(("--- ", "[")))
    return mark in ('"""', "'''") and not _ASSIGNED.search(before)


def _closer(opener: re.Match[str]) -> re.Pattern[str]:
    if opener[1]:
        return re.compile(rf"(?m)^[ \t]*{opener[1]}\r?$")
    mark = opener[0]
    return re.compile(r"\*/" if mark == "/*" else rf"{mark}(?<!{mark[0]}{mark}){mark[0]}*+(?![^\W_])")
