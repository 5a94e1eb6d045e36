"""Take one batch of records into the store, all in one transaction."""

from collections.abc import Awaitable, Sequence
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any
from uuid import UUID, uuid4, uuid5

from hippo.core.episode_saving import put_episode
from hippo.core.memories import own_words
from hippo.core.pieces import recallable_rows
from hippo.core.projects import ProjectBook
from hippo.core.shapes import body_of
from hippo.core.writer import Writer
from hippo.errors import ConflictError, InvalidError
from hippo.journal.sources import CUSTOM_SOURCES
from hippo.store import Store
from hippo.store.entries import name_key
from hippo.store.episodes import NewEpisode
from hippo.store.imports import TABLES, Change, Row
from hippo.store.records import NewMemory
from hippo.transfer import merging
from hippo.transfer.records import (
    AnyRecord,
    CorrectionRecord,
    EntryRecord,
    EpisodeRecord,
    MemoryRecord,
    Numbering,
    PreferenceRecord,
    ProjectRecord,
    RevisionRecord,
    TodoRecord,
    parse_record,
)
from hippo.transfer.report import Accepted, Conflict, Format, OnConflict, Record, Report, Skipped

REPLACED = "replaced by an import"
NAMING = ("name", "name_key")
FOLLOWED = "Notes of Claude Code's memory that Hippo already follows were left out."
PURGED = "A memory that was imported and then purged stays out, unless --on-conflict is replace."


@dataclass(frozen=True, slots=True)
class Run:
    """What stays the same from one batch of an import to the next."""

    source: str
    format: Format
    on_conflict: OnConflict = "newer"
    dry_run: bool = False


async def take(
    writer: Writer, run: Run, records: Sequence[Record], indexing: Sequence[int], last: bool
) -> Accepted:
    """Embedding starts at the commit. Waiting for `indexing`, the batch before, keeps the model busy."""
    ledger, batch = writer.store.imports, _Batch(writer.store, writer.projects, run)
    async with writer.change(entries=last) as awaited:
        await ledger.lock()
        await batch.take(records)
        if not run.dry_run:
            report = batch.report
            report.id = await ledger.unfinished(run.source, run.format)
            if batch.changes:
                report.id = report.id or await ledger.begin(run.source, run.format)
                await ledger.record(report.id, batch.changes, report.added, report.updated)
            if last and report.id:
                await batch.complete_episodes(report.id)
                await ledger.finish(report.id)
        awaited += [*indexing, *batch.memory_ids] if last else indexing
    if last:
        await writer.projects.refresh()
    return Accepted(batch.report, batch.memory_ids)


async def overwrite(store: Store, type: str, stored: Row, content: Row, reason: str) -> list[int]:
    """Give a stored record new content. Returns the ids of the memories that this touched."""
    if type == "episode":
        return (await put_episode(store, _episode(stored | content), reason)).memory_ids
    await store.rows.update(type, stored[TABLES[type].key], content)
    return [stored["id"]] if type == "memory" else []


class _Batch:
    def __init__(self, store: Store, projects: ProjectBook, run: Run) -> None:
        self._store = store
        self._rows = store.rows
        self._projects = projects
        self._run = run
        self._restoring = run.format == "hippo"
        self._renamed: set[UUID] = set()
        self._now = datetime.now(UTC)
        self.report = Report(run.format, run.dry_run)
        self.changes: list[Change] = []
        self.memory_ids: list[int] = []

    async def take(self, records: Sequence[Record]) -> None:
        parsed = [(it.where, record) for it in records if (record := self._parse(it))]
        for are_memories, run in groupby(parsed, lambda it: isinstance(it[1], MemoryRecord)):
            if are_memories:
                await self._memories([(where, it) for where, it in run if isinstance(it, MemoryRecord)])
            else:
                for where, record in run:
                    await self._alone(where, self._other(where, record))

    async def complete_episodes(self, import_id: int) -> None:
        """A backup that was cut short may hold an episode without the rows through which it is recalled."""
        for uid in await self._rows.lacking_recallable_rows(import_id) if self._restoring else ():
            if episode := await self._store.episodes.by_uid(uid):
                self.memory_ids += await self._store.episodes.derive(episode, recallable_rows(episode))

    def _parse(self, given: Record) -> AnyRecord | None:
        try:
            record = parse_record(given.fields, from_backup=self._restoring)
            if isinstance(record, MemoryRecord | EntryRecord | EpisodeRecord | TodoRecord):
                filed = self._projects.resolve if self._restoring else self._projects.writable
                named, record.project = record.project, filed(record.project)
                if isinstance(record, MemoryRecord) and not self._restoring:
                    record.text = own_words(record.text)
                if isinstance(record, MemoryRecord):
                    record.uid = record.uid or merging.memory_uid(record.text, record.created_at, named)
            return record
        except (InvalidError, ConflictError) as error:
            self.report.skipped.append(Skipped(given.where, str(error)))
            return None

    async def _alone(self, where: str, work: Awaitable[None]) -> None:
        """A record that Postgres refuses is skipped, and the rest of the batch goes in."""
        try:
            async with self._store.db.transaction():
                await work
        except (InvalidError, ConflictError) as error:
            self.report.skipped.append(Skipped(where, str(error)))

    async def _memories(self, records: list[tuple[str, MemoryRecord]]) -> None:
        episodes = await self._rows.get_many("episode", [it.episode for _, it in records if it.episode])
        rows = [(where, row) for where, it in records if (row := self._memory_row(it, episodes))]
        stored = await self._rows.get_many("memory", [row["uid"] for _, row in rows])
        absent = [row for _, row in rows if row["uid"] not in stored]
        twins: set[UUID] = set()
        purged: set[UUID] = set()
        if absent and not self._restoring:
            twins = await self._rows.twins(absent)
            if self._run.on_conflict != "replace":
                purged = await self._store.imports.brought_before([row["uid"] for row in absent])
        new: dict[UUID, tuple[str, Row]] = {}
        repeats: list[tuple[str, Row]] = []
        for where, row in rows:
            if row["uid"] in twins or row["uid"] in purged:
                self.report.unchanged += 1
                self.report.notes += [PURGED] * (row["uid"] in purged)
            elif row["uid"] in stored or row["uid"] in new:
                repeats.append((where, row))
            else:
                new[row["uid"]] = where, row
        await self._add_memories(list(new.values()))
        stored |= {uid: row for uid, (_, row) in new.items()}
        if not self._run.dry_run and (again := [row["uid"] for _, row in repeats if row["uid"] in new]):
            stored |= await self._rows.get_many("memory", again)
        for where, row in repeats:
            if not row["episode_id"]:
                await self._merge(where, "memory", stored[row["uid"]], row)

    def _memory_row(self, record: MemoryRecord, episodes: dict[UUID, Row]) -> Row | None:
        """None for a piece of an episode of which the store holds another version, with its own pieces."""
        row = record.model_dump(exclude={"type", "episode", "episode_updated_at"})
        episode = episodes.get(record.episode) if record.episode else None
        if record.episode and not (episode and episode["updated_at"] == record.episode_updated_at):
            return None
        episode_id = episode["id"] if episode else None
        new = NewMemory(
            record.text, source=record.source, episode_id=episode_id, kind=record.kind, when=record.when
        )
        return row | {
            "id": record.id or None,
            "kind": new.settled_kind,
            "created_at": record.created_at or self._now,
            "stored_at": record.stored_at or self._now,
            "episode_id": episode_id,
        }

    async def _add_memories(self, new: list[tuple[str, Row]]) -> None:
        if new:
            try:
                async with self._store.db.transaction():
                    await self._add("memory", [row for _, row in new])
            except (InvalidError, ConflictError):
                for where, row in new:
                    await self._alone(where, self._add("memory", [row]))

    async def _other(self, where: str, record: AnyRecord) -> None:
        row = record.model_dump(exclude={"type"})
        match record:
            case Numbering() if not self._run.dry_run:
                for type, highest in record.last_ids.items():
                    await self._rows.reserve_ids(type, highest)
            case EntryRecord():
                await self._entry(where, row)
            case EpisodeRecord():
                await self._episode(where, row)
            case CorrectionRecord():
                await self._correction(record)
            case ProjectRecord():
                await self._project(row)
            case PreferenceRecord():
                await self._preference(where, row)
            case TodoRecord() | RevisionRecord():
                await self._merge(where, record.type, await self._rows.get(record.type, record.uid), row)

    async def _entry(self, where: str, row: Row) -> None:
        entries, left_behind = self._store.entries, row.pop("left_behind")
        await entries.lock(name := " ".join(row["name"].split()))
        stored = row["uid"] and await self._rows.get("entry", row["uid"])
        if not stored and (named := await entries.find(name, row["project"])):
            stored = asdict(named)
        if not self._restoring:
            stored = stored or await self._under_its_title(row)
            if not stored and await self._store.followed.holds(row["project"], row["body"]):
                self.report.unchanged += 1
                self.report.notes.append(FOLLOWED)
                return
            if not stored and (stored := await self._before_its_renaming(row, left_behind)):
                await self._rename(stored, row | {"name": name, "name_key": name_key(name)})
                return
            row["aliases"] = merging.aliases_under(stored["name"], row) if stored else row["aliases"]
        row = {column: value for column, value in row.items() if value is not None}
        await self._merge(where, "entry", stored or None, row | {"name": name, "name_key": name_key(name)})

    async def _before_its_renaming(self, row: Row, left_behind: list[UUID]) -> Row | None:
        """Of the entries whose notes are gone, the one with this text, or nearly."""
        gone = (await self._rows.get_many("entry", left_behind)).values() if left_behind else ()
        near = (it for it in gone if it["project"] == row["project"] and it["uid"] not in self._renamed)
        return merging.same_note(row["body"], list(near))

    async def _rename(self, stored: Row, row: Row) -> None:
        self._renamed.add(stored["uid"])
        self.report.notes.append(f"The entry {stored['name']!r} is now {row['name']!r}, as its note is.")
        self.report.updated += 1
        if not self._run.dry_run:
            row = {column: value for column, value in row.items() if value is not None}
            wins = merging.incoming_wins("entry", stored, row, self._run.on_conflict)
            content = merging.content_of("entry", row) if wins else {}
            if content.get("body", stored["body"]) != stored["body"]:
                await self._keep_loser("entry", stored["uid"], stored, REPLACED)
            await self._rows.update("entry", stored["uid"], content | {it: row[it] for it in NAMING})
            before = merging.content_of("entry", stored) | {it: stored[it] for it in NAMING}
            digest = merging.digest("entry", stored | content)
            self.changes.append(Change("entry", str(stored["uid"]), before, digest))

    async def _under_its_title(self, row: Row) -> Row | None:
        """The same text, taken from another place before a second note came to share its title."""
        for title in (it for it in row["aliases"] if row["name"].startswith(f"{it} (")):
            if (entry := await self._store.entries.find(title, row["project"])) and entry.body == row["body"]:
                return asdict(entry)
        return None

    async def _episode(self, where: str, row: Row) -> None:
        episodes = self._store.episodes
        await episodes.lock()
        row["body"] = body_of(row["kind"], row["body"])
        row["uid"] = row["uid"] or uuid4()
        found = await episodes.by_uid(row["uid"]) or await episodes.find(
            row["kind"], row["day"], row["source"], row["project"]
        )
        if not found and (staged_as := row["staged_as"]):
            found = await episodes.by_uid(staged_as)
        stored = asdict(replace(found, body=body_of(found.kind, found.body))) if found else None
        await self._merge(where, "episode", stored, row)

    async def _correction(self, record: CorrectionRecord) -> None:
        if self._run.dry_run:
            return
        found = await self._rows.get_many("memory", [record.memory, record.superseded_by])
        if len(found) < 2:
            raise InvalidError("This correction names a memory that is not there.")
        old, later = found[record.memory], found[record.superseded_by]
        earlier = {version.id for version in await self._store.memories.history(old["id"])}
        if old["superseded_by"] is None and later["id"] not in earlier:
            await self._rows.update("memory", old["uid"], {"superseded_by": later["id"]})
            self.memory_ids.append(old["id"])

    async def _project(self, row: Row) -> None:
        """Two stores' views of a project do not conflict: they add up."""
        if (stored := await self._rows.get("project", row["name"])) is None:
            return await self._add("project", [row])
        folders = list(dict.fromkeys(stored["folders"] + row["folders"]))
        both = stored | {"folders": folders, "off": stored["off"] or row["off"]}
        return await self._replace("project", stored, both) if both != stored else None

    async def _preference(self, where: str, row: Row) -> None:
        stored = await self._rows.get("preference", row["key"])
        if row["key"] != CUSTOM_SOURCES:
            return await self._merge(where, "preference", stored, row)
        sources = _sources_by_id(row["value"])
        if stored is None:
            return await self._add("preference", [row])
        held = _sources_by_id(stored["value"])
        both = held | sources if self._run.on_conflict == "replace" else held | sources | held
        return (
            await self._replace("preference", stored, {"value": [*both.values()]}) if both != held else None
        )

    async def _merge(self, where: str, type: str, stored: Row | None, incoming: Row) -> None:
        if stored is None:
            return await self._add(type, [incoming])
        if merging.is_same(type, stored, incoming):
            self.report.unchanged += type in merging.COUNTED
            return None
        wins = merging.incoming_wins(type, stored, incoming, self._run.on_conflict)
        subject = merging.subject_of(type, stored)
        if wins:
            if type != "episode":  # The journal keeps what it replaces itself.
                await self._keep_loser(type, subject, stored, REPLACED)
            await self._replace(type, stored, incoming)
        else:
            await self._keep_loser(type, subject, stored | merging.content_of(type, incoming), "not imported")
            self.report.unchanged += type in merging.COUNTED
        times = stored.get("updated_at"), incoming.get("updated_at")
        what = merging.describe(type, stored)
        texts = merging.differing_texts(type, stored, incoming)
        conflict = Conflict(where, what, "incoming" if wins else "stored", *times, subject, *texts)
        self.report.conflicts.append(conflict)
        return None

    async def _add(self, type: str, rows: list[Row]) -> None:
        if not self._run.dry_run:
            if type == "episode":
                # A backup brings the episode's recallable rows itself, with their ids and their state.
                saved = await put_episode(self._store, _episode(rows[0]), derive=not self._restoring)
                added = [asdict(saved.episode)]
                self.memory_ids += saved.memory_ids
            else:
                added = await self._rows.insert(type, rows)
            if type == "memory":
                self.memory_ids += [row["id"] for row in added]
            # A digest of a memory's text would outlive a purge.
            self.changes += [
                Change(
                    type,
                    str(row[TABLES[type].key]),
                    digest=None if type == "memory" else merging.digest(type, row),
                )
                for row in added
            ]
        self.report.added += sum(type in merging.COUNTED and not row.get("episode_id") for row in rows)

    async def _replace(self, type: str, stored: Row, incoming: Row) -> None:
        if not self._run.dry_run:
            key = stored[TABLES[type].key]
            content = merging.content_of(type, incoming)
            self.memory_ids += await overwrite(self._store, type, stored, content, REPLACED)
            digest = merging.digest(type, await self._rows.get(type, key) or {})
            owner = {f"{type}_id": stored["id"]} if type in ("memory", "episode") else {}
            self.changes.append(Change(type, str(key), merging.content_of(type, stored), digest, **owner))
        self.report.updated += type in merging.COUNTED

    async def _keep_loser(self, type: str, subject: UUID, loser: Row, reason: str) -> None:
        """Once, however often the import is repeated."""
        uid = uuid5(subject, merging.digest(type, loser))
        if not self._run.dry_run and not await self._rows.get("revision", uid):
            kind = loser["kind"] if type == "episode" else type
            body = {name: value for name, value in loser.items() if name != "name_key"}
            row = {"uid": uid, "kind": kind, "subject": subject, "body": body, "reason": reason}
            await self._rows.insert("revision", [row])


def _episode(row: Row) -> NewEpisode:
    return NewEpisode(**{column.name: row[column.name] for column in fields(NewEpisode)})


def _sources_by_id(sources: Any) -> dict[str, Any]:
    if not isinstance(sources, list) or not all(
        isinstance(it, dict) and isinstance(it.get("id"), str) for it in sources
    ):
        raise InvalidError("Custom sources must be a list of objects, each with an `id`.")
    return {it["id"]: it for it in sources}
