"""The loop: an event goes to the listeners, their proposals to the arbiter, and the outcome to the trace."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary

from hippo.core import Core
from hippo.errors import UnavailableError
from hippo.hook_shims import AGENTS
from hippo.hook_shims.common import privacy
from hippo.hook_shims.common.redaction import warily
from hippo.loop import events
from hippo.loop.arbiter import Arbiter, Ruling
from hippo.loop.contexts import Background, Tasks, is_off_the_record, record_of, situated
from hippo.loop.events import BeforeTool, Event, Prompt, SessionStart, Stop, ToolStep, Utterance
from hippo.loop.mind import Hook
from hippo.loop.pause_list import PauseList
from hippo.loop.proposals import Proposal, Receipt
from hippo.loop.provenance import attribute_quotations, hand_to_parent, marked_in, records_among
from hippo.loop.receipts import Receipts, WaitingNotices, note_served, receipts_of
from hippo.loop.registry import Registry
from hippo.loop.running import take_turn, unshown_receipts
from hippo.loop.session import CONVERSATION, HELD, Session, context_of
from hippo.settings import Settings
from hippo.store.changes import Change
from hippo.store.records import Scope
from hippo.store.sessions import Hearing, Verdict
from hippo.text import one_line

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
    receipts: Receipts = field(default_factory=Receipts)
    announcement: str = ""
    """What the user is told of `context`."""
    verdicts: list[Verdict] = field(default_factory=list)
    about: list[str] = field(default_factory=list)
    """The records that the verdicts were made from."""
    record: str = ""
    """After a prompt, whether the session is off the record or ever was."""

    @property
    def messages(self) -> list[str]:
        """For the user."""
        return [line for line in (*self.receipts.lines, self.announcement) if line]


@dataclass(frozen=True, slots=True)
class _Caller:
    reply: "asyncio.Future[Reply | Exception]"
    has_gone: Callable[[], Awaitable[bool]]

    async def answer(self, outcome: Reply) -> bool:
        """False if nobody is waiting any more."""
        has_gone = False
        if (outcome.context or outcome.messages) and not self.reply.done():
            has_gone = await self.has_gone()
        if self.reply.done():
            return False
        self.reply.set_result(outcome)
        await asyncio.sleep(0)  # The reply goes out before the work that is left.
        return not has_gone


class Reflex:
    def __init__(self, settings: Settings, core: Core, registry: Registry) -> None:
        self.pauses = PauseList(settings, core)
        self._tasks = Tasks()
        self._notices = WaitingNotices(core.store.notices)
        self._settings = settings
        self._core, self._store = core, core.store
        self._registry = registry
        self._arbiter = Arbiter(core.store, settings)
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._serving: set[asyncio.Task[None]] = set()
        self._recent: dict[str, Session] = {}
        """The state after each context's last hook. Only a tool step that stays silent relies on it."""

    async def hear(
        self,
        event: Event,
        hook_id: str | None,
        seconds: float,
        background: Background,
        has_gone: Callable[[], Awaitable[bool]],
    ) -> Reply:
        """Answer within `seconds`. The work goes on past that, so whatever it stores is not cut short."""
        caller = _Caller(asyncio.get_running_loop().create_future(), has_gone)
        event, background = self._tasks.follow(event, background)
        task = asyncio.create_task(self._serve(event, background, hook_id or uuid4().hex, seconds, caller))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await caller.reply
        # An answer that came in the deadline's very moment counts as said, so it must go out.
        if caller.reply.cancelled():
            raise UnavailableError("The hook was not served within its deadline. Send it again.")
        result = caller.reply.result()
        if isinstance(result, Exception):
            raise result
        return result

    async def rehearse(self, event: Event) -> Reply:
        """What would happen, with nothing changed."""
        session = Session(await self._store.sessions.state(context_of(event)))
        session.begin(event)
        deadline = time.monotonic() + self._settings.deadline * LISTENERS_SHARE
        return await self._think(self._hook("dry run", event, deadline, session, dry_run=True), None)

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
        if change.table in (None, "notices", "projects"):
            self._notices.changed()
        if change.table not in ("entries", "notices"):
            self.pauses.changed(change.ids)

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
                heard = await situated(event, background, session, self._store.sessions)
                if heard is None:
                    await caller.answer(Reply())
                    return
                deadline = started + seconds * LISTENERS_SHARE
                hook = self._hook(hook_id, heard, deadline, session, prompt_id=background.prompt_id)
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
        earlier = receipts_of(session, hook.id)
        if earlier is not None:
            await self._save(hook)
            await caller.answer(Reply(receipts=earlier))
            return
        session.begin(event)
        if session.removed:
            # The arbiter's claims are checked by Postgres, so it must know first what may be said again.
            await self._save(hook)
        outcome = await self._think(hook, caller)
        hearing = partial(_hearing, event, outcome, (time.monotonic() - started) * 1000)
        acted = bool(outcome.receipts.lines)
        session.meet(outcome.about)
        if isinstance(event, events.SubagentStop):
            await hand_to_parent(event, session, self._core)
        if acted and event.defers_receipts:
            await self._notices.leave(event.project, outcome.receipts)
            outcome = replace(outcome, receipts=Receipts())
        elif not caller.reply.done():
            outcome = replace(outcome, receipts=await self._notices.added_to(outcome.receipts, event))
        # A tool call is never sent twice, and would crowd out the hooks that may be.
        if acted or not isinstance(event, ToolStep | BeforeTool):
            note_served(session, hook.id, outcome.receipts)
        if isinstance(event, Prompt):
            outcome = replace(outcome, record=record_of(session))
        if acted:
            self.pauses.changed()
            # After a receipt the shim never sends the hook again, so the state that can undo it goes first.
            await self._save(hook, hearing())
        was_received = await caller.answer(outcome)
        if outcome.context and not was_received:
            await self._take_back(hook)
        await self._follow(hook)
        await self._save(hook, None if acted else hearing())
        if isinstance(event, Stop | events.SubagentStop | events.SessionEnd):
            await attribute_quotations(event, session, self._core)

    async def _follow(self, hook: Hook) -> None:
        """After the reply, since only later hooks need it. Under overload it is shed."""
        match hook.event:
            case Prompt(text=text) | Stop(text=text) | events.SubagentStart(task=text) if text:
                if not (hook.event.replayed or is_off_the_record(hook.session)):
                    with suppress(TimeoutError):
                        hook.session.put(CONVERSATION, await self._core.recall.follow(hook.cue(text)))

    async def _think(self, hook: Hook, caller: _Caller | None) -> Reply:
        event, session = hook.event, hook.session
        core = self._core.for_hook(hook.deadline, dry_run=hook.dry_run)
        taking = [take_turn(one, hook, core, self._registry) for one in self._registry.hearing(event)]
        turns = [await taking[0]] if len(taking) == 1 else await asyncio.gather(*taking)
        for turn in turns:
            if turn.setback:
                raise turn.setback
        if isinstance(event, Prompt) and not hook.dry_run:
            turns.insert(0, unshown_receipts(hook))
        proposals = [proposal for turn in turns for proposal in turn.proposals]
        receipts = [receipt for turn in turns for receipt in turn.receipts]
        if receipts:
            proposals = await self._still_standing(proposals)
        if proposals and session.is_from_memory:
            session.catch_up(await self._store.sessions.state(hook.context))
        in_time = not event.replayed and not (caller and caller.reply.done())
        ruling = await self._arbiter.rule(hook, proposals, in_time=in_time)
        verdicts = ruling.verdicts + [verdict for turn in turns for verdict in turn.verdicts]
        if isinstance(event, Utterance) and event.off_the_record:
            # A reason may quote what was heard, and so may whatever is held for the next prompt.
            verdicts = [verdict for verdict in verdicts if verdict.outcome == "acted"]
            verdicts.append(Verdict("arbiter", "silent", "this turn is off the record"))
            for key in session.under(HELD).keys() & session.changed.keys():
                session.remove(key)
            if isinstance(event, Prompt) and not event.replayed:
                receipts.append(Receipt(privacy.RECEIPTS[record_of(session)]))
        lines = [receipt.text for receipt in receipts]
        receipted = records_among(receipt.key for receipt in receipts) | marked_in(lines)
        # A silence with a score only names the record that came closest, which may be about anything.
        used = (verdict.key for verdict in verdicts if verdict.outcome != "silent" or verdict.score is None)
        about = ruling.about | records_among(used) | receipted
        return Reply(
            ruling.text,
            Receipts(lines, sorted(receipted), done=all(receipt.key for receipt in receipts)),
            self._announcement(event, ruling),
            verdicts or [Verdict("arbiter", "silent", "no listener hears this")],
            sorted(about),
        )

    async def _still_standing(self, proposals: list[Proposal]) -> list[Proposal]:
        """Listeners run side by side, so one may have proposed what another has just replaced or hidden."""
        ids = [proposal.memory.id for proposal in proposals if proposal.memory]
        memories = await self._store.memories.get_many(ids)
        gone = {memory.key for memory in memories if not memory.live}
        quiet = {memory.key for memory in memories if memory.quiet}
        return [one for one in proposals if one.key not in gone and (one.asked or one.key not in quiet)]

    def _announcement(self, event: Event, ruling: Ruling) -> str:
        if ruling.said and isinstance(event, BeforeTool):
            return f"Hippo paused this once, so that {AGENTS[event.agent]} reads {_named(ruling)} first."
        if ruling.said and self._settings.announce:
            return f"Hippo brought to mind: {_named(ruling)}"
        return ""

    async def _take_back(self, hook: Hook) -> None:
        claimed = Session(await self._store.sessions.state(hook.context))
        claimed.unsay(hook.id)
        hook.session.removed |= claimed.removed

    async def _save(self, hook: Hook, hearing: Hearing | None = None) -> None:
        session = hook.session
        if hearing or session.changed or session.removed:
            await self._store.sessions.save(hook.context, session.changed, list(session.removed), hearing)
            session.written()

    def _hook(self, hook_id: str, event: Event, deadline: float, session: Session, **more: Any) -> Hook:
        scope = Scope(event.project, everywhere=self._settings.scope == "all", above=event.above)
        return Hook(hook_id, event, scope, deadline, session, is_on=self._registry.is_on, **more)


def _hearing(event: Event, outcome: Reply, milliseconds: float) -> Hearing:
    context = outcome.context if isinstance(event, SessionStart) else ""
    heard = one_line(_heard(event), HEARD_CHARACTERS)
    return Hearing(
        event.at, event.name, event.project, heard, milliseconds, outcome.verdicts, outcome.about, context
    )


def _heard(event: Event) -> str:
    match event:
        case Utterance(text=text, off_the_record=False):
            # Secrets go before it is cut, or half of one would no longer be recognised.
            return warily(event.without_pastes(text[: HEARD_CHARACTERS * 10]))
        case ToolStep(calls=calls):
            return ", ".join(dict.fromkeys(call.tool for call in calls))
        case BeforeTool(call=call):
            return call.tool
        case SessionStart(source=detail) | events.SessionEnd(reason=detail):
            return detail
        case events.SubagentStart(agent_type=detail):
            return detail
    return ""


def _named(ruling: Ruling) -> str:
    names = []
    for proposal in ruling.said:
        if proposal.memory:
            names.append(f"m{proposal.memory.id} “{one_line(proposal.text, 40)}”")
        else:
            names.append(one_line(proposal.group or proposal.key, 40))
    return ", ".join(dict.fromkeys(names))
