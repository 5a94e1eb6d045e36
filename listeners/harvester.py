"""Keeps the record of a session, and the notes in a compaction's summary."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic import BaseModel

from hippo.deeds import store_note
from hippo.errors import NotFoundError
from hippo.journal import for_listeners as journal
from hippo.loop import Mind, PostCompact, Prompt, Silence, Stop, Thought, listener
from hippo.phrases.deeds import MAX_DEEDS, Note, deeds_in
from hippo.recall import turns
from hippo.store.records import SESSION, NewMemory


class Options(BaseModel):
    keep_turns: bool = True


@listener(Prompt, Stop, PostCompact, settings=Options, stores=True)
async def harvester(event: Prompt | Stop | PostCompact, mind: Mind) -> AsyncIterator[Thought]:
    """Keep what a session settled and where it stopped, and the notes in a compaction's summary."""
    if isinstance(event, PostCompact) and event.off_the_record:
        yield Silence("the summary may hold what was off the record")
    elif isinstance(event, PostCompact):
        summary = journal.analysis_and_summary(event.summary[-journal.CAPTURE_CHARACTERS :])[1]
        notes = [deed for deed in await mind.parse(deeds_in, summary) if isinstance(deed, Note)]
        for note in notes[-MAX_DEEDS:]:
            if await journal.is_withdrawn(mind.store, mind.scope, note.text):
                continue
            receipt = await store_note(note, event, mind)
            if receipt:
                yield receipt
    elif not (mind.settings(Options).keep_turns and mind.is_on("diarist")):
        mind.state.clear()
        yield Silence("no record of sessions is kept")
    elif isinstance(event, Prompt):
        await _hear_request(event, mind)
    else:
        yield await _hear_reply(event, mind)


async def _hear_request(event: Prompt, mind: Mind) -> None:
    state, words = mind.state, event.without_pastes(event.text)
    last_kept, interrupted = state.pop("kept", None), state.pop("request", "")
    speaks_to_hippo = not turns.may_be_kept(words)
    with suppress(NotFoundError):
        if last_kept and event.privacy == "last turn":
            await mind.core.memories.purge(last_kept)
        elif last_kept and speaks_to_hippo and turns.takes_back(words):
            await mind.forget(last_kept)
    is_same_turn = state.pop("project", None) == event.project
    if words.strip() and not (event.off_the_record or speaks_to_hippo):
        state.update(project=event.project, asked_at=time.time())
        state["request"] = turns.kept_request(f"{interrupted}\n\n{words}" if is_same_turn else words)


async def _hear_reply(event: Stop, mind: Mind) -> Silence:
    """Nobody asked for this, so there is no receipt."""
    state = mind.state
    request = state.pop("request", "")
    # A turn that went from one project to another may tell of either.
    if event.off_the_record or state.get("project", "") != event.project or journal.has_form(event.text):
        return Silence("this turn is not one to keep")
    new = NewMemory(
        turns.KeptTurn(request, turns.kept_reply(event.text)).text,
        created_at=event.at,
        project=event.project,
        source=SESSION,
        session_id=event.session_id,
        uid=mind.next_uid("keep this turn"),
        written_on=event.branch,
        origin=event.agent,
    )
    turn = await mind.core.overheard.keep_turn(new, mind.turn, state["asked_at"], mind.met)
    if turn is None:
        return Silence("nothing was solved or decided")
    state["kept"] = turn.id
    return Silence("the turn is kept", turn.key)
