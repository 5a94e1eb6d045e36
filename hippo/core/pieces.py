"""The pieces of an episode that can be recalled one by one."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from uuid import uuid5

from hippo import limits
from hippo.core.shapes import CATEGORIES, OVERTAKEN, UNPLACED, body_of
from hippo.phrases.outline import decisions_listed
from hippo.store.episodes import Episode, Fields, Kind
from hippo.store.records import NewMemory
from hippo.text import shorten

# Recall knows by this a diary that another tool wrote unasked.
AUTOMATIC = "Diary (automatic): "
DECIDED = "Decided: "
DIARY_LISTS = {"tasks_completed": "Done", "decisions": "Decided", "open_items": "Open"}
_DIARY_LINES = DIARY_LISTS | {"notes_to_future_claude": "For the next session"}
_DIARY_LABEL = re.compile(rf"^[ \t]*({'|'.join(_DIARY_LINES.values())}):", re.MULTILINE)
# As a briefing or a recollection shows a diary, and so as its correction may begin.
_DIARY_TITLE = re.compile(r"^\s*Diary(?: \(automatic\))?: ")


@dataclass(frozen=True, slots=True)
class Piece:
    """Part of an episode that makes sense alone."""

    field: str
    text: str


def decision_text(decision: Fields) -> str:
    """What, because of what, and over which alternative."""
    parts = [decision["decision"]]
    if decision["rationale"]:
        parts.append(f"because: {decision['rationale']}")
    if decision["alternatives"]:
        parts.append(f"over: {' / '.join(decision['alternatives'])}")
    weights = [f"{name}: {decision[name]}" for name in ("reversibility", "confidence") if decision[name]]
    return "; ".join(filter(None, parts)) + (f" ({', '.join(weights)})" if weights else "")


def diary_details(body: Fields) -> dict[str, str]:
    """The lines under the narrative, by field. What was open and no longer is has none."""
    done = body.get(OVERTAKEN)
    if isinstance(done, list):
        note = body["notes_to_future_claude"]
        body = body | {
            "open_items": [item for item in body["open_items"] if item not in done],
            "notes_to_future_claude": "" if note in done else note,
        }
    return {
        name: f"{label}: {'; '.join(body[name]) if name in DIARY_LISTS else body[name]}"
        for name, label in _DIARY_LINES.items()
        if body[name]
    }


def diary_text(body: Fields) -> str:
    return "\n".join([body["diary"], *diary_details(body).values()]).strip()


def decision_piece(decision: Fields | str) -> Piece:
    text = decision if isinstance(decision, str) else decision_text(decision)
    return Piece("decisions", DECIDED + text)


def pieces_of(kind: Kind, body: Fields) -> Iterator[Piece]:
    """Directives, anti-goals and wake lines are left out: they must lapse, not come back by cue."""
    decisions = body["decisions"]
    if kind == "diary":
        text = diary_text(body | {"decisions": []})
        yield Piece("diary", AUTOMATIC + text if text and body["auto_generated"] else text)
    elif kind == "entry":
        decisions = decisions_listed(decisions)
        for name, (_, label) in CATEGORIES.items():
            if name != "decisions" and body[name]:
                yield Piece(name, f"{label}: {body[name]}")
    else:
        tension = "{primary}\n{secondary}".format_map(body["zeigarnikTension"]).strip()
        for name, label, text in (
            ("zeigarnikTension", "Unfinished", tension),
            ("hotCache", "Working on", body["hotCache"]),
            ("truthStatus", "Known true", body["truthStatus"]["knownTrue"]),
        ):
            if text:
                yield Piece(name, f"{label}: {text}")
    yield from map(decision_piece, decisions)
    if isinstance(body.get(UNPLACED), str):
        yield Piece(UNPLACED, body[UNPLACED])


def recallable_text(piece: Piece) -> str:
    return shorten(piece.text, limits.MEMORY_CHARACTERS)


def recallable_rows(episode: Episode) -> list[NewMemory]:
    """A row's uid follows from its text, so an edit elsewhere in the episode leaves the row alone."""
    body = body_of(episode.kind, episode.body)
    return [
        NewMemory(
            text,
            created_at=episode.created_at,
            project=episode.project,
            tags=body["topics" if episode.kind == "diary" else "tags"],
            source=episode.kind,
            session_id=episode.session_id,
            episode_id=episode.id,
            uid=uuid5(episode.uid, text),
        )
        for text in dict.fromkeys(map(recallable_text, pieces_of(episode.kind, body)))
        if text
    ]


def with_piece_corrected(kind: Kind, body: Fields, old: str, new: str) -> Fields | None:
    """The fields that make the piece `old` say `new`, with or without its label. None if there is no such."""
    field = next((piece.field for piece in pieces_of(kind, body) if piece.text == old), None)
    words = new.strip().removeprefix(f"{old.partition(': ')[0]}: ")
    match field:
        case "diary":
            # A line that the correction leaves out stays: a briefing may have had no room to show it.
            story, *rest = _DIARY_LABEL.split(_DIARY_TITLE.sub("", new))
            given = dict(zip(rest[::2], rest[1::2], strict=True))
            return {"diary": story} | {
                name: given[label].split("; ") if name in DIARY_LISTS else given[label]
                for name, label in _DIARY_LINES.items()
                if label in given
            }
        case "decisions":
            listed = decisions_listed(body[field]) if kind == "entry" else body[field]
            listed = [_reworded(item, words) if decision_piece(item).text == old else item for item in listed]
            return {field: [f"- {item}" for item in listed] if kind == "entry" else listed}
        case "zeigarnikTension":
            primary, _, secondary = words.partition("\n")
            return {field: {"primary": primary, "secondary": secondary}}
        case "truthStatus":
            return {field: {"knownTrue": words}}
        case None:
            return None
    return {field: new if field == UNPLACED else words}


def _reworded(decision: Fields | str, words: str) -> Fields | str:
    if isinstance(decision, str):
        return words
    reasons = decision_text(decision).removeprefix(decision["decision"])
    if words.endswith(reasons):
        return decision | {"decision": words.removesuffix(reasons)}
    return {"decision": words, "date": decision["date"], "workstream": decision["workstream"]}
