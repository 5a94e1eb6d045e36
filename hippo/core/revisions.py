"""Put back, or erase, what an edit, an import or a deletion replaced."""

from dataclasses import replace
from datetime import date, datetime

from hippo.core.episode_saving import put_episode, rewritten
from hippo.core.erasing import sentences_of
from hippo.core.writer import Owner
from hippo.store.episodes import Episode, NewEpisode
from hippo.store.erasing import Erasure
from hippo.store.records import Entry, Revision

RESTORED_OVER = "replaced by a restore"


class Revisions(Owner):
    async def restore_entry(self, revision: Revision) -> Entry:
        """It keeps the name and the project that it has now, or had when it was deleted."""
        entries = self._store.entries
        async with self._change(entries=True):
            current = await entries.by_uid(revision.subject)
            if current is None:
                gone = await entries.last_kept(revision.subject)
                assert gone, "the revision is itself a version of it"
                current = await entries.revive(replace(gone, project=self._writable(gone.project)))
            self._writable(current.project)
            fields = {name: revision.body.get(name) for name in ("aliases", "tags", "pinned", "quiet")}
            return await entries.put(current.name, current.project, revision.body["body"], **fields)

    async def restore_episode(self, revision: Revision) -> Episode:
        kept = revision.body
        async with self._change() as touched:
            await self._store.episodes.lock()
            current = await self._store.episodes.by_uid(revision.subject)
            if current:
                new = replace(rewritten(current, kept["body"]), updated_at=None)
            else:
                day, made = date.fromisoformat(kept["day"]), datetime.fromisoformat(kept["created_at"])
                changed = datetime.fromisoformat(kept.get("updated_at") or kept["created_at"])
                where = day, kept["source"], kept["project"]
                new = NewEpisode(kept["kind"], *where, kept["body"], kept["session_id"], made, changed)
            new = replace(new, uid=revision.subject, project=self._writable(new.project))
            saved = await put_episode(self._store, new, RESTORED_OVER)
            touched += saved.memory_ids
        return saved.episode

    async def erase(self, revision_id: int) -> tuple[Revision, Erasure]:
        """What was made from its record stays, as the record does."""
        revision = await self._store.revisions.erase(revision_id)
        text = sentences_of({"body": revision.body.get("body")})
        return revision, Erasure({}, await self._store.purges.holders([text]))
