"""Add records, merge them with what is stored, and keep the account of both."""

from collections.abc import Awaitable
from dataclasses import asdict, dataclass, fields
from uuid import UUID, uuid5

from hippo.core.episode_saving import put_episode
from hippo.core.writer import Writer
from hippo.errors import ConflictError, InvalidError
from hippo.store import Store
from hippo.store.episodes import NewEpisode
from hippo.store.imports import ImportChange
from hippo.store.rows import TABLES, Row
from hippo.transfer import merging
from hippo.transfer.report import Conflict, Format, OnConflict, Report, Skipped

REPLACED = "replaced by an import"


@dataclass(frozen=True, slots=True)
class Run:
    """What stays the same from one batch of an import to the next."""

    source: str
    format: Format
    on_conflict: OnConflict = "newer"
    dry_run: bool = False

    @property
    def is_restore(self) -> bool:
        return self.format == "hippo"


class Batch:
    def __init__(self, writer: Writer, run: Run) -> None:
        self.writer, self.store, self.run = writer, writer.store, run
        self.report = Report(run.format, run.dry_run)
        self.changes: list[ImportChange] = []
        self.memory_ids: list[int] = []
        self.renamed: set[UUID] = set()

    async def alone(self, where: str, work: Awaitable[None]) -> None:
        """A record that Postgres refuses is skipped, and the rest of the batch goes in."""
        try:
            async with self.writer.change():
                await work
        except (InvalidError, ConflictError) as error:
            self.report.skipped.append(Skipped(where, str(error)))

    async def merge(self, where: str, type: str, stored: Row | None, incoming: Row) -> None:
        if stored is None:
            await self.add(type, [incoming])
            return
        if not merging.differences(type, stored, incoming):
            self.report.unchanged += type in merging.COUNTED
            return
        wins = merging.incoming_wins(type, stored, incoming, self.run.on_conflict)
        subject = merging.subject_of(type, stored)
        if wins:
            if type != "episode":  # The journal keeps what it replaces itself.
                await self.keep_loser(type, subject, stored, REPLACED)
            await self.replace(type, stored, incoming)
        else:
            await self.keep_loser(type, subject, stored | merging.content_of(type, incoming), "not imported")
            self.report.unchanged += type in merging.COUNTED
        what = merging.describe(type, stored)
        times = stored.get("updated_at"), incoming.get("updated_at")
        texts = merging.differing_text(type, stored, incoming), merging.differing_text(type, incoming, stored)
        conflict = Conflict(where, what, "incoming" if wins else "stored", *times, subject, *texts)
        self.report.conflicts.append(conflict)

    async def add(self, type: str, rows: list[Row]) -> None:
        if not self.run.dry_run:
            for row in await self._insert(type, rows):
                # A digest of a memory's text would outlive a purge.
                digest = None if type == "memory" else merging.digest(type, row)
                self.changes.append(ImportChange(type, str(row[TABLES[type].key]), digest=digest))
        self.report.added += sum(type in merging.COUNTED and not row.get("episode_id") for row in rows)

    async def replace(self, type: str, stored: Row, incoming: Row) -> None:
        self.report.updated += type in merging.COUNTED
        if self.run.dry_run:
            return
        key = stored[TABLES[type].key]
        content = merging.content_of(type, incoming)
        self.memory_ids += await overwrite(self.store, type, stored, content, REPLACED)
        digest = merging.digest(type, await self.store.rows.get(type, key) or {})
        owner = {f"{type}_id": stored["id"]} if type in ("memory", "episode") else {}
        self.changes.append(ImportChange(type, str(key), merging.content_of(type, stored), digest, **owner))

    async def keep_loser(self, type: str, subject: UUID, loser: Row, reason: str) -> None:
        """Once, however often the import is repeated."""
        uid = uuid5(subject, merging.digest(type, loser))
        if not self.run.dry_run and not await self.store.rows.get("revision", uid):
            kind = loser["kind"] if type == "episode" else type
            body = {name: value for name, value in loser.items() if name != "name_key"}
            row = {"uid": uid, "kind": kind, "subject": subject, "body": body, "reason": reason}
            await self.store.rows.insert("revision", [row])

    async def _insert(self, type: str, rows: list[Row]) -> list[Row]:
        if type == "episode":
            # A backup brings the episode's recallable rows itself, with their ids and their state.
            saved = await put_episode(self.store, _episode(rows[0]), derive=not self.run.is_restore)
            self.memory_ids += saved.memory_ids
            return [asdict(saved.episode)]
        added = await self.store.rows.insert(type, rows)
        if type == "memory":
            self.memory_ids += [row["id"] for row in added]
        return added


async def overwrite(store: Store, type: str, stored: Row, content: Row, reason: str) -> list[int]:
    """Give a stored record new content. Returns the ids of the memories that this touched."""
    if type == "episode":
        return (await put_episode(store, _episode(stored | content), reason)).memory_ids
    await store.rows.update(type, stored[TABLES[type].key], content)
    return [stored["id"]] if type == "memory" else []


def _episode(row: Row) -> NewEpisode:
    return NewEpisode(**{column.name: row[column.name] for column in fields(NewEpisode)})
