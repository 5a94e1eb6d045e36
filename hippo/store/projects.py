"""Projects: which are switched off, which were merged, and where each was seen."""

from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass

from hippo.errors import InvalidError, NotFoundError
from hippo.store.entries import EntryTable
from hippo.store.episodes import EpisodeTable
from hippo.store.followed import Followed
from hippo.store.records import Scope
from hippo.store.table import Queries

_FILED = ("memories", "entries", "episodes", "todos", "followed", "studies", "purge_marks")
"""The tables whose rows simply change their project in a merge."""


@dataclass(frozen=True, slots=True)
class Project:
    name: str
    folders: list[str]
    off: bool
    merged_into: str | None
    checkouts: list[str]
    """What tells apart the repositories that have been seen under this name."""
    records: int = 0


class Projects(Queries):
    def together(self) -> AbstractAsyncContextManager[object]:
        """What is done inside commits whole or not at all."""
        return self._db.transaction()

    async def known(self) -> list[Project]:
        sql = "SELECT name, folders, off, merged_into, checkouts FROM hippo.projects"
        return await self._db.all(Project, sql)

    async def counted(self) -> list[Project]:
        """Every project that was seen or holds anything, with how much it holds."""
        return await self._db.all(
            Project,
            """SELECT name, COALESCE(folders, '{}') AS folders, COALESCE(off, FALSE) AS off, merged_into,
                      COALESCE(checkouts, '{}') AS checkouts, COALESCE(records, 0) AS records
               FROM hippo.projects FULL JOIN (
                 SELECT project AS name, count(*) AS records FROM (
                   SELECT project FROM hippo.memories WHERE episode_id IS NULL
                   UNION ALL SELECT project FROM hippo.entries
                   UNION ALL SELECT project FROM hippo.episodes
                   UNION ALL SELECT project FROM hippo.todos) AS held
                 WHERE project IS NOT NULL GROUP BY project) AS counts USING (name)
               ORDER BY name""",
        )

    async def saw(self, name: str, folder: str) -> None:
        sql = """INSERT INTO hippo.projects AS known (name, folders) VALUES ($1, ARRAY[$2])
                 ON CONFLICT (name) DO UPDATE SET folders = known.folders || $2::text
                 WHERE NOT $2 = ANY(known.folders)"""
        await self._db.rows(sql, name, folder)

    async def move_checkout(self, checkout: str, name: str, earlier_names: list[str]) -> None:
        sql = """WITH earlier AS (UPDATE hippo.projects SET checkouts = array_remove(checkouts, $1)
                                  WHERE name = ANY($3))
                 INSERT INTO hippo.projects AS known (name, checkouts) VALUES ($2, ARRAY[$1])
                 ON CONFLICT (name) DO UPDATE SET checkouts = array_remove(known.checkouts, $1) || $1::text"""
        await self._db.rows(sql, checkout, name, earlier_names)

    async def switch(self, name: str, *, off: bool) -> None:
        sql = """INSERT INTO hippo.projects (name, off) VALUES ($1, $2)
                 ON CONFLICT (name) DO UPDATE SET off = $2"""
        await self._db.rows(sql, name, off)

    async def holds_anything(self, name: str) -> bool:
        tables = (f"SELECT FROM hippo.{table} WHERE project = $1" for table in _FILED)
        return bool(await self._db.value(f"SELECT EXISTS ({' UNION ALL '.join(tables)})", name))

    async def merge(self, old: str, new: str, *, redirect: bool = True) -> None:
        """Move all that `old` holds into `new`. Hooks that still say `old` land in `new` from now on."""
        if old == new:
            raise InvalidError(f"{old} cannot be merged into itself.")
        async with self._db.transaction():
            known = {project.name: project for project in await self.known()}
            if old not in known and not await self.holds_anything(old):
                raise NotFoundError(f"There is no project {old}. `hippo project list` shows them.")
            if old in known and known[old].off:
                await self.switch(new, off=True)
            await self._move_records(old, new)
            if not redirect:
                await self._db.rows("UPDATE hippo.projects SET folders = '{}' WHERE name = $1", old)
                return
            await self._db.rows("INSERT INTO hippo.projects (name) VALUES ($1) ON CONFLICT DO NOTHING", old)
            sql = """UPDATE hippo.projects SET merged_into = NULLIF($2, name)
                     WHERE name IN ($1, $2) OR merged_into = $1"""
            await self._db.rows(sql, old, new)

    async def _move_records(self, old: str, new: str) -> None:
        await self._join_entries(old, new)
        await EpisodeTable(self._db).lock()
        for table in (*_FILED, "trace", "notices"):
            await self._db.rows(f"UPDATE hippo.{table} SET project = $2 WHERE project = $1", old, new)
        # Or else putting back an earlier version would take the record back to the old name.
        for table, copy in (("revisions", "body"), ("import_changes", "before")):
            sql = f"""UPDATE hippo.{table} SET {copy} = {copy} || jsonb_build_object('project', $2::text)
                      WHERE {copy} ->> 'project' = $1"""
            await self._db.rows(sql, old, new)
        await Followed(self._db).after_merge(old, new)

    async def _join_entries(self, old: str, new: str) -> None:
        entries = EntryTable(self._db)
        for entry in await entries.all(Scope(old)):
            twin = entry.project and await entries.find(entry.name, new)
            if twin:
                await entries.delete(entry)
                await entries.put(
                    twin.name,
                    new,
                    twin.body if entry.body in twin.body else f"{twin.body}\n\n{entry.body}",
                    aliases=list(dict.fromkeys(twin.aliases + entry.aliases)),
                    tags=twin.tags + entry.tags,
                    pinned=twin.pinned or entry.pinned,
                    quiet=twin.quiet or entry.quiet,
                )
