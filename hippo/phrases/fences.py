"""Find the stretches of a text that are not fenced code."""

import re
from collections.abc import Iterator

CLOSERS = {"```": "```", "~~~": "~~~", '"""': '"""', "/*": "*/"}
_MARK = re.compile(r'```+|~~~+|"""|/\*|\*/')
_LANGUAGE = re.compile(r"[\w+#.-]*\s*")


def unfenced(text: str) -> Iterator[tuple[int, int]]:
    """Tracebacks and globs look like fences too, so only Markdown's plainest opener may stay unclosed."""
    last_closer = {opener: text.rfind(closer) for opener, closer in CLOSERS.items()}
    start, closer = 0, ""
    for mark in _MARK.finditer(text) if max(last_closer.values()) >= 0 else ():
        before = text[max(mark.start() - 20, 0) : mark.start()].rpartition("\n")[2]
        after = text[mark.end() : mark.end() + 200].partition("\n")[0]
        if not closer:
            if _opens(mark[0], before, after, is_closed=last_closer.get(mark[0][:3], -1) >= mark.end()):
                yield start, mark.start()
                closer = CLOSERS.get(mark[0], mark[0])
        elif mark[0].startswith(closer) and not after[:1].isalnum():
            start, closer = mark.end(), ""
    if not closer:
        yield start, len(text)


def _opens(mark: str, before: str, after: str, *, is_closed: bool) -> bool:
    on_own_line = not before.strip(" \t-*>0123456789.")
    names_language = bool(_LANGUAGE.fullmatch(after))
    match mark[0]:
        case "`":
            return mark not in after and (
                on_own_line or (is_closed and names_language and mark not in before)
            )
        case "~":
            return is_closed and names_language and len(before + mark) <= 4 and not before.strip()
        case '"':
            return is_closed and (on_own_line or not after.strip())
    return is_closed and on_own_line and after[:1] in " *\r"
