"""Find the source code in a reply. A capture or a diary that stands there is only a sample."""

import re
from collections.abc import Iterator

PROSE = ("text", "txt", "plain", "plaintext", "markdown", "md", "none", "capture", "diary")
# Models also give these names to a fence that holds just the form, whose dashes and brackets look the part.
LOOKALIKES = ("yaml", "yml", "ini")

_FENCE = re.compile(r"[\s>]{0,20}(?:[-*] |\d{1,2}\. )?(`{3,20}|~{3,20}) ?(\w[\w+#-]{0,20})[^`]*")
_STRING = re.compile(r"""[=(] ?[a-z]{0,2}('{3}|"{3}|`)\\?$|<<[-~]? ?['"]?([A-Z_]{2,20})\b""")


def source_code(lines: list[str]) -> Iterator[range]:
    """The lines of each fence in a programming language, long string and here-document that is closed."""
    start, closer = 0, None
    for place, line in enumerate(lines):
        if closer is None:
            start, closer = place, _closer(line, "".join(lines[place + 1 : place + 2]))
        elif closer.search(line):
            yield range(start, place + 1)
            closer = None


def _closer(line: str, following: str) -> re.Pattern[str] | None:
    if fence := _FENCE.fullmatch(line):
        language = fence[2].lower()
        is_wrapper = language in PROSE or (language in LOOKALIKES and following.startswith(("--- ", "[")))
        return None if is_wrapper else re.compile(rf"^[\s>]*{fence[1]}+$")
    if string := _STRING.search(line):
        return re.compile(string[1] or rf"^\s*{string[2]}$")
    return None
