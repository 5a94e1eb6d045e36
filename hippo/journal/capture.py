"""The /hibernate capture, read as models write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from functools import reduce
from itertools import pairwise, starmap

from hippo.core import shapes
from hippo.core.episode_saving import Capture
from hippo.core.shapes import body_of, is_blank, number
from hippo.errors import InvalidError
from hippo.journal import capture_headings as headings
from hippo.journal import markers
from hippo.journal.capture_headings import NOWHERE, PARTS, Marker, Target, frame_heading, marker_of
from hippo.journal.decision_blocks import parse_decisions
from hippo.journal.markers import LITERAL, Heading
from hippo.journal.prompts import CAPTURE_FORM
from hippo.phrases.days import day_meant
from hippo.phrases.fences import fenced_lines
from hippo.store.episodes import Fields, joined, texts_in

CAPTURE_CHARACTERS = 200_000
CAPTURE_LINES = 5_000

_SENTENCE_GOES_ON = re.compile(r"(?:of|is|are|was|were|has|and|or)\b|[,;]")
_DECIMAL_COMMA = re.compile(r"(?<=\d),(?=\d\d?\b)")
_NO_NUMBER = re.compile(r"(?:n/?a|none|null|unknown)?\W*", re.IGNORECASE)
_OPENING = re.compile(
    r"^[^\w\n]{0,12}(?:(?:elle['’]s )?session capture|journal entry|kinetic save.state)[^\w\n]{0,12}$",
    re.IGNORECASE | re.MULTILINE,
)
_HINTS = markers.hints_in(CAPTURE_FORM)


class TooLongError(InvalidError):
    pass


def opens_a_capture(text: str) -> bool:
    """For a text too long to parse: whether it has a capture's opening marker, or that of a part."""
    return bool(_OPENING.search(text))


def parse_capture(text: str, *, is_overheard: bool = False, today: date | None = None) -> Capture:
    """Chatter outside the frame is ignored.

    In a reply that `is_overheard`, rather than handed over as a capture, one in source code is a sample.
    A score that is off the scale is refused, or in such a reply kept as text.
    A decision's date is settled as of `today`, which is this machine's unless given.
    """
    pasted = markers.lines_of(text[:CAPTURE_CHARACTERS])
    if len(text) > CAPTURE_CHARACTERS or len(pasted) > CAPTURE_LINES:
        raise TooLongError(
            f"A capture has at most {CAPTURE_CHARACTERS:,} characters in {CAPTURE_LINES:,} lines. "
            "Paste only the capture."
        )
    if is_overheard:
        pasted = _with_samples_as_text(pasted)
    found = list(filter(None, starmap(_read, _framed(pasted))))
    if not found:
        raise InvalidError(
            "There is no capture in that text. Paste Claude's whole answer to /hibernate, "
            "with its [JOURNAL ENTRY] or [KINETIC SAVE-STATE]."
        )
    filled = [one for place, one in enumerate(found) if _is_filled_in(one) and one not in found[:place]]
    if not filled:
        raise InvalidError("That capture is only the blank template. Paste Claude's answer to it.")
    for capture in filled:
        if capture.save_state:
            _settle(capture.save_state, capture.unplaced, today or date.today(), is_overheard)  # noqa: DTZ011
    return Capture(
        reduce(joined, (one.entry for one in filled)),
        reduce(joined, (one.save_state for one in filled)),
        [text for one in filled for text in one.unplaced],
        any(one.is_unmistakable for one in filled),
        tuple(filled) if len(filled) > 1 else (),
    )


def _settle(state: Fields, unplaced: list[str], today: date, is_overheard: bool) -> None:
    for decision in state["decisions"]:
        decision["date"] = str(day_meant(decision["date"], today) or decision["date"])
    metrics = state["metrics"]
    for name in shapes.SCORES:
        if is_overheard and metrics[name] is not None and not shapes.is_on_the_scale(metrics[name]):
            unplaced.append(f"{PARTS['metrics'][name]}: {metrics[name]}")
            metrics[name] = None
    state["metrics"] = shapes.with_scores_read(metrics, {})


def _with_samples_as_text(lines: list[str]) -> list[str]:
    def has_marker(line: str) -> bool:
        marker = marker_of(line, "")
        return bool(frame_heading(line) or (marker and marker.certainty == headings.MARKED))

    code = fenced_lines(lines, source_only=True)
    samples = {place for block in code if any(has_marker(lines[at]) for at in block) for place in block}
    return [LITERAL + line if place in samples else line for place, line in enumerate(lines)]


def _framed(lines: list[str]) -> Iterator[tuple[list[str], bool]]:
    """Each capture's lines. Without an opening marker a capture begins where the text does."""
    start, is_open = 0, False
    for place, line in enumerate(lines):
        heading = frame_heading(line)
        if heading and heading.name in ("start", "end"):
            yield lines[start:place], is_open
            start, is_open = place + 1, heading.name == "start"
    yield lines[start:], is_open


def _read(lines: list[str], is_framed: bool) -> Capture | None:
    first = next((line for line in lines if frame_heading(line) or marker_of(line, "")), "")
    lines = markers.unquoted(lines, first)
    found = headings.markers_in(lines)
    marked = [marker for marker in found.values() if marker.certainty == headings.MARKED]
    if not (is_framed or marked or len(found) > 1):
        return None
    signs = is_framed + sum(marker.target != NOWHERE or marker.heading.label.isupper() for marker in marked)
    bodies: dict[str, Fields] = {"entry": {}, "save_state": {}}
    unplaced: list[str] = []
    for target, written in _fields(lines, found).items():
        text = "\n".join(line.removeprefix(LITERAL) for line in written).strip()
        match target:
            case ("save_state", "decisions"):
                bodies["save_state"]["decisions"], strays = parse_decisions(written)
                unplaced += strays
            case ("save_state", "metrics", name):
                value, strays = _metric(name, text)
                bodies["save_state"].setdefault("metrics", {})[name] = value
                unplaced += strays
            case (kind, section, name):
                bodies[kind].setdefault(section, {})[name] = text
            case (kind, name):
                bodies[kind][name] = text
            case _:
                unplaced += [text] if text else []
    entry, state = body_of("entry", bodies["entry"]), body_of("save_state", bodies["save_state"])
    state["decisions"] = [one for one in state["decisions"] if one["decision"] not in _HINTS]
    if is_blank("entry", entry) and not state["tags"]:
        state["tags"] = entry["tags"]
    elif is_blank("save_state", state) and not entry["tags"]:
        entry["tags"] = state["tags"]
    return Capture(
        None if is_blank("entry", entry) else entry,
        None if is_blank("save_state", state) else state,
        unplaced,
        is_unmistakable=signs > 1 or len(found) >= len(shapes.CATEGORIES),
    )


def _fields(lines: list[str], found: dict[int, Marker]) -> dict[Target, list[str]]:
    runs: list[tuple[Target, list[str]]] = [(NOWHERE, [])]
    kind, section = "entry", ""
    bare = _bare_labels(lines, found)
    for place, line in enumerate(lines):
        marker, tags = found.get(place), _tags_label(line)
        if marker:
            target, line = marker.target, marker.heading.rest
            kind = marker.heading.name if target == NOWHERE else target[0]
            section = target[1] if target[0] == "save_state" and target[1] in PARTS else ""
            runs.append((_without_a_part(section) if section else target, []))
        elif headings.STRANGE_SECTION.match(line):
            section = ""
            runs.append((NOWHERE, []))
        elif tags:
            runs.append(((kind, "tags"), []))
            line = tags.rest
        elif not line.strip() and (section == "metrics" or runs[-1][0][-1] == "tags") and any(runs[-1][1]):
            runs.append((NOWHERE, []))
        is_divisible = section and not line.startswith(LITERAL)
        for order, piece in enumerate(headings.PART_ON_SAME_LINE.split(line) if is_divisible else [line]):
            part = headings.PART_LABELS[section].heading(piece) if is_divisible else None
            if part and (_is_plainly_a_part(part) or section == "metrics" or (place in bare and not order)):
                runs.append((("save_state", section, part.name), []))
                piece = part.rest
            if piece or runs[-1][1]:
                runs[-1][1].append(piece)
    fields: dict[Target, list[str]] = defaultdict(list)
    for target, run in runs:
        fields[target] += [
            line for line in markers.without_wrapping(run) if not markers.is_hint(line, _HINTS)
        ]
    return {target: written for target, written in fields.items() if written}


def _is_plainly_a_part(heading: Heading) -> bool:
    return heading.is_set_off or heading.label.isupper()


def _bare_labels(lines: list[str], found: dict[int, Marker]) -> set[int]:
    """The lines that open with a part's label and no colon. One counts if the part has no better label."""
    bare: dict[tuple[int, str], int] = {}
    for start, end in pairwise([*found, len(lines)]):
        kind, section = found[start].target[0], found[start].target[-1]
        if kind != "save_state" or section not in PARTS:
            continue
        written = [found[start].heading.rest, *lines[start + 1 : end]]
        heading = headings.PART_LABELS[section].heading
        pieces = (piece for line in written for piece in headings.PART_ON_SAME_LINE.split(line))
        plain = {part.name for part in map(heading, pieces) if part and _is_plainly_a_part(part)}
        for place in range(start + 1, end):
            part = heading(lines[place])
            if part is None or part.name in plain or _SENTENCE_GOES_ON.match(part.rest):
                continue
            # Among labels with colons, "Unknown users get in" is a sentence.
            if part.label == PARTS[section][part.name] or not plain:
                bare.setdefault((start, part.name), place)
    return set(bare.values())


def _tags_label(line: str) -> Heading | None:
    heading = None if line.startswith(LITERAL) else headings.TAG_LABELS.heading(line)
    if heading and heading.is_set_off and not heading.is_bulleted and not heading.lead[:1].isspace():
        return heading
    return None


def _without_a_part(section: str) -> Target:
    """Where a section's text goes when it has no labels, as in v2.1."""
    if section == "metrics":
        return NOWHERE
    [name] = [name for name, text in body_of("save_state", {section: "?"})[section].items() if text]
    return "save_state", section, name


def _metric(name: str, text: str) -> tuple[object, list[str]]:
    """The number, and the text if it says more than that."""
    bare = _DECIMAL_COMMA.sub(".", text.replace("*", "").strip(" ,;|."))
    value = number(bare)
    if isinstance(value, int | float):
        return value, []
    value = number(bare, leading=True)
    strays = [] if _NO_NUMBER.fullmatch(bare) else [f"{PARTS['metrics'][name]}: {text}"]
    return (value if isinstance(value, int | float) else None), strays


def _is_filled_in(capture: Capture) -> bool:
    state = capture.save_state or {}
    # A template spells out the choices for a decision's other fields, so only the decision itself tells.
    decided = [one["decision"] for one in state.get("decisions", ())]
    written = [(capture.entry or {}) | {"tags": []}, state | {"decisions": decided, "tags": []}]
    return not all(map(markers.is_placeholder, texts_in(written)))
