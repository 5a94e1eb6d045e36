"""A capture's decisions: blocks in braces that look like JSON and seldom are."""

import json
import re

from hippo.core.shapes import DECISION, table_rows
from hippo.journal.markers import RULE
from hippo.phrases.fences import FENCE_LINE
from hippo.store.episodes import Fields

SHORTEST_WRAPPED = 60
WIDEST_LINE = 300

_KEYS = {
    **{name: name for name in DECISION},
    "what": "decision",
    **dict.fromkeys(("why", "because", "reason", "reasons", "reasoning"), "rationale"),
    **dict.fromkeys(("alternative", "alternatives considered", "over", "rejected"), "alternatives"),
}
_KNOWN = rf"[\"'*]{{0,2}}(?i:{'|'.join(_KEYS)})[\"'*]{{0,2}} ?:"
_KEY = re.compile(r"[\"'*]{0,2}([A-Za-z][A-Za-z_ ]{0,30}?)(?: \d{1,2})?[\"'*]{0,2} ?:(?:\*\*)?[ \t]*")
_BETWEEN = re.compile(r"(?:[\s,;|\]]|\[(?=\s{0,40}[{\]])|[-*•+](?=\s)|\d{1,2}[.)](?=\s))*")
_BETWEEN_ITEMS = re.compile(r"[\s,]*")
_NEXT_FIELD = rf"\n(?=[ \t*-]{{0,20}}(?:{_KNOWN}|[{{}}]))|\Z"
_AFTER_VALUE = rf"[ \t,;]{{0,20}}(?:\n|\}}|\Z|{_KNOWN}|\w{{1,30}}: ?[\"\[])"
_AFTER_ITEM = r"[ \t]{0,20}(?:[,\n\]\"“]|\Z)"
_CLOSERS = {'"': '"', "“": '”"', "”": "”", "'": "'", "‘": "’"}
# A quote ends a value only where a value can end, since models do not escape the ones inside.
_QUOTE_ENDS = {
    (opener, after): re.compile(rf"(\\.)|[{closers}](?={after})|{_NEXT_FIELD}")
    for opener, closers in _CLOSERS.items()
    for after in (_AFTER_VALUE, _AFTER_ITEM)
}
_BARE_END = re.compile(rf"[,;|] {{0,3}}(?={_KNOWN})|(?=\}}[ ,\]]{{0,5}}(?:\n|\Z|\{{))|\n|\Z")
_BARE_ITEM_END = re.compile(r"(?=[,\]\n])|\Z")
_FIELD_AHEAD = re.compile(rf"(?=[\w*]|[\"'][\w ]{{1,30}}[\"']){_KNOWN}|\}}|\Z")
_LISTED_BELOW = re.compile(rf"\s{{0,40}}[-*•] (?!{_KNOWN})(.*)")
_LINE_END = re.compile(r"\n|\Z")
_BULLET = r"(?:[-*•+]|\d{1,2}[.)])\s"
_BULLETED = re.compile(rf"\s*{_BULLET}")
_KEYED = re.compile(rf"\s*{_KNOWN}")
_OPENS_SOMETHING = re.compile(rf"[^\S\n]*(?:\n|\Z|{_BULLET}|{_KNOWN}|[{{}}\]]|[\"']?\w{{1,30}}[\"']?: )")
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u00[01][0-9a-f])')
_NOTHING = re.compile(
    r"\W*(?:none|n/a|no (?:new |major )?decisions)(?: (?:made|today|this session))*\W*", re.I
)


def parse_decisions(lines: list[str]) -> tuple[list[Fields], list[str]]:
    """The decisions, and the text that belongs to none."""
    rows = table_rows(lines)
    lines = [_block_of(rows[place]) if place in rows else line for place, line in enumerate(lines)]
    text = "\n".join(line for line in lines if not (FENCE_LINE.fullmatch(line) or RULE.fullmatch(line)))
    decisions: list[Fields] = [{}]
    unplaced, place, in_braces, outer_indent = [], 0, False, 0
    while (place := _end_of(_BETWEEN, text, place)) < len(text):
        start, key = place, _KEY.match(text, place)
        name = key and _KEYS.get(key[1].lower().replace("_", " "))
        if text[place] in "{}":
            in_braces = text[place] == "{"
            decisions.append({})
            place += 1
        elif key and name:
            if name in decisions[-1]:
                decisions.append({})
            if name == "decision":
                outer_indent = _indent_at(text, start)
            read = _alternatives if name == "alternatives" else _points
            decisions[-1][name], place = read(text, key.end())
        elif in_braces:
            place = max(_value(text, key.end() if key else place)[1], place + 1)
            unplaced.append(text[start:place].strip())
        else:
            words, place = _unwrapped(_LINE_END, text, start)
            indent = _indent_at(text, start)
            if indent > outer_indent and decisions[-1].get("decision"):
                # A point beneath a decision is a reason for it.
                decisions[-1]["rationale"] = f"{decisions[-1].get('rationale', '')}\n{words}".strip()
            elif not _NOTHING.fullmatch(words[:60]):
                decisions.append({"decision": words})
                outer_indent = indent
    return [it for it in decisions if it], unplaced


def _block_of(row: dict[str, str]) -> str:
    """A column with a heading that is not known is the decision if none is named, or else a reason."""
    fields: dict[str, str] = {}
    strange = []
    for heading, cell in row.items():
        name = _KEYS.get(heading.strip("*_` ").lower())
        if name and name not in fields:
            fields[name] = cell
        elif cell and not cell.isdecimal():
            strange.append((heading, cell))
    if strange and "decision" not in fields:
        fields["decision"] = strange.pop(0)[1]
    reasons = [fields.get("rationale", ""), *(f"{heading}: {cell}" for heading, cell in strange)]
    fields["rationale"] = "; ".join(filter(None, reasons))
    return json.dumps({name: cell for name, cell in fields.items() if cell}, ensure_ascii=False)


def _points(text: str, place: int) -> tuple[str, int]:
    """A value, which may be a list beneath its key."""
    indent = _indent_at(text, place)
    value, place = _value(text, place)
    points = []
    while not value and (below := _LISTED_BELOW.match(text, place)):
        if _indent_at(text, below.start(1)) <= indent and _BULLETED.match(_line_at(text, place - 1)):
            break
        point, place = _unwrapped(_LINE_END, text, below.start(1))
        points.append(point)
    return value or "\n".join(points), place


def _unwrapped(ending: re.Pattern[str], text: str, place: int) -> tuple[str, int]:
    """Up to `ending`, with the lines onto which the words were wrapped."""
    first_line = _line_at(text, place)
    indent = _indent_at(text, place)
    is_item = bool(_BULLETED.match(first_line) or _KEYED.match(first_line))
    words, place = _up_to(ending, text, place)
    parts = [words]
    while words and text[place - 1 : place] == "\n" and not _OPENS_SOMETHING.match(text, place):
        is_indented = _indent_at(text, place) > indent
        if not is_indented and not (is_item and _runs_on(first_line, _line_at(text, place))):
            break
        words, place = _up_to(ending, text, place)
        parts.append(words.strip())
    return " ".join(parts), place


def _runs_on(line: str, following: str) -> bool:
    """A short line was ended on purpose, unless what follows could not begin a sentence."""
    if following.lstrip()[:1].islower():
        return True
    return len(line) >= SHORTEST_WRAPPED and line.rstrip()[-1] not in '.!?"”'


def _line_at(text: str, place: int) -> str:
    """No more than a screen's width on each side, so that one huge line is not read again and again."""
    before = text[max(place - WIDEST_LINE, 0) : place].rpartition("\n")[2]
    return before + text[place : place + WIDEST_LINE].partition("\n")[0]


def _indent_at(text: str, place: int) -> int:
    line = _line_at(text, place)
    return len(line) - len(line.lstrip())


def _value(text: str, place: int) -> tuple[str, int]:
    if text[place : place + 1] in _CLOSERS:
        return _quoted(text, place, _AFTER_VALUE)
    value, end = _unwrapped(_BARE_END, text, place)
    return value.rstrip(", "), end


def _alternatives(text: str, place: int) -> tuple[list[str], int]:
    if not text.startswith("[", place):
        points, place = _points(text, place)
        return [point.strip('"“” ') for point in points.split("\n")], place
    items: list[str] = []
    place = _end_of(_BETWEEN_ITEMS, text, place + 1)
    while not _FIELD_AHEAD.match(text, place):
        if text[place] == "]":
            return items, place + 1
        is_quoted = text[place] in _CLOSERS
        item, place = _quoted(text, place, _AFTER_ITEM) if is_quoted else _up_to(_BARE_ITEM_END, text, place)
        items.append(item)
        place = _end_of(_BETWEEN_ITEMS, text, place)
    return items, place


def _quoted(text: str, place: int, after: str) -> tuple[str, int]:
    end = next(it for it in _QUOTE_ENDS[text[place], after].finditer(text, place + 1) if not it[1])
    inside = text[place + 1 : end.start()]
    if not end[0].strip():
        # It was never closed, so the quote opened only a part of the value.
        inside = (text[place] + inside if text[place] in inside else inside).rstrip(", ")
    return _ESCAPE.sub(lambda it: json.loads(f'"{it[0]}"'), inside), end.end()


def _up_to(ending: re.Pattern[str], text: str, place: int) -> tuple[str, int]:
    end = next(ending.finditer(text, place))
    return text[place : end.start()], end.end()


def _end_of(skipped: re.Pattern[str], text: str, place: int) -> int:
    found = skipped.match(text, place)
    return found.end() if found else place
