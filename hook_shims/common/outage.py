"""The unusual path: the daemon did not answer, or has not yet had all that was kept for it."""

from __future__ import annotations

import json
import os
import sys
import time
from contextlib import suppress

from . import SHOWN_EVENTS, privacy, read, write
from .keeping import Contents
from .link import Hook, Link, NoAnswerError, parse
from .relay import record_file
from .spool import Spool

AWAY, SLOW, STARTING = "away", "slow", "starting"
# Shares of the deadline: for clearing the backlog before this hook, and for any wait after a timeout.
BACKLOG_SHARE = 0.3
AFTER_TIMEOUT_SHARE = 0.08
# Of the backlog's share, this much may go on waiting for a delivery that another process has begun.
LOCK_SHARE = 0.1
BACKGROUND_SECONDS = 10
START_AGAIN_SECONDS = 10
MALFORMED = (400, 413, 422)
FAULT_SECONDS = 3600
NOTICES_SHOWN = 10
KEPT = "Hippo has kept that for now. Its receipt follows once it is stored."


def get_through(
    link: Link, hook: Hook, contents: Contents, until: float, failure: NoAnswerError | None
) -> bytes:
    """What to print. `failure` is how sending this hook failed, or None if it was not sent yet."""
    session = contents.payload.get("session_id")
    is_shown = contents.event in SHOWN_EVENTS
    # `hippo doctor` sends a hook whose answer nobody sees.
    shows_notices = is_shown and not contents.payload.get("is_trial")
    spool = Spool(link.spool, shows_notices=shows_notices)
    answer: dict[str, object] = {}
    messages: list[str] = []
    was_sent = failure is not None
    if failure is None:
        patience = 0.0
        if spool.age(SLOW) is not None:
            until = min(until, time.monotonic() + link.deadline * AFTER_TIMEOUT_SHARE)
        elif spool.waiting(session):
            patience = link.deadline * LOCK_SHARE  # This hook may not pass its session's earlier ones.
        try:
            _deliver(link, spool, min(until, time.monotonic() + link.deadline * BACKLOG_SHARE), patience)
            was_sent = not spool.waiting(session)
            if was_sent:
                answer = parse(link.send(hook, until))
                spool.remove(AWAY, SLOW, STARTING)
        except NoAnswerError as error:
            failure = error

    status = failure.status if failure else None
    if failure and status in MALFORMED:
        messages.append(f"Hippo could not take that: {failure.cause}")
    elif failure or not was_sent:
        reply_lost = was_sent and status != NoAnswerError.REFUSED
        messages += _keep(link, spool, hook, contents, reply_lost)
        is_late = until - time.monotonic() < link.deadline / 4
        if status == NoAnswerError.TIMED_OUT or (failure and is_late):
            spool.mark(SLOW)
    if status == NoAnswerError.REFUSED:
        spool.remove(SLOW)
        _start_daemon(link, spool)
    elif spool.waiting() and (failure is None or spool.age(SLOW) is not None):
        _detach([sys.executable, "-I", "-S", sys.argv[0], link.home, "--deliver"], {})

    if is_shown:
        if failure and status not in MALFORMED and spool.mark(AWAY):
            cause = f" ({failure.cause.rstrip('.')})" if failure.cause else ""
            away = f"Hippo is away{cause}. Notes are kept until it is back; `hippo doctor` says more."
            messages.insert(0, away)
        notices = _notices(spool, session) if shows_notices else []
        messages = [*notices, *messages, str(answer.get("systemMessage", ""))]
        if any(messages):
            answer["systemMessage"] = "\n".join(filter(None, messages))
    return json.dumps(answer).encode()


def deliver_in_background(home: str) -> None:
    """One at a time does this, and it ends at the first failure, so nothing lingers."""
    link = Link(home)
    spool = Spool(link.spool)
    tried: list[str] = []
    while spool.waiting() not in ([], tried):
        lock = spool.lock("background")
        if lock is None:
            return
        tried = spool.waiting()
        try:
            if _deliver(link, spool, None, patience=float("inf")) < link.deadline / 2:
                spool.remove(AWAY, SLOW, STARTING)
        finally:
            os.close(lock)


def _deliver(link: Link, spool: Spool, until: float | None, patience: float) -> float:
    """Replay the backlog in order. Returns how long the last hook took."""
    lock = spool.lock("delivery", patience)
    if lock is None:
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
        answer = parse(link.send(spool.load(name), until, replay=True))
        notice = str(answer.get("systemMessage") or "")
        if answer.get("done"):
            kind = "receipt"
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


def _keep(link: Link, spool: Spool, hook: Hook, contents: Contents, reply_lost: bool) -> list[str]:
    """Spool what the daemon will need of this hook. Returns what to tell the user."""
    projects = filter(None, (hook.project, hook.more.get("Former-Project"), hook.more.get("Above")))
    if contents.is_from_a_machine or any(map(link.is_off, projects)):
        return []
    record = _record_at(link, contents)
    # A summary retells the earlier turns too.
    is_private = record in privacy.RECEIPTS or (contents.event == "after_compaction" and bool(record))
    stores = contents.asks_to_store and not is_private
    kind = _kind_of(contents, spool, stores=stores, reply_lost=reply_lost)
    with_words = stores or (contents.event == "after_compaction" and not is_private)
    try:
        if kind:
            spool.add(hook, contents.for_spool(with_words=with_words), kind)
    except OSError as error:
        if stores:
            return [f"Hippo is away and could NOT keep that: {error.strerror or error}. Say it again later."]
    if is_private and contents.event == "prompt":
        return [privacy.RECEIPTS[record]]
    return [KEPT] if stores and contents.surely_asks_to_store else []


def _record_at(link: Link, contents: Contents) -> str:
    file = record_file(link.home, contents.payload)
    record = read(file)
    if contents.event == "prompt":
        record = privacy.record_after(record, contents.privacy)
        if record:
            write(file, record)
    return record


def _kind_of(contents: Contents, spool: Spool, *, stores: bool, reply_lost: bool) -> str | None:
    """Why a hook is kept, or None if it need not be."""
    if stores or contents.privacy:
        return "note"
    if contents.event == "prompt":
        # Two blank turns put the last note out of reach of "forget that", as the real turns would have.
        kinds = [name.split(".")[2] for name in spool.waiting(contents.payload.get("session_id"))]
        if [kind for kind in kinds if kind in ("note", "turn")][-2:] != ["turn", "turn"]:
            return "turn"
    if contents.shapes_the_session:
        return "state"
    # Replaying a hook tells the daemon that its reply was lost.
    return "lost" if reply_lost else None


def _start_daemon(link: Link, spool: Spool) -> None:
    """Where no service manager does it. The daemon's own lock makes one of any number of starts."""
    if (spool.age(STARTING) or 0) > START_AGAIN_SECONDS:
        spool.remove(STARTING)
    if "start" in link.told and link.url == link.told.get("url") and spool.mark(STARTING):
        start_as_told(link, "start")


def start_as_told(link: Link, name: str) -> None:
    """Run a command that shim.conf holds under this name, and do not wait for it."""
    told = json.loads(link.told[name])
    _detach(told["command"], told["env"])


def _detach(command: list[str], env: dict[str, str]) -> None:
    # The agent waits for our output to close, so the child must not inherit it.
    silent = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_RDWR, 0) for descriptor in (0, 1, 2)]
    with suppress(OSError):
        os.posix_spawn(command[0], command, {**os.environ, **env}, file_actions=silent, setsid=True)


def _notices(spool: Spool, session: object) -> list[str]:
    """Receipts quote their notes, so other sessions' are only counted. A warning is shown in any session."""
    own = spool.take(session)
    left = spool.take() | own
    first_own = list(own)[:NOTICES_SHOWN]
    notices = [text for name, text in left.items() if name in first_own or name.endswith(".warning")]
    unshown = len(left) - len(notices)
    if unshown:
        notices.append(f"Hippo has taken in {unshown} more of what was kept while it was away.")
    return notices
