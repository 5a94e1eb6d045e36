"""Find the diary in a reply, or in the summary that compaction makes."""

import re
from collections import defaultdict
from collections.abc import Iterator

from hippo.journal import markers
from hippo.journal.markers import Labels
from hippo.journal.prompts import DIARY_FORM
from hippo.journal.shapes import diary_body
from hippo.store.episodes import Fields, texts_in

_FRAME = Labels([("end", "end (?:of )?(?:hippo )?diary"), ("start", "hippo diary")])
_LOOSE_START = Labels([("start", "(?:session )?diary(?: entry)?")])
_FIELDS = Labels(
    [
        ("tasks_completed", "(?:tasks )?completed|done"),
        ("decisions", "(?:key )?decisions|decided"),
        ("open_items", "(?:still )?open(?: items)?"),
        ("notes_to_future_claude", "(?:notes? )?(?:(?:to|for) )?(?:the )?(?:next session|future claude)"),
    ]
)
_DIARY_TAG = re.compile(r"<(/?)diary>", re.IGNORECASE)
_SUMMARY_TAG = re.compile(r"\s*</?(?:summary|analysis)>\s*")
_NEXT_SECTION = re.compile(r"#{1,6} |\d{1,2}\. [^:]{1,60}:\**\s*$")
_NOTHING = re.compile(r"\W{0,5}(?:none|nothing|n/a)\W{0,5}", re.IGNORECASE)
_HINTS = markers.hints_in(DIARY_FORM)


def diaries_in(text: str, *, asked_for: bool = False) -> list[Fields]:
    """Each diary between Hippo's markers. Where one was `asked_for`, a "Diary" heading or tag will do."""
    found = list(_diaries(markers.lines_of(text), _FRAME))
    if asked_for and not found:
        text = _DIARY_TAG.sub(lambda tag: "\nEND DIARY\n" if tag[1] else "\nDiary:\n", text)
        return list(_diaries(markers.lines_of(text), _LOOSE_START))
    return found


def summary_proper(text: str) -> str:
    """Without the model's notes to itself and the tags around the summary."""
    before, _, after = text.rpartition("</analysis>")
    return (after.strip() or before).replace("<summary>", "").replace("</summary>", "").strip()


def _diaries(lines: list[str], starts: Labels) -> Iterator[Fields]:
    taken: list[str] | None = None
    opening = ""
    for line in [*lines, "END DIARY"]:
        start, frame = starts.heading(line), _FRAME.heading(line)
        is_start = start and start.name == "start" and start.is_set_off and not start.is_bulleted
        is_start = is_start and (
            starts is _LOOSE_START or not any(map(str.isalpha, start.rest if start else ""))
        )
        is_end = (frame and frame.name == "end" and frame.is_set_off) or _SUMMARY_TAG.fullmatch(line)
        moves_on = starts is _LOOSE_START and _NEXT_SECTION.match(line) and not _FIELDS.heading(line)
        if taken is not None and (is_start or is_end or moves_on):
            body = _body(markers.unquoted(taken, opening))
            if not all(map(markers.is_placeholder, texts_in(body))):
                yield body
            taken = None
        if start and is_start:
            opening, taken = line, [start.rest] if any(map(str.isalpha, start.rest)) else []
        elif taken is not None:
            taken.append(line)


def _body(lines: list[str]) -> Fields:
    fields: dict[str, list[str]] = defaultdict(list)
    name = "diary"
    for line in lines:
        if (heading := _FIELDS.heading(line)) and heading.is_set_off and not heading.is_bulleted:
            is_a_word_of_the_story = "." in line[len(heading.lead) :][: len(heading.label) + 1]
            if not is_a_word_of_the_story:
                name, line = heading.name, heading.rest
        if not markers.is_hint(line, _HINTS) and not (name != "diary" and _NOTHING.fullmatch(line)):
            fields[name].append(line)
    return diary_body({name: "\n".join(markers.without_wrapping(it)) for name, it in fields.items()})
