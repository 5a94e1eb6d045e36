"""Take in an entry, which may be a note that was imported before under another name."""

from dataclasses import asdict
from uuid import UUID

from hippo.store.entries import name_key
from hippo.store.imports import ImportChange
from hippo.store.rows import Row
from hippo.transfer import merging
from hippo.transfer.batch import REPLACED, Batch

FOLLOWED = "Notes of Claude Code's memory that Hippo already follows were left out."
SAME_NOTE = 0.8


async def take_entry(batch: Batch, where: str, given: Row) -> None:
    store, left_behind = batch.store, given.pop("left_behind")
    name, project = " ".join(given["name"].split()), given["project"]
    row = {column: value for column, value in given.items() if value is not None}
    row |= {"name": name, "name_key": name_key(name)}
    await store.entries.lock(name)
    stored = await store.rows.get("entry", given["uid"])
    if not stored:
        named = await store.entries.find(name, project)
        stored = asdict(named) if named else None
    if not batch.run.is_restore:
        stored = stored or await _under_its_title(batch, given)
        if stored:
            row["aliases"] = _aliases_under(stored["name"], given)
        elif await store.followed.holds(project, row["body"]):
            batch.report.unchanged += 1
            batch.report.notes.append(FOLLOWED)
            return
        else:
            renamed = await _before_its_renaming(batch, given, left_behind)
            if renamed:
                await _rename(batch, renamed, row)
                return
    await batch.merge(where, "entry", stored, row)


async def _under_its_title(batch: Batch, row: Row) -> Row | None:
    """The same text, taken from another place before a second note came to share its title."""
    for title in row["aliases"]:
        if row["name"].startswith(f"{title} ("):
            entry = await batch.store.entries.find(title, row["project"])
            if entry and entry.body == row["body"]:
                return asdict(entry)
    return None


def _aliases_under(name: str, entry: Row) -> list[str]:
    """A note's aliases, for the entry that keeps the `name` that the note had when it first came in."""
    aliases: list[str] = entry["aliases"]
    if entry["name"].startswith(f"{name} ("):
        return [alias for alias in aliases if alias != name]
    is_title = name.startswith(f"{entry['name']} (") and entry["name"] not in aliases
    return [*aliases, entry["name"]] if is_title else aliases


async def _before_its_renaming(batch: Batch, row: Row, left_behind: list[UUID]) -> Row | None:
    """Of the entries whose notes are gone, the one with this text, or else nearly all of its words."""
    words = set(row["body"].split())

    def likeness(entry: Row) -> float:
        theirs = set(entry["body"].split())
        return bool(entry["body"] == row["body"]) + len(words & theirs) / max(len(words | theirs), 1)

    gone = await batch.store.rows.get_many("entry", list(set(left_behind) - batch.renamed))
    best = max((old for old in gone.values() if old["project"] == row["project"]), key=likeness, default=None)
    return best if best and words and likeness(best) >= SAME_NOTE else None


async def _rename(batch: Batch, stored: Row, row: Row) -> None:
    batch.renamed.add(stored["uid"])
    batch.report.notes.append(f"The entry {stored['name']!r} is now {row['name']!r}, as its note is.")
    batch.report.updated += 1
    if batch.run.dry_run:
        return
    wins = merging.incoming_wins("entry", stored, row, batch.run.on_conflict)
    content = merging.content_of("entry", row) if wins else {}
    if wins and row["body"] != stored["body"]:
        await batch.keep_loser("entry", stored["uid"], stored, REPLACED)
    naming = ("name", "name_key")
    await batch.store.rows.update("entry", stored["uid"], content | {key: row[key] for key in naming})
    before = merging.content_of("entry", stored) | {key: stored[key] for key in naming}
    digest = merging.digest("entry", stored | content)
    batch.changes.append(ImportChange("entry", str(stored["uid"]), before, digest))
