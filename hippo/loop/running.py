"""Give each listener its turn. One that raises or hangs loses that turn and nothing more."""

import asyncio
import json
import logging
import time
from contextlib import aclosing
from dataclasses import dataclass, field, replace

from hippo.core import Core
from hippo.errors import DryRunError, HippoError, PostgresAwayError, UnavailableError
from hippo.loop.listener import Listener
from hippo.loop.mind import Hook, Mind
from hippo.loop.proposals import Proposal, Receipt, Silence
from hippo.loop.registry import OVERRAN, Registry
from hippo.loop.session import DONE, LISTENER
from hippo.store.sessions import Verdict
from hippo.text import clean, one_line

log = logging.getLogger(__name__)

STORING_SECONDS = 20
MAX_PROPOSALS = 100
# Postgres's error codes.
BAD_STATEMENT, NOT_PERMITTED = "42", "42501"


@dataclass(slots=True)
class Turn:
    proposals: list[Proposal] = field(default_factory=list)
    receipts: list[Receipt] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    setback: HippoError | None = None
    """Something that had to be stored may not have been, and sending the hook again may mend that."""


async def take_turn(listener: Listener, hook: Hook, core: Core, registry: Registry) -> Turn:
    name, turn = listener.name, Turn()
    mind = Mind(name, hook, core, registry.options(name))
    limit = asyncio.timeout(STORING_SECONDS if listener.stores else hook.deadline - time.monotonic())
    try:
        async with limit, aclosing(listener.listen(hook.event, mind)) as thoughts:  # type: ignore[type-var]
            async for thought in thoughts:
                _file(thought, name, turn)
        state = json.loads(json.dumps(mind.state, allow_nan=False)) if mind.state != {} else {}
    except DryRunError as deed:
        turn.verdicts.append(Verdict(name, "dropped", str(deed)))
    except Exception as error:
        turn.proposals.clear()
        if listener.stores and not hook.dry_run:
            was_held_up = limit.expired() and core.store.whole.was_waiting()
            turn.setback = _setback(error, was_held_up=was_held_up, is_guest=registry.is_guest(name))
            if not turn.setback:
                # Sending the hook again would only fail again, and hold up the spool behind it.
                registry.note_fault(name, OVERRAN if limit.expired() else f"it raised {type(error).__name__}")
                failure = f"Hippo's listener {name} failed, and may not have stored what was said."
                if isinstance(error, HippoError):
                    failure = f"{failure} {one_line(str(error), 200)}"
                turn.receipts.append(Receipt(failure))
        turn.verdicts.append(Verdict(name, "failed", _explain(name, error)))
    else:
        if state or hook.session.get(LISTENER + name):
            hook.session.put(LISTENER + name, state)
        if not turn.proposals and not turn.verdicts:
            turn.verdicts.append(Verdict(name, "silent", "nothing to propose"))
    return turn


def unshown_receipts(hook: Hook) -> Turn:
    """The receipts of changes whose hook then failed and, as on a full disk, was never sent again."""
    turn = Turn()
    for key, done in hook.session.under(DONE).items():
        receipt = Receipt(f"An earlier request was carried out after all. {done['text']}", done["key"])
        _file(receipt, "arbiter", turn)
        hook.session.remove(key)
    return turn


def _file(thought: object, name: str, turn: Turn) -> None:
    match thought:
        case Proposal() if len(turn.proposals) >= MAX_PROPOSALS:
            raise ValueError(f"more than {MAX_PROPOSALS} proposals in one turn")
        case Proposal():
            turn.proposals.append(replace(thought, listener=name))
        case Receipt(str(text), str() | None as key):
            turn.receipts.append(Receipt(clean(text), key))
            turn.verdicts.append(Verdict(name, "acted", text, key))
        case Silence(str(reason), str() | None as key, score):
            score = float(score) if score is not None and abs(score) < 1e9 else None
            turn.verdicts.append(Verdict(name, "silent", reason, key, score))
        case _:
            raise TypeError(f"it yielded a {type(thought).__name__}: no valid Proposal, Receipt or Silence")


def _setback(error: Exception, *, was_held_up: bool, is_guest: bool) -> HippoError | None:
    """None if it would only happen again: the words were refused, or a user's own code is at fault."""
    if was_held_up or isinstance(error, PostgresAwayError):
        return UnavailableError("What this hook had to store could not be stored. Send it again.")
    state = getattr(error, "sqlstate", None)
    is_refused_by_postgres = state and (state == NOT_PERMITTED or not state.startswith(BAD_STATEMENT))
    if is_refused_by_postgres or not (is_guest or isinstance(error, HippoError)):
        # A 500 holds up only this session's spool, and not for ever.
        return HippoError(f"It could not store that: {type(error).__name__}.")
    return None


def _explain(name: str, error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "timed out: it missed the deadline"
    log.warning("The listener %s failed", name, exc_info=error)
    return one_line(f"raised {type(error).__name__}: {error}", 300)
