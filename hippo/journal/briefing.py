"""What a briefing says, line by line. On demand all of it is given; `waking` fits it to a budget."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from enum import Enum
from functools import partial
from typing import Literal, TypeAlias

from hippo import frame, limits
from hippo.core.pieces import AUTOMATIC, diary_details, diary_text
from hippo.core.shapes import CATEGORIES
from hippo.journal import prompts
from hippo.journal.briefing_material import ANTI_GOALS, STALE_AFTER, WAKE_LINE, Standing, diary_row
from hippo.journal.rules import rules_within
from hippo.journal.workstreams import Thread, open_threads
from hippo.recall.last_word import within
from hippo.recall.turns import KeptTurn, kept_reply
from hippo.store.episodes import Episode, Fields
from hippo.store.records import Memory, Page, Todo
from hippo.text import shorten

Mode: TypeAlias = Literal["structured", "hot", "full"]
Render: TypeAlias = Callable[[int], str]

NOTHING_SAVED = "Nothing has been saved here yet."
NO_SAVE_STATE = "There is no save-state to resume from, so this is the journal instead."
# What a briefing that resumes nothing still tells of a save-state.
LASTING = ("Known true", "Inferred", "Unknown", ANTI_GOALS)
STOPPED_CHARACTERS = 1_500
OTHER_BRANCHES = 3
OTHER_BRANCH_AGE = timedelta(days=14)
OTHER_BRANCH_CHARACTERS = 200

_SENTENCE_END = re.compile(r"[.!?。！？][\"'”’)]?(?=\s)|(?=\n)")


class Section(Enum):
    """What its items are called, in the singular and the plural."""

    PINNED = "pinned fact", "pinned facts"
    STATE = "save-state field", "save-state fields"
    STOPPED = "note of where I stopped", "notes of where I stopped"
    BRANCH = "other branch", "other branches"
    JOURNAL = "journal field", "journal fields"
    DIARY = "diary", "diaries"
    THREAD = "open thread", "open threads"
    TODO = "todo", "todos"


@dataclass(slots=True, eq=False)
class Item:
    section: Section
    render: Render
    """Its line in the briefing, with the stored text cut to about that many characters."""
    longest: int
    keys: tuple[str, ...] = ()
    shown: str = ""


@dataclass(frozen=True, slots=True)
class Briefing:
    text: str
    sources: list[str]
    empty: bool


def briefing(
    standing: Standing, mode: Mode, labels: Mapping[str, str], diary_characters: int, *, for_chat: bool
) -> Briefing:
    resumes = mode != "structured" and bool(standing.save_states)
    if resumes and mode == "hot":
        standing = replace(standing, entries=[], diaries=[], turns=[], todos=Page([], 0))
    episodes = [*standing.save_states, *standing.entries, *standing.diaries]
    sources = list(dict.fromkeys(episode.source for episode in episodes))
    has_projects = len({episode.project for episode in episodes} - {None}) > 1

    def origin(record: Episode | Thread) -> str:
        label = f"[{labels.get(record.source, record.source)}] " if len(sources) > 1 else ""
        if has_projects and record.project:
            label += f"({record.project}) "
        return label

    def tells(label: str) -> bool:
        return label != WAKE_LINE if resumes else label in LASTING

    items = list(items_in(standing, standing.entries, diary_characters, origin, tells))
    for item in items:
        item.shown = item.render(item.longest)
    asked = []
    more = standing.todos.total - len(standing.todos.items)
    if more:
        asked.append(f"There are {more} more todos.")
    if resumes:
        asked += [prompts.HOT_RESUME, _opening(standing)]
    rules = rules_within(standing.rules, limits.CONTEXT_CHARACTERS, standing.now.tzinfo, standing.place).text
    parts = [part for part in (rules, *framed(items, *asked)) if part]
    is_empty = not parts
    if is_empty:
        parts.append(NOTHING_SAVED)
    elif mode == "hot" and not resumes:
        parts.insert(0, NO_SAVE_STATE)
    if for_chat:
        parts.append(prompts.HIBERNATE_PROMPT)
    return Briefing("\n\n".join(parts), sources, is_empty)


def framed(items: list[Item], *requests: str) -> list[str]:
    """What is recalled and then what is asked, each in its frame."""
    recalled = [item.shown for item in items if item.shown]
    parts = [frame.recollections(recalled)] if recalled else []
    if any(requests):
        parts.append(frame.directive("\n".join(filter(None, requests))))
    return parts


def items_in(
    standing: Standing,
    entries: list[Episode],
    diary_characters: int,
    origin: Callable[[Episode | Thread], str] = lambda _: "",
    tells: Callable[[str], bool] = bool,
) -> Iterator[Item]:
    """Of entries other than `entries` only threads are told. `tells` picks a save-state's fields."""
    today, zone = standing.now.date(), standing.now.tzinfo
    due = [todo for todo in standing.todos.items if todo.due and todo.due.astimezone(zone).date() <= today]
    yield from (_todo(todo, standing) for todo in due)
    for pinned in standing.pinned:
        yield _plain(Section.PINNED, f"Pinned, {pinned.name}", pinned.body, (pinned.key,))
    for state in standing.save_states:
        title = f"{origin(state)}Save-state ({_how_long_ago(state.day, today)}). "
        for label, text in standing.state_lines(state).items():
            if tells(label):
                yield _plain(Section.STATE, title + label, text, _keys_of(standing, state, label))
                title = ""
    yield from _where_work_stopped(standing)
    keys = tuple(key for entry in standing.entries for key in _keys_of(standing, entry, "Open Threads"))
    for thread in open_threads(standing.entries):
        yield _plain(Section.THREAD, f"{origin(thread)}Open thread ({thread.date})", thread.text, keys)
    yield from (_todo(todo, standing) for todo in standing.todos.items if todo not in due)
    for entry in entries:
        for name, (_, label) in CATEGORIES.items():
            if name != "openThreads" and entry.body[name]:
                title = f"{origin(entry)}Journal {entry.day}, {label}"
                yield _plain(Section.JOURNAL, title, entry.body[name], _keys_of(standing, entry, label))
    for diary in standing.diaries:
        row = diary_row(diary, standing.rows[diary.id])
        if row:
            render = _marked(standing, row, origin(diary), partial(_diary_excerpt, diary.body))
            yield Item(Section.DIARY, render, diary_characters, (row.key,))


def _where_work_stopped(standing: Standing) -> Iterator[Item]:
    """The last substantial reply on this branch and what followed it, and a line for each other branch."""
    endings: dict[str | None, Memory] = {}
    for turn in standing.turns:
        if turn.written_on not in endings and KeptTurn.of(turn.text).is_substantial:
            endings[turn.written_on] = turn
    own = (turn for branch, turn in endings.items() if standing.place.branch in (branch, None) or not branch)
    here = next(own, None)
    if here:
        since = standing.turns[standing.turns.index(here) :: -1]
        turns = [KeptTurn.of(turn.text) for turn in since if turn.session_id == here.session_id]
        del turns[1:-2]  # Of the short turns that followed, the last two say where it ended.
        label = f"Where I stopped, on branch {here.written_on}:" if here.written_on else "Where I stopped:"
        render = _marked(standing, here, f"{label}\n", partial(within, turns))
        yield Item(Section.STOPPED, render, STOPPED_CHARACTERS, (here.key,))
    others = [turn for branch, turn in endings.items() if branch and turn is not here]
    for turn in others[:OTHER_BRANCHES]:
        if standing.now - turn.created_at < OTHER_BRANCH_AGE:
            reply = partial(kept_reply, KeptTurn.of(turn.text).reply)
            render = _marked(standing, turn, f"On branch {turn.written_on}: ", reply)
            yield Item(Section.BRANCH, render, OTHER_BRANCH_CHARACTERS)


def _marked(standing: Standing, row: Memory, label: str, text: Render) -> Render:
    return lambda size: frame.marked(row.id, row.created_at, label + text(size), standing.now.tzinfo)


def _todo(todo: Todo, standing: Standing) -> Item:
    todo = todo.as_of(standing.now)
    label = f"Todo {todo.id}"
    if todo.due:
        label += f", due {todo.due.astimezone(standing.now.tzinfo):%Y-%m-%d %H:%M}"
    if todo.repeat:
        label += f", {todo.repeat}"
    if todo.due and todo.due <= standing.now:
        return _plain(Section.TODO, f"{label}, overdue", todo.text, (todo.key,))
    return _plain(Section.TODO, label, todo.text)


def _plain(section: Section, label: str, text: str, keys: tuple[str, ...] = ()) -> Item:
    def render(size: int) -> str:
        shown = _excerpt(text, size)
        return frame.line(f"{label}:\n{shown}" if "\n" in shown else f"{label}: {shown}")

    return Item(section, render, max(len(text), 1), keys)


def _excerpt(text: str, limit: int) -> str:
    """Like `shorten`, but it gives up more room to end on a whole sentence."""
    if len(text) <= limit:
        return text
    ends = [end.end() for end in _SENTENCE_END.finditer(text, limit // 8, limit - 1)]
    return f"{text[: ends[-1]].rstrip()} …" if ends else shorten(text, limit)


def _diary_excerpt(body: Fields, limit: int) -> str:
    """What is open and the note to the next session keep up to a third of the room."""
    title = AUTOMATIC if body["auto_generated"] else "Diary: "
    whole = diary_text(body)
    if len(whole) <= limit:
        return title + whole
    details = "\n".join(reversed(diary_details(body).values()))
    room = max(limit // 3, limit - len(body["diary"]) - 1)
    details = _excerpt(details, room) if room >= 100 or not body["diary"] else ""
    return title + f"{_excerpt(body['diary'], limit - len(details) - bool(details))}\n{details}".strip()


def _how_long_ago(day: date, today: date) -> str:
    days = (today - day).days
    if days < 0:
        return day.isoformat()
    return f"{day}, " + {0: "today", 1: "yesterday"}.get(days, f"{days} days ago")


def _keys_of(standing: Standing, episode: Episode, label: str) -> tuple[str, ...]:
    """The recallable rows that say the same as the line with this label."""
    opening = {
        "Decisions": "Decided",
        "Key Decisions": "Decided",
        "Hot cache": "Working on",
        "Primary tension": "Unfinished",
    }.get(label, label)
    return tuple(row.key for row in standing.rows[episode.id] if row.text.startswith(f"{opening}: "))


def _opening(standing: Standing) -> str:
    line = next(filter(None, map(standing.wake_line, standing.save_states)), "")
    if line:
        return frame.line(f"Open with this wake line, word for word: {line}")
    if standing.age(standing.save_states[0]) > STALE_AFTER:
        return "This state is more than 72 hours old. Open by asking whether it still holds."
    return "Open with the primary tension."
