"""The unusual path: the daemon did not answer, or has not yet had all that was kept for it."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

from ..common.link import Hook, Link, NoAnswerError, parse
from ..common.spool import Spool
from .keeping import Keepsake, for_spool

AWAY, SLOW, STARTING = "away", "slow", "starting"
# Shares of the deadline: for clearing the backlog before this hook, and for any wait after a timeout.
BACKLOG_SHARE = 0.3
AFTER_TIMEOUT_SHARE = 0.08
BACKGROUND_SECONDS = 10
START_AGAIN_SECONDS = 10
MALFORMED = (400, 413, 422)
FAULT_SECONDS = 3600
NOTICES_SHOWN = 10
SHOWN_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "SubagentStop")
KEPT = "Hippo has kept that for now. Its receipt follows once it is stored."
# Whatever opens otherwise may be a refusal, which is shown in any session.
DONE = ("Noted", "Todo ", "New entry ", "Added to ", "Diary saved", "Saved the ", "Forgot ", "Corrected ")


def get_through(
    link: Link, hook: Hook, payload: dict[str, object], until: float, failure: NoAnswerError | None
) -> bytes:
    """What to print. `failure` is how sending this hook failed, or None if it was not sent yet."""
    is_shown = payload.get("hook_event_name") in SHOWN_EVENTS
    # `hippo doctor` sends a hook whose answer nobody sees.
    shows_notices = is_shown and not payload.get("is_trial")
    spool = Spool(link.spool, shows_notices=shows_notices)
    answer: dict[str, object] = {}
    messages: list[str] = []
    was_sent = failure is not None
    if failure is None:
        if spool.age(SLOW) is not None:
            until = min(until, time.monotonic() + link.deadline * AFTER_TIMEOUT_SHARE)
        try:
            _deliver(link, spool, min(until, time.monotonic() + link.deadline * BACKLOG_SHARE), wait=False)
            if was_sent := not spool.waiting(payload.get("session_id")):
                answer = parse(link.send(hook, until))
                spool.remove(AWAY, SLOW, STARTING)
        except NoAnswerError as error:
            failure = error

    if failure and failure.status in MALFORMED:
        messages.append(f"Hippo could not take that: {failure.cause}")
    elif failure or not was_sent:
        reply_lost = was_sent and failure is not None and failure.status != NoAnswerError.REFUSED
        messages += _keep(link, spool, hook, payload, reply_lost)
        if failure and (
            failure.status == NoAnswerError.TIMED_OUT or until - time.monotonic() < link.deadline / 4
        ):
            spool.mark(SLOW)
    if failure and failure.status == NoAnswerError.REFUSED:
        spool.remove(SLOW)
        _start_daemon(link, spool)
    elif spool.waiting() and (failure is None or spool.age(SLOW) is not None):
        hook_script = os.path.join(os.path.dirname(__file__), "hippo_hook.py")
        _detach([sys.executable, "-I", "-S", hook_script, link.home, "--deliver"], {})

    if is_shown:
        if failure and failure.status not in MALFORMED and spool.mark(AWAY):
            cause = f" ({failure.cause.rstrip('.')})" if failure.cause else ""
            messages.insert(
                0, f"Hippo is away{cause}. Notes are kept until it is back; `hippo doctor` says more."
            )
        notices = _notices(spool, payload.get("session_id")) if shows_notices else []
        messages = [*notices, *messages, str(answer.get("systemMessage", ""))]
        if any(messages):
            answer["systemMessage"] = "\n".join(filter(None, messages))
    return json.dumps(answer).encode()


def deliver_in_background(home: str) -> None:
    """One at a time does this, and it ends at the first failure, so nothing lingers."""
    link = Link(home)
    spool = Spool(link.spool)
    tried: list[str] = []
    while (waiting := spool.waiting()) not in ([], tried) and (lock := spool.lock("background")) is not None:
        tried = waiting
        try:
            if _deliver(link, spool, None, wait=True) < link.deadline / 2:
                spool.remove(AWAY, SLOW, STARTING)
        finally:
            os.close(lock)


def _deliver(link: Link, spool: Spool, until: float | None, *, wait: bool) -> float:
    """Replay the backlog in order. Returns how long the last hook took."""
    if (lock := spool.lock("delivery", wait=wait)) is None:
        return 0
    took, delivered, stuck = 0.0, False, set()
    try:
        for name in spool.waiting():
            began, session = time.monotonic(), name.split(".")[1]
            if session in stuck:
                continue
            try:
                _replay(link, spool, name, until or began + BACKGROUND_SECONDS)
            except NoAnswerError as error:
                if error.status == 500:
                    stuck.add(session)  # the daemon is there: other sessions need not wait
                    continue
                if delivered and until and until - time.monotonic() < link.deadline * AFTER_TIMEOUT_SHARE:
                    break  # the daemon is there: only this hook's share of time ran out
                raise
            took, delivered = time.monotonic() - began, True
    finally:
        os.close(lock)
    return took


def _replay(link: Link, spool: Spool, name: str, until: float) -> None:
    kind = "warning"
    try:
        notice = str(parse(link.send(spool.load(name), until, replay=True)).get("systemMessage") or "")
        kind = "receipt" if _is_receipt(notice) else "warning"
    except (ValueError, LookupError, TypeError):
        notice = f"Hippo could not read a kept note. It is in {spool.set_aside(name)}."
    except NoAnswerError as error:
        # One hook that can never be taken must not hold up all behind it.
        keeps_failing = error.status == 500 and (spool.age(name) or 0) > FAULT_SECONDS
        if error.status not in MALFORMED and not keeps_failing:
            raise
        notice = f"Hippo could not take a kept note ({error.cause}). It is in {spool.set_aside(name)}."
    if notice and not spool.leave_notice(f"{name}.{kind}", notice):
        raise NoAnswerError(500)  # It stays, and the daemon gives its receipt again.
    spool.remove(name)


def _keep(link: Link, spool: Spool, hook: Hook, payload: dict[str, object], reply_lost: bool) -> list[str]:
    it = Keepsake(payload)
    if it.is_nobodys or {hook.project, hook.more.get("Former-Project") or hook.project} & set(
        link.told.get("off", "").split("\t")
    ):
        return []
    stores = it.asks_to_store
    # Replaying a hook tells the daemon that its reply was lost. Two blank turns put the last note
    # out of reach of "forget that", as the real turns would have.
    kinds = [name.split(".")[2] for name in spool.waiting(payload.get("session_id"))]
    latest = [kind for kind in kinds if kind in ("note", "turn")][-2:]
    counts_as_turn = it.event == "UserPromptSubmit" and latest != ["turn", "turn"]
    other = "state" if it.shapes_the_session else "lost" if reply_lost else None
    kind = "note" if stores else "turn" if counts_as_turn else other
    try:
        if kind:
            with_words = stores or it.event == "PostCompact"
            spool.add(hook, for_spool(payload, with_words=with_words), kind)
    except OSError as error:
        if stores:
            return [f"Hippo is away and could NOT keep that: {error.strerror or error}. Say it again later."]
    return [KEPT] if it.surely_asks_to_store else []


def _start_daemon(link: Link, spool: Spool) -> None:
    """Where no service manager does it. The daemon's own lock makes one of any number of starts."""
    if (spool.age(STARTING) or 0) > START_AGAIN_SECONDS:
        spool.remove(STARTING)
    if "start" in link.told and link.url == link.told.get("url") and spool.mark(STARTING):
        start = json.loads(link.told["start"])
        _detach(start["command"], start["env"])


def _detach(command: list[str], env: dict[str, str]) -> None:
    # Claude Code waits for our output to close, so the child must not inherit it.
    silent = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in (0, 1, 2)]
    with suppress(OSError):
        os.posix_spawn(command[0], command, {**os.environ, **env}, file_actions=silent, setsid=True)


def _notices(spool: Spool, session: object) -> list[str]:
    """Receipts quote their notes, so other sessions' are only counted."""
    own = spool.take((".receipt", ".warning"), session)
    shown = own[:NOTICES_SHOWN] + [it for it in own[NOTICES_SHOWN:] if not _is_receipt(it)]
    unshown = len(own) - len(shown) + len(spool.take(".receipt"))
    summary = [f"Hippo has taken in {unshown} more of what was kept while it was away."] if unshown else []
    return [*spool.take(".warning"), *shown, *summary]


def _is_receipt(notice: str) -> bool:
    return all(line.startswith(DONE) for line in notice.split("\n"))
