"""Gets the diary written while the context is whole, and saves the captures that Claude writes."""

import json
import re
import time
from collections.abc import AsyncIterator
from uuid import NAMESPACE_OID, UUID, uuid5

from hippo.deeds import redaction_notice
from hippo.errors import InvalidError
from hippo.journal import for_listeners as journal
from hippo.journal.for_listeners import automatic_diary, in_play, prompts
from hippo.loop import (
    Event,
    Mind,
    PostCompact,
    PreCompact,
    Prompt,
    Proposal,
    Receipt,
    SessionEnd,
    Silence,
    Stop,
    Thought,
    listener,
)
from hippo.text import one_line, storable, storable_json

SHORTEST_SUMMARY = 40
_DIARY_MARKER = re.compile(r"-{2} ?HIPPO DIARY")
_COMMAND = re.compile(r"\s{0,9}/(diary|hibernate|wake|compact|clear|exit)(?!\S)")


@listener(Prompt, Stop, PreCompact, PostCompact, SessionEnd, stores=True)
async def diarist(event: Event, mind: Mind) -> AsyncIterator[Thought]:
    """Ask for a diary before compaction, save diaries and captures, and leave no real session without one."""
    mind.state.setdefault("heard_since", time.time())
    match event:
        case Prompt(text=text) if command := _COMMAND.match(text):
            mind.state["skip_reply"] = True
            if command[1] == "diary" and (own := await mind.store.preferences.get(prompts.DIARY_PROMPT_KEY)):
                yield _request(f"The user's own diary prompt, which replaces the skill's:\n{own}", "/diary")
        case Prompt(text=text):
            mind.state["turn_since"] = time.time()
            automatic_diary.hear_request(mind.state, event.without_pastes(text), event.at.timestamp())
        case Stop():
            async for thought in _hear_reply(event, mind):
                yield thought
        case PreCompact():
            mind.state["said"] = await mind.core.overheard.said_in(event.session_id)
            yield _request(prompts.compaction_request(await prompts.diary_prompt(mind.store)), "compaction")
        case PostCompact():
            yield await _read_summary(event, mind)
        case SessionEnd():
            yield await _write_automatic(event, mind)


def _request(text: str, reason: str) -> Proposal:
    return Proposal("diary-request", text, reason, form="directive", asked=True, once=False)


async def _hear_reply(event: Stop, mind: Mind) -> AsyncIterator[Thought]:
    text = event.text[-journal.CAPTURE_CHARACTERS :]
    diaries = journal.diaries_in(text) if "diary" in text.lower() else []
    for diary in diaries:
        yield await _keep(diary, event, mind)
    if _DIARY_MARKER.search(event.text, 0, len(event.text) - len(text)):
        yield Receipt(f"The diary was not saved: Hippo reads a reply's last {len(text):,} characters.")
    if thoughts := await _save_capture(event, mind):
        for thought in thoughts:
            yield thought
    elif not diaries:
        automatic_diary.hear_reply(mind.state, event.text, event.at.timestamp())
        await _close_what_is_done(event, mind)
        yield await _write_automatic(event, mind)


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
    receipt = f"Saved the {' and the '.join(journal.NAMES[it.kind] for it in saved)}."
    if capture.unplaced:
        receipt += (
            f" Kept with it, as it fits no field: {one_line(storable(' '.join(capture.unplaced)), 100)}"
        )
    # The trace row names each episode, so that it goes when either is purged.
    others = [Silence("it was saved too", it.key) for it in saved[1:]]
    return [
        Receipt(receipt + redaction_notice(storable(event.text)), saved[0].key if saved else None),
        *others,
    ]


async def _read_summary(event: PostCompact, mind: Mind) -> Thought:
    """A summary may repeat the diary of an earlier compaction, and a draft may come before the real one."""
    analysis, proper = journal.analysis_and_summary(event.summary[-journal.CAPTURE_CHARACTERS :])
    found = journal.diaries_in(proper, asked_for=True) or journal.diaries_in(analysis)
    known = [it.body["diary"] for it in await mind.store.episodes.diaries_of(event.session_id)]
    if fresh := [it for it in found if it["diary"] not in known]:
        return await _keep(fresh[-1], event, mind)
    if found:
        return Silence("the summary's diary is already stored")
    return await _keep_summary(
        proper.replace(prompts.DIARY_FORM, "").replace(prompts.NOTES_REQUEST, ""), event, mind
    )


async def _keep_summary(summary: str, event: PostCompact, mind: Mind) -> Silence:
    narrative = automatic_diary.without_words_to_hippo(summary)
    notes = await in_play.notes_in_play(
        event, mind, mind.state["heard_since"], narrative, mind.state.get("said", ())
    )
    quoted = journal.quoted_in(narrative, notes, strictly=True)
    withdrawn = await mind.core.overheard.withdrawn([str(it.uid) for it in quoted])
    if gone := [it for it in quoted if str(it.uid) in withdrawn]:
        narrative = "\n".join(it for it in narrative.split("\n") if not journal.quoted_in(it, gone))
    if len(narrative) < SHORTEST_SUMMARY:
        return Silence("the summary holds no diary")
    diary = journal.diary_body({"diary": narrative, "auto_generated": True})
    if await mind.store.episodes.by_uid(uid := _uid_of(diary, event)) is None:
        grounds = [str(it.uid) for it in quoted if it not in gone]
        await mind.core.overheard.keep_diary(_episode(diary, uid, event), grounds)
    await _begin_again(uid, event, mind)
    return Silence("the summary holds no diary, and is kept in its place")


async def _keep(diary: journal.Fields, event: Event, mind: Mind) -> Thought:
    if await mind.store.episodes.by_uid(uid := _uid_of(diary, event)) is None:
        await mind.keep_diary(diary, uid)
    await _begin_again(uid, event, mind)
    stored = storable_json(diary)
    return Receipt(
        f"Diary saved: {one_line(stored['diary'], 80)}{redaction_notice(stored)}", f"episode:{uid}"
    )


async def _begin_again(uid: UUID, event: Event, mind: Mind) -> None:
    """This diary tells of the session so far, so its automatic one goes."""
    if mind.state.get("diary") != str(uid):
        if mind.state.get("written") and await _is_as_written(event, mind):
            await mind.core.overheard.drop_diary(_automatic_uid(event, mind))
        since = mind.state["heard_since"]
        mind.state.clear()
        mind.state.update(diary=str(uid), heard_since=since)


async def _close_what_is_done(event: Stop, mind: Mind) -> None:
    if not mind.state.get("skip_reply") and (uid := mind.state.get("diary")):
        diary = await mind.store.episodes.by_uid(UUID(uid))
        if diary and (done := automatic_diary.overtaken(diary.body, mind.state, event.text)):
            mind.state["overtook"] = True
            await mind.core.episodes.overtake(diary.uid, done)


async def _write_automatic(event: Event, mind: Mind) -> Silence:
    """After every turn, since a session may never be heard to end. Nobody asked, so there is no receipt."""
    heard, overheard = mind.state, mind.core.overheard
    if heard.get("lines"):
        if own := await _written_by_tool(event, mind):
            await _begin_again(own, event, mind)
            return Silence("it has its diary")
        await _ground(event, mind)
    if not (heard.get("written") or automatic_diary.has_substance(heard, has_diary="diary" in heard)):
        return Silence("it has its diary" if "diary" in heard else "too little happened for a diary")
    withdrawn = await overheard.withdrawn(heard.get("made_from", []))
    diary = automatic_diary.automatic_diary(heard, withdrawn)
    grounds = automatic_diary.made_from(automatic_diary.told(heard, withdrawn))
    if heard.get("written") == (written := [str(_uid_of(diary, event)), grounds]):
        return Silence("nothing has happened since its automatic diary")
    if heard.get("written") and not await _is_as_written(event, mind):
        return Silence("its automatic diary was edited, forgotten or deleted, and stays so")
    if diary["diary"]:
        await overheard.keep_diary(_episode(diary, _automatic_uid(event, mind), event), grounds)
    else:
        await overheard.drop_diary(_automatic_uid(event, mind))
    heard["written"] = written if diary["diary"] else None
    return Silence("its automatic diary is up to date")


async def _ground(event: Event, mind: Mind) -> None:
    heard = mind.state
    fresh = [it for it in heard["lines"] if isinstance(event, Stop) and it["turn"] == heard.get("asked_at")]
    # A tool may have shown Claude a note that Hippo never said.
    alike = [
        one for it in fresh for one in await mind.recall.worded_like(mind.cue(it["text"]), in_play.NEAREST)
    ]
    notes = await in_play.notes_in_play(event, mind, heard["heard_since"], also=alike)
    since = heard.pop("turn_since", None)
    stored = await mind.core.overheard.stored_since(event.session_id, event.project, since) if since else []
    automatic_diary.ground(heard, notes, stored, event.at.timestamp())


async def _is_as_written(event: Event, mind: Mind) -> bool:
    """Whether the user has left the automatic diary alone."""
    digest, grounds = mind.state["written"]
    diary = await mind.store.episodes.by_uid(_automatic_uid(event, mind))
    if diary is None or str(_uid_of(journal.diary_body(diary.body), event)) != digest:
        return False
    is_live = all(it.live for it in await mind.store.episodes.derived([diary.id]))
    return is_live or bool(await mind.core.overheard.withdrawn(grounds))


def _uid_of(diary: journal.Fields, event: Event) -> UUID:
    """The same words in the same session are the same diary, however often they are heard."""
    return uuid5(NAMESPACE_OID, json.dumps([event.session_id, diary]))


def _automatic_uid(event: Event, mind: Mind) -> UUID:
    return uuid5(NAMESPACE_OID, json.dumps([event.session_id, "automatic", mind.state.get("diary")]))


def _episode(diary: journal.Fields, uid: UUID, event: Event) -> journal.NewEpisode:
    where = event.at.date(), journal.CLAUDE_CODE, event.project
    return journal.NewEpisode("diary", *where, diary, event.session_id, event.at, event.at, uid)


async def _written_by_tool(event: Event, mind: Mind) -> UUID | None:
    """The MCP server does not know its session, so the project and the time must tell."""
    began = mind.state.get("began", mind.state["heard_since"])
    recent = await mind.store.episodes.written_since(event.project, journal.CLAUDE_CODE, began)
    own = (it for it in recent if it.session_id in (None, event.session_id) and it.created_at <= event.at)
    return next((it.uid for it in own if str(it.uid) != mind.state.get("diary")), None)
