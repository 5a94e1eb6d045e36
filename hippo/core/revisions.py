"""Put back, or erase, what an edit, an import or a deletion replaced."""

from dataclasses import fields, replace
from datetime import date, datetime

from hippo.core.episode_saving import put_episode, rewritten
from hippo.core.erasing import Record, sentences_of
from hippo.core.writer import Owner
from hippo.errors import ConflictError, InvalidError
from hippo.store.episodes import Episode, NewEpisode
from hippo.store.erasing import Erasure
from hippo.store.records import Entry, Memory, Revision, Todo

RESTORED_OVER = "replaced by a restore"
NEVER_PUT_BACK = {"id", "uid", "revision", "superseded_by", "episode_id", "stored_at", "checkout"}


class Revisions(Owner):
    async def restore(self, revision_id: int) -> Record:
        """The record becomes what it was, in its own place. What this replaces is kept in turn."""
        revision = await self._store.revisions.get(revision_id)
        async with self._change(entries=revision.kind == "entry"):
            if "day" in revision.body:  # A journal entry's kind is "entry" too.
                return await self._restore_episode(revision)
            if revision.kind == "entry":
                return await self._restore_entry(revision)
            if revision.kind in ("memory", "todo"):
                return await self._restore_row(revision)
        raise InvalidError(f"An earlier {revision.kind} can be read, but not restored.")

    async def erase(self, revision_id: int) -> tuple[Revision, Erasure]:
        """What was made from its record stays, as the record does."""
        revision = await self._store.revisions.erase(revision_id)
        text = sentences_of({"body": revision.body.get("body") or revision.body.get("text")})
        return revision, Erasure({}, await self._store.purges.holders([text]))

    async def _restore_entry(self, revision: Revision) -> Entry:
        """It keeps the name and the project that it has now, or had when it was deleted."""
        entries, kept = self._store.entries, revision.body
        earlier = {name: kept.get(name) for name in ("aliases", "tags", "pinned", "quiet")}
        current = await entries.by_uid(revision.subject)
        if current is None:
            gone = await entries.last_kept(revision.subject)
            current = await entries.revive(replace(gone, project=self._writable(gone.project)))
        return await entries.put(current.name, self._writable(current.project), kept["body"], **earlier)

    async def _restore_episode(self, revision: Revision) -> Episode:
        kept = revision.body
        await self._store.episodes.lock()
        current = await self._store.episodes.by_uid(revision.subject)
        if current:
            new = replace(rewritten(current, kept["body"]), updated_at=None)
        else:
            made = datetime.fromisoformat(kept["created_at"])
            changed = datetime.fromisoformat(kept.get("updated_at") or kept["created_at"])
            where = date.fromisoformat(kept["day"]), kept["source"], kept["project"]
            new = NewEpisode(kept["kind"], *where, kept["body"], kept["session_id"], made, changed)
        new = replace(new, uid=revision.subject, project=self._writable(new.project))
        return (await put_episode(self._store, new, RESTORED_OVER)).episode

    async def _restore_row(self, revision: Revision) -> Memory | Todo:
        rows, kind = self._store.rows, revision.kind
        kept = revision.body | {"project": self._writable(revision.body.get("project"))}
        current = await rows.get(kind, revision.subject)
        if current is None and kind == "todo":
            columns = kept.keys() & {column.name for column in fields(Todo)}
            [revived] = await rows.insert(kind, [{name: kept[name] for name in columns}])
            return await self._store.todos.get(revived["id"])
        if current is None:
            raise ConflictError("That memory is no longer there. Its text can be stored anew.")
        if current.get("superseded_by"):
            raise ConflictError(f"m{current['id']} has been corrected since. Change the later version.")
        self._writable(current["project"])
        if not kept.get("speaker"):  # It was kept before every note had one.
            kept.pop("speaker", None)
        earlier = {name: kept[name] for name in (current.keys() & kept.keys()) - NEVER_PUT_BACK}
        await self._store.revisions.keep(kind, revision.subject, current, RESTORED_OVER)
        if kind == "memory":
            return await self._store.memories.update(current["id"], **earlier)
        await rows.update(kind, revision.subject, earlier)
        return await self._store.todos.get(current["id"])
