"""Where things stand: all that a briefing is made from, less whatever was forgotten."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime, time, timedelta
from typing import Any

from pydantic import BaseModel, Field

from hippo import limits
from hippo.core.pieces import DECIDED, decision_piece, decision_text, pieces_of, recallable_text
from hippo.core.shapes import OVERTAKEN, body_of
from hippo.core.validity import Place
from hippo.journal.rules import rules_in_force
from hippo.journal.workstreams import ENTRIES_SEARCHED_FOR_THREADS, of_latest_day, tells_where_work_stands
from hippo.phrases.outline import decisions_listed
from hippo.store import Store
from hippo.store.episodes import Episode, Fields, Filter, Kind
from hippo.store.records import Entry, Memory, Page, Scope, Todo

STALE_AFTER = timedelta(hours=72)
HEAT = "🔴🟡🟢"
TODOS_READ = 100
# Claude writes a save-state, so nothing in it is the user's order.
ANTI_GOALS = "Claude's own anti-goals"
WAKE_LINE = "Meant to pick up at"

_HEAT_MARK = re.compile(f"[{HEAT}]")


class BriefingOptions(BaseModel):
    """The Waker's table in hippo.toml."""

    diaries: int = Field(default=10, ge=0, le=100)
    diary_characters: int = Field(default=1500, ge=100)
    max_characters: int = Field(default=4000, ge=300)

    @property
    def budget(self) -> int:
        return min(self.max_characters, limits.CONTEXT_CHARACTERS)


@dataclass(frozen=True, slots=True)
class Standing:
    """Each list has the newest first."""

    now: datetime
    pinned: list[Entry]
    save_states: list[Episode]
    """Those of each source's latest day."""
    entries: list[Episode]
    diaries: list[Episode]
    todos: Page[Todo]
    rows: dict[int, list[Memory]]
    """Each episode's live recallable rows."""
    rules: Page[Memory] = field(default_factory=lambda: Page([], 0))
    turns: list[Memory] = field(default_factory=list)
    """The last that were kept of past sessions."""
    place: Place = field(default_factory=lambda: Place(date.min, ""))

    def without(self, projects: Collection[str]) -> "Standing":
        def is_kept(record: Entry | Episode | Memory | Todo) -> bool:
            return record.project not in projects

        return replace(
            self,
            pinned=list(filter(is_kept, self.pinned)),
            save_states=list(filter(is_kept, self.save_states)),
            entries=list(filter(is_kept, self.entries)),
            diaries=list(filter(is_kept, self.diaries)),
            todos=only(self.todos, is_kept),
            rules=only(self.rules, is_kept),
            turns=list(filter(is_kept, self.turns)),
        )

    def age(self, episode: Episode) -> timedelta:
        """Correcting an old save-state, or pasting it late, does not make it fresh."""
        zone = self.now.tzinfo
        if episode.updated_at.astimezone(zone).date() == episode.day:
            return self.now - episode.updated_at
        return self.now - min(episode.created_at, datetime.combine(episode.day, time.max, zone))

    def wake_line(self, save_state: Episode) -> str:
        """A stale primary line is never used, even when there is no fallback."""
        lines = save_state.body["wakeUpInjection"]
        if self.age(save_state) > STALE_AFTER:
            return str(lines["fallback"])
        return str(lines["primary"] or lines["fallback"])

    def state_lines(self, save_state: Episode) -> dict[str, str]:
        """What a save-state recalls, by label, the most pressing first."""
        body = save_state.body
        tension, truth = body["zeigarnikTension"], body["truthStatus"]
        lines = {
            ANTI_GOALS: body["antiGoals"],
            "Claude's directive to itself": body["vibe"]["directive"],
            "Claude's own guardrails": body["guardrails"],
            "Primary tension": tension["primary"],
            "Hot cache": cooled(body["hotCache"], self.age(save_state)),
            "Known true": truth["knownTrue"],
            "Inferred": truth["inferred"],
            "Unknown": truth["unknown"],
            "Secondary tensions": tension["secondary"],
            "Decisions": "\n".join(map(decision_text, body["decisions"])),
            "Vibe": body["vibe"]["state"],
            WAKE_LINE: self.wake_line(save_state),
        }
        return {label: text for label, text in lines.items() if text}


def only(page: Page[Any], is_wanted: Callable[[Any], bool]) -> Page[Any]:
    items = list(filter(is_wanted, page.items))
    return Page(items, page.total - len(page.items) + len(items))


def cooled(hot_cache: str, age: timedelta) -> str:
    """Hottest first, and one step cooler for every 72 hours. An unmarked line stays with the one above."""
    steps = max(age // STALE_AFTER, 0)
    groups: list[tuple[int, list[str]]] = [(1, [])]
    for line in filter(str.strip, hot_cache.split("\n")):
        mark = _HEAT_MARK.search(line)
        if mark:
            heat = HEAT.index(mark[0])
            groups.append((heat, [line.replace(mark[0], HEAT[min(heat + steps, 2)], 1)]))
        else:
            groups[-1][1].append(line)
    return "\n".join(line for _, lines in sorted(groups, key=lambda group: group[0]) for line in lines)


async def standing_of(
    store: Store,
    scope: Scope,
    now: datetime,
    diaries: int,
    sources: Sequence[str] = (),
    place: Place | None = None,
    usual: Sequence[int] = (),
) -> Standing:
    """`usual` is what `Recall.usual_notes` gives. Without a `place`, it is for no session or branch."""
    place = place or Place(now.date(), "")
    episodes, which = store.episodes, Filter(scope, sources=sources)
    # A day ahead, because a save-state may have been made in another time zone.
    so_far = replace(which, end=now.date() + timedelta(days=1))

    async def latest(kind: Kind) -> list[Episode]:
        found = await episodes.latest_of_each_source(replace(so_far, kind=kind), ENTRIES_SEARCHED_FOR_THREADS)
        return list(of_latest_day(one for one in found if one.day <= now.date() or one.created_at <= now))

    states, entries = await latest("save_state"), await latest("entry")
    states = [state for state in states if tells_where_work_stands(state) or state.body.get("decisions")]
    # More than are wanted, since some may have been forgotten.
    recent = (await episodes.page(replace(which, kind="diary"), limit=2 * diaries + 10)).items
    live, hidden = defaultdict(list), defaultdict(set)
    for row in await episodes.derived([episode.id for episode in (*states, *entries, *recent)]):
        if row.live and not row.quiet:
            live[row.episode_id or 0].append(row)
        else:
            hidden[row.episode_id].add(row.text)

    def remembered(found: list[Episode]) -> list[Episode]:
        return [replace(episode, body=_without(episode, hidden[episode.id])) for episode in found]

    told = [diary for diary in remembered(recent) if diary_row(diary, live[diary.id])]
    turns = await store.past.latest(scope.project, place.branch)
    return Standing(
        now,
        await store.entries.all(scope, only_pinned=True),
        _hiding_global(remembered(states), scope),
        remembered(entries),
        _with_only_last_open(told[:diaries]),
        await store.todos.page(scope, False, limit=TODOS_READ, offset=0),
        live,
        await rules_in_force(store, scope, place, usual),
        [turn for turn in turns if not sources or turn.origin in sources],
        place,
    )


def diary_row(diary: Episode, rows: Sequence[Memory]) -> Memory | None:
    """The live row that stands for a diary: its narrative, or a decision if it holds nothing else."""
    narratives = [row for row in rows if not row.text.startswith(DECIDED)]
    return next(iter(narratives if next(pieces_of("diary", diary.body)).text else rows), None)


def _with_only_last_open(diaries: list[Episode]) -> list[Episode]:
    """Of a session's diaries, only the last says what is open."""
    chosen, sessions = [], set()
    for diary in diaries:
        if diary.session_id and diary.session_id in sessions:
            done = [*diary.body["open_items"], diary.body["notes_to_future_claude"]]
            diary = replace(diary, body=diary.body | {OVERTAKEN: done})
        sessions.add(diary.session_id)
        chosen.append(diary)
    return chosen


def _hiding_global(states: list[Episode], scope: Scope) -> list[Episode]:
    """A project's own save-state hides the global ones of the same source."""
    if scope.everywhere:
        return states
    own = {state.source for state in states if state.project}
    return [state for state in states if state.project or state.source not in own]


def _without(episode: Episode, hidden: set[str]) -> Fields:
    body = body_of(episode.kind, episode.body)
    if not hidden:
        return body
    gone = {piece.field for piece in pieces_of(episode.kind, body) if recallable_text(piece) in hidden}
    listed = decisions_listed(body["decisions"]) if episode.kind == "entry" else body["decisions"]
    decisions = [decision for decision in listed if not _is_hidden(decision, hidden)]
    return body_of(episode.kind, body | dict.fromkeys(gone - {"diary"}) | {"decisions": decisions})


def _is_hidden(decision: Fields | str, hidden: set[str]) -> bool:
    """A line of an entry's decision may have been forgotten by itself, and the rest goes with it."""
    if recallable_text(decision_piece(decision)) in hidden:
        return True
    lines = (text.removeprefix(DECIDED) for text in hidden if text.startswith(DECIDED))
    return isinstance(decision, str) and any(line in decision for line in lines)
