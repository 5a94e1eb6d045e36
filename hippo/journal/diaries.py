"""Find the diary in a reply, or in the summary that compaction makes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse

from hippo.core.likeness import adds_nothing, quotes, terms_in
from hippo.core.pieces import DIARY_LISTS
from hippo.core.shapes import OVERTAKEN, body_of
from hippo.hook_shims.common.redaction import warily
from hippo.journal import markers
from hippo.journal.capture import CAPTURE_CHARACTERS, opens_a_capture
from hippo.journal.markers import Labels
from hippo.journal.prompts import DIARY_FORM
from hippo.phrases.calendar import MONTH
from hippo.phrases.fences import fenced_lines
from hippo.recall.turns import sentences_in
from hippo.store import Store
from hippo.store.episodes import Fields, texts_in
from hippo.store.records import Scope

# After so many more requests, nobody can say that a diary's open items still are.
REQUESTS_THAT_OVERTAKE = 5
MOST_COMPARED = 100

_ENDING = Labels([("end", "(?:end (?:of )?(?:the )?(?:hippo )?diary|(?:hippo )?diary end)(?: entry)?")])
_OPENING = Labels(
    [
        ("marker", "(?:begin |start )?hippo(?:['’]s)? (?:session )?diary(?: entry)?"),
        ("heading", "(?:begin |start )?(?:session )?diary(?: entry)?"),
    ]
)
_FIELDS = Labels(
    [
        ("tasks_completed", "(?:tasks |work )?(?:completed|done|accomplished)(?: tasks| work| today)?"),
        ("decisions", "(?:key )?decisions(?: made| taken)?|decided"),
        (
            "open_items",
            "(?:still )?(?:open|unfinished|remaining)(?: items| questions| threads| issues| tasks| work)?",
        ),
        (
            "notes_to_future_claude",
            "(?:notes? )?(?:(?:to|for) )?(?:the |my )?"
            "(?:next (?:session|time|steps)|future (?:claude|self|me))",
        ),
    ]
)
_OTHER_HEADING = re.compile(r"#{1,6} .*|\*{0,2}[^\W\d]+(?: \w+){0,3}(?::\*{0,2}|\*\*:)")
_DIARY_TAG = re.compile(r"<(/?)diary>", re.IGNORECASE)
_WRAPPER = re.compile(r"(?:[^<\n]{0,200}[.:!]\n)?\s*<(analysis|summary)>")
_END_BEFORE_SUMMARY = re.compile(r"</analysis>(?=\s*<summary>)")
_TRIMMINGS = " \t-–—=─#*_:,|·"
_DATE_WORD = re.compile(rf"\b(?:{MONTH}(?= \d)|(?:\w{{3,6}}day|for|\d\d?(?:st|nd|rd|th))\b)", re.IGNORECASE)
_NEXT_SECTION = re.compile(r"#{1,6} |\d{1,2}\. [^:]{1,60}:\**\s*$")
_NOTHING = re.compile(r"\W{0,5}(?:none|nothing|n/a)\W{0,5}", re.IGNORECASE)
_NOT_DONE = re.compile(r"\b(?:not|still|remains?|later|next)\b|n['’]t\b|\?$", re.IGNORECASE)
_HINTS = markers.hints_in(DIARY_FORM)


@dataclass(frozen=True, slots=True)
class _Opening:
    line: str
    words: str
    """A title or the diary's first words."""
    is_sure: bool
    """Otherwise any reply might hold it, and only an end marker shows that it began a diary."""


def diaries_in(text: str, *, asked_for: bool = False) -> list[Fields]:
    """Each diary between Hippo's markers. Where one was `asked_for`, a "Diary" heading or tag will do."""
    if "diary" not in text.lower():
        return []
    found = _diaries(text, loosely=False)
    if asked_for and not found:
        text = _DIARY_TAG.sub(lambda tag: "\nEND DIARY\n" if tag[1] else "\nDiary:\n", text)
        return _diaries(text, loosely=True)
    return found


def has_form(reply: str) -> bool:
    """Whether it holds a diary or a capture."""
    return opens_a_capture(reply) or bool(diaries_in(reply[-CAPTURE_CHARACTERS:]))


def overtaken(diary: Fields, reply: str, requests_since: int) -> list[str]:
    """The open items that work since the diary has dealt with. The note to the next session goes with any."""
    known, note = diary.get(OVERTAKEN, []), diary["notes_to_future_claude"]
    items = [item for item in (*diary["open_items"], note) if item]
    if requests_since >= REQUESTS_THAT_OVERTAKE:
        return items
    done = terms_in(" ".join(filterfalse(_NOT_DONE.search, sentences_in(reply))))
    closed = [item for item in items if item in known or quotes(done, terms_in(item))]
    return [item for item in items if item in closed or (closed and item == note)]


def analysis_and_summary(text: str) -> tuple[str, str]:
    """The model's notes to itself, and the summary proper. Tags that wrap neither are part of the text."""
    analysis, opening = "", _WRAPPER.match(text)
    if opening and opening[1] == "analysis":
        text = text[opening.end() :]
        end = _END_BEFORE_SUMMARY.search(text) or re.search("</analysis>", text)
        if end:
            analysis, text = text[: end.start()], text[end.end() :]
        opening = _WRAPPER.match(text)
    if opening:
        text = text[opening.end() :]
    inside, tag, after = text.rpartition("</summary>")
    is_beside_a_break = inside.endswith("\n") or after.startswith("\n")
    if tag and (not after.strip() or (opening and is_beside_a_break)):
        text = f"{inside}\n{after}"
    # Nobody chose what a summary holds.
    return warily(analysis), warily(text.strip() or analysis.strip())


async def is_withdrawn(store: Store, scope: Scope, note: str) -> bool:
    """A summary retells the session's notes, even those that were since forgotten or corrected."""
    longest = max(re.findall(r"\w+", note), key=len, default="")
    stored = await store.memories.page(scope, "all", longest, limit=MOST_COMPARED, offset=0)
    return any(adds_nothing(note, old.text) for old in stored.items if not old.live)


def _diaries(text: str, *, loosely: bool) -> list[Fields]:
    stretches = _stretches(markers.lines_of(text), loosely=loosely)
    bodies = (_body(markers.unquoted([opening.words, *lines], opening.line)) for opening, lines in stretches)
    return [body for body in bodies if not all(map(markers.is_placeholder, texts_in(body)))]


def _stretches(lines: list[str], *, loosely: bool) -> Iterator[tuple[_Opening, list[str]]]:
    opening, start = None, 0
    for place, line in enumerate(_outside_code(lines)):
        end = _ENDING.heading(line)
        is_end = end is not None and (end.is_set_off or "--" in end.lead)
        new = None if is_end else _opened_by(line, loosely=loosely)
        moves_on = loosely and _NEXT_SECTION.match(line) and not _FIELDS.heading(line)
        if opening and (is_end or moves_on or (new and new.is_sure)):
            if is_end or opening.is_sure:
                yield opening, lines[start:place]
            opening = None
        if new and not opening:
            opening, start = new, place + 1
    if opening and opening.is_sure:
        yield opening, lines[start:]


def _outside_code(lines: list[str]) -> list[str]:
    """With blank lines in place of source code, in which nothing is a marker."""
    code = {place for block in fenced_lines(lines, source_only=True) for place in block}
    return ["" if place in code else line for place, line in enumerate(lines)]


def _opened_by(line: str, *, loosely: bool) -> _Opening | None:
    heading = _OPENING.heading(line)
    if heading is None or heading.is_bulleted:
        return None
    is_ruled = any(rule in heading.lead for rule in ("--", "==", "—", "─"))
    if not (heading.is_set_off or is_ruled or heading.is_emphasised):
        return None
    has_words = any(map(str.isalpha, _DATE_WORD.sub("", heading.rest)))
    is_title = is_ruled and line.rstrip("* ").endswith(tuple("-=—─"))
    words = heading.rest if has_words else ""
    if is_ruled:
        words = words.strip(_TRIMMINGS)
    stands_alone = not words and (is_ruled or heading.label.isupper())
    is_marker = heading.name == "marker" and (is_title or stands_alone)
    return _Opening(line, words, is_sure=is_marker or (loosely and (heading.is_set_off or not words)))


def _body(lines: list[str]) -> Fields:
    fields: dict[str, list[str]] = defaultdict(list)
    name = "diary"
    for line, prose in zip(lines, _outside_code(lines), strict=True):
        heading = _FIELDS.heading(prose)
        # "Done." is a sentence of the story.
        if heading and heading.is_set_off and not heading.is_bulleted and heading.rest not in (".", "!"):
            name, line = heading.name, heading.rest
        elif name in DIARY_LISTS and _OTHER_HEADING.fullmatch(prose) and any(fields[name][-2:]):
            name = "diary"  # What follows is no item of the list above.
        if not markers.is_hint(line, _HINTS) and not (name != "diary" and _NOTHING.fullmatch(line)):
            fields[name].append(line)
    return body_of("diary", {name: "\n".join(markers.without_wrapping(it)) for name, it in fields.items()})
