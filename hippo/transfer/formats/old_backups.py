"""What the migrations do to a store, done to the records of a backup of version 1 or 2."""

import re
from collections.abc import Iterable
from typing import Any

from hippo.store.records import SESSION

IMPORTED = ("import", "pond", "claude-mem")

_OPENING = r"Asked: “|Found: |Ended: |The user began with: "
_DIARY_ROW = re.compile(rf"Diary \(automatic\): (?={_OPENING})|(?=The user began with: )")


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


def upgraded(fields: dict[str, Any]) -> dict[str, Any] | None:
    """What was kept of past sessions becomes turns. None for an automatic diary, whose row is its turn."""
    text, source, body = str(fields.get("text")), fields.get("source"), fields.get("body")
    if fields.get("type") == "episode" and fields.get("session_id") and isinstance(body, dict):
        is_automatic = body.get("auto_generated") and re.match(_OPENING, str(body.get("diary")))
        return None if is_automatic and not body.get("decisions") else fields
    title = _DIARY_ROW.match(text)
    if source == "transcript":
        text = re.sub("^Asked: ", "User: ", text).replace("\nConcluded: ", "\nClaude: ", 1)
    elif source == "diary" and fields.get("session_id") and title:
        text = re.sub(
            "^(Asked|The user began with): ", "User: (at some point in the session) ", text[title.end() :]
        )
        text = re.sub("(^|\n)(Found|Ended|Claude ended with): ", r"\1Claude: ", text, count=1)
        text = text.replace(" Ended: ", " … ")
    elif source != "turn":
        return fields
    return fields | {"text": text, "source": SESSION, "kind": "fact", "when": {}, "episode": None}
