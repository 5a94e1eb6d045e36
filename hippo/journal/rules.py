"""The rules that open a briefing: the user's as orders, and anyone else's as recollections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo

from hippo import frame
from hippo.core.note_lines import note_line
from hippo.core.validity import Place, is_in_instruction_file, objection
from hippo.loop.session import briefed
from hippo.phrases.prohibitions import forbidden_clauses, forbids_an_act
from hippo.recall.triggers import Watch
from hippo.store import Store
from hippo.store.records import Memory, Page, Scope
from hippo.text import shorten

READ = 600
MOST_USUAL = 8
RULE_CHARACTERS = 700
# Where room is short, a rule that its trigger will bring is cut to this.
BRIEF_CHARACTERS = 160
# The order in which they keep their places.
FORBIDS_AN_ACT, FORBIDS, FORBIDS_A_STYLE, HAS_NO_TRIGGER, COMES_AGAIN, COMES_IN_TIME = range(6)
_OF_STYLE = re.compile(r"(?:us|writ|add|put|leav|includ|nam|start|end|mix|nest)(?:e|t?ing)?\b", re.IGNORECASE)
# Prohibitions that name no act. The verb tells them from "out of the box" and "without more ado".
_KEEPS_OUT = re.compile(
    r"\b(?:(?:stay|keep) (?:\S+ ){0,4}(?:out of|away from)|leave (?:\S+ ){1,5}alone|(?:is|are) read-only)\b"
    r"|^nothing\b|\b(?:off[ -]limits|(?:must|should|may|shall) never)\b",
    re.IGNORECASE,
)
HEADING = (
    "The user has asked for these. Follow them unless told otherwise. Of two that clash, the newer holds."
)
LEFT_OUT = "Rules left out for room: {}. Hippo brings one up when it applies."
OVERFLOW = (
    "Your rules overflow the briefing: {} with no trigger did not fit. `hippo recall --kind rule` lists "
    "them all. Forget some, or give them a `When:`."
)


@dataclass(frozen=True, slots=True)
class Briefed:
    text: str
    covers: tuple[str, ...]
    """The keys of what it shows. A rule is not used up by that, and comes again at its trigger."""
    rules: list[Memory]
    overflow: str = ""
    """A line for the user, if a rule of theirs was left out that no trigger can bring."""


async def rules_in_force(store: Store, scope: Scope, place: Place, usual: Sequence[int] = ()) -> Page[Memory]:
    """The rules, and then the notes whose commands are run all the time, which would else come too late.

    `usual` is what `Recall.usual_notes` gives. What the agent reads in its instruction files is left out.
    """
    rules = await store.memories.rules(scope, READ)
    notes = await store.memories.usual(scope, usual, READ)
    ranks = {memory_id: rank for rank, memory_id in enumerate(usual)}

    def rank(note: Memory) -> int:
        has_broad_command = set(note.broad) & set(note.when.get("commands", ()))
        return ranks.get(note.id, len(ranks) if has_broad_command else len(ranks) + 1)

    def holds(note: Memory) -> bool:
        return not objection(note, place) and not is_in_instruction_file(note, place)

    notes = sorted((one for one in notes if rank(one) <= len(ranks) and holds(one)), key=rank)[:MOST_USUAL]
    items = sorted([*filter(holds, rules.items), *notes], key=rank)
    return Page(items, len(items) + rules.total - len(rules.items))


def rules_within(rules: Page[Memory], room: int, zone: tzinfo | None, place: Place) -> Briefed:
    """Of equals, those that stand last in `rules` give way first."""

    def line(note: Memory, characters: int) -> str:
        return note_line(note, place, zone, shorten(note.text, characters), labelled=not _is_order(note))

    lines = {note.id: line(note, RULE_CHARACTERS) for note in rules.items}
    unread = rules.total - len(rules.items)
    whole = _framed(rules.items, lines, unread)
    if len(whole) <= room:
        return Briefed(whole, tuple(briefed(note.key) for note in rules.items), rules.items)
    ranks = {note.id: _giving_way(note) for note in rules.items}
    fitting: list[Memory] = []
    length = 0
    for note in sorted(rules.items, key=lambda note: ranks[note.id]):
        if ranks[note.id][0] >= COMES_AGAIN:
            lines[note.id] = line(note, BRIEF_CHARACTERS)
        # The first test spares most rules the second, which counts the frames too.
        if length + len(lines[note.id]) < room and len(_framed([*fitting, note], lines, rules.total)) <= room:
            fitting.append(note)
            length += len(lines[note.id])
    ids = {note.id for note in fitting}
    left_out = [note for note in rules.items if note.id not in ids and note.kind == "rule"]
    lost = sum(_is_order(note) and not Watch.of(note, note.text).can_bring_it for note in left_out)
    text = _framed(fitting, lines, len(left_out) + unread) if fitting else ""
    return Briefed(
        text, tuple(briefed(note.key) for note in fitting), fitting, OVERFLOW.format(lost) if lost else ""
    )


def _is_order(note: Memory) -> bool:
    return note.kind == "rule" and note.is_users


def _framed(notes: Sequence[Memory], lines: dict[int, str], left_out: int) -> str:
    notes = sorted(notes, key=lambda note: (note.created_at, note.id), reverse=True)
    orders = [lines[note.id] for note in notes if _is_order(note)]
    others = [lines[note.id] for note in notes if not _is_order(note)]
    if left_out:
        (orders or others).append(LEFT_OUT.format(left_out))
    parts = [frame.rules(HEADING, orders)] if orders else []
    if others:
        parts.append(frame.recollections(others))
    return "\n".join(parts)


def _giving_way(note: Memory) -> tuple[int, bool, int]:
    """The highest gives way first."""
    words, watch = note.quote or note.text, Watch.of(note, note.text)
    clauses = forbidden_clauses(words) if note.is_users else ()
    if note.kind != "rule":
        group = COMES_AGAIN
    elif clauses and (forbids_an_act(words) or "before" in note.when):
        group = FORBIDS_AN_ACT
    elif clauses and all(map(_OF_STYLE.match, clauses)):
        group = FORBIDS_A_STYLE
    elif clauses or (note.is_users and _KEEPS_OUT.search(words)):
        group = FORBIDS
    elif not watch.can_bring_it:
        group = HAS_NO_TRIGGER
    elif not watch.is_stated or "commands" in watch.when:
        group = COMES_AGAIN
    else:
        group = COMES_IN_TIME  # A file is read before it is changed, but a command has already run.
    return group, not note.is_users, -note.repeats
