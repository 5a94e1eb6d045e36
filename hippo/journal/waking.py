"""The briefing at session start: what matters most, fitted into one budget."""

from collections import Counter
from dataclasses import replace
from datetime import date

from hippo import frame
from hippo.journal import prompts
from hippo.journal.briefing import Item, Section, framed, items_in
from hippo.journal.briefing_material import BriefingOptions, Standing, only
from hippo.journal.rules import Briefed, rules_within
from hippo.journal.workstreams import tells_where_work_stands
from hippo.store.episodes import Episode
from hippo.store.followed import MEMORY_FILE

# Sizes in characters. A glimpse is a sentence or two, and less than LEAST says nothing.
LEAST = 80
GLIMPSE = 200
PARAGRAPH = 500
FIRST_FEW = 4
RULES_SHARE = 0.5
PINNED_SHARE = 0.35
STATE_SHARE = 0.25

_WRAPPING = frame.OVERHEAD + len(frame.directive("")) + 1


def waking(standing: Standing, options: BriefingOptions) -> Briefed:
    zone = standing.now.tzinfo
    # The agent has just given Claude the index of these itself.
    in_force = only(standing.rules, lambda rule: rule.source != MEMORY_FILE)
    rules = rules_within(in_force, int(options.budget * RULES_SHARE), zone, standing.place)
    budget = options.budget - len(rules.text) - 1
    primer = prompts.PRIMER if budget >= 2 * len(prompts.PRIMER) else prompts.SHORT_PRIMER
    pinned = [replace(entry, body=entry.body[: 2 * options.budget]) for entry in standing.pinned]
    entries = _own_latest(list(filter(tells_where_work_stands, standing.entries)))
    told = replace(standing, pinned=pinned, save_states=_own_latest(standing.save_states))
    items = list(items_in(told, entries, options.diary_characters))
    unread_todos = standing.todos.total - len(standing.todos.items)
    room = budget - len(primer) - _WRAPPING - 1
    _fit(items, room)
    if _omissions(items, unread_todos):
        for item in items:
            item.shown = ""
        # With nothing shown the counts are at their longest.
        _fit(items, room - len(_omissions(items, unread_todos)) - len(" Some are cut short.") - 1)
    text = "\n".join(framed(items, _omissions(items, unread_todos), primer))
    # The rules also get whatever room the rest has left.
    rules = rules_within(in_force, options.budget - len(text) - 1, zone, standing.place)
    keys = tuple(key for item in items if item.shown for key in item.keys)
    return replace(rules, text=f"{rules.text}\n{text}".lstrip(), covers=rules.covers + keys)


def _fit(items: list[Item], room: int) -> None:
    """First a little of each kind, so that none crowds out the rest. Then more, in order of priority."""
    pinned, state, stopped, branches, journal, diaries, threads, todos = (
        [item for item in items if item.section is section] for section in Section
    )
    whole = room
    rounds = [
        (state[:2], PARAGRAPH, 0.3),
        (pinned, GLIMPSE, PINNED_SHARE),
        (state, GLIMPSE, STATE_SHARE),
        (stopped + diaries[:1], PARAGRAPH, 1),
        (todos[:FIRST_FEW], GLIMPSE, 0.12),
        (threads[:FIRST_FEW], GLIMPSE, 0.12),
        (pinned, whole, 1),
        (state, whole, 1),
        (stopped + diaries[:1] + branches, whole, 1),
        (threads[: 2 * FIRST_FEW] + todos[: 2 * FIRST_FEW], GLIMPSE, 1),
        (diaries, GLIMPSE, 1),
        (threads + todos + journal, GLIMPSE, 0.25),
        (diaries, whole, 1),
        (threads + todos + journal, whole, 1),
    ]
    for candidates, size, share in rounds:
        allowed = min(room, max(int(whole * share), GLIMPSE))
        for item in candidates:
            taken = _grow(item, size, allowed)
            room, allowed = room - taken, allowed - taken
            if item.section is Section.DIARY and item.shown != item.render(min(size, item.longest)):
                break  # An older diary never gets room that a newer one lacked.


def _grow(item: Item, size: int, room: int) -> int:
    """Show up to `size` characters of the item, and return how much of the room that took."""
    held = len(item.shown) + 1 if item.shown else 0
    size = min(size, item.longest, held + room)
    while size >= min(LEAST, item.longest):
        line = item.render(size)
        over = len(line) + 1 - held - room
        if over <= 0:
            item.shown = max(item.shown, line, key=len)
            return len(item.shown) + 1 - held
        size -= max(over // 2, 8)
    return 0


def _omissions(items: list[Item], unread_todos: int) -> str:
    missing = Counter(item.section.value for item in items if not item.shown)
    missing += Counter({Section.TODO.value: unread_todos})
    counts = ", ".join(f"{count} {one if count == 1 else many}" for (one, many), count in missing.items())
    is_cut = any(item.shown and item.shown != item.render(item.longest) for item in items)
    notes = [f"Left out for room: {counts}."] if counts else []
    if is_cut:
        notes.append("Some are cut short.")
    return " ".join([*notes, "`hippo wake` has more."]) if notes else ""


def _own_latest(episodes: list[Episode]) -> list[Episode]:
    """From the latest day that tells where work stands: the project's own, or else the global ones."""
    own = [episode for episode in episodes if episode.project] or episodes
    since = max((episode.day for episode in own if tells_where_work_stands(episode)), default=date.min)
    return [episode for episode in own if episode.day >= since]
