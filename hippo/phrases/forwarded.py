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
    r"|review|(?<=github )issue|(?:meeting|retro|standup|call) notes|policy|guide|feedback|slack|sms|tweet"
    r"|reply|sentence)s?"
)
_REWORKING = (
    r"(?:summari[sz]e|sum up|(?:summary|gist) of|tl;?dr|translate|proof-?read|re(?:word|phrase)|paraphrase"
    r"|classify|extract|shorten(?=:| this))"
)
_THIS = r"(?:this|these|the following)"
_THIS_WRITING = rf"(?:{_THIS}|that)(?: \S+){{0,3}} {_WRITING}"
_SOMEONE_SAYS = (
    r"(?<!\bi)(?<!\byou)(?<!\bit)(?<!error)(?<!log)(?<!test)(?<!output)(?<!\bci)(?<!linter)"
    r" (?:wrote|writes|says|said|replied|reads|commented|emailed|messaged|texted|asks|asked|told (?:me|us))"
)
_REST_OF_CLAUSE = r"\b[^:\n.!?]{0,60}"
# Each of these three brings a text in more plainly than the last, so it needs a weaker mark after it.
_BEFORE_A_COLON = (
    rf"(?:{_THIS_WRITING}|{_REWORKING}|(?:{_WRITING}|this is) from|according to|turn {_THIS} into"
    rf"|make {_THIS} (?:sound|more|less)|(?:draft|write|compose|send) an?(?: \S+){{0,2}} {_WRITING}"
    rf"|(?:add|put|append) {_THIS} (?:to|in|into)(?![^:]*(?:memory|notes|hippo))"
    r"|(?:fix|check|correct) (?:the|my) (?:grammar|spelling|wording|typos?)"
    rf"|(?:rewrite|polish|improve|explain) {_THIS}(?=:| \w+ly| for | to )"
    rf"|tell (?:the )?(?!me\b|you|claude|the\b)\w+(?=(?: that| this)?:)){_REST_OF_CLAUSE}"
    rf"|{_SOMEONE_SAYS}(?: \w+){{0,3}}|(?<!the )\w+['’]s (?:e-?mail|message|reply|dm)"
)
_BEFORE_A_BREAK = (
    rf"(?:(?:here(?:['’]?s| is| are)|got|received|pasting|below is)(?: \S+){{0,3}} {_WRITING}"
    rf"|(?:read|see|review|answer|explain|think of|make of) {_THIS_WRITING}|{_WRITING} below"
    rf"|{_REWORKING} (?:{_THIS}|(?:in)?to)|(?:reply|respond) to this|(?:got|received) this|means? by this"
    rf"|what (?:does this (?:mean|say)|do you (?:think|make) (?:of|about) this)){_REST_OF_CLAUSE}"
    rf"|^{_REWORKING}(?: please)?"
)
_BEFORE_ANY_STOP = (
    r"(?:(?<!\bi )(?<!\byou )(?:sent|forwarded|posted)(?: me| us)? this|(?:got|received) this from"
    rf"|(?:says|said|wrote|{_REWORKING}) the following|(?:here['’]?s|(?:here|this) is) what(?: \S+){{1,3}}"
    rf"{_SOMEONE_SAYS}|is this (?:an? )?(?:\w+ )?(?:{_WRITING}|phishing|spam|scam)"
    rf"|(?:{_REWORKING}|reply to|respond to|tone of) (?:this(?: for me| please)?(?=[.?])"
    rf"|(?:this|the)(?: \S+)? (?:e-?mail|message|letter))){_REST_OF_CLAUSE}"
)
_NAME = r"(?:(?-i:[A-Z])[\w'’-]+(?: (?-i:[A-Z])[\w'’-]+){1,2}|[\w.-]+)"
_STAMP = r"(?:(?:(?:today|yesterday) at )?\d\d?:\d\d(?:\s?[ap]m)?|(?:commented )?\w+ \w+ ago)"
# With no introduction, a text is known by its headers, a chat's stamps, or a greeting to someone else.
_OPENS_A_MESSAGE = (
    r"^(?:fwd?:|from:.*\n(?:sent|date|to|subject):|subject:|[- ]{0,12}(?:begin )?(?:forwarded|original) mess"
    r"|\[?\d[\d:/., -]{3,20}(?:[ap]m)?(?:\]| -) [\w .]{1,30}:|\w+: (?=.*\nme: )|on .{10,120} wrote:"
    rf"|{_NAME}[ \t,\[(–—-]{{1,5}}{_STAMP}[\])]?[ \t]*\r?$)"
    r"|\A(?:fyi,? )?from (?!now|here|today|this|what|scratch|.*\b(?:import|logs?|output|root|me)\b)"
    r"(?:[\w'’#@-]+ ){0,3}[\w'’#@-]+(?::|\r?$)"
    r"|(?:^|(?<=[.?!:,] ))(?:hi|hello|hey|dear) (?!claude|codex|memno|hippo|there|again|world)"
    r"(?:team\b|all,|everyone\b|(?:(?-i:[A-Z][a-z]+)|(?<=dear )\w+)(?! here\b)(?: \w+)?[,.!])"
)
_INTRODUCTION = re.compile(
    rf"\b(?:{_BEFORE_A_COLON}):|\b(?:{_BEFORE_A_BREAK})(?::|[.?]?[ \t]*\r?\n| [-–—]+ )"
    rf"|\b(?:{_BEFORE_ANY_STOP})(?::|[.?]?[ \t]*\r?\n|[.?,] )|{_OPENS_A_MESSAGE}",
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
