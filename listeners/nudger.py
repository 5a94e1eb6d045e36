"""Asks Claude for notes when work is wrapped up, and after a long stretch of it."""

import time
from collections.abc import AsyncIterator

from pydantic import BaseModel, Field

from hippo.hook_shims.common.shell import begins, commands_in, run_by
from hippo.loop import Mind, Prompt, Proposal, Silence, Stop, Thought, ToolStep, listener

# Work is counted in edits and commands. These were set with benchmarks/learning.py.
WORK_IN_A_PROMPT = 4
REAL_WORK = 30
LONG_STRETCH = 50
WRAPPING_UP = (["git", "commit"], ["gh", "pr", "create"], ["glab", "mr", "create"], ["jj", "commit"])
REQUEST = """\
When you end this turn, look back over the session since your last note. What would a colleague know by now \
that the code does not tell? Think of what the user corrected or asked for, how they want such work done, \
checked and shipped, decisions and their reasons, and traps with their cures. End your reply with up to five \
notes, one matter each, and keep the user's wording in a rule:
Note to self (<rule, fix or fact>): <what to do or know, and why>
When: running `<command>`; editing `<path>`; seeing "<error>"; <a request, as the user would put it>
Keep only the triggers that apply. If nothing will matter in another session, write none and do not mention \
this."""


class Options(BaseModel):
    turns: int = Field(default=3, ge=0)
    """The fewest turns from one nudge to the next."""


@listener(Prompt, ToolStep, Stop, settings=Options)
async def nudger(event: Prompt | ToolStep | Stop, mind: Mind) -> AsyncIterator[Thought]:
    """Ask for what is lasting at a commit or pull request after real work, and after a long stretch."""
    if event.agent_id or event.replayed:
        return
    state = mind.state
    if isinstance(event, Stop):
        if not event.off_the_record and state.pop("unanswered", None):
            state.update(work=0, next_turn=mind.turn + mind.settings(Options).turns)
        return
    occasion = _at_prompt(event, mind) if isinstance(event, Prompt) else _at_step(event, mind)
    if not occasion or state.get("quiet_in") == mind.turn:
        return
    state["quiet_in"] = mind.turn
    since = state.get("last_turn_began") or state.get("turn_began") or time.time()
    if await mind.core.overheard.stored_since(event.session_id, event.project, since):
        state.update(work=0, unanswered=False)
        yield Silence(f"{occasion}, but a note was just stored")
        return
    state["unanswered"] = True
    yield Proposal("nudge", REQUEST, occasion, 0.6, form="directive", once=False)


def _at_prompt(event: Prompt, mind: Mind) -> str | None:
    state = mind.state
    state.update(last_turn_began=state.get("turn_began"), turn_began=time.time())
    if event.off_the_record:
        state["quiet_in"] = mind.turn
    if event.scheduled:
        return None
    state["work"] = state.get("work", 0) + WORK_IN_A_PROMPT
    if state.get("unanswered"):
        return "the last nudge was interrupted"
    return "a long stretch of work" if _is_due(mind, LONG_STRETCH) else None


def _at_step(event: ToolStep, mind: Mind) -> str | None:
    state = mind.state
    calls = [call for call in event.calls if call.action in ("edit", "run")]
    if not calls:
        return None
    state["work"] = state.get("work", 0) + len(calls)
    if _is_due(mind, REAL_WORK) and any(_wraps_up(call.command) for call in calls):
        return "work was wrapped up"
    return "a long stretch of work" if _is_due(mind, LONG_STRETCH) else None


def _is_due(mind: Mind, work: int) -> bool:
    return bool(mind.state["work"] >= work and mind.turn >= mind.state.get("next_turn", 0))


def _wraps_up(line: str) -> bool:
    return any(begins(command, prefix) for command in run_by(commands_in(line)) for prefix in WRAPPING_UP)
