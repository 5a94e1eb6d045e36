"""Decisions and open threads, gathered from all three kinds of episode."""

from collections.abc import Iterable, Iterator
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


def of_latest_day(episodes: Iterable[Episode]) -> Iterator[Episode]:
    """From entries or save-states newest first, each source's. Only a session's last save-state stands."""
    latest_days: dict[tuple[str, str | None], date] = {}
    sessions = set()
    for episode in episodes:
        origin = episode.source, episode.project
        if latest_days.get(origin, episode.day) != episode.day:
            continue
        if episode.session_id is None or episode.kind == "entry" or episode.session_id not in sessions:
            yield episode
        if tells_where_work_stands(episode):
            latest_days[origin] = episode.day
            sessions.add(episode.session_id)


def tells_where_work_stands(episode: Episode) -> bool:
    """One that holds only threads, tags, figures or a save-state's decisions replaces no other."""
    if episode.kind == "entry":
        return any(episode.body.get(name) for name in CATEGORIES if name != "openThreads")
    asides = ("tags", "metrics", "decisions")
    return any(texts_in([episode.body.get(name) for name in FIELDS["save_state"] if name not in asides]))


def open_threads(entries: Iterable[Episode]) -> list[Thread]:
    threads: dict[str, Thread] = {}
    for entry in of_latest_day(entries):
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
        listed = decisions_listed(written) if isinstance(written, str) else written
        for decision in map(decision_body, listed):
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
