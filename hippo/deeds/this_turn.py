"""What the turn has stored or brought up so far. It is kept in the calling listener's state."""

import re
from hashlib import sha256
from typing import Any

from hippo.loop import Mind, Prompt, Utterance
from hippo.phrases.notes import Note, Reminder


async def just_heard_of(kind: str, event: Utterance, mind: Mind) -> list[int]:
    """The ids of what was stored, shown or brought up since the last prompt began."""
    keys, last_prompt = [], None
    for it in (await mind.store.sessions.trace(event.session_id, limit=200, offset=0)).items:
        if last_prompt not in (None, it.hook):
            break
        last_prompt = it.hook if it.event == Prompt.name else None
        keys += [it.key] if it.key and it.outcome in ("said", "acted") else []
    form = re.compile(rf"(?:{kind}{'|day' * (kind == 'memory')}):(\d{{1,18}})\b")
    return list(dict.fromkeys(int(found[1]) for key in keys if (found := form.match(key))))


def record(mind: Mind, event: Utterance, **item: object) -> None:
    stored_so_far(mind).append({**item, "by_user": event.speaker == "user"})


def stored_so_far(mind: Mind) -> list[dict[str, Any]]:
    """What this turn has stored so far."""
    if mind.state.get("turn") != mind.turn:
        mind.state.update(turn=mind.turn, stored=[])
    stored: list[dict[str, Any]] = mind.state.setdefault("stored", [])
    return stored


def said_already(deed: Note | Reminder, mind: Mind) -> dict[str, Any] | None:
    words, stored = digests_of(deed), stored_so_far(mind) if mind.state.get("turn") == mind.turn else []
    return next((item for item in stored if item["words"] == words), None)


def is_repeated(deed: Note | Reminder, mind: Mind) -> bool:
    """Claude may repeat the user's note to add its kind and triggers, and then its own takes the place."""
    earlier = said_already(deed, mind)
    return earlier is not None and not (
        isinstance(deed, Note) and how_much_stated(deed) > earlier.get("stated", 0)
    )


def how_much_stated(note: Note) -> int:
    return (note.kind is not None) + sum(map(len, note.when.values()))


def is_echo(deed: Note | Reminder, said_before: list[dict[str, Any]]) -> bool:
    """Claude often repeats the user's reminder with its time spelled out."""
    words = digests_of(deed)
    reminders = (item["words"] for item in said_before if "todo" in item)
    return any(len(earlier) > 2 and earlier == words[: len(earlier)] for earlier in reminders)


def digests_of(deed: Note | Reminder) -> list[str]:
    """Session state holds no text that a purge would have to find. A reminder gets a digest a word."""
    words = re.sub(r"[`*_]|[.!]+(?=\s|$)", "", deed.text.casefold()).split()
    parts = [f"{deed.everywhere} {words}"] if isinstance(deed, Note) else words[:50]
    return [sha256(part.encode()).hexdigest()[:12] for part in parts]
