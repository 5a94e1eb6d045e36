"""Find someone else's text in a prompt: an email or a message that was too short to be marked as a paste."""

import re
from collections.abc import Iterator
from itertools import pairwise

from hippo.hook_shims.common.grammar import TYPED_CHARACTERS
from hippo.phrases.fences import unfenced
from hippo.phrases.sentences import sentence_ends

_WRITING = (
    r"(?:e-?mail|mail|(?<!error )(?<!commit )(?<!log )(?:message|msg|text)|dm|thread|ticket|comment|post|memo"
    r"|letter|transcript|article|(?:web ?)?page|announcement|newsletter|paragraph|excerpt|readme|doc|document"
    r"|review|(?<=github )issue|(?<=meeting )notes|policy|guide|feedback)s?"
)
_REWORKING = r"(?:summari[sz]e|tl;?dr|translate|proof-?read|re(?:word|phrase)|paraphrase)"
_THIS_WRITING = rf"(?:this|these|that|the following)(?: \S+){{0,3}} {_WRITING}"
_HANDS_OVER = (
    rf"(?:(?:here(?:['’]?s| is| are)|got|received|pasting|below is)(?: \S+){{0,3}} {_WRITING}"
    rf"|(?:read|see|review|answer|explain|think of|make of) {_THIS_WRITING}|{_WRITING} below"
    rf"|{_REWORKING} (?:this|these|the following)|(?:reply|respond) to this|(?:got|received) this"
    r"|what (?:does this (?:mean|say)|do you (?:think|make) (?:of|about) this)"
    r"|(?:sent|forwarded|posted)(?: me| us)? this)"
)
# The words that follow are for someone else, or are to be worked on.
_DICTATES = (
    r"(?:(?:fix|check|correct) (?:the|my) (?:grammar|spelling|wording|typos?)(?: in this| here)?"
    r"|(?:rewrite|polish|shorten|improve) (?:this|the following)(?: \w+ly| (?:for|to) [\w ]{1,30})?"
    r"|tell (?:the )?(?!me\b|you|claude)\w+(?: that| this)?"
    r"|(?:add|put|append) (?:this|the following) (?:to|in|into) (?![^:]*(?:memory|notes|hippo))[^:\n]{1,40})"
)
_INTRODUCTION = re.compile(
    rf"(?:\b(?:{_HANDS_OVER}|{_THIS_WRITING}|{_REWORKING}|(?:{_WRITING}|this is) from)\b[^:\n.!?]{{0,60}}:"
    rf"|\b{_HANDS_OVER}\b[^:\n.!?]{{0,60}}(?:[.?]?[ \t]*\r?\n| [-–—]+ |[.?,] (?=(?:hi|hello|hey|dear)\b))"
    r"|\b(?:(?:sent|forwarded)(?: me| us) this|(?:got|received) this from \w+"
    rf"|(?:says|said|wrote) the following|is this (?:an? )?(?:\w+ )?{_WRITING})[.?] "
    rf"|\b{_DICTATES}:|\b{_REWORKING} the following[.?] |^{_REWORKING}(?: please| to \w+)?[ \t]*\r?\n"
    r"|(?<!\bi)(?<!\byou)(?<!\bit)(?<!error)(?<!log)(?<!test)(?<!output)(?<!\bci)"
    r" (?:wrote|writes|says|said|replied|reads|commented|emailed|messaged)(?: \w+){0,3}:"
    r"|^(?:fwd?:|from:.*\n(?:sent|date|to|subject):|subject:|(?:hi|hello|hey|dear) (?:team|all|everyone)\b"
    r"|[- ]{0,12}(?:begin )?(?:forwarded|original) message))",
    re.IGNORECASE | re.MULTILINE,
)
_REFERS_TO_THE_ABOVE = re.compile(
    rf"\n[^\n]{{0,30}}\b(?:{_REWORKING} (?:this|that|it|the above)|(?:this|that|above) {_WRITING}\?"
    rf"|the {_WRITING} above)[^\n:]{{0,60}}\s*\Z",
    re.IGNORECASE,
)
# A quotation, a fence or a marked paste shows where it ends.
_IS_ENCLOSED = re.compile(r"\s*(?:[\"“>⟦]|```)")
_SHOWN = re.compile(r"^[ \t]*>.*|[\"“][^\"“”]{40,}[\"”]|⟦paste\d+⟧", re.MULTILINE)


def own_sentences(prompt: str) -> list[str]:
    """Those that the user typed, without code, quotations and forwarded text."""
    start, end = 0, len(prompt)
    for part in forwarded_parts(prompt):
        if part.stop == len(prompt):
            end = min(end, part.start)
        else:
            start = part.stop
    typed = prompt[start:end]
    if len(typed) > TYPED_CHARACTERS or re.search(r"(?m)^#{1,6} \w", typed):
        # A plan or a paste, with the user's words above or below it.
        opening, _, rest = typed.strip().partition("\n")
        closing = rest.rpartition("\n\n")[2]
        typed = opening[:TYPED_CHARACTERS] + ("" if "\n" in closing else f"\n{closing[:TYPED_CHARACTERS]}")
    prose = "\n".join(typed[first:last] for first, last in unfenced(typed))
    sentences = []
    for line in _SHOWN.sub("", prose).splitlines():
        stops = [0, *(stop.end() for stop in sentence_ends(line, any_case=True)), len(line)]
        sentences += [line[first:last].strip() for first, last in pairwise(stops)]
    return list(filter(None, sentences))


def forwarded_parts(prompt: str) -> Iterator[range]:
    """Nothing marks the end of such a text, so it runs to the end of the prompt."""
    for introduction in _INTRODUCTION.finditer(prompt, 0, TYPED_CHARACTERS):
        if not _IS_ENCLOSED.match(prompt, introduction.end()):
            yield range(introduction.start(), len(prompt))
    request = _REFERS_TO_THE_ABOVE.search(prompt, max(len(prompt) - TYPED_CHARACTERS, 0))
    if request:
        yield range(request.start())
