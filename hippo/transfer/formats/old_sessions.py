"""Read what an old backup kept of past sessions as migration 0007 leaves it."""

import re
from typing import Any

from hippo.store.records import SESSION

_OPENING = r"Asked: “|Found: |Ended: |The user began with: "
_DIARY_ROW = re.compile(rf"Diary \(automatic\): (?={_OPENING})|(?=The user began with: )")


def upgraded(fields: dict[str, Any]) -> dict[str, Any] | None:
    """None for an automatic diary, whose row becomes the session's turn."""
    text, source, body = str(fields.get("text")), fields.get("source"), fields.get("body")
    if fields.get("type") == "episode" and fields.get("session_id") and isinstance(body, dict):
        is_automatic = body.get("auto_generated") and re.match(_OPENING, str(body.get("diary")))
        return None if is_automatic and not body.get("decisions") else fields
    if source == "transcript":
        text = re.sub("^Asked: ", "User: ", text).replace("\nConcluded: ", "\nClaude: ", 1)
    elif source == "diary" and fields.get("session_id") and (title := _DIARY_ROW.match(text)):
        text = re.sub(
            "^(Asked|The user began with): ", "User: (at some point in the session) ", text[title.end() :]
        )
        text = re.sub("(^|\n)(Found|Ended|Claude ended with): ", r"\1Claude: ", text, count=1)
        text = text.replace(" Ended: ", " … ")
    elif source != "turn":
        return fields
    return fields | {"text": text, "source": SESSION, "kind": "fact", "when": {}, "episode": None}
