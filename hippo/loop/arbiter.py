"""The arbiter alone decides what is said: once per context, within one budget and one deadline."""

from dataclasses import dataclass, field, replace

from hippo import frame, limits
from hippo.core.note_lines import note_line
from hippo.core.validity import objection
from hippo.loop.events import BeforeTool, Event, Prompt, Stop, SubagentStart, ToolStep
from hippo.loop.held import hold, release
from hippo.loop.mind import Hook
from hippo.loop.proposals import Proposal
from hippo.loop.provenance import sources_of
from hippo.loop.session import SAID, briefed
from hippo.settings import Settings
from hippo.store import Store
from hippo.store.records import SESSION
from hippo.store.sessions import Verdict
from hippo.text import clean, one_line, shorten

PAUSED = (
    "Hippo paused this call so that you read the above first. It has not run, and nothing is wrong. "
    "If the user forbids it or wants to be asked first, do as they say. "
    "If it is still the right thing to do, make the same call again and it will go through."
)
# Room for a mark, a date, indents and a frame around a text that had to be shortened.
TRIMMINGS = frame.OVERHEAD + 80
# A note that shares a hook with others, or that the briefing has shown, is cut no shorter than this.
BRIEF_CHARACTERS = 260
# How many times the usual number of memories may come together when their triggers are promises.
PROMISED_TIMES = 2


@dataclass(slots=True)
class Ruling:
    said: list[Proposal] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    text: str = ""
    about: set[str] = field(default_factory=set)
    """The records that the verdicts quote."""


class Arbiter:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings

    async def rule(self, hook: Hook, proposals: list[Proposal], *, in_time: bool) -> Ruling:
        event, ruling = hook.event, Ruling()
        if isinstance(event, Prompt | ToolStep) and in_time:
            proposals = [*await release(hook, self._store, proposals), *proposals]
        promised = {one.key for one in proposals if one.promised and not _refusal(hook, one, [])}
        for proposal in sorted(proposals, key=_precedence):
            ruling.about |= sources_of(proposal)
            proposal = self._shortened(hook, proposal, len(promised))
            refusal = _refusal(hook, proposal, ruling.said)
            if refusal:
                ruling.verdicts.append(proposal.verdict("dropped", refusal))
            elif isinstance(event, Stop) and (event.continued or not proposal.asked):
                hold(hook, proposal, "prompt")
                ruling.verdicts.append(proposal.verdict("held", "kept for the next prompt"))
            elif not in_time:
                ruling.verdicts.append(proposal.verdict("dropped", "out of time"))
            else:
                self._fit(hook, proposal, ruling)
        await self._claim(hook, ruling)
        ruling.verdicts[:0] = [proposal.verdict("said") for proposal in ruling.said]
        if ruling.said:
            ruling.text = _render(event, ruling.said)
        unasked = [proposal for proposal in ruling.said if not proposal.asked]
        if isinstance(event, ToolStep) and unasked:
            hook.session.spend_at_tool_step(len(unasked), len(_render(event, unasked)))
        return ruling

    def _fit(self, hook: Hook, proposal: Proposal, ruling: Ruling) -> None:
        lack = self._no_room(hook, proposal, ruling.said)
        if not lack:
            ruling.said.append(proposal)
        elif proposal.promised and ruling.said:
            hold(hook, proposal, "step")
            ruling.verdicts.append(proposal.verdict("held", f"kept for the next step, with {lack}"))
        else:
            ruling.verdicts.append(proposal.verdict("dropped", lack))

    def _no_room(self, hook: Hook, proposal: Proposal, said: list[Proposal]) -> str | None:
        event, settings = hook.event, self._settings
        if not event.reaches_model:
            return f"nothing can be said at {event.name}"
        alike = [other for other in (*said, proposal) if other.asked == proposal.asked]
        budget, times = self._budget(event, proposal), PROMISED_TIMES if proposal.promised else 1
        is_counted = not (proposal.asked or isinstance(event, BeforeTool))
        if is_counted and sum(other.memory is not None for other in alike) > settings.max_memories * times:
            return f"no room: at most {settings.max_memories * times} memories unasked"
        if is_counted and isinstance(event, ToolStep):
            # A promise is kept however much this turn has brought.
            items, characters = (0, 0) if proposal.promised else hook.session.spent_at_tool_steps
            if items + len(alike) > settings.max_tool_memories * times:
                return f"no room: at most {settings.max_tool_memories * times} at tool steps"
            budget -= characters
        if len(_render(event, alike)) > budget:
            return f"no room within {budget} characters"
        if len(_render(event, [*said, proposal])) > limits.CONTEXT_CHARACTERS:
            return "no room within the agent's cap"
        return None

    def _budget(self, event: Event, proposal: Proposal) -> int:
        if isinstance(event, Prompt | ToolStep | Stop) and proposal.asked:
            return self._settings.max_answer_characters
        if isinstance(event, Prompt | ToolStep | Stop | SubagentStart) and not proposal.asked:
            return self._settings.max_characters
        return limits.CONTEXT_CHARACTERS

    def _shortened(self, hook: Hook, proposal: Proposal, promises: int) -> Proposal:
        """Cut what could never be said whole, what is only a reminder, and each of several promised notes."""
        # A past session ends with what stood, so it is said whole or not at all.
        if proposal.form == "verbatim" or _is_past_session(proposal):
            return proposal
        text, room = proposal.text, self._budget(hook.event, proposal) - TRIMMINGS
        if proposal.memory:
            room -= len(note_line(proposal.memory, hook.event.place, None, "").partition(": ")[2])
        if proposal.promised and promises > 1:
            room = min(room, max(room // promises, BRIEF_CHARACTERS))
        if proposal.triggered and hook.session.was_briefed(proposal.key):
            text = one_line(text, BRIEF_CHARACTERS)
        room -= 2 * text.count("\n", 0, room)
        return replace(proposal, text=shorten(text, max(room, 60)))

    async def _claim(self, hook: Hook, ruling: Ruling) -> None:
        """Another daemon may be serving the same session, so Postgres has the last word."""
        wanted = _keys_of(ruling.said)
        if hook.dry_run or not wanted:
            return
        claim = {"hook": hook.id, "prompt": hook.prompt_id}
        won = await self._store.sessions.claim(hook.context, sorted(wanted), claim)
        for proposal in list(ruling.said):
            if not all(SAID + key in won for key in proposal.claims):
                ruling.said.remove(proposal)
                ruling.verdicts.append(proposal.verdict("dropped", "already said by a concurrent hook"))
        for key in won - _keys_of(ruling.said):
            hook.session.remove(key)
        hook.session.note_claimed(won, claim)


def _keys_of(proposals: list[Proposal]) -> set[str]:
    return {SAID + key for proposal in proposals for key in (*proposal.claims, *proposal.covers)}


def _is_past_session(proposal: Proposal) -> bool:
    return bool(proposal.memory and proposal.memory.source == SESSION)


def _precedence(proposal: Proposal) -> tuple[bool, bool, float]:
    return not proposal.asked, _is_past_session(proposal), -proposal.score


def _refusal(hook: Hook, proposal: Proposal, said: list[Proposal]) -> str | None:
    """Why it is not to be said here, whatever the room."""
    event, session, memory = hook.event, hook.session, proposal.memory
    if not proposal.text.strip():
        return "it is empty"
    if any(session.has_said(key) for key in proposal.claims):
        return "already said in this session"
    if proposal.once and session.was_briefed(proposal.key) and not proposal.triggered:
        return "already said in the briefing"
    for other in said:
        is_same_group = other.listener != proposal.listener and set(other.claims) & set(proposal.claims)
        if is_same_group or {proposal.key, briefed(proposal.key)} & {other.key, *other.covers}:
            return f"already being said by {other.listener}"
    if memory is None or proposal.asked:
        return None
    if _is_past_session(proposal) and any(other.memory and not _is_past_session(other) for other in said):
        return "a note comes before a past session"
    # A rule that was taught in an earlier turn is no more used up than one that was briefed.
    is_older_rule = memory.kind == "rule" and not session.is_of_this_turn(memory)
    is_rules_moment = isinstance(event, ToolStep) and proposal.promised and is_older_rule
    is_wanted_anyway = is_rules_moment or isinstance(event, BeforeTool)
    if not is_wanted_anyway and session.saw_being_made(memory, hook.context):
        return "this session made it"
    return objection(memory, event.place)


def _render(event: Event, proposals: list[Proposal]) -> str:
    recalled = [one for one in proposals if one.form == "recollection"]
    notes = [(one.memory, one.text) for one in recalled if one.memory]
    # Rules first. Of two memories that disagree the newer should be read first.
    notes.sort(key=lambda pair: (pair[0].kind == "rule", pair[0].created_at, pair[0].id), reverse=True)
    lines = [frame.line(one.text) for one in recalled if not one.memory]
    lines += [note_line(memory, event.place, event.at.tzinfo, text) for memory, text in notes]
    directives = [one.text for one in proposals if one.form == "directive"]
    if isinstance(event, BeforeTool):
        directives.append(PAUSED)
    parts = [one.text for one in proposals if one.form == "verbatim"]
    if lines:
        parts.append(frame.recollections(lines))
    if directives:
        parts.append(frame.directive("\n".join(directives)))
    return clean("\n".join(parts))
