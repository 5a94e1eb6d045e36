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
_ORDER = re.compile(
    rf"\W*(?:(?:please|pl[sz]|just|also|and|so|ok|then|now|let'?s|(?:can|could) you|you can) )*"
    rf"(?:{'|'.join(_VERBS)})(?! (?:is|are|was|has|starts|ends)\b)(?![\w'/.-]+\w)\b"
    r"|.*\b(?:must|should|needs?|ha(?:ve|s) to|i (?:want|prefer)|i'd like|(?:ok|okay|fine|allowed) to"
    r"|off[ -]limits|not allowed|go(?:es)? (?:to|through))\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(
    r"[,;:!?()\n]|\.(?!\w)|\s[-–—]+\s|—|\b(?:because|cause|since|so|but|and|while|unless"
    r"|as(?= (?:i|we|the|it)\b))\b"
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
_FOR_GOOD = _words(
    r"not (?:just|only)|(?:and|or) (?:every|all future|always|beyond|after|onwards?|forever|going forward"
    r"|in (?:the )?future)"
    r"|(?:starting|beginning|effective|as of|from|after|beyond) (?:today|this \w+|right now)|permanently"
    r"|for good"
)
_ALWAYS = _words("always|never|ever")
_RECURS = _words(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days|weekends|(?:every|each) (?:\w*day|week|month)|from \w+day"
)
_CONDITION = _words("if|when|whenever|any ?time|every time|once")
_IS_PAST = _words(
    r"was|had|did|broke|lost|went|got|found|made|saw|took|told|said|learnt|came|bit|spent|ran|forgot"
    r"|(?:i|we|you|it|that|they|he|she)(?: just)? \w+ed"
)
_IS_PASSING = _words(
    r"down|out|off|away|broken|flaky|slow|frozen|freeze|closed|busy|sick|offline|unavailable|red|travell?ing"
    r"|maintenance|demo|demoing|on (?:leave|holiday|vacation|call|pto)"
)
# "The certificate is valid until March" matters most once March has come.
_EXPIRES = _words(r"valid|expires?|paid|supported|lease|contract|licen[cs]e|warranty|good|runs|lasts")
# The day is what the note is about, as in "default the filter to this week".
_TAKES_AN_OBJECT = re.compile(
    r"\b(?:to|as|of|than|is|be|by|about|with|like|word|due|(?:mean|say|show|use|cover|include|exclude|write"
    r"|highlight|select|change|open|create|merge|add|update|modifie|close|touche)(?:e?d|s|ing)?)\s*$",
    re.IGNORECASE,
)
_FOR_NOW = _words(
    r"for (?:right )?now|for the (?:moment|time being|next (?:\w+ ){0,2}(?:hours?|minutes|mins|messages"
    r"|replies|bit))"
    r"|(?:for|in|during|rest of|end of|just|only) (?:this|the current|our current) (?:\w+ )?(?:session|chat"
    r"|conversation|convo)"
    r"|for (?:the rest of )?(?:this|the current) (?:\w+ )?(?:task|change|fix|refactor|run)"
    r"|rest of the (?:session|chat)"
    r"|this (?:session|chat|conversation) only|^this (?:session|chat)|this once|for this one|this time(?! \w)"
    r"|^this time|^temporarily"
    r"|for a (?:bit|while|moment|sec)|yet(?=\W*$|,)|(?:^right now|right now(?=\W*$|,))"
    r"|(?:until|till?) (?:further notice|i(?:'?m| am| get| come) back"
    r"|i (?:say|tell you) (?:so|otherwise|stop|to)"
    r"|(?:we|i)(?:'?re|'?m| are| am)? (?:done|finish\w*)(?: with)? (?:here|this))"
    r"|while (?:i|we)(?:'?re|'?m| are| am)? (?:\w+ ){1,4}(?:this|these)"
)
_IS_OCCUPIED = _words(
    r"i(?:'?m| am) (?:\w+ )?(?:in an? (?:meeting|call|hurry|rush)"
    r"|on (?:a call|my phone|mobile|(?:a|the) (?:train|plane|bus))"
    r"|driving|presenting|demoing|screen[ -]?sharing|sharing my screen)"
)
# It says how every such step is to be taken, and not for how long.
_AWAITS_LEAVE = _words(
    r"(?:commit|push|merge|deploy|release|publish)\b[^,;]* (?:until|till?) i (?:say so|tell you)"
)

_THIS_BRANCH = _words(
    r"(?:on|in|for|of|to|only|just) (?:this|the current) (?:\w+ )?(?:branch|worktree|pr|pull request)"
    r"|this (?:branch|pr) only|^this branch|until this (?:branch|pr) (?:is merged|merges|lands)"
)
_NAMED_BRANCH = re.compile(
    r"\b(?:on|in|for) (?:the )?(?:branch `?([\w./-]*\w)|`?([\w./-]*\w)`? branch\b|`?([\w.-]+/[\w./-]*\w))",
    re.IGNORECASE,
)
_FOLDER = re.compile(
    r"\b(?:in|inside|within|under|for) (?:the |our |my )?(?:`?([\w.-][\w./-]*)`? (?:sub)?(?:folder|dir"
    r"|directory)\b"
    r"|(?:folder|directory) `?([\w.-][\w./-]*)|`?((?:[\w.-]+/)+(?:[\w-]+(?![\w-]|\.\w))?)(?![\w-]|\*\.))",
    re.IGNORECASE,
)
# Not "for input/output".
_IS_A_PATH = re.compile(
    r"/$|[`._-]|/.*/|^(?:inside|within|under)|\b(?:src|packages|apps?|services|libs?|internal|cmd|pkg|tests?"
    r"|docs)/"
)
_NO_NAME = (
    "this",
    "that",
    "same",
    "current",
    "each",
    "every",
    "any",
    "a",
    "new",
    "own",
    "root",
    "right",
    "and/or",
)
# What may stand before a place that a note opens with.
_SETS_THE_SCENE = re.compile(
    r"\W*(?:(?:only|just|but|and|when|whenever|while|if|you|we|i|you'?re|we'?re|i'?m|are|is|work|working"
    r"|editing"
    r"|writing|touching|for|any|all|anything|everything|the|code|files?|stuff|this|that|applies|goes)\s+)*",
    re.IGNORECASE,
)
# The folder is where something goes or is forbidden, which matters most from outside it.
_PLACES_THINGS = _words(
    r"put|keep|store|save|place|create|go|goes|lives?|belongs?|look|find|is|are|stay|generate|output"
    r"|(?:add|write) (?:\w+ )?(?:tests|docs|files|scripts|migrations|notes|logs)|edit|touch|modify|change"
    r"|delete"
)
_FRAGMENT = re.compile(
    r"\W*(?:(?:just|only|but|and|this is|that'?s|that is) )*(?:for|in|inside|under|on|until|till?|this|today"
    r"|tonight)\b"
    r"(?!.*\b(?:is|are|was|has|there|we|i)\b)(?: \S+){0,6}\W*$",
    re.IGNORECASE,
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
    return any(_ORDER.match(clause) for clause in _CLAUSE_END.split(words))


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
    reach = Reach(branch=_branch(words, branch))
    reach = replace(reach, folder=_folder(words, (branch, reach.branch)))
    if _FOR_GOOD.search(words):
        return reach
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
    clause, rest = f"{before} {after}", words.replace(day, ",", 1)
    is_span = re.match(r"(?i)(?:until|til|thr|for|up to|(?:the )?rest of)", day) is not None
    is_leading = (
        re.fullmatch(r"(?i)(?:(?:just|only|for|the|please|ok|this is|that'?s)\s*)*", before) is not None
    )
    if _IS_PAST.search(clause) and not is_order(clause):
        return False
    if not is_leading and (_RECURS.search(words) or _CONDITION.search(words, 0, start)):
        return False
    if is_span:
        return is_order(rest) or not _EXPIRES.search(clause)
    if is_leading:
        return not re.match(r"(?i)is|means|should|must", after) and bool(
            is_order(rest) or _IS_PASSING.search(after)
        )
    if is_order(clause):
        return after.lower() in ("", "only", "please", "ok") and not _TAKES_AN_OBJECT.search(before)
    # The day is in the reason, as in "don't push, CI is down today".
    return bool(_IS_PASSING.search(clause)) and not _ALWAYS.search(words)


def _is_for_now(words: str) -> bool:
    cue = _FOR_NOW.search(words) or _IS_OCCUPIED.search(words)
    if not cue or _CONDITION.search(words, 0, cue.start()) or _AWAITS_LEAVE.search(words):
        return False
    before, after = _clause_around(words, *cue.span())
    is_plain = not before or re.search(r"(?i)session|chat|conver|for now", cue[0])
    if _IS_PAST.search(f"{before} {after}") or (_ALWAYS.search(words) and not is_plain):
        return False
    return is_order(f"{words[: cue.start()]},{words[cue.end() :]}")


def _branch(words: str, checked_out: str | None) -> str | None:
    this = _THIS_BRANCH.search(words)
    if this and not _FOR_GOOD.search(words):
        # "Always commit to the current branch" is about whichever that is.
        is_any = "current" in this[0] and not _opens(words, this)
        return None if is_any else checked_out
    for found in _NAMED_BRANCH.finditer(words):
        name = found[1] or found[2] or found[3]
        is_named = "branch" in found[0].lower() and re.search(r"[/\d-]", name) and _opens(words, found)
        if name not in TRUNKS and (name == checked_out or is_named):
            return name
    return None


def _folder(words: str, branches: tuple[str | None, ...]) -> str | None:
    found = list(_FOLDER.finditer(words))
    names = {_tidy_folder(it[1] or it[2] or it[3]) for it in found}
    if len(names) != 1 or names & {*_NO_NAME, *branches}:
        return None
    if found[0][3] and not _IS_A_PATH.search(found[0][0]):
        return None
    before, after = _clause_around(words, *found[0].span())
    if _opens(words, found[0]):
        is_limit = (
            is_order(words[found[0].end() :])
            or "only" in before.lower()
            or is_order(words[: found[0].start()])
        )
    else:
        is_last = after.strip("`*/ ").lower() in ("", "only")
        is_limit = is_last and is_order(before) and not _PLACES_THINGS.search(before)
    has_exception = re.search(r"(?i)\b(?:except|elsewhere|everywhere|outside|not (?:in|for|under))\b", words)
    return names.pop() if is_limit and not has_exception else None


def _opens(words: str, place: re.Match[str]) -> bool:
    before, _ = _clause_around(words, *place.span())
    return _SETS_THE_SCENE.fullmatch(f"{before} ") is not None


def _tidy_folder(name: str) -> str:
    return name.strip("`*").removeprefix("./").rstrip("./*")
