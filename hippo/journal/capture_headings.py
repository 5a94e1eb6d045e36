"""The headings of a capture: what each is called, and which lines are one."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

from hippo.core.shapes import CATEGORIES, UNPLACED
from hippo.journal.markers import LITERAL, Heading, Labels, qualified_by
from hippo.phrases.speech import is_list_item

PARTS = {
    "vibe": {"state": "State", "directive": "Directive"},
    "zeigarnikTension": {"primary": "Primary", "secondary": "Secondary"},
    "truthStatus": {"knownTrue": "KNOWN TRUE", "inferred": "INFERRED", "unknown": "UNKNOWN"},
    "wakeUpInjection": {"primary": "Primary", "fallback": "Fallback"},
    "metrics": {
        "tokenEstimate": "Token Estimate",
        "workstreamCount": "Workstreams",
        "shockScore": "Shock Score",
        "priorShockScore": "Prior Shock Score",
        "delta": "Delta",
    },
}

_FRAME = Labels(
    [
        ("end", "end (?:of )?(?:elle['’]?s )?(?:session )?capture"),
        ("start", r"(?:begin |\w{1,20}['’]s |elles )?session capture"),
        ("entry", "journal entry"),
        ("save_state", "(?:kinetic )?save state"),
    ]
)
_CATEGORIES = Labels(
    [
        ("highlights", "(?:key |session )?highlights" + qualified_by("today|of the (?:day|session)")),
        ("builds", "what (?:we|i|was) built" + qualified_by("today|this session") + "|builds"),
        ("decisions", "(?:key )?decisions" + qualified_by("made|taken|today")),
        ("openThreads", "open threads?" + qualified_by("remaining|(?:&|and) questions")),
        ("momentum", "momentum" + qualified_by("check|(?:&|and) direction")),
        ("personal", "life (?:&amp;|&|and|/) family|personal"),
        ("vibe", "vibe(?: check)?"),
    ]
)
_SECTIONS = Labels(
    [
        ("vibe", "vibe(?! check)"),
        ("hotCache", "(?:the )?hot cache"),
        ("zeigarnikTension", "(?:the )?zeigarnik(?: tensions?)?"),
        ("decisions", "decision objects|decisions" + qualified_by("made|taken|log")),
        ("guardrails", "guard rails"),
        ("antiGoals", "anti goals"),
        ("truthStatus", "truth status"),
        ("wakeUpInjection", "(?:the )?wake up injection"),
        ("metrics", "(?:session )?metrics"),
    ]
)
_OTHER_SPELLINGS = {
    **{
        name: name + qualified_by("tensions?|lines?|injection|message|prompt|opener")
        for name in ("primary", "secondary", "fallback")
    },
    "state": "(?:current |emotional )?state" + qualified_by("of mind"),
    "directive": "directives?" + qualified_by("for (?:the )?next session"),
    "knownTrue": "known(?: to be)?(?: true)?" + qualified_by("facts|truths"),
    "unknown": "unknowns?",
    "tokenEstimate": "token estimate|tokens",
    "workstreamCount": "workstreams|workstream count",
    "priorShockScore": "(?:prior|previous) shock(?: score)?",
}
PART_LABELS = {
    section: Labels((name, _OTHER_SPELLINGS.get(name, label)) for name, label in parts.items())
    for section, parts in PARTS.items()
}
_SYMBOLS_FOR_EMOJI = str.maketrans("❤⬆➡", "♥↑→")
TAG_LABELS = Labels([("tags", "(?:workstream )?tags")])
STRANGE_SECTION = re.compile(r"[#* ]{0,8}\[[A-Z][A-Z &/'-]{3,40}(?:\][* ]{0,3}(?::|$)|:\])")
PART_ON_SAME_LINE = re.compile(
    r"(?:(?<=[.!?;,])| [|/·—]) (?=\*{0,2}(?:Directive|Secondary|Fallback|INFERRED|UNKNOWN|Workstreams"
    r"|(?:Prior )?Shock Score|Delta)(?: [Tt]ensions?| [Ll]ine)?\*{0,2}:)"
)

# How surely a line is a heading rather than text that happens to begin with the same word.
_BULLETED, _PLAIN, _EMPHASISED, MARKED = range(4)
Target = tuple[str, ...]
NOWHERE: Target = (UNPLACED,)


@dataclass(frozen=True, slots=True)
class Marker:
    target: Target
    heading: Heading
    certainty: int


def frame_heading(line: str) -> Heading | None:
    heading = None if line.startswith(LITERAL) else _FRAME.heading(line)
    if heading is None or heading.is_bulleted:
        return None
    is_dressed = heading.is_emphasised or any(mark in heading.lead for mark in ("[", "--", "==", "—", "─"))
    if not any(map(str.isalnum, heading.rest)):
        return replace(heading, rest="")
    return heading if is_dressed and (heading.is_set_off or heading.label.isupper()) else None


def marker_of(line: str, part: str) -> Marker | None:
    """The category or section that this line could open. `part` settles the labels that both have."""
    if line.startswith(LITERAL):
        return None
    candidates = filter(None, [_category_in(line), _section_in(line)])
    return max(candidates, key=lambda one: (one.certainty, one.target[0] == (part or "entry")), default=None)


def _category_in(line: str) -> Marker | None:
    heading = _CATEGORIES.heading(line)
    if heading is None:
        return None
    has_symbol = CATEGORIES[heading.name][0] in heading.lead.translate(_SYMBOLS_FOR_EMOJI)
    if has_symbol and (heading.is_set_off or heading.label.istitle() or heading.label.isupper()):
        return Marker(("entry", heading.name), heading, MARKED)
    if heading.is_set_off and set(heading.lead).isdisjoint("→~🔴🟡🟢"):
        return Marker(("entry", heading.name), heading, _certainty(heading))
    return None


def _section_in(line: str) -> Marker | None:
    heading = _SECTIONS.heading(line)
    if not (heading and heading.is_set_off and set(heading.lead).isdisjoint("→~")):
        return None
    is_marked = "[" in heading.lead and not heading.rest.startswith("(") and "[ ]" not in heading.lead
    return Marker(("save_state", heading.name), heading, MARKED if is_marked else _certainty(heading))


def _certainty(heading: Heading) -> int:
    if heading.is_bulleted:
        return _BULLETED
    return _EMPHASISED if heading.is_emphasised else _PLAIN


def markers_in(lines: list[str]) -> dict[int, Marker]:
    """The lines that are headings. One loses to a surer heading for the same field."""
    frames = list(map(frame_heading, lines))
    declared = {frame.name for frame in frames if frame}
    found: dict[int, Marker] = {}
    seen: set[Target] = set()
    part = ""
    for place, (line, frame) in enumerate(zip(lines, frames, strict=True)):
        marker = marker_of(line, part)
        if frame:
            part, found[place] = frame.name, Marker(NOWHERE, frame, MARKED)
        elif marker:
            if marker.target in seen and marker.certainty < MARKED and "save_state" not in declared:
                marker = marker_of(line, "save_state") or marker
            kind = marker.target[0]
            is_astray = kind != part and (kind in declared or part == "save_state")
            if marker.certainty == MARKED or not is_astray:
                part, found[place] = kind, marker
                seen.add(marker.target)
    surest: dict[Target, int] = defaultdict(int)
    for marker in found.values():
        for key in (marker.target, marker.target[:1]):
            surest[key] = max(surest[key], marker.certainty)
    for place, marker in list(found.items()):
        is_doubtful = marker.certainty == _BULLETED and surest[marker.target[:1]] > _BULLETED
        is_item = is_doubtful and not _stands_out(marker.heading, lines[place - 1])
        if is_item or marker.certainty < surest[marker.target]:
            del found[place]
    return found


def _stands_out(bulleted: Heading, above: str) -> bool:
    """Among surer headings, a bullet is one only if it could hardly be an item of the field above."""
    is_apart = bulleted.is_emphasised and not (bulleted.rest and is_list_item(above))
    return not bulleted.lead[0].isspace() and (is_apart or " " in bulleted.label)
