"""The routes that look across the journal: calendar, timeline, workstreams, decisions and sources."""

import asyncio
from dataclasses import asdict, dataclass, replace
from itertools import islice
from typing import Annotated, Literal

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from hippo import limits
from hippo.core.shapes import record_of
from hippo.http.parameters import Body, Day, Hippo, Name, Paging, Seeing, Words
from hippo.journal import sources
from hippo.journal.workstreams import ENTRIES_SEARCHED_FOR_THREADS, Thread, decisions_in, open_threads
from hippo.store.episodes import Fields, Filter, Kind
from hippo.store.overviews import Activity, DayContent, Learnt, ShockScore, SourceCounts, Workstream
from hippo.store.records import Page

router = APIRouter()

DECISIONS_SHOWN = 100


def _lowered(word: object) -> object:
    return word.strip().lower() if isinstance(word, str) else word


class NewSource(Body):
    label: Name
    icon: Annotated[str, Field(max_length=16)] | None = None
    id: Annotated[str, Field(max_length=limits.NAME_CHARACTERS, pattern=r"^\w[\w.-]*$")] | None = None


@dataclass(frozen=True, slots=True)
class WorkstreamDetail:
    tag: str
    activity: list[Activity]
    decisions: list[Fields]
    open_threads: list[Thread]
    shock_scores: list[ShockScore]


@router.get("/lately")
async def lately(hippo: Hippo, scope: Seeing, window: Paging) -> Page[Learnt]:
    """The notes and entries that were last added or corrected."""
    page = await hippo.store.overviews.lately(scope, window.offset + window.limit)
    return Page(page.items[window.offset :], page.total)


@router.get("/journal")
async def calendar(
    hippo: Hippo, scope: Seeing, start: Day | None = None, end: Day | None = None
) -> Page[DayContent]:
    """Which days and sources have content."""
    return Page.of(await hippo.store.overviews.calendar(Filter(scope, start=start, end=end)))


@router.get("/timeline")
async def timeline(
    hippo: Hippo,
    scope: Seeing,
    window: Paging,
    q: Words = "",
    source: Words = "",
    tag: Words = "",
    kind: Kind | None = None,
    start: Day | None = None,
    end: Day | None = None,
) -> Page[Fields]:
    """Episodes that hold every word of `q`, the newest first."""
    chosen = await sources.sources_named(hippo.store, source)
    which = Filter(scope, kind, chosen, tag or None, q, start, end)
    page = await hippo.store.episodes.page(which, **asdict(window))
    return Page(list(map(record_of, page.items)), page.total)


@router.get("/workstreams")
async def list_workstreams(hippo: Hippo, scope: Seeing) -> Page[Workstream]:
    return Page.of(await hippo.store.overviews.workstreams(Filter(scope)))


@router.get("/workstreams/{tag:path}")
async def read_workstream(tag: str, hippo: Hippo, scope: Seeing) -> WorkstreamDetail:
    overviews, which = hippo.store.overviews, Filter(scope, tag=tag)
    entries, decided, activity, scores = await asyncio.gather(
        hippo.store.episodes.latest_of_each_source(
            replace(which, kind="entry"), ENTRIES_SEARCHED_FOR_THREADS
        ),
        overviews.decisions(which, 5 * DECISIONS_SHOWN),
        overviews.activity(which),
        overviews.shock_scores(which),
    )
    decisions = list(islice(decisions_in(decided, tag), DECISIONS_SHOWN))
    return WorkstreamDetail(tag, activity, decisions, open_threads(entries), scores)


@router.get("/shock-scores")
async def shock_scores(hippo: Hippo, scope: Seeing, tag: Words = "") -> Page[ShockScore]:
    return Page.of(await hippo.store.overviews.shock_scores(Filter(scope, tag=tag or None)))


@router.get("/decisions")
async def list_decisions(
    hippo: Hippo,
    scope: Seeing,
    window: Paging,
    workstream: Words = "",
    reversibility: Annotated[Literal["", "easy", "hard", "irreversible"], BeforeValidator(_lowered)] = "",
    confidence: Annotated[Literal["", "high", "medium", "low"], BeforeValidator(_lowered)] = "",
    q: Words = "",
) -> Page[Fields]:
    """From save-states, entries and diaries, the newest first."""
    kind: Kind | None = "save_state" if reversibility or confidence else None
    rows = await hippo.store.overviews.decisions(Filter(scope, kind, (), workstream or None, q))
    return window.of(list(decisions_in(rows, workstream, reversibility, confidence, q)))


@router.get("/sources")
async def list_sources(hippo: Hippo, scope: Seeing) -> Page[Fields]:
    """The built-in ones, the user's own, and any other that holds an episode."""
    counts = {source.id: source for source in await hippo.store.overviews.sources(Filter(scope))}
    known = await sources.known_sources(hippo.store)
    items = [
        {"label": id, "icon": sources.PLAIN_ICON, "custom": False}
        | known.get(id, {})
        | asdict(counts.get(id, SourceCounts(id)))
        for id in dict.fromkeys([*known, *counts])
    ]
    return Page.of(items)


@router.post("/sources")
async def add_source(source: NewSource, hippo: Hippo) -> Fields:
    async with hippo.core.writer.change():
        return await sources.add_source(hippo.store, source.model_dump())


@router.delete("/sources/{id:path}")
async def remove_source(id: str, hippo: Hippo) -> Fields:
    """Its episodes stay."""
    async with hippo.core.writer.change():
        return await sources.remove_source(hippo.store, id)
