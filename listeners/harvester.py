"""Keeps what a session learnt, though nobody made a note of it."""

import time
from collections.abc import AsyncIterator
from contextlib import suppress

from pydantic import BaseModel

from hippo import limits
from hippo.deeds import redaction_notice
from hippo.errors import NotFoundError
from hippo.journal import for_listeners as journal
from hippo.journal.for_listeners import in_play, turns
from hippo.loop import Mind, PostCompact, Prompt, Receipt, Silence, Stop, Thought, listener
from hippo.phrases.deeds import MAX_DEEDS, Note, deeds_in
from hippo.store.records import NewMemory
from hippo.text import one_line, shorten

TURNS_FOLLOWED = 3
COMMANDS = ("/diary", "/hibernate", "/wake")


class Options(BaseModel):
    keep_turns: bool = True


@listener(Prompt, Stop, PostCompact, settings=Options, stores=True)
async def harvester(event: Prompt | Stop | PostCompact, mind: Mind) -> AsyncIterator[Thought]:
    """Keep the turns that solved or decided something, and the notes in a compaction's summary."""
    if isinstance(event, PostCompact):
        async for receipt in _store_notes(event, mind):
            yield receipt
    elif not mind.settings(Options).keep_turns:
        yield Silence("keep_turns is off")
    elif isinstance(event, Prompt):
        await _hear_request(event, mind)
    else:
        yield await _hear_reply(event, mind)


async def _store_notes(event: PostCompact, mind: Mind) -> AsyncIterator[Receipt]:
    summary = journal.analysis_and_summary(event.summary[-journal.CAPTURE_CHARACTERS :])[1]
    notes = [it for it in await mind.parse(deeds_in, summary) if isinstance(it, Note)]
    for note in await in_play.new_among(notes[-MAX_DEEDS:], event, mind):
        text = shorten(note.text, limits.MEMORY_CHARACTERS)
        memory = await mind.remember(text, everywhere=note.everywhere, kind=note.kind, when=note.when)
        notice = redaction_notice(memory.text, memory.when)
        yield Receipt(f"Noted [m{memory.id}]: {one_line(memory.text, 100)}{notice}", memory.key)


async def _hear_request(event: Prompt, mind: Mind) -> None:
    state = mind.state
    words, is_whole = turns.quotable(event.without_pastes(event.text), turns.ASKED_CHARACTERS)
    if state.get("kept_in") == mind.turn - 1 and (turns.undoes(words) or turns.asks_to_forget(event.text)):
        with suppress(NotFoundError):
            await mind.forget(state["kept"][-1])
    state.setdefault("began", time.time())
    state.update(asked_at=time.time(), skip=not is_whole or words.startswith(COMMANDS))
    # "Yes, fix it" is about what was asked before it.
    if state["skip"] or turns.has_subject(words):
        state["asked"] = "" if state["skip"] else words


async def _hear_reply(event: Stop, mind: Mind) -> Silence:
    """Nobody asked for this, so there is no receipt."""
    state, overheard = mind.state, mind.core.overheard
    if kept := state.get("kept"):
        # A note may be made a turn or two after its matter came up.
        notes = await overheard.stored_since(event.session_id, event.project, state["began"])
        for turn in await mind.store.memories.get_many(kept) if notes else ():
            await overheard.ground([turn.id], [str(it.uid) for it in journal.quoted_in(turn.text, notes)])
    if "asked_at" not in state or state["skip"] or event.continued:
        return Silence("this turn is not one to keep")
    if turns.speaks_to_hippo(event.text) or await overheard.stored_since(
        event.session_id, event.project, state["asked_at"]
    ):
        state["asked"] = ""
        return Silence("a note was made of this turn")
    asked, sentences = state.get("asked", ""), turns.sentences_in(event.text)
    if not (worth := turns.worth_of(asked, sentences)):
        return Silence("nothing was solved or decided")
    if journal.opens_a_capture(event.text) or journal.diaries_in(event.text[-journal.CAPTURE_CHARACTERS :]):
        return Silence("the Diarist keeps this one")
    text = turns.kept_text("" if await in_play.is_routine(asked, event, mind) else asked, sentences)
    quoted = journal.quoted_in(text, await in_play.notes_in_play(event, mind, state["began"], near=text))
    grounds = state["made_from"] = [str(it.uid) for it in quoted]
    if await overheard.withdrawn(grounds):
        return Silence("it repeats what was forgotten")
    new = NewMemory(
        text,
        created_at=event.at,
        project=event.project,
        session_id=event.session_id,
        uid=mind.next_uid("keep this turn"),
        kind="fix" if worth == "solved" else "fact",
        when={"errors": turns.errors_in(text)},
    )
    memory = await overheard.keep_turn(new, grounds)
    state.update(kept=[*state.get("kept", []), memory.id][-TURNS_FOLLOWED:], kept_in=mind.turn)
    return Silence(f"something was {worth}, so the turn is kept", memory.key)
