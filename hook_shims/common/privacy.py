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

_OFF_THE_RECORD = (
    # Not "read the id off the record".
    r"(?im)(?:(?:^|[.!?,;:(\[*_–—-])[ \t]{0,9}(?:(?:and|but|so|ok|okay|btw|also|just) ){0,2}"
    r"|(?:\b(?:is|was|be|stays?|strictly|totally|completely|go|going|speak|speaking|talk|something|question"
    r"|thats|its|keep (?:this|it|that)(?: one| chat| part| bit)?)|['’]s) )"
    r"off[ -](?:the[ -])?record\b(?!['’]s)"
    rf"|(?<!\bi )\b{DO_NOT} (?:save|store|record|remember|keep|note|memori[sz]e|write"
    r"|(?:make|take|keep) (?:a |any )?(?:note|record)s? (?:of|on|about))(?: or \w+)? "
    r"(?:(?:any of )?this(?: one| part| bit| message| chat| conversation| turn)?|that(?= anywhere)"
    r"|the following|what follows|what i(?:['’]?m| am) (?:about to (?:say|tell you)|telling you))(?: down)?"
    r"(?: anywhere| (?:in|to) (?:your )?(?:memory|notes|hippo)| please| but\b|[ \t]{0,3}(?:[:,.;!)–—-]|\r?$))"
    r"|\b(?:(?:this (?:is|stays)|keep (?:this|it)|just|strictly) between (?:us|you and me)"
    r"|between you and me(?=[,:])|keep this out of (?:your )?(?:memory|notes|hippo)|not for the record)\b"
    rf"|\b{DO_NOT} (?:put|add) (?:this|that|it) (?:in|into|to) (?:your (?:memory|notes)|hippo)\b"
    rf"|\bthis is (?:private|confidential|sensitive)\W+(?:so |please )*{DO_NOT} "
    r"(?:save|store|remember|keep|log|record|note) it\b"
    r"|\bkeep this (?:confidential\b|private:)|\bno notes (?:on|about) this\b|\bforget this after"
)
_OF_THE_SESSION = (
    r"(?i)\b(?:(?:this|whole|entire|rest of (?:the|our)) (?:conversation|session|chat)|from (?:now|here) on"
    r"|until i say)\b"
)
_OF_THE_LAST_TURN = r"(?i)\bwas (?:\w+ )?off[ -](?:the[ -])?record"


def privacy_asked(text: str) -> str:
    """By the user's own words, or "". In doubt, they ask for it."""
    ends = text
    if len(text) > 2 * TYPED_CHARACTERS:
        ends = f"{text[:TYPED_CHARACTERS]}\n{text[-TYPED_CHARACTERS:]}"
    lowered = ends.lower()
    # Most prompts are spared the cost of compiling the pattern.
    hints = ("record", "between", "this", "follow", "about to", "telling", "anywhere", "your ", "hippo")
    asked = any(map(lowered.__contains__, hints)) and re.search(_OFF_THE_RECORD, ends)
    if not asked:
        return ENDED if "back on the record" in lowered else ""
    opening = re.split(r"[.:!?\n]", ends[: asked.start() + 1])[-1]
    closing = re.split(r"[.:!?\n]", ends[asked.end() - 1 :])[0]
    sentence = opening + asked[0][1:-1] + closing
    if re.search(_OF_THE_SESSION, sentence):
        return SESSION
    return LAST_TURN if re.search(_OF_THE_LAST_TURN, sentence) else TURN


def record_after(record: str, asked: str) -> str:
    """Where a session stands once a prompt has asked for this."""
    if asked == SESSION or (record == SESSION and asked != ENDED):
        return SESSION
    if asked in (TURN, LAST_TURN):
        return OFF
    return ON if record else ""
