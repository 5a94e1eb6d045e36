"""What of a payload is worth keeping through an outage. Ordinary prompts never reach the disk."""

from __future__ import annotations

import json
import re

SPOKEN = ("prompt", "last_assistant_message")
KEPT = (
    *("session_id", "cwd", "hook_event_name", "source", "reason", "trigger", "stop_hook_active"),
    *("compact_summary", *SPOKEN),
)
# Loose on purpose: the daemon decides what these really mean.
STORING_PHRASE = re.compile(
    r"notes?[\W_]{1,9}to[\W_]{1,9}self|remind[\W_]{1,9}me|actually[\W_]{1,13}forget|diary"
    r"|memno.{1,40}(?:forget|remember(?: that|:))"
    r"|session[\W_]{1,6}capture|kinetic[\W_]{1,6}save|journal[\W_]{1,6}entry"
)
STORING_WORDS = ("self", "remind", "forget", "memno", "capture", "kinetic", "journal", "diary")
LONG_TEXT = 200_000
MARGIN = 2_000


def must_be_stored(payload: dict[str, object]) -> bool:
    if payload.get("hook_event_name") in ("SessionStart", "PostCompact", "SessionEnd"):
        return True
    spoken = " ".join(str(payload.get(name, "")) for name in SPOKEN).lower()
    return any(word in spoken for word in STORING_WORDS) and bool(STORING_PHRASE.search(spoken))


def trimmed(payload: dict[str, object]) -> bytes:
    return json.dumps(_essentials(payload)).encode()


def for_spool(payload: dict[str, object], *, with_words: bool) -> dict[str, object]:
    if not with_words:
        return {name: value for name, value in payload.items() if name in KEPT and name not in SPOKEN}
    from .redaction import redact

    return {name: redact(it) if isinstance(it, str) else it for name, it in _essentials(payload).items()}


def _essentials(payload: dict[str, object]) -> dict[str, object]:
    return {name: _thinned(it) if isinstance(it, str) else it for name, it in payload.items() if name in KEPT}


def _thinned(text: str) -> str:
    """Of a huge paste: both ends, the code fences, and what stands around a storing phrase."""
    if len(text) <= LONG_TEXT:
        return text
    lowered = text.encode("ascii", "replace").decode().lower()
    spans = [(0, LONG_TEXT // 4), (len(text) - LONG_TEXT // 4, len(text))]
    for word in ("```", "~~~", "note to self", "remind me", "forget", "memno"):
        place = lowered.find(word)
        while place >= 0 and len(spans) < 1000:
            spans.append((place - 80, place + (MARGIN if word[0].isalpha() else 80)))
            place = lowered.find(word, place + 3)
    pieces, reached = [], 0
    for start, end in sorted(spans):
        if end > reached:
            pieces.append(f"\n… {text[start:end]}" if start > reached else text[reached:end])
            reached = end
    return "".join(pieces)
