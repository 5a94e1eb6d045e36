"""Take one batch of records into the store, all in one transaction."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import groupby
from typing import Any
from uuid import UUID

from hippo.core.memories import own_words
from hippo.core.pieces import recallable_rows
from hippo.core.shapes import as_one, body_of
from hippo.core.writer import Writer
from hippo.errors import ConflictError, InvalidError
from hippo.journal.sources import CUSTOM_SOURCES
from hippo.store.rows import LEDGERS, Row
from hippo.transfer import merging
from hippo.transfer.batch import Batch, Run
from hippo.transfer.records import parse_record, uids_behind
from hippo.transfer.report import Accepted, Record, Skipped
from hippo.transfer.taking_entries import take_entry
from hippo.transfer.taking_memories import take_memories

PURGED = "What was purged stays out, unless --on-conflict is replace."


async def take(
    writer: Writer, run: Run, records: Sequence[Record], indexing: Sequence[int], last: bool
) -> Accepted:
    """Embedding starts at the commit. Waiting for `indexing`, the batch before, keeps the model busy."""
    batch = Batch(writer, run)
    async with writer.change(entries=last) as awaited:
        await writer.store.imports.lock()
        rows = await _unpurged(batch, _parsed(batch, records))
        for type, alike in groupby(rows, lambda pair: pair[1].pop("type")):
            if type == "memory":
                await take_memories(batch, list(alike))
            else:
                for where, row in alike:
                    await batch.alone(where, _take_one(batch, where, type, row))
        if not run.dry_run:
            await _account_for(batch, last)
        awaited += indexing
        if last:
            awaited += batch.memory_ids
    if last:
        await writer.projects.refresh()
    return Accepted(batch.report, batch.memory_ids)


def _parsed(batch: Batch, records: Sequence[Record]) -> list[tuple[str, Row]]:
    is_restore, projects = batch.run.is_restore, batch.writer.projects
    parsed = []
    for record in records:
        try:
            row = parse_record(record.fields, from_backup=is_restore)
            if row["type"] == "memory":
                row["text"] = row["text"] if is_restore else own_words(row["text"])
            if row["type"] in merging.COUNTED:
                row["uid"] = row["uid"] or merging.derived_uid(row, batch.run.source)
                row["project"] = (projects.resolve if is_restore else projects.writable)(row["project"])
            parsed.append((record.where, row))
        except (InvalidError, ConflictError) as error:
            batch.report.skipped.append(Skipped(record.where, str(error)))
    return parsed


async def _unpurged(batch: Batch, rows: list[tuple[str, Row]]) -> list[tuple[str, Row]]:
    if batch.run.on_conflict == "replace":
        return rows
    behind = [uids_behind(row) for _, row in rows]
    purged = await batch.store.purges.marked(list(set[UUID]().union(*behind)))
    kept = []
    for (where, row), uids in zip(rows, behind, strict=True):
        if uids.isdisjoint(purged):
            kept.append((where, row))
        elif row["type"] in merging.COUNTED and not row.get("episode"):
            batch.report.unchanged += 1
            batch.report.notes.append(PURGED)
    return kept


async def _account_for(batch: Batch, last: bool) -> None:
    store, run, report = batch.store, batch.run, batch.report
    report.id = await store.imports.unfinished(run.source, run.format)
    if batch.changes:
        report.id = report.id or await store.imports.begin(run.source, run.format)
        await store.imports.note(report.id, batch.changes, report.added, report.updated)
    if last and run.is_restore:
        await store.followed.after_restore()
    if not (last and report.id):
        return
    if run.is_restore:
        # A backup that was cut short may hold an episode without the rows through which it is recalled.
        for uid in await store.imports.lacking_recallable_rows(report.id):
            episode = await store.episodes.by_uid(uid)
            if episode:
                batch.memory_ids += await store.episodes.derive(episode, recallable_rows(episode))
    await store.imports.finish(report.id)


async def _take_one(batch: Batch, where: str, type: str, row: Row) -> None:
    rows = batch.store.rows
    match type:
        case "entry":
            await take_entry(batch, where, row)
        case "episode":
            await _take_episode(batch, where, row)
        case "project":
            await _take_project(batch, row)
        case "preference":
            await _take_preference(batch, where, row)
        case "todo" | "revision":
            await batch.merge(where, type, await rows.get(type, row["uid"]), row)
        case _ if batch.run.dry_run:
            pass  # The rest is not counted.
        case "correction":
            await _take_correction(batch, row)
        case "numbering":
            for numbered, highest in row["last_ids"].items():
                await rows.reserve_ids(numbered, highest)
        case "study_change":
            await rows.add_study_change(row)
        case _:
            await rows.add_if_new(type, LEDGERS[type], row)


async def _take_episode(batch: Batch, where: str, row: Row) -> None:
    episodes = batch.store.episodes
    await episodes.lock()
    row["body"] = body_of(row["kind"], row["body"])
    found = await episodes.by_uid(row["uid"])
    if not found and row["staged_as"]:
        found = await episodes.by_uid(row["staged_as"])
    if batch.run.format == "elle":
        # Elle's Journal has one record for a day and source. Hippo's export joins that day's captures.
        captures = await episodes.of_day(row["kind"], row["day"], row["source"], row["project"])
        versions = [*captures, as_one(captures)] if captures else []
        alike = [old for old in versions if body_of(old.kind, old.body) == row["body"]]
        found = next(iter(alike or captures), found)
    stored = asdict(replace(found, body=body_of(found.kind, found.body))) if found else None
    await batch.merge(where, "episode", stored, row)


async def _take_correction(batch: Batch, row: Row) -> None:
    store = batch.store
    found = await store.rows.get_many("memory", [row["memory"], row["superseded_by"]])
    if len(found) < 2:
        raise InvalidError("This correction names a memory that is not there.")
    old, later = found[row["memory"]], found[row["superseded_by"]]
    earlier = {version.id for version in await store.memories.history(old["id"])}
    if old["superseded_by"] is None and later["id"] not in earlier:
        await store.rows.update("memory", old["uid"], {"superseded_by": later["id"]})
        batch.memory_ids.append(old["id"])


async def _take_project(batch: Batch, row: Row) -> None:
    """Two stores' views of a project do not conflict: they add up."""
    stored = await batch.store.rows.get("project", row["name"])
    if stored is None:
        await batch.add("project", [row])
        return
    folders = list(dict.fromkeys(stored["folders"] + row["folders"]))
    both = stored | {"folders": folders, "off": stored["off"] or row["off"]}
    if both != stored:
        await batch.replace("project", stored, both)


async def _take_preference(batch: Batch, where: str, row: Row) -> None:
    stored = await batch.store.rows.get("preference", row["key"])
    sources = _sources_by_id(row["value"]) if row["key"] == CUSTOM_SOURCES else None
    if stored is None or sources is None:
        await batch.merge(where, "preference", stored, row)
        return
    held = _sources_by_id(stored["value"])
    both = held | sources
    if batch.run.on_conflict != "replace":
        both |= held
    if both != held:
        await batch.replace("preference", stored, {"value": list(both.values())})


def _sources_by_id(sources: Any) -> dict[str, Any]:
    listed = sources if isinstance(sources, list) else [None]
    if not all(isinstance(source, dict) and isinstance(source.get("id"), str) for source in listed):
        raise InvalidError("Custom sources must be a list of objects, each with an `id`.")
    return {source["id"]: source for source in sources}
