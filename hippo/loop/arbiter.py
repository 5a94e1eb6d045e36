"""The arbiter alone decides what is said: once per context, within one budget and one deadline."""

from dataclasses import dataclass, field, replace

from hippo import frame, limits
from hippo.core.note_lines import note_line
from hippo.core.validity import objection
from hippo.loop.events import (
    BeforeTool,
    Event,
    PreCompact,
    Prompt,
    SessionStart,
    Stop,
    SubagentStart,
    ToolStep,
)
from hippo.loop.held import hold, release
from hippo.loop.mind import Hook
from hippo.loop.proposals import Offer, Proposal
from hippo.loop.provenance import sources_of
from hippo.loop.session import SAID, briefed, context_of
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
    said: list[Offer] = field(default_factory=list)
    verdicts: list[Verdict] = field(default_factory=list)
    text: str = ""
    about: set[str] = field(default_factory=set)
    """The records that the verdicts quote."""


class Arbiter:
    def __init__(self, store: Store, settings: Settings) -> None:
        self._store = store
        self._settings = settings

    async def rule(self, hook: Hook, offers: list[Offer], *, in_time: bool) -> Ruling:
        event, session, ruling = hook.event, hook.session, Ruling()
        if isinstance(event, Prompt | ToolStep) and in_time:
            fresh, offers = offers, [*await release(hook, self._store), *offers]
            # The prompt after a rewind looks like any other. If that proves to be one, these come next.
            for offer in fresh if hook.prompt_id and isinstance(event, Prompt) else ():
                if offer.proposal.once and session.has_said(offer.proposal.key):
                    hold(hook, offer, "rewind")
        together = len(
            {it.proposal.key for it in offers if it.proposal.promised and not _refusal(hook, it, [])}
        )
        for offer in sorted(offers, key=_precedence):
            ruling.about |= sources_of(offer.proposal)
            offer = self._shortened(hook, offer, together)
            refusal = _refusal(hook, offer, ruling.said)
            if refusal:
                ruling.verdicts.append(offer.verdict("dropped", refusal))
            elif isinstance(event, Stop) and (event.continued or not offer.proposal.asked):
                hold(hook, offer, "prompt")
                ruling.verdicts.append(offer.verdict("held", "kept for the next prompt"))
            elif not in_time:
                ruling.verdicts.append(offer.verdict("dropped", "out of time"))
            else:
                self._fit(hook, offer, ruling)
        await self._claim(hook, ruling)
        ruling.verdicts[:0] = [offer.verdict("said") for offer in ruling.said]
        if ruling.said:
            ruling.text = _render(event, ruling.said)
        unasked = [offer for offer in ruling.said if not offer.proposal.asked]
        if isinstance(event, ToolStep) and unasked:
            session.spend_at_tool_step(len(unasked), len(_render(event, unasked)))
        return ruling

    def _fit(self, hook: Hook, offer: Offer, ruling: Ruling) -> None:
        lack = self._no_room(hook, offer, ruling.said)
        if not lack:
            ruling.said.append(offer)
        elif offer.proposal.promised and ruling.said:
            hold(hook, offer, "step")
            ruling.verdicts.append(offer.verdict("held", f"kept for the next step, with {lack}"))
        else:
            ruling.verdicts.append(offer.verdict("dropped", lack))

    def _no_room(self, hook: Hook, offer: Offer, said: list[Offer]) -> str | None:
        event, proposal, settings = hook.event, offer.proposal, self._settings
        if not isinstance(
            event, Prompt | ToolStep | Stop | SessionStart | PreCompact | BeforeTool | SubagentStart
        ):
            return f"nothing can be said at {event.name}"
        alike = [it for it in (*said, offer) if it.proposal.asked == proposal.asked]
        budget = self._budget(event, proposal)
        if not (proposal.asked or isinstance(event, BeforeTool)):
            times = PROMISED_TIMES if proposal.promised else 1
            most = settings.max_memories * times
            if sum(it.proposal.memory is not None for it in alike) > most:
                return f"no room: at most {most} memories unasked"
        if isinstance(event, ToolStep) and not proposal.asked:
            # A promise is kept however much this turn has brought.
            items, characters = (0, 0) if proposal.promised else hook.session.spent_at_tool_steps
            most = settings.max_tool_memories * (PROMISED_TIMES if proposal.promised else 1)
            if items + len(alike) > most:
                return f"no room: at most {most} at tool steps"
            budget -= characters
        if len(_render(event, alike)) > budget:
            return f"no room within {budget} characters"
        if len(_render(event, [*said, offer])) > limits.CONTEXT_CHARACTERS:
            return "no room within the agent's cap"
        return None

    def _budget(self, event: Event, proposal: Proposal) -> int:
        is_for_a_task = isinstance(event, SubagentStart) and not proposal.asked
        if not (is_for_a_task or isinstance(event, Prompt | ToolStep | Stop)):
            return limits.CONTEXT_CHARACTERS
        return self._settings.max_answer_characters if proposal.asked else self._settings.max_characters

    def _shortened(self, hook: Hook, offer: Offer, together: int) -> Offer:
        """Cut what could never be said whole, what is only a reminder, and each of several promised notes."""
        proposal, text = offer.proposal, offer.proposal.text
        # A past session ends with what stood, so it is said whole or not at all.
        if proposal.form == "verbatim" or _is_past_session(offer):
            return offer
        room = self._budget(hook.event, proposal) - TRIMMINGS
        if proposal.memory:
            room -= len(note_line(proposal.memory, hook.event.place, None, "").partition(": ")[2])
        if proposal.promised and together > 1:
            room = min(room, max(room // together, BRIEF_CHARACTERS))
        if proposal.triggered and hook.session.was_briefed(proposal.key):
            text = one_line(text, BRIEF_CHARACTERS)
        room -= 2 * text.count("\n", 0, room)
        return Offer(offer.listener, replace(proposal, text=shorten(text, max(room, 60))))

    async def _claim(self, hook: Hook, ruling: Ruling) -> None:
        """Another daemon may be serving the same session, so Postgres has the last word."""
        wanted = _keys_of(ruling.said)
        if hook.dry_run or not wanted:
            return
        claim = {"hook": hook.id}
        if hook.prompt_id:
            claim["prompt"] = hook.prompt_id
        won = await self._store.sessions.claim(context_of(hook.event), sorted(wanted), claim)
        lost = [it for it in ruling.said if not all(SAID + key in won for key in it.claims)]
        ruling.said = [it for it in ruling.said if it not in lost]
        ruling.verdicts += [it.verdict("dropped", "already said by a concurrent hook") for it in lost]
        for key in won - _keys_of(ruling.said):
            hook.session.remove(key)
        hook.session.note_claimed(won, claim)


def _keys_of(offers: list[Offer]) -> set[str]:
    return {SAID + key for offer in offers for key in (*offer.claims, *offer.proposal.covers)}


def _is_past_session(offer: Offer) -> bool:
    return bool(offer.proposal.memory and offer.proposal.memory.source == SESSION)


def _precedence(offer: Offer) -> tuple[bool, bool, float]:
    return not offer.proposal.asked, _is_past_session(offer), -offer.proposal.score


def _refusal(hook: Hook, offer: Offer, said: list[Offer]) -> str | None:
    """Why it is not to be said here, whatever the room."""
    proposal, session = offer.proposal, hook.session
    if not proposal.text.strip():
        return "it is empty"
    if any(session.has_said(key) for key in offer.claims):
        return "already said in this session"
    if proposal.once and session.was_briefed(proposal.key) and not proposal.triggered:
        return "already said in the briefing"
    for other in said:
        is_same_group = other.listener != offer.listener and set(other.claims) & set(offer.claims)
        if is_same_group or {proposal.key, briefed(proposal.key)} & {
            other.proposal.key,
            *other.proposal.covers,
        }:
            return f"already being said by {other.listener}"
    memory = proposal.memory
    if memory is None or proposal.asked:
        return None
    if _is_past_session(offer) and any(it.proposal.memory and not _is_past_session(it) for it in said):
        return "a note comes before a past session"
    # A rule that was taught here is no more used up than one that was briefed.
    is_rules_moment = isinstance(hook.event, ToolStep) and proposal.promised and memory.kind == "rule"
    is_wanted_anyway = isinstance(hook.event, BeforeTool) or (
        is_rules_moment and not session.is_of_this_turn(memory)
    )
    if not is_wanted_anyway and session.saw_being_made(memory, context_of(hook.event)):
        return "this session made it"
    return objection(memory, hook.event.place)


def _render(event: Event, offers: list[Offer]) -> str:
    proposals = [offer.proposal for offer in offers]
    recalled = [it for it in proposals if it.form == "recollection"]
    notes = [(it.memory, it.text) for it in recalled if it.memory]
    # Rules first. Of two memories that disagree the newer should be read first.
    notes.sort(key=lambda pair: (pair[0].kind == "rule", pair[0].created_at, pair[0].id), reverse=True)
    lines = [frame.line(it.text) for it in recalled if not it.memory]
    lines += [note_line(memory, event.place, event.at.tzinfo, text) for memory, text in notes]
    directives = [it.text for it in proposals if it.form == "directive"]
    if isinstance(event, BeforeTool):
        directives.append(PAUSED)
    parts = [it.text for it in proposals if it.form == "verbatim"]
    if lines:
        parts.append(frame.recollections(lines))
    if directives:
        parts.append(frame.directive("\n".join(directives)))
    return clean("\n".join(parts))
