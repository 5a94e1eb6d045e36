"""Diaries, journal entries and save-states, and the rows through which they are recalled."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from typing import Any, Literal, TypeAlias
from uuid import UUID, uuid4

from hippo.store.entries import name_key
from hippo.store.matching import holds_all, sought_in
from hippo.store.memories import MEMORY, MemoryTable
from hippo.store.records import Memory, NewMemory, Page, Scope, in_scope
from hippo.store.table import Table

Kind: TypeAlias = Literal["diary", "entry", "save_state"]
Fields: TypeAlias = dict[str, Any]


@dataclass(frozen=True, slots=True)
class NewEpisode:
    kind: Kind
    day: date
    source: str
    project: str | None
    body: Fields
    session_id: str | None = None
    created_at: datetime | None = None
    updated_at: datetime | None = None
    uid: UUID = field(default_factory=uuid4)


@dataclass(frozen=True, slots=True)
class Episode:
    id: int
    uid: UUID
    kind: Kind
    project: str | None
    source: str
    day: date
    session_id: str | None
    body: Fields
    created_at: datetime
    updated_at: datetime

    @property
    def key(self) -> str:
        return f"episode:{self.uid}"


@dataclass(frozen=True, slots=True)
class Filter:
    """Which episodes are meant. Blank ones never are."""

    scope: Scope
    kind: Kind | None = None
    sources: Sequence[str] = ()
    tag: str | None = None
    containing: str = ""
    start: date | None = None
    end: date | None = None

    @property
    def arguments(self) -> tuple[object, ...]:
        """The parameters of `MATCHING`."""
        tag, words = self.tag and name_key(self.tag), sought_in(name_key(self.containing))
        return *self.scope.seen, self.kind, self.sources, tag, words, self.start, self.end


MATCHING = f"""{in_scope(1)} AND words <> '' AND ($3::text IS NULL OR kind = $3)
  AND (cardinality($4::text[]) = 0 OR source = ANY($4)) AND ($5::text IS NULL OR $5 = ANY(tags))
  AND {holds_all("words", 6)}
  AND day BETWEEN COALESCE($7::date, '-infinity') AND COALESCE($8::date, 'infinity')"""
SCORED = "kind = 'save_state' AND jsonb_typeof(body #> '{metrics,shockScore}') = 'number'"
NEWEST_FIRST = "day DESC, CASE kind WHEN 'diary' THEN created_at ELSE updated_at END DESC, id DESC"


class EpisodeTable(Table[Episode]):
    table, record = "hippo.episodes", Episode

    async def lock(self) -> None:
        """Other writers of episodes wait. They are few and quick."""
        await self._db.lock("hippo.episodes")

    async def of_day(self, kind: Kind, day: date, source: str, project: str | None) -> list[Episode]:
        """That day's entries or save-states, in the order in which they were stored."""
        condition = "kind = $1 AND day = $2 AND source = $3 AND project IS NOT DISTINCT FROM $4"
        return await self._where(f"{condition} ORDER BY id", kind, day, source, project)

    async def find(self, kind: Kind, day: date, source: str, project: str | None) -> Episode | None:
        """The last of `of_day`."""
        episodes = await self.of_day(kind, day, source, project)
        return episodes[-1] if episodes else None

    async def diaries_of(self, session_id: str) -> list[Episode]:
        return await self._where("session_id = $1 AND kind = 'diary' ORDER BY id", session_id)

    async def next_scored(self, day: date, project: str | None, after_id: int | None) -> list[Episode]:
        """Each source's next save-states with a shock score. With no id, they follow all of that day."""
        later = f"""SELECT id, row_number() OVER (PARTITION BY source ORDER BY day, id) AS place
                    FROM hippo.episodes WHERE {SCORED} AND project IS NOT DISTINCT FROM $2
                    AND (day > $1 OR day = $1 AND id > $3)"""
        condition = f"id IN (SELECT id FROM ({later}) AS later WHERE place <= 2) ORDER BY day, id"
        return await self._where(condition, day, project, after_id)

    async def page(self, which: Filter, *, limit: int, offset: int = 0) -> Page[Episode]:
        # A search reads every text, so one pass gives both the page and the count.
        sql = f"SELECT id FROM hippo.episodes WHERE {MATCHING} ORDER BY {NEWEST_FIRST}"
        ids = await self._db.column(sql, *which.arguments)
        shown = await self._where(f"id = ANY($1) ORDER BY {NEWEST_FIRST}", ids[offset : offset + limit])
        return Page(shown, len(ids))

    async def latest_of_each_source(self, which: Filter, count: int) -> list[Episode]:
        """Those of the newest `count` days of each source in each project, the newest first."""
        ranked = f"""SELECT id, dense_rank() OVER (PARTITION BY source, project ORDER BY day DESC) AS place
                     FROM hippo.episodes WHERE {MATCHING}"""
        condition = f"id IN (SELECT id FROM ({ranked}) AS ranked WHERE place <= $9) ORDER BY {NEWEST_FIRST}"
        return await self._where(condition, *which.arguments, count)

    async def shock_before(
        self, day: date, source: str, project: str | None, before_id: int | None
    ) -> float | None:
        """The project's last score: this source's own, if it has one. With no id, all of that day counts."""
        sql = f"""SELECT body #> '{{metrics,shockScore}}' FROM hippo.episodes
                  WHERE {SCORED} AND project IS NOT DISTINCT FROM $3
                    AND (day < $1 OR day = $1 AND ($4::bigint IS NULL OR id < $4))
                  ORDER BY source = $2 DESC, day DESC, id DESC LIMIT 1"""
        score: float | None = await self._db.value(sql, day, source, project, before_id)
        return score

    async def write(self, new: NewEpisode) -> Episode:
        """Create, or replace the one with this uid. The body must already be storable."""
        [episode] = await self._returning(
            """INSERT INTO hippo.episodes AS old
                  (uid, kind, day, source, project, session_id, body, words, tags, created_at, updated_at)
                VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9,
                        COALESCE($10, $11, clock_timestamp()), COALESCE($11, $10, clock_timestamp()))
                ON CONFLICT (uid) DO UPDATE SET
                  day = $3, source = $4, project = $5, session_id = COALESCE($6, old.session_id), body = $7,
                  words = $8, tags = $9, created_at = COALESCE($10, old.created_at),
                  updated_at = EXCLUDED.updated_at""",
            *(new.uid, new.kind, new.day, new.source, new.project, new.session_id, new.body),
            *(name_key(" ".join(texts_in(new.body))), _tag_keys(new.body), new.created_at, new.updated_at),
        )
        return episode

    async def delete(self, episode: Episode) -> list[int]:
        """Returns the ids of its recallable rows, which go too."""
        rows = await self.derive(episode, [])
        await self._delete(episode.id)
        return rows

    async def deleted(self, uid: UUID) -> Episode | None:
        """As it was when it was last deleted. It has no id, as that may be another's by now."""
        gone = await self._kept("subject = $1 AND kept_as = kind AND reason = 'deleted'", uid)
        return replace(gone[0], id=0) if gone else None

    async def derived(self, episode_ids: Sequence[int]) -> list[Memory]:
        sql = f"SELECT {MEMORY} FROM hippo.memories WHERE episode_id = ANY($1) ORDER BY id"
        return await self._db.all(Memory, sql, episode_ids)

    async def derive(self, episode: Episode, wanted: Sequence[NewMemory]) -> list[int]:
        """Make these the episode's recallable rows, and return the ids that came, went or changed.

        A row that stays keeps its id and its vector, and stays forgotten if it was.
        """
        held = {memory.uid: memory for memory in await self.derived([episode.id])}
        kept = {memory.uid for memory in wanted}
        gone = [memory.id for uid, memory in held.items() if uid not in kept]
        memories = MemoryTable(self._db)
        await memories.purge(*gone)
        changed = await memories.add([memory for memory in wanted if memory.uid not in held])
        for new in wanted:
            old = held.get(new.uid)
            if old and (old.project, old.tags) != (new.project, new.tags):
                changed.append(await memories.update(old.id, project=new.project, tags=new.tags))
        return gone + [memory.id for memory in changed]


def joined(older: Any, newer: Any) -> Any:
    """Two bodies shown as one. Only a text that is there whole is left out. The newer number stands."""
    match older, newer:
        case dict(), dict():
            return {key: joined(older.get(key), newer.get(key)) for key in older | newer}
        case list(), list():
            return older + [item for item in newer if item not in older]
        case str(), str() if older and newer:
            if f"\n{newer}\n" in f"\n{older}\n":
                return older
            return newer if newer.startswith(f"{older}\n") else f"{older}\n{newer}"
    return older if newer in (None, "") and older is not None else newer


def texts_in(value: Any) -> Iterator[str]:
    """Every text and number in a body, without the keys."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)
    elif value is not None and value != "" and not isinstance(value, bool):
        yield str(value)


def _tag_keys(body: Fields) -> list[str]:
    decisions = [decision for decision in body.get("decisions") or () if isinstance(decision, dict)]
    streams = [decision.get("workstream") for decision in decisions]
    topics = body.get("topics") if "diary" in body else body.get("tags")
    return sorted({name_key(tag) for tag in (*(topics or ()), *streams) if isinstance(tag, str) and tag})
