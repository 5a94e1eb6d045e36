"""Studies, what each changed, and the marks that purged notes leave for them."""

from dataclasses import astuple, dataclass, field, replace
from datetime import datetime
from typing import Any, Literal

from hippo.store.memories import IS_NOTE, MEMORY, NOT_INSTRUCTION
from hippo.store.records import Memory, Page, Scope, in_scope, memory_in
from hippo.store.table import Table
from hippo.text import storable, storable_json

StudyAction = Literal["added", "corrected", "merged", "retired", "pointed_out"]

_COUNTS = """(SELECT COALESCE(jsonb_object_agg(action, count), '{}') FROM (
               SELECT action, count(*) FROM hippo.study_changes
               WHERE study_id = studies.id GROUP BY action) AS counted)"""
_COST = "jsonb_build_object('tokens', tokens, 'dollars', dollars)"


@dataclass(frozen=True, slots=True)
class Study:
    id: int
    project: str
    created_at: datetime
    sessions: int = field(metadata={"sql": "cardinality(sessions) AS "})
    counts: dict[str, int] = field(metadata={"sql": f"{_COUNTS} AS "})
    """How many changes it made, by action."""
    cost: dict[str, Any] = field(metadata={"sql": f"{_COST} AS "})
    """`tokens`, and `dollars` if the agent named a price."""
    undone: bool = field(metadata={"sql": "undone_at IS NOT NULL AS "})


@dataclass(frozen=True, slots=True)
class StudyChange:
    action: StudyAction
    memory: Memory
    """The new note, or the one that was retired or pointed out."""
    why: str | None


@dataclass(frozen=True, slots=True)
class PurgeMark:
    project: str | None
    session_id: str | None
    buckets: list[int]


@dataclass(frozen=True, slots=True)
class Batch:
    """What one request read and cost. A study of a long history has several."""

    sessions: list[str]
    turns: list[str]
    hunches: list[str]
    tokens: int
    dollars: float | None


class StudyTable(Table[Study]):
    table, record, missing = "hippo.studies", Study, "There is no study {}."

    async def page(self, scope: Scope, **window: int) -> Page[Study]:
        return await self._page(in_scope(1), "id DESC", *scope.seen, **window)

    async def get(self, study_id: int) -> Study:
        return await self._get(study_id)

    async def changes(self, study_id: int) -> list[StudyChange]:
        """In the order in which they were made."""
        sql = f"""SELECT action, why, memory.* FROM hippo.study_changes AS change,
                    LATERAL (SELECT {MEMORY} FROM hippo.memories WHERE id = memory_id) AS memory
                  WHERE study_id = $1 ORDER BY change.id"""
        rows = await self._db.rows(sql, study_id)
        return [StudyChange(row["action"], memory_in(row), row["why"]) for row in rows]

    async def turns(self, *, undone_too: bool) -> list[str]:
        """The keys of the turns that were read."""
        sql = "SELECT unnest(turns) FROM hippo.studies WHERE undone_at IS NULL OR $1"
        return await self._db.column(sql, undone_too)

    async def hunches(self, project: str) -> list[str]:
        sql = "SELECT hunches FROM hippo.studies WHERE project = $1 AND undone_at IS NULL ORDER BY id DESC"
        return await self._db.value(sql, project) or []

    async def notes(self, project: str) -> list[Memory]:
        """This project's and the global ones: those that stand, and those that no study took away."""
        sql = f"""SELECT {MEMORY} FROM hippo.memories
                  WHERE (project = $1 OR project IS NULL) AND superseded_by IS NULL AND {IS_NOTE}
                  AND {NOT_INSTRUCTION} AND NOT EXISTS (
                    SELECT FROM hippo.study_changes JOIN hippo.studies ON studies.id = study_id
                    WHERE memory_id = memories.id AND forgotten_at IN (studies.created_at, undone_at))
                  ORDER BY id"""
        return await self._db.all(Memory, sql, project)

    async def quiet_notes(self) -> list[Memory]:
        return await self._db.all(Memory, f"SELECT {MEMORY} FROM hippo.memories WHERE quiet AND {IS_NOTE}")

    async def lock(self) -> None:
        """Until this transaction ends, other studies wait."""
        await self._db.rows("LOCK hippo.studies IN EXCLUSIVE MODE")

    async def begin(self, project: str) -> Study:
        return (await self._insert([{"project": project}]))[0]

    async def add_batch(self, study_id: int, batch: Batch) -> None:
        sql = """UPDATE hippo.studies SET sessions = ARRAY(SELECT DISTINCT unnest(sessions || $2::text[])),
                   turns = turns || $3::text[], hunches = $4, tokens = tokens + $5,
                   dollars = COALESCE(dollars + $6, dollars, $6)
                 WHERE id = $1"""
        await self._db.rows(sql, study_id, *astuple(replace(batch, hunches=storable_json(batch.hunches))))

    async def add_change(self, study_id: int, memory_id: int, action: StudyAction, why: str = "") -> None:
        sql = "INSERT INTO hippo.study_changes (study_id, memory_id, action, why) VALUES ($1, $2, $3, $4)"
        await self._db.rows(sql, study_id, memory_id, action, storable(why) or None)

    async def mark_undone(self, study_id: int) -> None:
        await self._db.rows("UPDATE hippo.studies SET undone_at = NOW() WHERE id = $1", study_id)

    async def undone_at(self, memory_id: int) -> datetime | None:
        """When the study that wrote this note was undone, if it was."""
        sql = """SELECT undone_at FROM hippo.study_changes JOIN hippo.studies ON studies.id = study_id
                 WHERE memory_id = $1 AND action IN ('added', 'corrected', 'merged')"""
        return next(iter(await self._db.column(sql, memory_id)), None)

    async def purge_marks(self) -> list[PurgeMark]:
        return await self._db.all(PurgeMark, "SELECT project, session_id, buckets FROM hippo.purge_marks")

    async def purged_in(self, project: str) -> list[frozenset[int]]:
        """The fingerprints of its purged notes, and of the global ones."""
        sql = "SELECT buckets FROM hippo.purge_marks WHERE project = $1 OR project IS NULL"
        return list(map(frozenset, await self._db.column(sql, project)))

    async def add_purge_mark(self, mark: PurgeMark) -> None:
        """Hunches are in a model's own words, so any of them may hold what was purged."""
        sql = "INSERT INTO hippo.purge_marks (project, session_id, buckets) VALUES ($1, $2, $3)"
        await self._db.rows(sql, mark.project, mark.session_id, mark.buckets)
        sql = "UPDATE hippo.studies SET hunches = '{}' WHERE project = COALESCE($1, project)"
        await self._db.rows(sql, mark.project)
