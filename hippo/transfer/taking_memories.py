"""Take in a run of memories, with few queries."""

from datetime import UTC, datetime
from pathlib import PurePath
from uuid import UUID

from hippo.errors import ConflictError, InvalidError
from hippo.store.records import NewMemory
from hippo.store.rows import Row
from hippo.transfer.batch import Batch

OTHER_TOOLS = ("memories", "pond", "claude-mem")


async def take_memories(batch: Batch, records: list[tuple[str, Row]]) -> None:
    store = batch.store
    episodes = await store.rows.get_many("episode", [row["episode"] for _, row in records if row["episode"]])
    rows = []
    for where, record in records:
        episode_uid, episode_time = record.pop("episode"), record.pop("episode_updated_at")
        episode = episodes.get(episode_uid, {})
        # If the store holds another version of the episode, that has its own pieces.
        if not episode_uid or episode.get("updated_at") == episode_time:
            rows.append((where, _settled(record, episode.get("id")) | _author(batch, where, record)))
    stored = await store.rows.get_many("memory", [row["uid"] for _, row in rows])
    absent = [row for _, row in rows if row["uid"] not in stored]
    twins = set() if batch.run.is_restore else await store.imports.twins(absent)
    new: dict[UUID, tuple[str, Row]] = {}
    repeats = []
    for where, row in rows:
        if row["uid"] in twins:
            batch.report.unchanged += 1
        elif row["uid"] in stored or row["uid"] in new:
            repeats.append((where, row))
        else:
            new[row["uid"]] = where, row
    await _add(batch, list(new.values()))
    stored |= {uid: row for uid, (_, row) in new.items()}
    stored |= await store.rows.get_many("memory", [row["uid"] for _, row in repeats if row["uid"] in new])
    for where, row in repeats:
        if not row["episode_id"]:
            await batch.merge(where, "memory", stored[row["uid"]], row)


def _settled(record: Row, episode_id: int | None) -> Row:
    now = datetime.now(UTC)
    stated = {name: record[name] for name in ("text", "created_at", "source", "kind", "when", "days")}
    new = NewMemory(**stated, episode_id=episode_id)
    return record | {
        "id": record["id"] or None,
        "kind": new.settled_kind,
        "days": new.settled_days,
        "created_at": record["created_at"] or now,
        "stored_at": record["stored_at"] or now,
        "episode_id": episode_id,
    }


def _author(batch: Batch, where: str, record: Row) -> Row:
    """Whatever another tool's file says of itself, it gives no order as the user."""
    if batch.run.format not in OTHER_TOOLS:
        return {}
    name = batch.run.source if batch.run.format == "pond" else where.rpartition(":")[0]
    speaker = record["speaker"]
    if speaker in (None, "user") or record["quote"]:
        speaker = "file"
    return {"speaker": speaker, "origin": PurePath(name).name or None}


async def _add(batch: Batch, new: list[tuple[str, Row]]) -> None:
    if not new:
        return
    try:
        async with batch.writer.change():
            await batch.add("memory", [row for _, row in new])
    except (InvalidError, ConflictError):
        for where, row in new:
            await batch.alone(where, batch.add("memory", [row]))
