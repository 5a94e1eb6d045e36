"""A capture's decisions: blocks in braces that look like JSON and seldom are, or a list."""

import json
import re

from hippo.journal.markers import RULE
from hippo.phrases.fences import FENCE_LINE
from hippo.phrases.outline import BULLET, DECISION_KEYS, KEY, Item, field_named, outline
from hippo.store.episodes import Fields

_BLOCK = re.compile(rf"(?im)(?:^|(?<=\}}))[ \t,\[]{{0,40}}(?:{BULLET}|decision(?:s| \d+)?: \[?)?(?=\{{)")
_KNOWN = rf"[\"'*]{{0,2}}(?i:{'|'.join(DECISION_KEYS)})[\"'*]{{0,2}} ?:"
_NEXT_FIELD = rf"\n[ \t*-]{{0,20}}(?:{_KNOWN}|[{{}}])|\Z"
# A quote ends a value only where a value can end, since models do not escape the ones inside.
_QUOTED = (
    r"(?:[\"“”](?:\\.|[^\\]|\\\Z)*?(?:[\"”](?={0})|(?={1}))|['‘](?:\\.|[^\\]|\\\Z)*?(?:['’](?={0})|(?={1})))"
)
_AFTER_VALUE = rf"[ \t,;]{{0,20}}(?:\n|\}}|\Z|{_KNOWN}|\w{{1,30}}: ?[\"\[])"
_ITEM = _QUOTED.format(r"[ \t]{0,20}(?:[,\n\]\"“]|\Z)", _NEXT_FIELD) + r"|[^\s,\]][^,\]\n]*"
_LIST = rf"\[(?:[\s,]*+(?!(?=[\w*]|[\"'][\w ]{{1,30}}[\"']){_KNOWN}|\}})(?:{_ITEM}))*+[\s,]*\]?"
_BARE = (
    rf".*?(?=[,;|] {{0,3}}{_KNOWN}|\}}[ ,\]]{{0,5}}(?:\n|\Z|\{{)"
    rf"|\n {{0,20}}(?:\n|\"?\w{{1,30}}\"?: )|{_NEXT_FIELD})"
)
_FIELD = re.compile(
    rf"(?s)(?=[^\s,;|\]])(?:(?P<brace>[{{}}])|(?:{BULLET})?(?P<key>{KEY.pattern})?"
    rf"(?P<value>{_LIST}(?={_AFTER_VALUE})|{_QUOTED.format(_AFTER_VALUE, _NEXT_FIELD)}|{_BARE}))"
)
_ESCAPE = re.compile(r'\\(?:["\\/bfnrt]|u00[01][0-9a-f])')
_NOTHING = re.compile(
    r"(?i)\W*(?:none|n/a|no (?:\w+ )?decisions|decisions? ?#?\d*)?(?: (?:were|made|today|this session))*\W*"
)


def parse_decisions(lines: list[str]) -> tuple[list[Fields], list[str]]:
    """The decisions, and the text that belongs to none."""
    text = "\n".join(line for line in lines if not (FENCE_LINE.fullmatch(line) or RULE.fullmatch(line)))
    reader, place = _Reader(), 0
    while place < len(text):
        block = _BLOCK.search(text, place)
        reader.read_list(outline(text[place : block.start() if block else None]))
        place = reader.read_block(text, block.end()) if block else len(text)
    return [decision for decision in reader.decisions if decision], reader.unplaced


class _Reader:
    def __init__(self) -> None:
        self.decisions: list[Fields] = [{}]
        self.unplaced: list[str] = []

    def read_block(self, text: str, place: int) -> int:
        """Read fields up to a closing brace, and return the place after it."""
        for found in _FIELD.finditer(text, place):
            name = field_named(found["key"] or "")
            if found["brace"] or name in self.decisions[-1]:
                self.decisions.append({})
            if found["brace"] == "}":
                return found.end()
            if name:
                read = _alternatives if name == "alternatives" else _unquoted
                self.decisions[-1][name] = read(found["value"])
            elif not found["brace"]:
                self.unplaced.append(found[0].strip())
        return len(text)

    def read_list(self, items: list[Item]) -> None:
        has_keys = any(item.key == "decision" for item in items)
        for item in items:
            # Where each decision has its key, a line that has none says more about the last.
            is_remark = has_keys and not item.is_title and (not item.is_bulleted or KEY.match(item.text))
            says_nothing = not item.key and _NOTHING.fullmatch(item.text[:60])
            if says_nothing or item.is_caption:
                self.unplaced += [] if says_nothing else [item.text]
                self.read_list(item.points)
            else:
                self.read_item(item, "rationale" if is_remark else None)

    def read_item(self, item: Item, name: str | None) -> None:
        """With no key, it adds to the field of that `name`, or else it is a new decision."""
        if item.key:
            name, place = item.key, 0
            while place < len(item.text):
                place = self.read_block(item.text, place)
        elif name == "alternatives":
            self.decisions[-1].setdefault(name, []).append(_unquoted(item.text))
        elif name:
            self.decisions[-1][name] = f"{self.decisions[-1].get(name, '')}\n{item.text}".strip()
        else:
            name = "decision"
            self.decisions.append({name: item.bare})
        for point in item.points:
            is_reason = name == "decision" and self.decisions[-1].get(name)
            self.read_item(point, "rationale" if is_reason else name)


def _alternatives(value: str) -> list[str]:
    if value.startswith("["):
        return [_unquoted(item) for item in re.findall(_ITEM, value[1:], re.DOTALL)]
    return [_unquoted(item.text) for item in outline(value)]


def _unquoted(value: str) -> str:
    quoted = re.fullmatch(r"(?s)[\"“”](.*)[\"”]|['‘](.*)['’]|[\"“]([^\"”]*?),?", value)
    if quoted:
        return _ESCAPE.sub(lambda escape: json.loads(f'"{escape[0]}"'), "".join(quoted.groups("")))
    # YAML marks a value that is wrapped with ">" or "|".
    return re.sub(rf"^[>|]-? |\n *+(?!{BULLET})", " ", value).strip(", ")
