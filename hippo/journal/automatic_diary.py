"""The few lines that the Diarist keeps of a session, from which it writes an automatic diary.

What was asked stays true. A cause stands until it is doubted, and an outcome only until more work is done.
"""

import re
from collections.abc import Collection, Sequence
from typing import Any, TypeAlias

from hippo.core.likeness import quotes, terms_in
from hippo.core.shapes import OVERTAKEN, diary_body
from hippo.journal import turns
from hippo.phrases.trigger_lines import split_triggers
from hippo.store.episodes import Fields
from hippo.store.overheard import Quotable
from hippo.store.records import Memory
from hippo.text import shorten

Heard: TypeAlias = dict[str, Any]
Line: TypeAlias = dict[str, Any]

ASKED, FOUND, ENDED = "Asked", "Found", "Ended"
CHARACTERS = {ASKED: 120, FOUND: 240, ENDED: 180}
# More are kept than are told, in case one is withdrawn.
KEPT = {ASKED: 4, FOUND: 2, ENDED: 1}
MOST_TERMS = 10
MINUTES_THAT_COUNT = 10

# A session has substance once it has this many requests, one that took this long, or a cause.
REQUESTS = 3
WORKING_SECONDS = 300
# After a diary of its own, it takes far more to deserve an automatic one as well.
REQUESTS_AFTER_A_DIARY = 10
# After so many more requests, nobody can say that a diary's open items still are.
REQUESTS_THAT_OVERTAKE = 5

_COURTESY = re.compile(
    r"(?:(?:ok(?:ay)?|yes|yeah|yep|great|good|cool|alright|hmm+|so|now|and|also|please|thanks?(?: you)?"
    r"|(?:can|could) you)\b[\s,.!-]*)+",
    re.IGNORECASE,
)
_CHORE = re.compile(
    r"\b(?:commit|push|PR|pull request|merge|rebase|typo|version|bump|lint|review|comments?|feedback)\b",
    re.IGNORECASE,
)
_LABEL = re.compile(r"^(?:the )?(?:root cause|cause|problem|issue|bug)(?: is| was)?: ", re.IGNORECASE)
_FOLDERS = re.compile(r"(?<!\S)@?/(?:[\w.-]+/){3,}(?=[\w.-]+/[\w.-]+)")
_PASTED = re.compile(r"[^\w\"'`(]|.{0,60}(?:```|\[pasted text\]$)")
_ALL_DONE = re.compile(
    r"\b(?:(?:all|both|everything)\b[^.]{0,40}\b(?:done|finished|complete)|nothing (?:is )?(?:left|open))",
    re.IGNORECASE,
)
_NOT_DONE = re.compile(r"\b(?:not yet|still|remains?|couldn't|could not|haven't|later)\b", re.IGNORECASE)


def hear_request(heard: Heard, text: str, at: float) -> None:
    words, is_whole = turns.quotable(text, turns.ASKED_CHARACTERS)
    heard.setdefault("began", at)
    if not is_whole and turns.asks_to_forget(text):
        # A line that rests on a note goes with that, and can come back with it.
        unnoted = [it for it in _of_this_turn(heard) if not (it["made_from"] or "noted_at" in it)]
        heard["lines"] = [it for it in heard.get("lines", ()) if it not in unnoted]
    # The reply to a note tends to repeat it.
    heard.update(asked_at=at, skip_reply=not is_whole)
    if turns.undoes(words):
        _drop(heard, FOUND, ENDED)
    if turns.has_subject(words):
        heard["count"] = heard.get("count", 0) + 1
        words = words[found.end() :] if (found := _COURTESY.match(words)) else words
        weight = min(len(terms_in(words[: CHARACTERS[ASKED]])), MOST_TERMS) + 3 * (heard["count"] == 1)
        is_chore = len(words) < 60 and bool(_CHORE.search(words))
        if not is_chore:
            _drop(heard, ENDED)
        if words and not (is_chore or _PASTED.match(words)):
            _add(heard, ASKED, words, weight - 4 * words.endswith("?"))


def hear_reply(heard: Heard, text: str, at: float) -> None:
    seconds = at - heard.get("asked_at", at)
    if seconds >= WORKING_SECONDS:
        heard["worked"] = True
    sentences = [] if heard.get("skip_reply") else turns.sentences_in(text)
    if turns.undoes(" ".join(sentences[:2])):
        _drop(heard, FOUND, ENDED)
    cause, outcome = turns.cause_in(sentences), turns.outcome_in(sentences)
    for line in _of_this_turn(heard):
        line["weight"] += min(seconds / 60, MINUTES_THAT_COUNT) + 5 * bool(cause)
    if cause:
        cause = _LABEL.sub("", cause)
        _add(heard, FOUND, cause, heard.get("count", 0))
    if outcome and outcome not in cause:
        _drop(heard, ENDED)
        _add(heard, ENDED, outcome, 0)
        heard["reply"] = at
    if turns.speaks_to_hippo(text):
        # The Scribe is storing a note this very moment. Until its uid is known, these lines wait.
        for line in _of_this_turn(heard):
            line["noted_at"] = at


def ground(heard: Heard, in_play: Sequence[Quotable], just_stored: Sequence[Memory], at: float) -> None:
    """Each line rests on the notes that were stored in its turn, and on those whose words it has."""
    notes = [(it, terms_in(it.text)) for it in in_play]
    for line in heard.get("lines", ()):
        own = terms_in(line["text"])
        grounds = [it for it, theirs in notes if quotes(own, theirs)]
        grounds += just_stored if line["turn"] == heard.get("asked_at") else ()
        if line.get("noted_at", at) != at:
            noted_at = line.pop("noted_at")
            grounds += [it for it in in_play if abs(it.created_at.timestamp() - noted_at) < 1e-3]
        line["made_from"] = sorted({*line["made_from"], *(str(it.uid) for it in grounds)})
    heard["made_from"] = made_from(heard.get("lines", ()))


def made_from(lines: Sequence[Line]) -> list[str]:
    return sorted({uid for line in lines for uid in line["made_from"]})


def has_substance(heard: Heard, *, has_diary: bool) -> bool:
    count, roles = heard.get("count", 0), {it["role"] for it in heard.get("lines", ())}
    if has_diary:
        return bool(roles and (count >= REQUESTS_AFTER_A_DIARY or heard.get("overtook")))
    return bool(roles and (count >= REQUESTS or (count and (heard.get("worked") or FOUND in roles))))


def told(heard: Heard, withdrawn: Collection[str] = ()) -> list[Line]:
    """The weightiest two requests, or one with the latest cause, and how things were left."""
    free = [it for it in heard.get("lines", ()) if not {*it["made_from"]} & {*withdrawn}]
    ranked = sorted((it for it in free if "noted_at" not in it), key=lambda it: -it["weight"])
    asked, found, ended = ([it for it in ranked if it["role"] == role] for role in (ASKED, FOUND, ENDED))
    asked[1:] = [
        it for it in asked[1:] if not (found or quotes(*(terms_in(one["text"]) for one in (it, asked[0]))))
    ]
    return [*sorted(asked[:2], key=lambda it: it["turn"]), *found[:1], *ended]


def automatic_diary(heard: Heard, withdrawn: Collection[str] = ()) -> Fields:
    lines = told(heard, withdrawn)
    asked = " / ".join(f"“{it['text']}”" for it in lines if it["role"] == ASKED)
    rest = " ".join(f"{it['role']}: {it['text']}" for it in lines if it["role"] != ASKED)
    return diary_body({"diary": f"{ASKED}: {asked}\n" * bool(asked) + rest, "auto_generated": True})


def only_asks(diary: Fields) -> bool:
    return bool(diary["diary"].startswith(f"{ASKED}: ") and "\n" not in diary["diary"])


def overtaken(diary: Fields, heard: Heard, reply: str) -> list[str]:
    """The open items, and the note to the next session, that work since the diary has dealt with."""
    known, note = diary.get(OVERTAKEN, []), diary["notes_to_future_claude"]
    sentences = turns.sentences_in(reply)
    if heard.get("count", 0) >= REQUESTS_THAT_OVERTAKE or _ALL_DONE.search(" ".join(sentences[:3])):
        return [*diary["open_items"], *[note] * bool(note)]
    done = [it for it in sentences if not (_NOT_DONE.search(it) or it.endswith("?"))]
    asked = [it["text"] for it in _of_this_turn(heard) if it["role"] == ASKED and "?" not in it["text"]]
    words = terms_in(" ".join([*done, *asked * (len(done) == len(sentences) > 0)]))
    items = [it for it in diary["open_items"] if it in known or quotes(words, terms_in(it))]
    return [*items, *[note] * bool(note and (items or note in known or quotes(words, terms_in(note))))]


def without_words_to_hippo(text: str) -> str:
    lines = text.split("\n")
    spoken = [turns.first_word_to_hippo(line) is not None for line in lines]
    kept = [line for line, is_spoken in zip(lines, spoken, strict=True) if not is_spoken]
    return "\n".join(split_triggers(kept)[0] if any(spoken) else kept)


def _add(heard: Heard, role: str, text: str, weight: float) -> None:
    text = shorten(_FOLDERS.sub("", text), CHARACTERS[role])
    others = [it for it in heard.get("lines", ()) if it["role"] != role]
    alike = [it for it in heard.get("lines", ()) if it["role"] == role and it["text"][:40] != text[:40]]
    new: Line = {"role": role, "text": text, "weight": weight, "turn": heard.get("asked_at"), "made_from": []}
    heard["lines"] = [*others, *sorted(alike, key=lambda it: -it["weight"])[: KEPT[role] - 1], new]


def _drop(heard: Heard, *roles: str) -> None:
    heard["lines"] = [it for it in heard.get("lines", ()) if it["role"] not in roles]


def _of_this_turn(heard: Heard) -> list[Line]:
    return [it for it in heard.get("lines", ()) if it["turn"] == heard.get("asked_at")]
