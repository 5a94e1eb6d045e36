"""One session's state while a hook is served: read in one query, written back in one."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from hippo.loop.events import Event, Prompt, SessionStart, SubagentStart, ToolStep
from hippo.store.records import Memory
from hippo.store.sessions import SUBAGENT

SAID = "said:"
HELD = "held:"
DONE = "done:"
LISTENER = "listener:"
CONVERSATION = "conversation"
TOOL_STEPS = "tool_steps"
FOREBEARS = "forebears"
REWOUND = "rewound"
SUBAGENTS_MET = "subagents_met"
BRIEFED = "@briefing"
# A briefing counts as said just now for this many prompts and tool steps.
JUST_NOW = 4
FRESH_FOR = "briefing_fresh_for"
TURN_BEGAN = "turn_began"
RECENT_REWINDS = 200
MOST_MET = 100
_MEMORY = re.compile(r"memory:[0-9]{1,18}")
_ENTRY_OR_TODO = re.compile(r"(?:entry|todo):[0-9]{1,18}")


def context_of(event: Event) -> str:
    """The id that the state is kept under: a subagent's is its own."""
    return f"{event.session_id}{SUBAGENT}{event.agent_id}" if event.agent_id else event.session_id


def briefed(key: str) -> str:
    """What a briefing claims in place of a rule's own key."""
    return key + BRIEFED


class Session:
    def __init__(self, state: dict[str, Any]) -> None:
        self._state = state
        self.changed: dict[str, Any] = {}
        self.removed: set[str] = set()
        self.is_from_memory = False
        """It is as this daemon left it, and was not read again."""
        self.was_asked = False
        """Whether anything has depended on what was said."""

    def get(self, key: str, default: Any = None) -> Any:
        return self._state.get(key, default)

    def put(self, key: str, value: Any) -> None:
        if self._state.get(key) != value:
            self._state[key] = self.changed[key] = value
            self.removed.discard(key)

    def remove(self, key: str) -> None:
        self._state.pop(key, None)
        self.changed.pop(key, None)
        self.removed.add(key)

    def under(self, prefix: str) -> dict[str, Any]:
        return {key: value for key, value in self._state.items() if key.startswith(prefix)}

    def written(self) -> None:
        self.changed, self.removed = {}, set()

    @property
    def turn(self) -> int:
        return int(self.get("turn", 0))

    @property
    def spent_at_tool_steps(self) -> tuple[int, int]:
        """How many items, and how many characters, tool steps have brought in this turn."""
        turn, items, characters = self.get(TOOL_STEPS, (0, 0, 0))
        return (items, characters) if turn == self.turn else (0, 0)

    def spend_at_tool_step(self, items: int, characters: int) -> None:
        earlier_items, earlier_characters = self.spent_at_tool_steps
        self.put(TOOL_STEPS, [self.turn, earlier_items + items, earlier_characters + characters])

    @property
    def met(self) -> list[str]:
        """The keys of what it may retell: the entries and todos that it met, and what its subagents did."""
        return [*self.get("met", []), *self.get(SUBAGENTS_MET, [])]

    @property
    def notes_said(self) -> list[str]:
        keys = (key.removeprefix(SAID).removesuffix(BRIEFED) for key in self.under(SAID))
        return list(filter(_MEMORY.fullmatch, dict.fromkeys(keys)))

    def meet(self, keys: Sequence[str]) -> None:
        new = [key for key in keys if _ENTRY_OR_TODO.fullmatch(key) and key not in self.met]
        if new:
            self.put("met", [*self.get("met", []), *new][-MOST_MET:])

    def has_said(self, key: str) -> bool:
        self.was_asked = True
        return SAID + key in self._state or (self.was_briefed(key) and self.get(FRESH_FOR, 0) > 0)

    def was_briefed(self, key: str) -> bool:
        return SAID + briefed(key) in self._state

    def is_of_this_turn(self, memory: Memory) -> bool:
        return bool(memory.created_at.timestamp() >= self.get(TURN_BEGAN, 0))

    def saw_being_made(self, memory: Memory, context: str) -> bool:
        """It was made in this context, or in one that this was forked from, and that is still in view."""
        wiped_at, forked_at = self.get("wiped_at"), self.get(FOREBEARS, {}).get(memory.session_id)
        is_inherited = forked_at and memory.created_at < datetime.fromisoformat(forked_at)
        is_in_view = wiped_at is None or memory.created_at > datetime.fromisoformat(wiped_at)
        return bool(memory.session_id == context or is_inherited) and is_in_view

    def inherit(self, parent_id: str, parent: dict[str, Any], at: datetime) -> None:
        for key, value in parent.items():
            if key.startswith((SAID, HELD)) or key in (CONVERSATION, "wiped_at"):
                self.put(key, value)
        self.put(FOREBEARS, {**parent.get(FOREBEARS, {}), parent_id: at.isoformat()})

    def rewind(self, prompt_ids: Sequence[str], at: datetime) -> None:
        """What was said in these turns may be said again, and so may the notes that were made here."""
        known = self.get(REWOUND, [])
        lost = [prompt_id for prompt_id in prompt_ids if prompt_id and prompt_id not in known]
        if lost:
            self._unsay("prompt", lost)
            self.put(REWOUND, [*known, *lost][-RECENT_REWINDS:])
            self.put("wiped_at", at.isoformat())

    def note_claimed(self, keys: set[str], claim: dict[str, str]) -> None:
        """Postgres already holds these."""
        self._state |= dict.fromkeys(keys - self.removed, claim)
        if any(key.endswith(BRIEFED) for key in keys):
            self.put(FRESH_FOR, JUST_NOW + 1)

    def catch_up(self, stored: dict[str, Any]) -> None:
        """Take in what Postgres holds now, beneath this hook's own changes."""
        self._state = {key: stored[key] for key in stored.keys() - self.removed} | self.changed

    def begin(self, event: Event) -> None:
        if isinstance(event, Prompt | ToolStep) and self.get(FRESH_FOR):
            self.put(FRESH_FOR, self.get(FRESH_FOR) - 1)
        if isinstance(event, Prompt):
            self.put("turn", self.turn + 1)
            self.put(TURN_BEGAN, event.at.timestamp())
        if isinstance(event, SessionStart | SubagentStart) and event.wipes_context:
            for key in self.under(SAID) | self.under(HELD) | self.under(TOOL_STEPS):
                self.remove(key)
            self.put("wiped_at", event.at.isoformat())

    def unsay(self, hook_id: str) -> None:
        """That hook's reply never reached the model."""
        self._unsay("hook", [hook_id])

    def _unsay(self, by: str, ids: Sequence[str]) -> None:
        for key, claim in self.under(SAID).items():
            if isinstance(claim, dict) and claim.get(by) in ids:
                self.remove(key)
