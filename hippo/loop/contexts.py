"""What is in a context changes without Hippo: a session forks or is rewound, and a subagent is sent off."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from hippo.hook_shims.common import privacy, speakers
from hippo.loop.events import (
    Event,
    PostCompact,
    Prompt,
    SessionStart,
    Stop,
    SubagentStart,
    SubagentStop,
    ToolStep,
)
from hippo.loop.session import Session, context_of
from hippo.store.sessions import Sessions

SCHEDULES = "schedules"
ANNOUNCED = "announced"
RECORD = "record"
"""Kept from a session's first turn off the record: whether its latest turn is, and that turn's id."""
WAITING_SESSIONS = 200
WAITING_TASKS = 50
# Between a reply, as the agent dates it, and the hook that followed it.
FORK_TOLERANCE = timedelta(seconds=15)


@dataclass(slots=True)
class Delegation:
    """A call that sends a subagent off."""

    sender: str
    agent_type: str
    task: str
    inherits: bool
    is_overdue: bool = False


@dataclass(frozen=True, slots=True)
class Background:
    """What a hook tells the loop, and no listener needs."""

    prompt_id: str = ""
    prompt_digest: str = ""
    schedules: tuple[str, ...] | None = None
    """The digest of each scheduled task's prompt, if the hook lists them."""
    rewound: tuple[str, ...] = ()
    """The ids of prompts whose turns are no longer in the context."""
    forked_from: str = ""
    """The context that this one began as a copy of."""
    seconds_since_reply: float | None = None
    delegation: Delegation | None = None


async def situated(event: Event, background: Background, session: Session, store: Sessions) -> Event | None:
    """Bring the state up to date with the context, and the event with the state.

    None for the last words of a compaction's summariser, which only retell what was said.
    """
    session.rewind(background.rewound, event.at)
    match event:
        case SessionStart(source="fork"):
            await _inherit(await _parent_of(event, background, store), event, session, store)
        case Prompt():
            if event.privacy == privacy.LAST_TURN:
                await store.unhear_last_turn(event.session_id)
            return _with_record(_if_scheduled(event, background, session), background.prompt_id, session)
        case Stop():
            if background.schedules is not None and (background.schedules or session.get(SCHEDULES)):
                session.put(SCHEDULES, list(background.schedules))
            if is_off_the_record(session):
                return replace(event, off_the_record=True)
        case PostCompact() if session.get(RECORD):
            return replace(event, off_the_record=True)
        case SubagentStart(compacted=False):
            session.put(ANNOUNCED, True)
            if event.inherits:
                await _inherit(background.forked_from or event.session_id, event, session, store)
            if is_off_the_record(Session(await store.state(event.session_id))):
                session.put(RECORD, {"stands": privacy.OFF})
        case SubagentStop():
            if not session.get(ANNOUNCED):
                return None
            return replace(event, off_the_record=is_off_the_record(session))
    return event


def is_off_the_record(session: Session) -> bool:
    return record_of(session) in privacy.RECEIPTS


def record_of(session: Session) -> str:
    return str(session.get(RECORD, {}).get("stands", ""))


def _if_scheduled(prompt: Prompt, background: Background, session: Session) -> Prompt:
    if background.prompt_digest not in session.get(SCHEDULES, ()):
        return prompt
    whole = prompt.with_pastes(prompt.text)
    return replace(prompt, text=speakers.stand_in(1), pasted=(whole,), scheduled=True)


def _with_record(prompt: Prompt, turn_id: str, session: Session) -> Prompt:
    """A message that is typed while the agent works has the running turn's id, and shares its privacy."""
    is_same_turn = turn_id and turn_id == session.get(RECORD, {}).get("turn")
    asked = prompt.privacy
    if is_same_turn and is_off_the_record(session) and not asked:
        asked = privacy.TURN
    record = privacy.record_after(record_of(session), asked)
    if record:
        session.put(RECORD, {"stands": record, "turn": turn_id})
    return replace(prompt, off_the_record=True) if is_off_the_record(session) else prompt


async def _inherit(parent: str | None, event: Event, session: Session, store: Sessions) -> None:
    if not parent:
        return
    state = await store.state(parent)
    session.inherit(parent, state, event.at)
    if RECORD in state:
        session.put(RECORD, {"stands": privacy.record_after(record_of(Session(state)), "")})


async def _parent_of(event: Event, background: Background, store: Sessions) -> str | None:
    """A fork that names no parent may still say how long ago its parent last replied."""
    if background.forked_from:
        return background.forked_from
    seconds = background.seconds_since_reply
    if seconds is None:
        return await store.last_heard(event.project, event.session_id, event.at, timedelta(days=1))
    replied_at = event.at - timedelta(seconds=seconds)
    return await store.last_heard(event.project, event.session_id, replied_at, FORK_TOLERANCE)


@dataclass(slots=True)
class Tasks:
    """From the call that sends a subagent off until it starts. A tool's input is never stored."""

    _waiting: dict[str, list[Delegation]] = field(default_factory=dict)

    def follow(self, event: Event, background: Background) -> tuple[Event, Background]:
        """Note a call, or give a subagent that starts what its call said."""
        waiting = self._waiting.get(event.session_id, [])
        if background.delegation:
            self._expect(event, background.delegation)
        elif isinstance(event, ToolStep | Stop):
            for call in waiting:
                call.is_overdue |= call.sender == context_of(event)
        elif isinstance(event, SubagentStart) and waiting and not (event.compacted or event.replayed):
            # Nothing ties a start to its call, so subagents of one type get their tasks in order.
            agent_type = event.agent_type.casefold()
            call = min(waiting, key=lambda call: call.agent_type != agent_type)
            waiting.remove(call)
            started = replace(event, task=call.task, inherits=event.inherits or call.inherits)
            return started, replace(background, forked_from=call.sender)
        return event, background

    def _expect(self, event: Event, delegation: Delegation) -> None:
        # One that has not started by the next such call was refused.
        waiting = [call for call in self._waiting.pop(event.session_id, []) if not call.is_overdue]
        self._waiting[event.session_id] = [*waiting, delegation][-WAITING_TASKS:]
        if len(self._waiting) > WAITING_SESSIONS:
            del self._waiting[next(iter(self._waiting))]
