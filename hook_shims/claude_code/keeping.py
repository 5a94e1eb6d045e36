"""What of a payload is worth keeping through an outage. Ordinary prompts never reach the disk."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable
from itertools import islice

from ..common.grammar import EXPLICIT, OPENERS, folded, mentions
from ..common.speakers import Speech, digest, schedules_in, speech_in, without_private

PROMPT, REPLY, SUMMARY = "prompt", "last_assistant_message", "compact_summary"
KEPT = (
    *("session_id", "agent_id", "agent_type", "cwd", "hook_event_name", "prompt_id"),
    *("source", "reason", "trigger", "stop_hook_active", "seconds_since_last_response"),
)
# Loose on purpose: the daemon decides whether a reply really holds a diary or a capture.
FORMS = ("diary", r"session[\W_]{1,6}capture", r"kinetic[\W_]{1,6}save", r"journal[\W_]{1,6}entry")
LONG_TEXT = 500_000
# More than the longest note that is stored.
WHOLE_NOTE = 55_000
MARGIN = 2_000
SPANS = 500


class Keepsake:
    """A payload, read for who speaks in it as the daemon will read it."""

    def __init__(self, payload: dict[str, object]) -> None:
        self._payload = payload
        self.event = payload.get("hook_event_name")
        self._field = next((it for it in (PROMPT, REPLY, SUMMARY) if isinstance(payload.get(it), str)), "")
        words = str(payload.get(self._field, ""))
        self._speech = speech_in(words) if self._field == PROMPT else Speech(without_private(words))

    @property
    def is_nobodys(self) -> bool:
        """A machine's message, a subagent's summary, or the last words of a summariser."""
        if self._payload.get("agent_id") and self.event == "PostCompact":
            return True
        return self._speech.is_machine or (
            self.event == "SubagentStop" and self._payload.get("agent_type") == ""
        )

    @property
    def asks_to_store(self) -> bool:
        return self._holds(FORMS)

    @property
    def surely_asks_to_store(self) -> bool:
        """Enough to tell the user of. Many a reply only mentions a diary."""
        return self._holds((r'"diary"\s{0,9}:', "-- ?hippo diary", *FORMS[1:]))

    @property
    def shapes_the_session(self) -> bool:
        """What later hooks store depends on it."""
        starts_or_ends = self.event in ("SessionStart", "SubagentStart", "PostCompact", "SessionEnd")
        return starts_or_ends or bool(self._payload.get("session_crons"))

    def _holds(self, forms: tuple[str, ...]) -> bool:
        if self._field not in (PROMPT, REPLY):
            return False
        own = self._speech.own
        if any(True for _ in mentions(own, OPENERS if self._field == PROMPT else EXPLICIT)):
            return True
        is_own_reply = self._field == REPLY and not self._payload.get("agent_id")
        return is_own_reply and any(re.search(form, folded(own)) for form in forms)

    def essentials(self, *, with_words: bool, scrub: Callable[[str], str] = str) -> dict[str, object]:
        kept = {name: it for name, it in self._payload.items() if name in KEPT}
        if isinstance(crons := self._payload.get("session_crons"), list):
            kept["session_crons"] = [{"prompt_digest": it} for it in schedules_in(crons)]
        if with_words and self._field:
            share = LONG_TEXT // max(len(self._speech.pasted), 1)
            whole = [
                _thinned(self._speech.own),
                *(it[: max(share, WHOLE_NOTE)] for it in self._speech.pasted),
            ]
            own, *pasted = scrubbed = [scrub(it) for it in whole]
            kept[self._field] = Speech(own, pasted).as_prompt(os.urandom(8).hex())
            kept["redacted"] = scrubbed != whole
            if self._field == PROMPT:
                kept["prompt_digest"] = digest(str(self._payload[PROMPT]))
        return kept


def must_be_stored(payload: dict[str, object]) -> bool:
    it = Keepsake(payload)
    return not it.is_nobodys and (it.asks_to_store or it.shapes_the_session)


def for_spool(payload: dict[str, object], *, with_words: bool) -> dict[str, object]:
    if not with_words:
        return Keepsake(payload).essentials(with_words=False)
    from ..common.redaction import redact

    return Keepsake(payload).essentials(with_words=True, scrub=redact)


def trimmed(payload: dict[str, object]) -> bytes:
    it = Keepsake(payload)
    return json.dumps(
        it.essentials(with_words=True) | ({"hook_event_name": "None"} if it.is_nobodys else {})
    ).encode()


def _thinned(text: str) -> str:
    """Of a huge text: both ends, the code fences, and what stands around a storing phrase."""
    if len(text) <= LONG_TEXT:
        return text
    spans = [(0, WHOLE_NOTE), (len(text) - WHOLE_NOTE, len(text))]
    places = list(islice(mentions(text), SPANS))
    reach = min(max(2 * LONG_TEXT // max(len(places), 1), MARGIN), WHOLE_NOTE)
    spans += [(place - MARGIN // 4, place + reach) for place in places]
    spans += [(it.start() - 80, it.end() + 80) for it in islice(re.finditer("```|~~~", text), 2 * SPANS)]
    pieces, reached = [], 0
    for start, end in sorted(spans):
        if end > reached:
            pieces.append(f"\n… {text[start:end]}" if start > reached else text[reached:end])
            reached = end
    return "".join(pieces)
