"""What the migrations do to a store, done to the records of a backup of version 1 or 2."""

from collections.abc import Iterable
from typing import Any

IMPORTED = ("import", "pond", "claude-mem")


def author_of(memory: dict[str, Any]) -> dict[str, Any]:
    """Earlier releases kept a speaker only for what a session or MCP stored."""
    speaker, source = memory.get("speaker"), memory.get("source")
    if source in IMPORTED and speaker in (None, "user"):
        return {"speaker": "file", "origin": "an import"}
    if speaker:
        return {"speaker": speaker}
    is_overheard = memory.get("episode") or source in ("transcript", "turn")
    is_typed = not is_overheard and (not memory.get("session_id") or source == "api")
    return {"speaker": "user" if is_typed else "claude"}


def authors_of(records: Iterable[dict[str, Any]]) -> dict[str, dict[str, Any]]:
    """By uid. Who made a correction was not kept, so it goes by the note that it corrected."""
    authors: dict[str, dict[str, Any]] = {}
    for record in records:
        if record.get("type") == "memory":
            edited = {"edited": True} if record.get("source") == "correction" else {}
            authors[str(record.get("uid"))] = author_of(record) | edited
        elif record.get("type") == "correction":
            earlier, later = (authors.get(str(record.get(name)), {}) for name in ("memory", "superseded_by"))
            if later.get("edited"):
                later.update(earlier)
    return authors
