"""The moments that teach something: the user corrects Claude or states a preference, or a fault is solved.

`benchmarks.filling` measures these wordings on real sessions.
"""

import re
from collections.abc import Iterator
from hashlib import sha256

from hippo.hook_shims.common.shell import commands_in
from hippo.phrases.faults import reports_fault
from hippo.phrases.fences import unfenced
from hippo.recall.cue import ToolCall

READ_CHARACTERS = 1_500
COMMANDS_READ = 8

_OPENS = r"(?:^|(?<=[.!?:;,]\s)|(?<=\n)|(?<=\s-\s))(?:(?:but|and|so|also|oh|hmm+|please|\d\.),?\s){0,3}"
_CORRECTION = re.compile(
    rf"""^\W*(?:no+|nope|nah|wrong|ugh+|a+r+g+h+|stop)\b(?![ ](?:worries|problem|need|thanks|rush|idea|the))
          (?=\W*\w+\W+\w)
      |\b(?:that|this|it|you)(?:'s|'re|[ ]is|[ ]are|[ ]was)[ ](?:not[ ](?:how|what|expected)|no[ ]good)
      |\b(?:is|are|'s|'re)[ ](?:not[ ](?:correct|right)|wrong|incorrect)\b(?![ ]with)
      |\b(?:doesn'?t|does[ ]not)[ ]make[ ]sense
      |\bI[ ](?:already[ ])?(?:told[ ]you|said|asked[ ](?:you|for)|meant|didn'?t[ ](?:ask|say|want))\b
      |\byou[ ](?:forgot|keep|missed|broke|shouldn'?t|should(?:[ ]not)?[ ]have|were[ ]supposed)\b
      |^\W*(?:yes|yeah|ok(?:ay)?),?[ ]but\b
      |\bwhy[ ](?:did|do|are|would)(?:n'?t)?[ ]you\b|\bwe[ ](?:said|agreed)\b
      |(?:\b(?:it|this)|{_OPENS}that)[ ]should[ ](?:be|have[ ]been)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PREFERENCE = re.compile(
    rf"""{_OPENS}(?:(?:never|always|avoid|prefer|ensure|make[ ]sure)[ ](?!mind)|stop[ ]\w+ing\b
        |(?:don'?t|do[ ]not)[ ](?!know|think|see|worry|we|you|have|understand))
      |\b(?:and|but)[ ](?:don'?t|do[ ]not|never)[ ](?!know|think|see|have|understand)
      |(?<!do[ ])\b(?:we|you|I)(?:[ ](?:should|must|can))?[ ](?:always|never|only|usually)[ ]
        (?!\w+ed\b|saw|got|knew)
      |(?<!would[ ])\b(?:I|we)(?:'d|[ ]would)?[ ](?:prefer|rather|hate|dislike)\b
      |\bI[ ](?:don'?t|do[ ]not)[ ](?:\w+[ ])?(?:like|want)\b
      |\bwe[ ](?:use|(?:don'?t|do[ ]not)[ ](?:use|do|want|need[ ]to|support|allow|commit))\b
      |\b(?:should|must)[ ](?:never|always)\b|\b(?:we|you|this)[ ](?:\w+[ ])?(?:should|must)(?:n'?t|[ ]not)\b
      |(?:\b(?:I'd|I[ ]want|let'?s|please|just)\b(?![ ]ran)
        |{_OPENS}(?:use|call|put|write|run|keep|make)\b)[^.?!\n]{{0,150}}
        \b(?:instead|rather[ ]than)\b
      |{_OPENS}(?:instead|in[ ](?:the[ ])?future)\b|\b(?:going[ ]forward|next[ ]time|by[ ]convention)\b
      |\b(?:I'd[ ]like|I[ ]want)[ ](?:all|every|you[ ]to[ ](?:always|never|stop))\b
      |\b(?:use|using)[ ][^.?!\n]{{1,50}},[ ]not[ ]
      |\bplease[ ]use\b|\bnote[ ]this\b
      |(?<!do[ ])\bwe[ ](?:can't|cannot|need[ ]to[ ](?:keep|use|make[ ]sure))\b
      |\b(?:keep|have|bear)[ ]in[ ]mind\b|\b(?:intentional|on[ ]purpose|by[ ]design)\b
      |\b(?:in|into|to|your|update)[ ](?:the[ ])?(?:claude|agents)\.md\b
      |\b(?:update|create)\b[^.?!\n]{{0,30}}\bskill\b
      |\bwhenever[ ](?:we|you)\b|\bwe[ ](?:\w+[ ]){{0,2}}(?:renamed|switched|moved[ ]to)\b
      |\b(?:can|could)[ ](?:we|you)[ ](?:please[ ])?(?:not|stop)[ ](?!get|just)""",
    re.IGNORECASE | re.VERBOSE,
)
_SHOWS_A_FAULT = re.compile(
    r"\b(?:(?:get|getting|got|seeing|seen?) (?:this|an?|the following) (?:error|issue|exception)"
    r"|(?:this|here) (?:is|was) the error|same (?:error|reason|failure)|(?:am|I'm) getting)\b",
    re.IGNORECASE,
)
_FAILED = re.compile(
    r"\A\s*Exit code [1-9]|^(?:--- )?FAIL(?:ED)?\b|^Traceback \(most recent|\b[1-9]\d* (?:failed|failing)\b"
    r"|^(?:error|fatal)(?:\[\w+\])?: |^npm (?:ERR!|error)",
    re.MULTILINE,
)
_NOT_RUN = re.compile(r"\s*(?:<tool_use_error>|The user doesn't want|Permission to use)")
# A search that finds nothing exits with 1, and that is no fault.
_LOOKING = re.compile(
    r"(?:cd|ls|cat|head|tail|grep|rg|find|sed|awk|echo|printf|wc|pwd|sort|uniq|cut|tr|jq|which|true|test|diff"
    r"|mkdir|rm|tee|sleep|export|source|\[+|git (?:status|diff|log|show|branch|blame|grep|add|-C))(?: |$)"
)


def lesson_in(prompt: str) -> str | None:
    """What kind of thing the user has just said, if it may hold beyond this turn."""
    head = prompt[:READ_CHARACTERS].replace("’", "'")
    prose = " ".join(head[start:end] for start, end in unfenced(head))
    if _CORRECTION.search(prose):
        return "a correction"
    if _PREFERENCE.search(prose):
        return "a preference"
    return "a fault to explain" if _SHOWS_A_FAULT.search(prose) and reports_fault(prose) else None


def attempts_in(call: ToolCall) -> Iterator[tuple[str, bool]]:
    """Each command that did something, as a digest of its first words, and whether the call failed."""
    if not call.command or _NOT_RUN.match(call.result):
        return
    has_failed = bool(_FAILED.search(call.result))
    for program, *words in commands_in(call.command)[:COMMANDS_READ]:
        if not _LOOKING.match(" ".join([program, *words[:1]])):
            plain = [word for word in words[:3] if word.replace(":", "").isalpha() or word == "-m"]
            name = " ".join([program, *plain[: 2 if plain[:1] in (["run"], ["-m"], ["pr"]) else 1]])
            yield sha256(name.encode(errors="replace")).hexdigest()[:8], has_failed
