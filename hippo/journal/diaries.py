"""Find the diary in a reply, or in the summary that compaction makes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hippo.journal import markers
from hippo.journal.markers import Labels
from hippo.journal.prompts import DIARY_FORM
from hippo.journal.shapes import diary_body
from hippo.store.episodes import Fields, texts_in

_END = "\nEND DIARY\n"
_ENDING = Labels([("end", "end (?:of )?(?:hippo )?diary")])
_OPENING = Labels([("marker", "hippo diary"), ("heading", "(?:session )?diary(?: entry)?")])
_FIELDS = Labels(
    [
        ("tasks_completed", "(?:tasks )?completed|done"),
        ("decisions", "(?:key )?decisions|decided"),
        ("open_items", "(?:still )?open(?: items)?"),
        ("notes_to_future_claude", "(?:notes? )?(?:(?:to|for) )?(?:the )?(?:next session|future claude)"),
    ]
)
_DIARY_TAG = re.compile(r"<(/?)diary>", re.IGNORECASE)
_SUMMARY_TAG = re.compile(r"</(?:summary|analysis)>")
_NEXT_SECTION = re.compile(r"#{1,6} |\d{1,2}\. [^:]{1,60}:\**\s*$")
_NOTHING = re.compile(r"\W{0,5}(?:none|nothing|n/a)\W{0,5}", re.IGNORECASE)
_HINTS = markers.hints_in(DIARY_FORM)


def diaries_in(text: str, *, asked_for: bool = False) -> list[Fields]:
    """Each diary between Hippo's markers. Where one was `asked_for`, a "Diary" heading or tag will do."""
    text = _SUMMARY_TAG.sub(_END, text)
    found = list(_diaries(text, loosely=False))
    if asked_for and not found:
        return list(
            _diaries(_DIARY_TAG.sub(lambda tag: _END if tag[1] else "\nDiary:\n", text), loosely=True)
        )
    return found


def summary_proper(text: str) -> str:
    """Without the model's notes to itself and the tags around the summary."""
    before, _, after = text.rpartition("</analysis>")
    return (after.strip() or before).replace("<summary>", "").replace("</summary>", "").strip()


def _diaries(text: str, *, loosely: bool) -> Iterator[Fields]:
    taken: list[str] | None = None
    opening = ""
    for line in markers.lines_of(text + _END):
        first_words = _opened_by(line, loosely=loosely)
        is_end = (end := _ENDING.heading(line)) and end.is_set_off
        moves_on = loosely and _NEXT_SECTION.match(line) and not _FIELDS.heading(line)
        if taken is not None and (first_words is not None or is_end or moves_on):
            body = _body(markers.unquoted(taken, opening))
            if not all(map(markers.is_placeholder, texts_in(body))):
                yield body
            taken = None
        if first_words is not None:
            opening, taken = line, [first_words]
        elif taken is not None:
            taken.append(line)


def _opened_by(line: str, *, loosely: bool) -> str | None:
    """What follows the opening marker on this line, or None if it is no such marker."""
    heading = _OPENING.heading(line)
    if heading is None or not heading.is_set_off or heading.is_bulleted:
        return None
    words = heading.rest if any(map(str.isalpha, heading.rest)) else ""
    is_marker = heading.name == "marker" and (heading.label.isupper() or "--" in heading.lead) and not words
    return words if is_marker or loosely else None


def _body(lines: list[str]) -> Fields:
    fields: dict[str, list[str]] = defaultdict(list)
    name = "diary"
    for line in lines:
        heading = _FIELDS.heading(line)
        # "Done." is a sentence of the story.
        if heading and heading.is_set_off and not heading.is_bulleted and heading.rest not in (".", "!"):
            name, line = heading.name, heading.rest
        if not markers.is_hint(line, _HINTS) and not (name != "diary" and _NOTHING.fullmatch(line)):
            fields[name].append(line)
    return diary_body({name: "\n".join(markers.without_wrapping(it)) for name, it in fields.items()})
