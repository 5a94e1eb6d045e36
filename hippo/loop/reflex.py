"""The loop: an event goes to the listeners, their proposals to the arbiter, and the outcome to the trace."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from uuid import uuid4
from weakref import WeakValueDictionary

from hippo.core import Core
from hippo.errors import UnavailableError
from hippo.loop.arbiter import Arbiter, Ruling
from hippo.loop.contexts import Background, Tasks, situated
from hippo.loop.events import (
    BeforeTool,
    Event,
    Prompt,
    SessionEnd,
    SessionStart,
    Stop,
    SubagentStart,
    SubagentStop,
    ToolStep,
    Utterance,
    prompt_of,
)
from hippo.loop.mind import Hook
from hippo.loop.pause_list import PauseList
from hippo.loop.provenance import attribute_quotations, hand_to_parent, marked_in, records_among
from hippo.loop.registry import Registry
from hippo.loop.running import left_untold, take_turn
from hippo.loop.session import CONVERSATION, Session, context_of
from hippo.loop.untold import Untold
from hippo.settings import Settings
from hippo.store.changes import Change
from hippo.store.records import Scope
from hippo.store.sessions import Hearing, Verdict
from hippo.text import one_line, storable

log = logging.getLogger(__name__)

# The rest of the deadline is for the claim and the way back.
LISTENERS_SHARE = 0.7
HEARD_CHARACTERS = 300
HOOK_SECONDS = 30
CONTEXTS_AT_HAND = 100


@dataclass(frozen=True, slots=True)
class Reply:
    context: str = ""
    """For the model."""
    messages: list[str] = field(default_factory=list)
    """For the user."""
    verdicts: list[Verdict] = field(default_factory=list)
    receipts: list[str] = field(default_factory=list)
    """Those of `messages` that tell of storing."""
    about: list[str] = field(default_factory=list)
    """The records that the verdicts were made from."""


@dataclass(frozen=True, slots=True)
class _Caller:
    reply: "asyncio.Future[Reply | Exception]"
    has_gone: Callable[[], Awaitable[bool]]

    async def answer(self, outcome: Reply) -> bool:
        """False if nobody is waiting any more."""
        has_gone = (
            bool(outcome.context or outcome.messages) and not self.reply.done() and await self.has_gone()
        )
        if is_waiting := not self.reply.done():
            self.reply.set_result(outcome)
            await asyncio.sleep(0)  # The reply goes out before the work that is left.
        return is_waiting and not has_gone


async def _never() -> bool:
    return False


class Reflex:
    def __init__(self, settings: Settings, core: Core, registry: Registry) -> None:
        self.pauses = PauseList(settings, core)
        self.tasks = Tasks()
        self._settings = settings
        self._core, self._store = core, core.store
        self._registry = registry
        self._arbiter = Arbiter(core.store, settings)
        self._untold = Untold()
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._serving: set[asyncio.Task[None]] = set()
        self._recent: dict[str, Session] = {}
        """The state after each context's last hook. Only a tool step that stays silent relies on it."""

    async def hear(
        self,
        event: Event,
        hook_id: str | None,
        seconds: float,
        background: Background = Background(),  # noqa: B008
        has_gone: Callable[[], Awaitable[bool]] = _never,
    ) -> Reply:
        """Answer within `seconds`. The work goes on past that, so whatever it stores is not cut short."""
        caller = _Caller(asyncio.get_running_loop().create_future(), has_gone)
        serving = self._serve(self.tasks.given_to(event), background, hook_id or uuid4().hex, seconds, caller)
        self._serving.add(task := asyncio.create_task(serving))
        task.add_done_callback(self._serving.discard)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await caller.reply
        # An answer that came in the deadline's very moment counts as said, so it must go out.
        if caller.reply.cancelled():
            raise UnavailableError("The hook was not served within its deadline. Send it again.")
        if isinstance(result := caller.reply.result(), Exception):
            raise result
        return result

    async def rehearse(self, event: Event) -> Reply:
        """What would happen, with nothing changed."""
        if isinstance(event, Prompt) and not event.pasted:
            heard = prompt_of(event.text, session_id=event.session_id, project=event.project, at=event.at)
            if heard is None:
                return Reply(verdicts=[Verdict("arbiter", "silent", "that is a machine's message")])
            event = heard
        session = Session(await self._store.sessions.state(context_of(event)))
        session.begin(event)
        deadline = time.monotonic() + self._settings.deadline * LISTENERS_SHARE
        hook = Hook("dry run", event, self._scope(event), deadline, session, dry_run=True)
        return await self._think(hook, None)

    async def written(self) -> None:
        """Call it before reading state and trace, which are written after the reply."""
        if self._serving:
            await asyncio.wait(self._serving, timeout=2)

    async def settled(self) -> None:
        """Call it before changing them."""
        await self.written()
        self._recent.clear()

    def notice(self, change: Change) -> None:
        """Something in Postgres has changed, perhaps through another daemon."""
        self._recent.clear()
        if change.table != "entries":
            self.pauses.changed()

    async def _serve(
        self, event: Event, background: Background, hook_id: str, seconds: float, caller: _Caller
    ) -> None:
        started, context = time.monotonic(), context_of(event)
        if isinstance(event, Prompt | Stop) and not event.replayed:
            self._core.recall.expect(event.with_pastes(event.text))
        try:
            async with asyncio.timeout(HOOK_SECONDS), self._locks.setdefault(context, asyncio.Lock()):
                recent = self._recent.pop(context, None)
                if recent and isinstance(event, ToolStep) and not event.replayed:
                    session, recent.is_from_memory = recent, True
                else:
                    session = Session(await self._store.sessions.state(context))
                if not (heard := await situated(event, background, session, self._store.sessions)):
                    await caller.answer(Reply())
                    return
                deadline = started + seconds * LISTENERS_SHARE
                hook = Hook(
                    hook_id,
                    heard,
                    self._scope(heard),
                    deadline,
                    session,
                    prompt_id=background.prompt_id,
                    untold=self._untold,
                )
                await self._serve_in_order(hook, started, caller)
                self._keep_at_hand(context, session)
        except Exception as error:
            if not caller.reply.done():
                caller.reply.set_result(error)
            else:
                log.warning("A %s hook was not recorded: %s", event.name, type(error).__name__)

    def _keep_at_hand(self, context: str, session: Session) -> None:
        if not (session.is_from_memory and session.was_asked):
            self._recent[context], session.was_asked = session, False
        if len(self._recent) > CONTEXTS_AT_HAND:
            del self._recent[next(iter(self._recent))]

    async def _serve_in_order(self, hook: Hook, started: float, caller: _Caller) -> None:
        event, session = hook.event, hook.session
        if event.replayed:
            session.unsay(hook.id)
        if (receipts := session.receipts_of(hook.id)) is not None:
            await self._save(hook)
            if await caller.answer(Reply(messages=receipts)):
                self._untold.told(hook.id)
            return
        session.begin(event)
        if session.removed:
            # The arbiter's claims are checked by Postgres, so it must know first what may be said again.
            await self._save(hook)
        outcome = await self._think(hook, caller)
        milliseconds = (time.monotonic() - started) * 1000
        acted = bool(outcome.receipts)
        session.meet(outcome.about)
        if isinstance(event, SubagentStop):
            await hand_to_parent(event, session, self._core)
        # A tool call is never sent twice, and would crowd out the hooks that may be.
        if acted or not isinstance(event, ToolStep | BeforeTool):
            # A failure is told again too, in case this reply is lost.
            session.note_served(hook.id, outcome.receipts, _receipted(outcome))

        def hearing() -> Hearing:
            return Hearing(
                event.at,
                event.name,
                event.project,
                _heard(event),
                milliseconds,
                outcome.verdicts,
                outcome.about,
            )

        if acted:
            self.pauses.changed()
            # After a receipt the shim never sends the hook again, so the state that can undo it goes first.
            await self._save(hook, hearing())
        if await caller.answer(outcome):
            self._untold.told(hook.id)
        elif outcome.context:
            await self._take_back(hook)
        await self._follow(hook)
        await self._save(hook, None if acted else hearing())
        if isinstance(event, Stop | SubagentStop | SessionEnd):
            await attribute_quotations(event, session, self._core)

    async def _follow(self, hook: Hook) -> None:
        """After the reply, since only later hooks need it. Under overload it is shed."""
        event = hook.event
        text = event.task if isinstance(event, SubagentStart) else getattr(event, "text", "")
        if text and not event.replayed and not isinstance(event, SubagentStop):
            with suppress(TimeoutError):
                hook.session.put(CONVERSATION, await self._core.recall.follow(hook.cue(text)))

    async def _think(self, hook: Hook, caller: _Caller | None) -> Reply:
        core = self._core.for_hook(hook.deadline, dry_run=hook.dry_run)
        taking = [take_turn(it, hook, core, self._registry) for it in self._registry.hearing(hook.event)]
        turns = [await taking[0]] if len(taking) == 1 else await asyncio.gather(*taking)
        if setback := next((turn.setback for turn in turns if turn.setback), None):
            raise setback
        if isinstance(hook.event, Prompt) and not hook.dry_run:
            turns.insert(0, left_untold(hook))
        offers = [offer for turn in turns for offer in turn.offers]
        if offers and hook.session.is_from_memory:
            hook.session.catch_up(await self._store.sessions.state(context_of(hook.event)))
        in_time = not hook.event.replayed and not (caller and caller.reply.done())
        ruling = await self._arbiter.rule(hook, offers, in_time=in_time)
        verdicts = ruling.verdicts + [verdict for turn in turns for verdict in turn.verdicts]
        receipts = [receipt for turn in turns for receipt in turn.receipts]
        messages = list(receipts)
        if ruling.said and isinstance(hook.event, BeforeTool):
            messages.append(f"Hippo paused this once, so that Claude reads {_named(ruling)} first.")
        elif ruling.said and self._settings.announce:
            messages.append(f"Hippo brought to mind: {_named(ruling)}")
        about = ruling.about | records_among(verdict.key for verdict in verdicts) | marked_in(receipts)
        verdicts = verdicts or [Verdict("arbiter", "silent", "no listener hears this")]
        return Reply(ruling.text, messages, verdicts, receipts, sorted(about))

    async def _take_back(self, hook: Hook) -> None:
        claimed = Session(await self._store.sessions.state(context_of(hook.event)))
        claimed.unsay(hook.id)
        hook.session.removed |= claimed.removed

    async def _save(self, hook: Hook, hearing: Hearing | None = None) -> None:
        session = hook.session
        if hearing or session.changed or session.removed:
            await self._store.sessions.save(
                context_of(hook.event), session.changed, list(session.removed), hearing
            )
            session.written()

    def _scope(self, event: Event) -> Scope:
        return Scope(event.project, everywhere=self._settings.scope == "all")


def _receipted(outcome: Reply) -> list[str]:
    acted = (verdict.key for verdict in outcome.verdicts if verdict.outcome == "acted")
    return sorted(records_among(acted) | marked_in(outcome.receipts))


def _heard(event: Event) -> str:
    match event:
        case Utterance(text=text):
            # Redacted before it is cut, or half a secret would no longer be recognised.
            return one_line(storable(event.without_pastes(text[: HEARD_CHARACTERS * 10])), HEARD_CHARACTERS)
        case ToolStep(calls=calls):
            return one_line(", ".join(dict.fromkeys(call.tool for call in calls)), HEARD_CHARACTERS)
        case BeforeTool(call=call):
            return one_line(call.tool, HEARD_CHARACTERS)
        case SessionStart(source=detail) | SessionEnd(reason=detail) | SubagentStart(agent_type=detail):
            return one_line(detail, HEARD_CHARACTERS)
    return ""


def _named(ruling: Ruling) -> str:
    names = (
        f"m{it.memory.id} “{one_line(it.text, 40)}”" if it.memory else one_line(it.group or it.key, 40)
        for it in (offer.proposal for offer in ruling.said)
    )
    return ", ".join(dict.fromkeys(names))
