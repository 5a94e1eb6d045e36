"""Alphapedia: one entry a name, in a project or global. Replaced text goes to the revisions."""

import unicodedata
from collections.abc import Sequence
from dataclasses import asdict
from uuid import UUID

from hippo.errors import ConflictError, NotFoundError
from hippo.store.database import Database
from hippo.store.erasing import erase_earlier_texts
from hippo.store.matching import distinct_tags, has_item, holds_all, pattern_of, sought_in
from hippo.store.records import Entry, Page, Scope, columns, in_scope
from hippo.store.revisions import Revisions
from hippo.text import storable_json

ENTRY = columns(Entry)
SEARCHED = "concat_ws(' ', name, array_to_string(aliases || tags, ' '), body)"
KEPT = """SELECT it.*, revisions.id AS revision FROM hippo.revisions,
            jsonb_populate_record(NULL::hippo.entries, '{"quiet": false}' || revisions.body) AS it
          WHERE kind = 'entry'"""


def name_key(name: str) -> str:
    """Folded here, because Postgres's lower() depends on the database's locale."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


class Entries:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._revisions = Revisions(db)

    async def find(self, name: str, project: str | None) -> Entry | None:
        sql = f"SELECT {ENTRY} FROM hippo.entries WHERE name_key = $1 AND project IS NOT DISTINCT FROM $2"
        return await self._db.one(Entry, sql, name_key(name), project)

    async def get(self, name: str, project: str | None) -> Entry:
        if (entry := await self.find(name, project)) is None:
            raise NotFoundError(f"There is no entry named {name!r} in {project or 'the global scope'}.")
        return entry

    async def by_uid(self, uid: UUID) -> Entry | None:
        return await self._db.one(Entry, f"SELECT {ENTRY} FROM hippo.entries WHERE uid = $1", uid)

    async def called(self, name: str, scope: Scope) -> list[Entry]:
        """Those with this name or alias."""
        sql = f"""SELECT {ENTRY} FROM hippo.entries WHERE {in_scope(1)} AND (name_key = $3
                  OR {has_item("aliases", 4)})"""
        return await self._db.all(
            Entry, sql, scope.project, scope.everywhere, name_key(name), pattern_of(name)
        )

    async def get_many(self, ids: Sequence[int]) -> list[Entry]:
        return await self._db.all(Entry, f"SELECT {ENTRY} FROM hippo.entries WHERE id = ANY($1)", ids)

    async def all(self, scope: Scope, *, only_pinned: bool = False) -> list[Entry]:
        sql = f"""SELECT {ENTRY} FROM hippo.entries
                  WHERE {in_scope(1)} AND (pinned AND NOT quiet OR NOT $3) ORDER BY id"""
        return await self._db.all(Entry, sql, scope.project, scope.everywhere, only_pinned)

    async def page(self, scope: Scope, containing: str = "", *, limit: int, offset: int) -> Page[Entry]:
        source = f"hippo.entries WHERE {in_scope(1)} AND {holds_all(SEARCHED, 3)}"
        arguments = scope.project, scope.everywhere, sought_in(containing)
        order = "pinned DESC, name_key, id"
        return await self._db.page(Entry, source, order, *arguments, limit=limit, offset=offset)

    async def put(
        self,
        name: str,
        project: str | None,
        body: str,
        *,
        aliases: list[str] | None = None,
        tags: list[str] | None = None,
        pinned: bool | None = None,
        quiet: bool | None = None,
    ) -> Entry:
        """Create or replace. What is left as None stays as it was."""
        name, body, aliases, tags = storable_json(
            [" ".join(name.split()), body, aliases, tags and distinct_tags(tags)]
        )
        async with self._db.transaction():
            await self.lock(name)
            old = await self.find(name, project)
            if old and old.body not in body:
                await self._revisions.keep("entry", old.uid, asdict(old), "replaced")
            [entry] = await self._db.all(
                Entry,
                f"""INSERT INTO hippo.entries AS old
                      (name, name_key, project, body, aliases, tags, pinned, quiet)
                    VALUES ($1, $2, $3, $4, COALESCE($5::text[], '{{}}'), COALESCE($6::text[], '{{}}'),
                            COALESCE($7, FALSE), COALESCE($8, FALSE))
                    ON CONFLICT (name_key, COALESCE(project, '')) DO UPDATE SET
                      body = $4, aliases = COALESCE($5, old.aliases), tags = COALESCE($6, old.tags),
                      pinned = COALESCE($7, old.pinned), quiet = COALESCE($8, old.quiet), updated_at = NOW()
                    RETURNING {ENTRY}""",
                *(name, name_key(name), project, body, aliases, tags, pinned, quiet),
            )
            return entry

    async def was_suggested(self, key: str) -> bool:
        """Whether any session that is still known was asked to write this entry."""
        return bool(await self._db.rows("SELECT FROM hippo.session_state WHERE key = 'said:' || $1", key))

    async def lock(self, name: str) -> None:
        """Until this transaction ends, make other writers of the name wait, even if it has no row yet."""
        await self._db.rows("SELECT pg_advisory_xact_lock(hashtext('hippo.entry ' || $1))", name_key(name))

    async def delete(self, name: str, project: str | None) -> Entry:
        async with self._db.transaction():
            entry = await self.get(name, project)
            await self._revisions.keep("entry", entry.uid, asdict(entry), "deleted")
            await self._db.rows("DELETE FROM hippo.entries WHERE id = $1", entry.id)
            return entry

    async def rename(self, entry: Entry, name: str) -> Entry:
        name = storable_json(" ".join(name.split()))
        if (other := await self.find(name, entry.project)) and other.id != entry.id:
            raise ConflictError(f"There is already an entry named {other.name!r}.")
        sql = f"""UPDATE hippo.entries SET name = $2, name_key = $3, updated_at = NOW() WHERE id = $1
                  RETURNING {ENTRY}"""
        return (await self._db.all(Entry, sql, entry.id, name, name_key(name)))[0]

    async def revive(self, gone: Entry) -> Entry:
        """It keeps its uid, by which revisions and whatever was made from it know it."""
        await self.lock(gone.name)
        if await self.find(gone.name, gone.project):
            raise ConflictError(f"There is another entry named {gone.name!r} now. Rename that one first.")
        names = "uid, name, name_key, project, body, aliases, tags, pinned, quiet, created_at, updated_at"
        sql = f"""INSERT INTO hippo.entries ({names})
                  SELECT {names} FROM jsonb_populate_record(NULL::hippo.entries, $1) RETURNING {ENTRY}"""
        [entry] = await self._db.all(Entry, sql, asdict(gone) | {"name_key": name_key(gone.name)})
        return entry

    async def last_kept(self, uid: UUID) -> Entry | None:
        """Its latest revision."""
        sql = f"SELECT {ENTRY} FROM ({KEPT} AND subject = $1) AS kept ORDER BY revision DESC LIMIT 1"
        return await self._db.one(Entry, sql, uid)

    async def deleted(self, name: str, project: str | None, uid: UUID | None = None) -> list[Entry]:
        """Those of this name or uid that are only among the revisions, the latest first."""
        sql = f"""SELECT {ENTRY} FROM ({KEPT} AND reason = 'deleted') AS gone
                  WHERE project IS NOT DISTINCT FROM $1 ORDER BY revision DESC"""
        gone = await self._db.all(Entry, sql, project)
        return [it for it in gone if name_key(it.name) == name_key(name) or it.uid == uid]

    async def purge(self, *entries: Entry) -> None:
        for entry in entries:
            await erase_earlier_texts(self._db, entry.uid)
            await self._db.rows("DELETE FROM hippo.entries WHERE uid = $1", entry.uid)
