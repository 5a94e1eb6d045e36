"""When a stored record and an incoming one are the same, and which of two that differ stays. Pure."""

import json
from datetime import UTC
from hashlib import sha256
from typing import Any
from uuid import UUID, uuid5

from hippo.core.shapes import NAMES
from hippo.store.entries import name_key
from hippo.store.episodes import texts_in
from hippo.store.rows import TABLES, Row
from hippo.text import one_line, storable
from hippo.transfer.records import NAMESPACE, uid_of
from hippo.transfer.report import OnConflict

COUNTED = ("memory", "entry", "episode", "todo")
QUOTED_CHARACTERS = 300
ELLE_KEY = "elle:"
"""How the preferences begin that hold the unknown top-level keys of Elle's Journal."""

CONTENT = {
    "project": ("folders", "off", "merged_into"),
    "preference": ("value",),
    "entry": ("body", "aliases", "tags", "pinned"),
    "episode": ("body",),
    "memory": ("text", "tags", "forgotten_at", "kind", "when"),
    "todo": ("text", "due", "done"),
    "revision": (),
}
"""The ledger holds digests of these, so what a later release adds goes in ALSO."""
ALSO = {"memory": ("quote", "until", "branch", "folder"), "todo": ("repeat", "zone", "clock")}
# These follow the content, but the same record from another file is no conflict.
PROVENANCE = ("updated_at", "speaker", "origin")


def content_of(type: str, row: Row) -> Row:
    """What a replacement sets, and so what undoing one sets back."""
    return {name: row[name] for name in (*CONTENT[type], *ALSO.get(type, ()), *PROVENANCE) if name in row}


def differences(type: str, stored: Row, incoming: Row) -> list[str]:
    names = [name for name in (*CONTENT[type], *ALSO.get(type, ())) if name in stored and name in incoming]
    return [name for name in names if _compared(stored, name) != _compared(incoming, name)]


def _compared(row: Row, name: str) -> Any:
    if name == "forgotten_at":
        # That a memory is forgotten matters, not since when: Pond does not record it.
        return "forgotten" if row[name] else "not forgotten"
    return row[name]


def digest(type: str, row: Row) -> str:
    content = json.dumps([row.get(name) for name in CONTENT[type]], sort_keys=True, default=str)
    return sha256(content.encode()).hexdigest()


def incoming_wins(type: str, stored: Row, incoming: Row, policy: OnConflict) -> bool:
    """Where there are no two times to compare, what is stored stays."""
    if policy != "newer":
        return policy == "replace"
    if type == "preference":
        # Hippo never edits these, so the stored one is only an earlier import's.
        return bool(stored["key"].startswith(ELLE_KEY))
    times = incoming.get("updated_at"), stored.get("updated_at")
    return bool(times[0] and times[1] and times[0] > times[1])


def subject_of(type: str, row: Row) -> UUID:
    subject: UUID = row.get("uid") or uuid5(NAMESPACE, f"{type} {row[TABLES[type].key]}")
    return subject


def derived_uid(row: Row, source: str) -> UUID:
    """For a record that brings none. It is the same at each import, so what was purged stays out."""
    match row["type"]:
        case "entry":
            identity = ["entry", source, name_key(row["name"])]
        case "episode":
            identity = [row["kind"], row["day"].isoformat(), row["source"]]
        case _:
            identity = [row["text"], row["created_at"] and row["created_at"].astimezone(UTC).isoformat()]
    return UUID(uid_of(*identity, row["project"]))


def differing_text(type: str, row: Row, other: Row) -> str:
    """What this version says where the other differs."""
    if type == "episode":
        values = [value for name, value in row["body"].items() if value != other["body"].get(name)]
    else:
        values = [_compared(row, name) for name in differences(type, row, other)]
    return one_line(storable(" · ".join(texts_in(values))), QUOTED_CHARACTERS)


def describe(type: str, row: Row) -> str:
    match type:
        case "episode":
            return f"{NAMES[row['kind']]} of {row['day']} ({row['source']})"
        case "memory":
            state = "forgotten " if row.get("forgotten_at") else ""
            return f"{state}memory m{row['id']}: {one_line(row['text'], 60)}"
        case "todo":
            return f"todo {row['id']}: {one_line(row['text'], 60)}"
    return f"{type} {row.get('name') or row.get('key') or row['uid']}"
