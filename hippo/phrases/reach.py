"""Until when and where a note holds. In doubt it lasts, since a rule that has lapsed fails unseen."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from hippo.hook_shims.common.remotes import TRUNKS
from hippo.phrases.occasions import last_day_in, last_day_of

# A longer text is a document, and a day or a folder in it limits only a part.
LONGEST_LIMITED = 400


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.-])(?:{pattern})(?![\w'/-])", re.IGNORECASE)


_VERBS = """add address allow always answer ask assign assume avoid base be branch build bump call cc check
    comment commit default deploy disable do don't dont drop enable explain flag focus follow format freeze
    give go hold ignore include indent keep label leave let limit link lint log make mark mention merge mock
    name never no only open pause pin ping point prefer prefix print push put rebase release reply respond
    return review route run send set show sign skip speak squash stay stick stop tag talk target tell test
    treat try turn update use wait warn work wrap write""".split()  # noqa: SIM905
_IMPERATIVE = re.compile(
    r"(?i)\W*(?:(?:please|pl[sz]|just|also|and|so|ok|then|now|let'?s|(?:can|could) you|you can) )*"
    rf"(?:{'|'.join(_VERBS)})(?! (?:is|are|was|has|starts|ends)\b)(?![\w'/.-]+\w)\b"
)
_OBLIGES = _words(
    r"must|should|needs?|ha(?:ve|s) to|i (?:only )?(?:want|prefer)|i'd like|(?:ok|okay|fine|allowed) to"
    r"|off[ -]limits|not allowed|go(?:es)? (?:to|through)|we(?:'?re| are) (?:not|only)"
)
_CLAUSE_END = re.compile(
    r"[,;:!?()\n]|\.(?!\w)|\s[-–—]+\s|—|\b(?:because|cause|since|so|but|and|while|unless|as(?= i | we ))\b"
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")

_FOR_GOOD = _words(
    r"not (?:just|only)|(?:and|or) (?:every|all future|always|beyond|after|onwards?|forever|going forward)"
    r"|(?:starting|beginning|effective|as of|from|after|beyond) (?:today|this \w+|right now)|permanently"
)
_ALWAYS = _words("always|never|ever")
# With one of these the day is any such day, as in "hold Friday's merges until Monday".
_RECURS = _words(r"(?:mon|tues|wednes|thurs|fri|satur|sun)day(?:'?s)?|weekends?|(?:every|each) (?:day|week)")
_CONDITION = _words("if|when|whenever|any ?time|every time|once")
_TIME_OF_DAY = re.compile(
    r"(?i)\S+ (?:the )?(?:\d[\d:]* ?[ap]m|\d+:\d+|noon|midnight|morning|end of (?:the )?day)"
)
_IS_PAST = _words(
    r"was|had|did|broke|lost|went|got|found|made|saw|took|told|said|learnt|taught|came|bit|spent|ran|forgot"
    r"|(?:i|we|you|it|that|they|he|she)(?: just)? \w+ed"
)
_IS_PASSING = _words(
    r"down|out|off|away|broken|flaky|slow|frozen|freeze|closed|busy|sick|offline|unavailable|red|travell?ing"
    r"|maintenance|having|being \w+ed|halved|limited|disabled|paused|demo(?:ing)?|on (?:leave|holiday|call)"
)
# "The certificate is valid until March" matters most once March has come.
_EXPIRES = _words(r"valid|expires?|paid|supported|lease|contract|licen[cs]e|warranty|good|runs|lasts")
# The time is what the note is about, as in "default the filter to this week" or "say what shipped today".
_IS_THE_OBJECT = re.compile(
    r"(?i)\b(?:(?:to|as|of|than|is|be|by|about|with|like|word|due|\w+[^e]ed"
    r"|(?:mean|say|show|use|cover|include|exclude|write|highlight|select)s?)$|(?:what|that|which|we|you)\b)"
)
_THIS_SESSION = _words(
    r"(?:this|the current|rest of the) (?:\w+ )?(?:session|chat"
    r"|conversation)(?! (?:token|cookie|id|store)s?\b)"
    r"|for (?:right )?now"
)
_FOR_NOW = _words(
    r"for (?:the (?:moment|time being|next (?:\w+ ){0,2}(?:hours?|min\w+|messages|replies))|a (?:bit|while)"
    r"|(?:the rest of )?(?:this|the current) (?:\w+ )?(?:task|change|fix|refactor|run|one(?! \w)))"
    r"|this once|^(?:this time|temporarily|right now)|(?:this time|yet|right now)(?=\W*$|,)"
    r"|(?:until|till?) (?:further notice|i(?:'?m| am| get| come) back"
    r"|i (?:say|tell you) (?:so|otherwise|stop)"
    r"|(?:we|i)(?:'?re|'?m| are| am)? (?:done|finish\w*)(?: with)? (?:here|this))"
    r"|while (?:i|we)(?:'?re|'?m| are| am)? (?:\w+ ){1,4}(?:this|these)"
)
_IS_OCCUPIED = _words(
    r"i(?:'?m| am) (?:currently |now )?(?:in an? (?:meeting|call|hurry|rush)|driving|presenting|demoing"
    r"|on (?:a call|my phone|mobile|(?:a|the) (?:train|plane|bus))|screen[ -]?sharing|sharing my screen)"
    r"(?! (?:a lot|most|every|all the|half))"
)
# It says how every such step is to be taken, and not for how long.
_AWAITS_LEAVE = _words(r"(?:commit|push|merge|deploy|release|publish)\b[^,;]* (?:until|till?) i say so")

_THIS_BRANCH = _words(
    r"(?:on|in|for|of|to|only|just) (?:this|the current) (?:\w+ )?(?:branch|worktree|pr|pull request)"
    r"|this (?:branch|pr) only|^this branch|until this (?:branch|pr) (?:is merged|merges|lands)"
)
_NAMED_BRANCH = re.compile(
    r"(?i)\b(?:on|in|for) (?:the )?(?:branch `?([\w./-]*\w)|`?([\w./-]*\w)`? branch\b|`?([\w.-]+/[\w./-]*\w))"
)
_FOLDER = re.compile(
    r"(?i)\b(?:in|inside|within|under|for) (?:the |our |my )?(?!(?:this|that|same|current|each|every|any|a"
    r"|root) )"
    r"(?:`?([\w.-][\w./-]*)`? (?:sub)?(?:folder|dir|directory)\b|(?:folder|directory) `?([\w.-][\w./-]*)"
    r"|`?((?:[\w.-]+/)+(?:[\w-]+(?![\w-]|\.\w))?)(?![\w-]|\*\.))"
)
# Not "for input/output".
_IS_A_PATH = re.compile(
    r"(?i)/$|[`._-]|/.*/|^(?:inside|within|under)|\b(?:src|packages|apps?|services|libs?|cmd|pkg|tests?"
    r"|docs)/"
)
# What may stand before a place that a note opens with.
_SETS_THE_SCENE = re.compile(
    r"(?i)\W*(?:(?:only|just|when(?:ever)?|while|if|you|we|i|you'?re|we'?re|i'?m|are|work(?:ing)?|editing|for"
    r"|writing|touching|any(?:thing)?|all|everything|the|this|that|applies) )*"
    r"(?:(?:\w+ )?(?:code|files?|tests) )?"
)
# The folder is where something goes or is forbidden, which matters most from outside it.
_PLACES_THINGS = _words(
    r"put|keep|store|save|place|create|go|goes|lives?|belongs?|look|find|is|are|stay|generate|output|run|read"
    r"|(?:add|write) (?:\w+ )?(?:tests|docs|files|scripts|migrations|notes|logs)|edit|touch|modify|change"
    r"|check"
)
_FRAGMENT = re.compile(
    r"(?i)\W*(?:(?:just|only|but|and|this is|that'?s) )*(?:for|in|inside|under|on|until|till?|this|today)\b"
    r"(?!.*\b(?:is|are|was|has|there|we|i)\b)(?: \S+){0,6}\W*$"
)


@dataclass(frozen=True, slots=True)
class Reach:
    until: date | None = None
    is_for_session: bool = False
    branch: str | None = None
    folder: str | None = None
    unread: str = ""
    """Words that were meant as a limit, and could not be read as one."""


def is_order(words: str) -> bool:
    """Whether a clause of it tells someone what to do."""
    return any(map(_IMPERATIVE.match, _CLAUSE_END.split(words))) or bool(_OBLIGES.search(words))


def limits_beside(note: str, neighbours: list[str]) -> str:
    """Those of the sentences around a note that limit it, as "Only in web/." does."""
    points_to_a_place = re.search(r"(?i)\bt?here\b", note)
    return " ".join(
        sentence
        for sentence in neighbours
        if _FRAGMENT.match(sentence)
        or _IS_OCCUPIED.search(sentence)
        or (points_to_a_place and (_THIS_BRANCH.search(sentence) or _FOLDER.search(sentence)))
    )


def reach_in(words: str, today: date, branch: str | None) -> Reach:
    """As its wording shows. `branch` is the one that is checked out."""
    if len(words) > LONGEST_LIMITED:
        return Reach()
    words = _QUOTED.sub("…", " ".join(words.replace("’", "'").replace("\n", "; ").split()))
    if _FOR_GOOD.search(words):
        return Reach()
    reach = Reach(branch=_branch(words, branch))
    reach = replace(reach, folder=_folder(words, (branch, reach.branch)))
    end = last_day_in(words, today)
    if end and _is_an_end(words, end.words):
        return replace(reach, until=end.day, unread="" if end.day else end.words)
    return replace(reach, is_for_session=not reach.branch and _is_for_now(words))


def as_stated(reach: Reach, lines: Mapping[str, str], today: date, branch: str | None) -> Reach:
    """`lines` has a note's "Until:", "Branch:" and "Folder:" lines. They outrank its wording."""
    if "until" in lines:
        is_for_session = re.search(r"(?i)\b(?:session|conversation|chat)\b", lines["until"]) is not None
        day = last_day_of(lines["until"], today)
        unread = "" if day or is_for_session else f"Until: {lines['until']}"
        reach = replace(reach, until=day, is_for_session=is_for_session, unread=unread)
    if "branch" in lines:
        is_this = re.match(r"(?i)(?:only )?(?:this|(?:the )?current)(?: |$)", lines["branch"])
        reach = replace(reach, branch=branch if is_this else lines["branch"].split()[0])
        if not reach.branch:
            reach = replace(reach, unread=f"Branch: {lines['branch']}")
    if "folder" in lines:
        reach = replace(reach, folder=_tidy_folder(lines["folder"]))
    return reach


def _clause_around(words: str, start: int, end: int) -> tuple[str, str]:
    return _CLAUSE_END.split(words[:start])[-1].strip(), _CLAUSE_END.split(words[end:])[0].strip()


def _is_an_end(words: str, day: str) -> bool:
    start = words.find(day)
    before, after = _clause_around(words, start, start + len(day))
    clause, rest = f"{before} {after}".strip(), words.replace(day, ",", 1)
    is_span = re.match(r"(?i)until|til|thr|for|up to|(?:the )?rest of", day)
    if (_IS_PAST.search(clause) and not _IMPERATIVE.match(clause)) or (is_span and _EXPIRES.search(clause)):
        return False
    if re.fullmatch(r"(?i)(?:(?:just|only|for|the|please|ok|this is|that'?s)\s*)*", before):
        is_the_subject = re.match(r"(?i)(?:is|means|should|must)\b", after)
        return not is_the_subject and bool(is_span or is_order(rest) or _IS_PASSING.search(after))
    if _RECURS.search(rest) or _CONDITION.search(words, 0, start):
        return False
    if is_span:
        return not _TIME_OF_DAY.fullmatch(day) or bool(_IS_PASSING.search(clause))
    if is_order(clause):
        return after.lower() in ("", "only", "please", "ok") and not _IS_THE_OBJECT.search(before)
    # The day is in the reason, as in "don't push, CI is down today".
    return bool(_IS_PASSING.search(clause)) and not _ALWAYS.search(words)


def _is_for_now(words: str) -> bool:
    plain = _THIS_SESSION.search(words)
    cue = plain or _FOR_NOW.search(words) or _IS_OCCUPIED.search(words)
    if not cue or _CONDITION.search(words, 0, cue.start()) or _AWAITS_LEAVE.search(words):
        return False
    before, after = _clause_around(words, *cue.span())
    is_doubtful = before and not plain and (_ALWAYS.search(words) or _IS_THE_OBJECT.search(before))
    if is_doubtful or _IS_PAST.search(f"{before} {after}"):
        return False
    return is_order(f"{words[: cue.start()]},{words[cue.end() :]}")


def _branch(words: str, checked_out: str | None) -> str | None:
    this = _THIS_BRANCH.search(words)
    if this:
        # "Always commit to the current branch" is about whichever that is.
        is_any = "current" in this[0] and not _opens(words, this)
        return None if is_any else checked_out
    for found in _NAMED_BRANCH.finditer(words):
        name = found[1] or found[2] or found[3]
        is_named = "branch" in found[0].lower() and re.search(r"[/\d-]", name) and _opens(words, found)
        if checked_out and checked_out not in TRUNKS and f"/{checked_out}".endswith(f"/{name}"):
            return checked_out
        if is_named:
            return name
    return None


def _folder(words: str, branches: tuple[str | None, ...]) -> str | None:
    found = list(_FOLDER.finditer(words))
    names = {_tidy_folder(it[1] or it[2] or it[3]) for it in found}
    if len(names) != 1 or names.intersection(branches):
        return None
    if found[0][3] and not _IS_A_PATH.search(found[0][0]):
        return None
    before, after = _clause_around(words, *found[0].span())
    if _opens(words, found[0]):
        rest = words.replace(found[0][0], ",")
        is_limit = is_order(rest) or bool(re.search(r"(?i)\b(?:only|always|never|we use)\b", rest))
    else:
        is_last = after.strip("`*/ ").lower() in ("", "only")
        is_limit = is_last and is_order(before) and not _PLACES_THINGS.search(before)
    has_exception = re.search(r"(?i)\b(?:except|elsewhere|everywhere|outside|not (?:in|for|under))\b", words)
    return names.pop() if is_limit and not has_exception else None


def _opens(words: str, place: re.Match[str]) -> bool:
    before, _ = _clause_around(words, *place.span())
    return bool(_SETS_THE_SCENE.fullmatch(f"{before} ")) and not _PLACES_THINGS.match(before)


def _tidy_folder(name: str) -> str:
    return name.strip("`*").removeprefix("./").rstrip("./*")
