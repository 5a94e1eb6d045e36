"""A list as people and models write one: with bullets, titles, wrapped lines or a table."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise, zip_longest

SHORTEST_WRAPPED = 45
DEEPEST_INDENT = 40

BULLET = r"(?:[-*•+→◦▪–]|\d{1,3}[.)])[ \t]+"
DECISION_KEYS = {
    **{name: name for name in ("reversibility", "confidence", "date", "workstream")},
    **dict.fromkeys(("decision", "what", "choice"), "decision"),
    **dict.fromkeys(("rationale", "why", "because", "reason", "reasons", "reasoning"), "rationale"),
    **dict.fromkeys(
        ("alternatives", "alternative", "alternatives considered", "over", "rejected"), "alternatives"
    ),
}
KEY = re.compile(r"[\"'*]{0,2}([A-Za-z][A-Za-z_ ]{0,30}?)(?: \d{1,2})?[\"'*]{0,2} ?:(?:\*\*)?[ \t]*")

_BULLET = re.compile(BULLET)
_TITLE = re.compile(r"#+ .+|\*\*[^*]+\*\*:?|.+:[*_]{0,2}")
_FEW_WORDS = re.compile(r"[A-Z]\w*(?: \w+){0,2}")
_CUT_SHORT = re.compile(r"(?:,|\b(?:an?|the|and|or|of|in|to|for|with|than|is))$")
_TABLE_LINE = re.compile(rf"[|│─]|^(?!\s*{BULLET})\s*\S[^\t]*\t")
_TABLE_RULE = re.compile(r"[ |:]*-[- |:]*|[ ┌├└]+─[─┬┼┴┐┤┘]*")
_BETWEEN_CELLS = re.compile(r"(?<!\\)[|│\t]")


@dataclass(slots=True)
class Item:
    text: str
    indent: int = 0
    is_bulleted: bool = False
    is_title: bool = False
    points: list["Item"] = field(default_factory=list)

    @property
    def bare(self) -> str:
        return self.text.strip("#*: ") if self.is_title else self.text

    @property
    def key(self) -> str | None:
        """The field of a decision that it opens, as "Why: …" opens the rationale."""
        return field_named(self.text)

    @property
    def is_detail(self) -> bool:
        return self.key not in (None, "decision")

    @property
    def is_caption(self) -> bool:
        """It names a group of decisions, as "Billing:" does. "**Use gas**" above its reasons does not."""
        keys = {point.key for point in self.points}
        if self.key or not self.is_title or not self.points:
            return False
        return "decision" in keys or (keys == {None} and (self.text.endswith(":") or " " not in self.bare))

    def holds(self, item: "Item") -> bool:
        if item.indent != self.indent:
            return item.indent > self.indent
        if item.is_detail:
            return not self.is_detail
        return self.is_title and not item.is_title and (item.is_bulleted or not self.key)


def field_named(text: str) -> str | None:
    """By the key with which the text opens."""
    key = KEY.match(text)
    return DECISION_KEYS.get(key[1].lower().replace("_", " ")) if key else None


def outline(text: str) -> list[Item]:
    """Each item has the points that stand beneath it."""
    path = [Item("", indent=-1)]
    for item in _items(list(_tables_as_lists(text.split("\n")))):
        while not path[-1].holds(item):
            path.pop()
        path[-1].points.append(item)
        path.append(item)
    return path[0].points


def items_of(text: str) -> list[str]:
    """Every item, however deep it stands."""
    return [item.text for item in _items(text.split("\n"))]


def tasks_in(items: list[Item]) -> Iterator[str]:
    """Beneath "Staging:", a task is "Staging: run it", so that it is not taken for another's twin."""
    for item in items:
        if item.points and not item.points[0].is_detail:
            yield from (f"{item.text.strip('#*: ')}: {task}" for task in tasks_in(item.points))
        else:
            yield _with_its_points(item)


def decisions_listed(text: str) -> list[str]:
    """One line for each, with its reasons."""
    lines = []
    for item in outline(text):
        if item.is_caption:
            lines += [f"{item.bare}: {_with_its_points(point)}" for point in item.points]
        else:
            lines.append(_with_its_points(item))
    return lines


def _with_its_points(item: Item) -> str:
    if not item.points:
        return item.text
    return "; ".join([item.bare, *map(_with_its_points, item.points)])


def _items(lines: list[str]) -> list[Item]:
    items: list[Item] = []
    for (above, line), below in zip(pairwise(["", *lines]), [*lines[1:], ""], strict=False):
        text = line.strip()
        if not text:
            continue
        indent, bullet = min(len(line) - len(line.lstrip()), DEEPEST_INDENT), _BULLET.match(text)
        item = Item(text[bullet.end() :] if bullet else text, indent, bool(bullet))
        if above.strip() and not bullet and _continues(item, items[-1], above.rstrip()):
            items[-1].text += f" {text}"
            continue
        heads_a_list = _FEW_WORDS.fullmatch(text) and _BULLET.match(below.lstrip())
        item.is_title = not bullet and bool(_TITLE.fullmatch(text) or heads_a_list)
        items.append(item)
    return items


def _continues(line: Item, last: Item, above: str) -> bool:
    """A short line was ended on purpose, unless it stops in the middle of a sentence."""
    if line.key or (last.is_title and not last.key):
        return False
    if line.indent > last.indent:
        return True
    if not (last.is_bulleted or last.key) or _TITLE.fullmatch(line.text):
        return False
    is_full = len(above) >= SHORTEST_WRAPPED and above[-1] not in '.!?"”'
    return is_full or line.text[0].islower() or bool(_CUT_SHORT.search(above[-10:]))


def _tables_as_lists(lines: list[str]) -> Iterator[str]:
    """A table is in Markdown, has tabs as a browser copies it, or is drawn as a terminal shows it."""
    for may_be_a_table, group in groupby(lines, lambda line: bool(_TABLE_LINE.search(line))):
        run = list(group)
        rows = _rows(run) if may_be_a_table else []
        has_a_head = any(map(_TABLE_RULE.fullmatch, run)) or (rows and _decision_column(rows[0]) is not None)
        if len(rows) < 2 or not has_a_head:
            yield from run
        elif _decision_column([row[0] for row in rows[1:]]) is not None:
            # It stands on its side, with a field in each row.
            yield from (f"- {row[0].strip('*:')}: {' '.join(row[1:])}" for row in rows[1:])
        else:
            for row in rows[1:]:
                yield from _row_as_list(row, rows[0])


def _rows(lines: list[str]) -> list[list[str]]:
    rows: list[list[str]] = []
    for is_rule, group in groupby(lines, lambda line: bool(_TABLE_RULE.fullmatch(line))):
        between = [] if is_rule else [_cells(line) for line in group]
        if between and "─" in lines[0]:
            # A terminal rules off each row, and wraps the text in its cells.
            between = [[" ".join(cell).strip() for cell in zip_longest(*between, fillvalue="")]]
        rows += between
    return rows


def _cells(line: str) -> list[str]:
    cells = _BETWEEN_CELLS.split(re.sub(r"^[|│]|[|│]$", "", line.strip(" ")))
    return [cell.replace("\\|", "|").replace("<br>", " ").strip() for cell in cells]


def _decision_column(headings: list[str]) -> int | None:
    names = [field_named(f"{heading}:") for heading in headings]
    return names.index("decision") if "decision" in names else None


def _row_as_list(row: list[str], headings: list[str]) -> Iterator[str]:
    """The decision, or else the first cell, with the others beneath it. Its number is left out."""
    cells = list(zip_longest(headings, row, fillvalue=""))
    cells.insert(0, cells.pop(_decision_column(headings) or 0))
    filled = [(heading, cell) for heading, cell in cells if cell.strip("-–—") and not cell.isdecimal()]
    for place, (heading, cell) in enumerate(filled):
        yield f"  - {heading.strip('*_`:')}: {cell}" if place else f"- {cell}"
