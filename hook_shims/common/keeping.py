"""What of a payload is worth keeping through an outage. Ordinary prompts never reach the disk."""

from __future__ import annotations

import json
import re
from collections.abc import Callable
from itertools import islice

from . import Shim
from .grammar import EXPLICIT, OPENERS, folded, mentions
from .privacy import privacy_asked
from .speakers import Speech, digest, schedules_in, without_private

PROMPT, REPLY, SUMMARY = "prompt", "last_assistant_message", "compact_summary"
KEPT = (
    *("session_id", "agent_id", "agent_type", "cwd", "hook_event_name"),
    *("source", "reason", "trigger", "stop_hook_active", "seconds_since_last_response"),
)
CAPTURES = (r"session[\W_]{1,6}capture", r"kinetic[\W_]{1,6}save", r"journal[\W_]{1,6}entry")
# Loose on purpose: the daemon decides whether a reply really holds a diary or a capture.
POSSIBLE_FORMS = ("diary", *CAPTURES)
SURE_FORMS = (r'"diary"\s{0,9}:', "-- ?hippo diary", *CAPTURES)
LONG_TEXT = 500_000
# More than the longest note that is stored.
WHOLE_NOTE = 55_000
MARGIN = 2_000
SPANS = 500


class Contents:
    """A payload, read for who speaks in it as the daemon will read it."""

    def __init__(self, shim: Shim, payload: dict[str, object]) -> None:
        self.payload = payload
        self.event = shim.EVENTS.get(str(payload.get("hook_event_name")), "")
        self._shim = shim
        fields = [name for name in (PROMPT, REPLY, SUMMARY) if isinstance(payload.get(name), str)]
        self._field = fields[0] if fields else ""
        words = str(payload.get(self._field, ""))
        self._speech = shim.speech_in(words) if self._field == PROMPT else Speech(without_private(words))

    @property
    def is_from_a_machine(self) -> bool:
        """A program's message, a subagent's summary, or the last words of a summariser."""
        if self.event == "after_compaction":
            return bool(self.payload.get("agent_id"))
        if self.event == "subagent_stop":
            return self.payload.get("agent_type") == ""
        return self._speech.is_machine

    @property
    def privacy(self) -> str:
        return privacy_asked(self._speech.own) if self._field == PROMPT else ""

    @property
    def asks_to_store(self) -> bool:
        return self._holds(POSSIBLE_FORMS)

    @property
    def surely_asks_to_store(self) -> bool:
        """Enough to tell the user of. Many a reply only mentions a diary."""
        return self._holds(SURE_FORMS)

    @property
    def shapes_the_session(self) -> bool:
        """What later hooks store depends on it."""
        starts_or_ends = self.event in ("session_start", "subagent_start", "after_compaction", "session_end")
        return starts_or_ends or bool(self.payload.get("session_crons"))

    def for_spool(self, *, with_words: bool) -> dict[str, object]:
        if not with_words:
            return self._without_words()
        from .redaction import redact

        return self._with_words(redact)

    def trimmed(self) -> bytes:
        """In place of a payload that is too large to send."""
        return json.dumps(self._with_words(str)).encode()

    def _holds(self, forms: tuple[str, ...]) -> bool:
        if self._field not in (PROMPT, REPLY):
            return False
        own = self._speech.own
        if any(True for _ in mentions(own, OPENERS if self._field == PROMPT else EXPLICIT)):
            return True
        is_own_reply = self._field == REPLY and not self.payload.get("agent_id")
        return is_own_reply and any(re.search(form, folded(own)) for form in forms)

    def _without_words(self) -> dict[str, object]:
        kept = {name: value for name, value in self.payload.items() if name in (*KEPT, self._shim.TURN_ID)}
        crons = self.payload.get("session_crons")
        if isinstance(crons, list):
            kept["session_crons"] = [{"prompt_digest": task} for task in schedules_in(crons)]
        if self.privacy:
            kept["privacy"] = self.privacy
        return kept

    def _with_words(self, scrub: Callable[[str], str]) -> dict[str, object]:
        kept = self._without_words()
        if not self._field:
            return kept
        longest_paste = max(LONG_TEXT // max(len(self._speech.pasted), 1), WHOLE_NOTE)
        texts = [_thinned(self._speech.own), *(paste[:longest_paste] for paste in self._speech.pasted)]
        scrubbed = [scrub(text) for text in texts]
        kept[self._field] = self._shim.prompt_of(Speech(scrubbed[0], scrubbed[1:]))
        kept["redacted"] = scrubbed != texts
        if self._field == PROMPT:
            kept["prompt_digest"] = digest(str(self.payload[PROMPT]))
        return kept


def _thinned(text: str) -> str:
    """Of a huge text: both ends, the code fences, and what stands around a storing phrase."""
    if len(text) <= LONG_TEXT:
        return text
    spans = [(0, WHOLE_NOTE), (len(text) - WHOLE_NOTE, len(text))]
    places = list(islice(mentions(text), SPANS))
    reach = min(max(2 * LONG_TEXT // max(len(places), 1), MARGIN), WHOLE_NOTE)
    spans += [(place - MARGIN // 4, place + reach) for place in places]
    fences = islice(re.finditer("```|~~~", text), 2 * SPANS)
    spans += [(fence.start() - 80, fence.end() + 80) for fence in fences]
    pieces, reached = [], 0
    for start, end in sorted(spans):
        if start > reached:
            pieces.append(f"\n… {text[start:end]}")
        else:
            pieces.append(text[reached:end])
        reached = max(reached, end)
    return "".join(pieces)
