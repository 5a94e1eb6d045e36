"""What is in a context changes without Hippo: a session forks or is rewound, and a subagent is sent off."""

from dataclasses import dataclass, field, replace
from datetime import timedelta

from hippo.hook_shims.common import speakers
from hippo.loop.events import Event, Prompt, SessionStart, Stop, SubagentStart, SubagentStop, ToolStep
from hippo.loop.session import Session, context_of
from hippo.store.sessions import Sessions

SCHEDULES = "schedules"
ANNOUNCED = "announced"
WAITING_SESSIONS = 200
WAITING_TASKS = 50
TASK_CHARACTERS = 20_000
DEFAULT_AGENT = "general-purpose"
# Between a reply, as Claude Code dates it, and the hook that followed it.
FORK_TOLERANCE = timedelta(seconds=15)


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
    seconds_since_reply: float | None = None


async def situated(event: Event, background: Background, session: Session, store: Sessions) -> Event | None:
    """Bring the state up to date with the context, and the event with the state. None is nobody's words."""
    session.rewind(background.rewound, event.at)
    match event:
        case SessionStart(source="fork") if parent := await _parent_of(event, background, store):
            session.inherit(parent, await store.state(parent), event.at)
        case Stop() if background.schedules is not None:
            if background.schedules or session.get(SCHEDULES):
                session.put(SCHEDULES, list(background.schedules))
        case Prompt() if background.prompt_digest in session.get(SCHEDULES, ()):
            whole = event.with_pastes(event.text)
            return replace(event, text=speakers.stand_in(1), pasted=(whole,), scheduled=True)
        case SubagentStart(compacted=False):
            session.put(ANNOUNCED, True)
        case SubagentStop() if not session.get(ANNOUNCED):
            return None  # The summariser of a compaction, which only retells what was said.
    return event


async def _parent_of(event: Event, background: Background, store: Sessions) -> str | None:
    """`--fork-session` has no transcript yet. It does say how long ago its parent last replied."""
    if background.forked_from:
        return background.forked_from
    if (seconds := background.seconds_since_reply) is None:
        return await store.last_heard(event.project, event.session_id, event.at, timedelta(days=1))
    replied_at = event.at - timedelta(seconds=seconds)
    return await store.last_heard(event.project, event.session_id, replied_at, FORK_TOLERANCE)


@dataclass(slots=True)
class _Task:
    sender: str
    agent_type: str
    text: str
    is_overdue: bool = False


@dataclass(slots=True)
class Tasks:
    """From the call that sends a subagent off until it starts. A tool's input is never stored."""

    _waiting: dict[str, list[_Task]] = field(default_factory=dict)

    def expect(self, event: Event, agent_type: str, text: str) -> None:
        # One that has not started by the next such call was refused.
        waiting = [it for it in self._waiting.pop(event.session_id, []) if not it.is_overdue]
        task = _Task(context_of(event), (agent_type or DEFAULT_AGENT).casefold(), text[:TASK_CHARACTERS])
        self._waiting[event.session_id] = [*waiting, task][-WAITING_TASKS:]
        if len(self._waiting) > WAITING_SESSIONS:
            del self._waiting[next(iter(self._waiting))]

    def given_to(self, event: Event) -> Event:
        """Nothing ties a start to its call, so subagents of one type get their tasks in order."""
        waiting = self._waiting.get(event.session_id, [])
        if isinstance(event, SubagentStart) and not event.compacted and not event.replayed and waiting:
            kind = event.agent_type.casefold()
            task = min(waiting, key=lambda it: (it.agent_type != kind, it.agent_type != DEFAULT_AGENT))
            waiting.remove(task)
            return replace(event, task=task.text)
        for task in waiting if isinstance(event, ToolStep | Stop) else ():
            task.is_overdue |= task.sender == context_of(event)
        return event
