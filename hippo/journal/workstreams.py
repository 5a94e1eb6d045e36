"""Decisions and open threads, gathered from all three kinds of episode."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date

from hippo.core.shapes import CATEGORIES, FIELDS, decision_body
from hippo.phrases.days import day_meant
from hippo.phrases.outline import decisions_listed, outline, tasks_in
from hippo.store.entries import name_key
from hippo.store.episodes import Episode, Fields, texts_in

ENTRIES_SEARCHED_FOR_THREADS = 10


@dataclass(frozen=True, slots=True)
class Thread:
    text: str
    date: date
    source: str
    project: str | None


def standing_entries(entries: Iterable[Episode]) -> Iterator[Episode]:
    """From entries newest first, those of each source's latest day. Threads alone replace no other."""
    return _of_latest_day(entries, tells_of_its_day)


def standing_states(states: Iterable[Episode]) -> Iterator[Episode]:
    """The same for save-states. Of those that one session saved, only its last stands."""
    sessions = set()
    for state in _of_latest_day(states, tells_where_work_stands):
        if state.session_id is None or state.session_id not in sessions:
            yield state
        if tells_where_work_stands(state):
            sessions.add(state.session_id)


def _of_latest_day(episodes: Iterable[Episode], counts: Callable[[Episode], bool]) -> Iterator[Episode]:
    latest_days: dict[tuple[str, str | None], date] = {}
    for episode in episodes:
        origin = episode.source, episode.project
        if latest_days.get(origin, episode.day) == episode.day:
            yield episode
            if counts(episode):
                latest_days[origin] = episode.day


def tells_where_work_stands(state: Episode) -> bool:
    """Tags, figures or a decision alone do not."""
    asides = ("tags", "metrics", "decisions")
    return any(texts_in([state.body.get(name) for name in FIELDS["save_state"] if name not in asides]))


def tells_of_its_day(entry: Episode) -> bool:
    return any(entry.body.get(name) for name in CATEGORIES if name != "openThreads")


def open_threads(entries: Iterable[Episode]) -> list[Thread]:
    threads: dict[str, Thread] = {}
    for entry in standing_entries(entries):
        for text in tasks_in(outline(entry.body.get("openThreads", ""))):
            threads.setdefault(name_key(text), Thread(text, entry.day, entry.source, entry.project))
    return list(threads.values())


def decisions_in(
    rows: Iterable[Fields], workstream: str = "", reversibility: str = "", confidence: str = "", q: str = ""
) -> Iterator[Fields]:
    """A decision that names no workstream belongs to its episode's tags."""
    wanted, words = name_key(workstream), name_key(q).split()
    for row in rows:
        written, tags = row["decisions"], row["tags"] or []
        for decision in map(
            decision_body, decisions_listed(written) if isinstance(written, str) else written
        ):
            streams = [decision["workstream"]] if decision["workstream"] else tags
            if (
                (not wanted or wanted in map(name_key, streams))
                and decision["reversibility"].lower().startswith(reversibility)
                and decision["confidence"].lower().startswith(confidence)
                and all(word in name_key(" ".join(texts_in(decision))) for word in words)
            ):
                where = {name: row[name] for name in ("source", "project", "uid")}
                day = day_meant(decision["date"], row["day"]) if decision["date"] else row["day"]
                yield decision | where | {"date": day.isoformat() if day else decision["date"]}
