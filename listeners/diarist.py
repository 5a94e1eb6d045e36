"""Gets the diary written while the context is whole, and saves the captures that Claude writes."""

import json
import re
from collections.abc import AsyncIterator
from uuid import NAMESPACE_OID, UUID, uuid5

from hippo.deeds import redaction_notice
from hippo.errors import InvalidError
from hippo.journal import for_listeners as journal
from hippo.journal.for_listeners import prompts
from hippo.loop import (
    Event,
    Mind,
    PostCompact,
    PreCompact,
    Prompt,
    Proposal,
    Receipt,
    Silence,
    Stop,
    Thought,
    listener,
)
from hippo.text import one_line, storable, storable_json

_DIARY_COMMAND = re.compile(r"\s{0,9}[/$]diary(?!\S)")
_DIARY_MARKER = re.compile(r"-{2} ?HIPPO DIARY")


@listener(Prompt, Stop, PreCompact, PostCompact, stores=True)
async def diarist(event: Event, mind: Mind) -> AsyncIterator[Thought]:
    """Ask for a diary before compaction, and save diaries and captures."""
    match event:
        case Prompt(text=text) if _DIARY_COMMAND.match(text):
            own = await mind.store.preferences.get(prompts.DIARY_PROMPT_KEY)
            if own:
                yield _request(f"The user's own diary prompt, which replaces the skill's:\n{own}", "/diary")
        case Stop(off_the_record=False):
            async for thought in _hear_reply(event, mind):
                yield thought
        case PreCompact():
            yield _request(prompts.compaction_request(await prompts.diary_prompt(mind.store)), "compaction")
        case PostCompact(off_the_record=False):
            yield await _read_summary(event, mind)


def _request(text: str, reason: str) -> Proposal:
    return Proposal("diary-request", text, reason, form="directive", asked=True, once=False)


async def _hear_reply(event: Stop, mind: Mind) -> AsyncIterator[Thought]:
    text = event.text[-journal.CAPTURE_CHARACTERS :]
    for diary in journal.diaries_in(text):
        yield await _keep(diary, event, mind)
    if _DIARY_MARKER.search(event.text, 0, len(event.text) - len(text)):
        yield Receipt(f"The diary was not saved: Hippo reads a reply's last {len(text):,} characters.")
    for thought in await _save_capture(event, mind):
        yield thought
    if not journal.has_form(event.text):
        await _close_what_is_done(event, mind)


async def _save_capture(event: Stop, mind: Mind) -> list[Thought]:
    lowered = event.text.lower()
    if not any(words in lowered for words in ("session capture", "journal entry", "kinetic save")):
        return []
    try:
        capture = journal.parse_capture(event.text, is_overheard=True, today=event.at.date())
    except journal.TooLongError as error:
        return [Receipt(f"The capture was not saved. {error}")] if journal.opens_a_capture(event.text) else []
    except InvalidError:
        return []
    if not capture.is_unmistakable:
        return []
    saved = await mind.keep_capture(capture)
    names = dict.fromkeys(journal.NAMES[episode.kind] for episode in saved)
    receipt = f"Saved the {' and the '.join(names)}."
    if capture.unplaced:
        unplaced = one_line(storable(" ".join(capture.unplaced)), 100)
        receipt += f" Kept with it, as it fits no field: {unplaced}"
    receipt += redaction_notice(storable(event.text))
    # The trace row names each episode, so that it goes when any of them is purged.
    others = [Silence("it was saved too", episode.key) for episode in saved[1:]]
    return [Receipt(receipt, saved[0].key if saved else None), *others]


async def _read_summary(event: PostCompact, mind: Mind) -> Thought:
    """A summary may repeat the diary of an earlier compaction, and a draft may come before the real one."""
    analysis, proper = journal.analysis_and_summary(event.summary[-journal.CAPTURE_CHARACTERS :])
    found = journal.diaries_in(proper, asked_for=True) or journal.diaries_in(analysis)
    known = [diary.body["diary"] for diary in await mind.store.episodes.diaries_of(event.session_id)]
    fresh = [diary for diary in found if diary["diary"] not in known]
    return await _keep(fresh[-1], event, mind) if fresh else Silence("the summary holds no new diary")


async def _keep(diary: journal.Fields, event: Event, mind: Mind) -> Receipt:
    # The same words in the same session are the same diary, however often they are heard.
    uid = uuid5(NAMESPACE_OID, json.dumps([event.session_id, diary]))
    if await mind.store.episodes.by_uid(uid) is None:
        await mind.keep_diary(diary, uid)
    if mind.state.get("diary") != str(uid):
        mind.state.update(diary=str(uid), written_in=mind.turn)
    stored = storable_json(diary)
    receipt = f"Diary saved: {one_line(stored['diary'], 80)}{redaction_notice(stored)}"
    return Receipt(receipt, f"episode:{uid}")


async def _close_what_is_done(event: Stop, mind: Mind) -> None:
    requests_since = mind.turn - mind.state.get("written_in", mind.turn)
    diary = await mind.store.episodes.by_uid(UUID(mind.state["diary"])) if requests_since else None
    done = diary and journal.overtaken(diary.body, event.text, requests_since)
    if diary and done:
        await mind.core.episodes.overtake(diary.uid, done)
