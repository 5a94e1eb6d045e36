"""The wording that receipts share."""

from datetime import date

from hippo.hook_shims.common.redaction import REDACTED
from hippo.phrases.triggers import Trigger, When
from hippo.store.pauses import paused_commands
from hippo.store.records import Memory, NewMemory, Todo
from hippo.text import one_line

QUOTED_CHARACTERS = 100
LISTED = 15
DAY = "%a %d %b %Y"
TRIGGERS: dict[Trigger, str] = {
    "before": "before `{}`",
    "commands": "on `{}`",
    "paths": "in `{}`",
    "errors": "on “{}”",
    "cues": "when: {}",
}


def noted(memory: Memory, today: date, *, names_its_kind: bool = False) -> str:
    kind = f" as a {memory.kind}" if names_its_kind or memory.kind != "fact" else ""
    where = "" if memory.project else " everywhere"
    said = changed(f"Noted{kind}{where}", memory)
    if not memory.quiet:
        said += _its_day(memory, today) + its_triggers(memory)
    return said + redaction_notice(memory.text, memory.when)


def standing_of(note: Memory | NewMemory) -> str:
    """Whose it is, its kind and its reach, as in "your rule, in this project, until Fri 01 Jan 2027"."""
    owner = "Claude's" if note.speaker == "claude" and not note.quote else "a"
    if note.kind == "rule" and is_users(note):
        owner = "your"
    parts = [f"{owner} {note.kind}", "in this project" if note.project else "in every project"]
    if note.folder:
        parts.append(f"only in {note.folder}/")
    if note.branch:
        parts.append(f"only on the branch {note.branch}")
    if note.until:
        parts.append(f"until {note.until:{DAY}}")
    if note.for_session:
        parts.append("for this session only")
    if note.quiet:
        parts.append("kept for when you ask")
    return ", ".join(parts)


def is_users(note: Memory | NewMemory) -> bool:
    return note.speaker == "user" or bool(note.quote)


def changed(outcome: str, memory: Memory) -> str:
    return f"{outcome} [m{memory.id}]: {quotation(memory)} ({standing_of(memory)})"


def listing_of(lines: list[str]) -> str:
    if len(lines) > LISTED:
        lines = [*lines[:LISTED], f"  and {len(lines) - LISTED} more"]
    return "\n".join(lines)


def quotation(record: Memory | NewMemory | Todo) -> str:
    return one_line(record.text, QUOTED_CHARACTERS)


def redaction_notice(*stored: object) -> str:
    return " (a secret in it was redacted)" if REDACTED in str(stored) else ""


def _its_day(memory: Memory, today: date) -> str:
    yearly = [day for day in memory.days if day.startswith("-")]
    coming = [day for day in memory.days if day not in yearly and day > today.isoformat()]
    if coming and not memory.until:
        return f" (comes back for {date.fromisoformat(min(coming)):{DAY}})"
    return " (comes back on its anniversary)" if yearly else ""


def its_triggers(note: Memory | NewMemory) -> str:
    """A prohibition in the user's words pauses its command, as a `before` does."""
    users_words = note.text if note.speaker == "user" else note.quote
    paused = list(dict.fromkeys(paused_commands(note.when, users_words)))
    commands = [command for command in note.when.get("commands", []) if command not in paused]
    when: When = {**note.when, "before": paused, "commands": commands}
    named = [form.format(one_line(when[name][0], 40)) for name, form in TRIGGERS.items() if when.get(name)]
    more = sum(map(len, when.values())) - len(named)
    if more:
        named.append(f"+{more} more")
    return f" (comes back {'; '.join(named)})" if named else ""
