"""What the user asks to keep off the record, and for how long."""

import re

from .grammar import DO_NOT, TYPED_CHARACTERS

# What a prompt may ask for: this turn, the last one too, the rest of the session, or an end to that.
TURN, LAST_TURN, SESSION, ENDED = "turn", "last turn", "session", "ended"
# Where a session stands, besides SESSION. One in which nothing was ever off the record has "".
OFF, ON = "off", "on"
RECEIPTS = {
    OFF: "Off the record: Hippo keeps nothing of this turn.",
    SESSION: "Off the record: Hippo keeps nothing of this session until you say “back on the record”.",
}

_NEVER = rf"(?:(?<!\bi )\b{DO_NOT}|\byou (?:must|should)(?: not|n['’]?t)|\brather you (?:not|didn['’]?t))"
_STORE = (
    r"(?:save|store|record|remember|retain|log|memori[sz]e|(?:make|take|keep) (?:\w+ )?\w+ (?:of|on|about))"
)
_STORED = r"(?:saved|stored|recorded|remembered)"
_JUST_SAID = r"what i just (?:said|told (?:you|u)|wrote|typed)"
_THE_WORDS = (
    r"(?:(?:any of )?this(?: one| part| bit| message| chat| conversation| session| turn| info\w*)?"
    rf"|{_JUST_SAID}|the following|what follows|anything (?:from|in|of) this (?:chat|conversation|session)"
    r"|(?:what|anything) i(?:['’]?m| am)? (?:about to |going to )?(?:say|tell(?:ing)? you)(?: here| next)?)"
)
_IN_MEMORY = r"(?:anywhere|(?:in|into|to) (?:your (?:memory|notes)|hippo))\b"
# "Don't store this in localStorage" goes on, and is about the code.
_NOTHING_MORE = r"(?: please| pl[sz]| but\b|[ \t]{0,3}(?:[:,.;!)–—-]|\r?$))"
_OPENS_A_CLAUSE = r"(?:^|[.!?(] ?)"
_OFF_THE_RECORD = "(?im)" + "|".join(
    (
        r"\boff[ -](?:t[he]{2}[ -])?record\b"
        r"(?!['’]s|[\"”]? (?:means?|mode|feature|flag|button|toggle|type|object)\b)",
        rf"{_NEVER} {_STORE}(?: or \w+)? {_THE_WORDS}(?:{_NOTHING_MORE}| (?:in|to) (?:\w+ or )?memory)",
        rf"{_NEVER} (?:{_STORE}|keep|write|note|put|add) (?:{_THE_WORDS}|that|it) (?:down\b|{_IN_MEMORY})",
        rf"{_NEVER} keep (?:any of this\b|this:)|\bno need to remember this{_NOTHING_MORE}",
        # By itself, "don't save that" takes back the last note.
        rf"\w \w+ \w+(?:[,.;] | \(){DO_NOT} {_STORE} that[.)]+ \w",
        rf"\b(?:private|confidential|sensitive)\W+(?:so |please )*{DO_NOT} (?:{_STORE}|keep|note)"
        rf"(?: it)?{_NOTHING_MORE}",
        rf"(?:\b(?:this (?:must|should)(?: not|n['’]?t)|(?:nothing|none) \w+ this(?: \w+)? should) be"
        rf"|{DO_NOT} want this|{_OPENS_A_CLAUSE}not to be) {_STORED}(?: {_IN_MEMORY}|{_NOTHING_MORE})",
        r"\b(?:th(?:is|at) (?:is|stays)|keep (?:this|it)|just|strictly) between (?:us|you and me)\b",
        rf"{_OPENS_A_CLAUSE}(?:between (?:us|you and me)|in confidence|off the books|otr"
        r"|(?:this is )?confidential(?:ly)?)(?:[,:)]| [-–—])",
        r"\bkeep (?:this|it) (?:out of (?:your \w+|memory|hippo)|confidential|private(?::|,? but\b))",
        r"\bkeep this private\.|\bkeep (?:this|it|that) (?:between us|to yourself)",
        r"\b(?:not for (?:the record|your memory)|no (?:notes|memory) (?:on|about|for) this)",
        r"\bforget this (?:\w+ )?after",
    )
)
# These speak of what a program keeps: "read the id off the record", "don't store this, compute it".
_OF_THE_CODE = (
    r"(?i)\b(?:read|strip|take|get|pull|grab|drop|remove|copy)\w* (?:the|its|an?)(?: \S+){1,3} off"
    r"|\b(?:this|stored|saved|memory)[,.;] (?:just )?"
    r"(?:(?:print|(?:re)?compute|derive|stream|return|swallow|raise) it|it['’]?s (?:too |just )?nois[ye])\b"
)
_OF_THE_SESSION = (
    r"(?i)\b(?:(?:this|whole|entire|rest of (?:the|our)) (?:conversation|session|chat)|from (?:now|here) on"
    r"|until i say)\b"
)
# "That" is the last turn if the prompt holds nothing else that it could be.
_OF_THE_LAST_TURN = (
    rf"(?i)\bwas (?:\w+ )?off[ -](?:the[ -])?record|(?:{_STORE}|keep) {_JUST_SAID}"
    r"|\A(?:(?:oh|and|but|wait|btw|actually|please|pl[sz]),? )*"
    rf"(?:that(?:['’]?s| is| stays)|(?:keep|{DO_NOT} \w+) that)(?: \w+){{1,4}}\W*\Z"
)


def privacy_asked(text: str) -> str:
    """By the user's own words, or "". In doubt, they ask for it."""
    ends = text
    if len(text) > 2 * TYPED_CHARACTERS:
        ends = f"{text[:TYPED_CHARACTERS]}\n{text[-TYPED_CHARACTERS:]}"
    asked = re.search(_OFF_THE_RECORD, re.sub(_OF_THE_CODE, "", ends))
    if not asked:
        return ENDED if "back on the record" in ends.lower() else ""
    opening = re.split(r"[.:!?\n]", asked.string[: asked.start() + 1])[-1]
    closing = re.split(r"[.:!?\n]", asked.string[asked.end() - 1 :])[0]
    sentence = opening + asked[0][1:-1] + closing
    if re.search(_OF_THE_SESSION, sentence):
        return SESSION
    return LAST_TURN if re.search(_OF_THE_LAST_TURN, ends) else TURN


def record_after(record: str, asked: str) -> str:
    """Where a session stands once a prompt has asked for this."""
    if asked == SESSION or (record == SESSION and asked != ENDED):
        return SESSION
    if asked in (TURN, LAST_TURN):
        return OFF
    return ON if record else ""
