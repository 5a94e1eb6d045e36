"""What the turn has stored, heard or brought up so far. It is kept in the calling listener's state."""

import re
from hashlib import sha256
from typing import Any

from hippo.core.users_words import instructions_in
from hippo.loop import Event, Mind, Prompt, Utterance
from hippo.phrases.notes import Note, Reminder

MOST_AVOIDED = 20


async def just_heard_of(kind: str, event: Utterance, mind: Mind) -> list[int]:
    """The ids of what was stored, shown or brought up since the last prompt began."""
    keys, last_prompt = [], None
    for row in (await mind.store.sessions.trace(event.session_id, limit=200, offset=0)).items:
        if last_prompt not in (None, row.hook):
            break
        last_prompt = row.hook if row.event == Prompt.name else None
        if row.key and row.outcome in ("said", "acted"):
            keys.append(row.key)
    prefixes = "memory|day" if kind == "memory" else kind
    found = (re.match(rf"(?:{prefixes}):(\d{{1,18}})\b", key) for key in keys)
    return list(dict.fromkeys(int(match[1]) for match in found if match))


def hear_instructions(event: Prompt, mind: Mind) -> None:
    """Keep, until Claude's reply, the sentences that it may write down as rules."""
    drop_instructions(mind)
    instructions = [] if event.off_the_record else instructions_in(event.text)
    if instructions:
        mind.state.update(instructions=instructions, heard_at=event.at.timestamp(), about=[])


def drop_instructions(mind: Mind) -> None:
    for name in ("instructions", "heard_at", "about"):
        mind.state.pop(name, None)


def avoid(subject: str, mind: Mind) -> None:
    """What Claude notes of it in this session is kept quiet. "My ex Morgan" is known by the name."""
    words = re.findall(r"\w+", re.sub(r"(?i)^(?:my|our|the) ", "", subject))
    telling = [word for word in words if word[0].isupper()] or words[-1:]
    mind.state["avoided"] = [*mind.state.get("avoided", []), *map(_digest, telling)][-MOST_AVOIDED:]


def is_avoided(text: str, mind: Mind) -> bool:
    avoided = set(mind.state.get("avoided", []))
    return bool(avoided) and not avoided.isdisjoint(map(_digest, re.findall(r"\w+", text)))


def record(mind: Mind, event: Event, **item: object) -> None:
    stored_so_far(mind).append({**item, "by_user": isinstance(event, Prompt)})
    if "about" in mind.state:
        # A purge of the record takes the state that holds its words.
        kinds = item.keys() & {"memory", "todo", "entry"}
        mind.state["about"] += [f"{kind}:{item[kind]}" for kind in kinds]


def stored_so_far(mind: Mind) -> list[dict[str, Any]]:
    """What this turn has stored so far."""
    if mind.state.get("turn") != mind.turn:
        mind.state.update(turn=mind.turn, stored=[])
    stored: list[dict[str, Any]] = mind.state.setdefault("stored", [])
    return stored


def is_repeated(deed: Note | Reminder, mind: Mind) -> bool:
    stored = stored_so_far(mind) if mind.state.get("turn") == mind.turn else []
    return any(item["words"] == digests_of(deed) for item in stored)


def is_echo(reminder: Reminder, said_before: list[dict[str, Any]]) -> bool:
    """Claude often repeats the user's reminder with its time spelled out."""
    words = digests_of(reminder)
    reminders = (item["words"] for item in said_before if "todo" in item)
    return any(len(earlier) > 2 and earlier == words[: len(earlier)] for earlier in reminders)


def digests_of(deed: Note | Reminder) -> list[str]:
    """In place of text that a purge would have to find. A reminder gets a digest a word."""
    words = re.sub(r"[`*_]|[.!]+(?=\s|$)", "", deed.text).split()
    return [_digest(" ".join(words))] if isinstance(deed, Note) else list(map(_digest, words[:50]))


def _digest(words: str) -> str:
    return sha256(words.casefold().encode(errors="replace")).hexdigest()[:12]
