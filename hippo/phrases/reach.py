"""Until when and where a note holds. In doubt it lasts, since a rule that has lapsed fails unseen."""

import re
from calendar import month_name
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

from hippo.hook_shims.common.remotes import TRUNKS
from hippo.phrases.calendar import MONTH
from hippo.phrases.occasions import last_day_in, last_day_of

# A longer text is a document, and a day or a folder in it limits only a part.
LONGEST_LIMITED = 400


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/.-])(?:{pattern})(?![\w'/-])", re.IGNORECASE)


_VERBS = """add address allow always answer ask assign assume avoid base be branch build bump call cc check
    clear comment commit default deploy disable do don't dont drop enable explain flag focus follow format
    freeze give go hold ignore import include indent keep label leave let limit link lint log make mark
    mention merge mock name never no only open pass pause pin ping point prefer prefix print push put rebase
    release reply require respond return review route run send set show sign skip sort speak squash stay
    stick stop tag talk target tell test treat try turn update use validate wait warn work wrap write"""
IMPERATIVE = (
    r"\W*(?:(?:please|pl[sz]|just|also|and|so|ok|then|now|let'?s|(?:can|could) you|you can) )*"
    rf"(?:{'|'.join(_VERBS.split())})(?! (?:is|are|was|has|starts|ends)\b)(?![\w'/.-]+\w)\b"
)
_IMPERATIVE = re.compile(IMPERATIVE, re.IGNORECASE)
_OBLIGES = _words(
    r"must|should|needs?|ha(?:ve|s) to|i (?:only )?(?:want|prefer)|i'd like|(?:ok|okay|fine|allowed) to"
    r"|off[ -]limits|not allowed|go(?:es)? (?:to|through)|we(?:'?re| are) (?:not|only)"
)
_CLAUSE_END = re.compile(
    r"[,;:!?()\n]|\.(?!\w)|\s[-–—]+\s|—|\b(?:because|cause|since|so|but|and|while|unless|as(?= i | we ))\b"
)
_QUOTED = re.compile(r"\"[^\"]*\"|“[^”]*”|(?<!\w)'[^']*'(?!\w)")
# Other ways to name an end, as the reader of days knows them.
_REFRAINS = r"\b(?:no|don'?t|do not|skip|hold|avoid|pause|freeze)\b(?! delete| remove| purge)[^,.;]{1,60}?"
_ENDS = (
    (
        r"\b(?:up until|(?:until|till?) after|through to|(?:up )?to and including|between now and) ",
        "through ",
    ),
    (rf"^((?:until|till?) the \d+\w\w) (?={IMPERATIVE})", r"\1, "),
    (r"\b(?:for )?today (?:or|and|&) (?=tomorrow\W*$|tmrw|tomorrow[,.;])", "through "),
    (r"\b(?:for the )?(?:rest|remainder) of (?!the )", "through "),
    (rf"({_REFRAINS}) for (a|\d+|two|three) (?=(?:day|week|month)s?\W*(?:$|,))", r"\1 for the next \2 "),
    (
        r"\bfor (?:another|one more|the coming|the next(?: a)?) (?=day|week|month|fortnight)",
        "for the next 1 ",
    ),
    (rf"({_REFRAINS}) before ", r"\1 until "),
    (r"\bend of q([1-4])\b", lambda found: f"end of {month_name[3 * int(found[1])]}"),
    (r"\b(?:the )?last day\b(?! of (?:each|every))[^,.;]{0,30}? is ", "through "),
    (r"\b(\w+) is the last day", r"through \1,"),
    (r"\b(?:the )?(?:freeze|ban|this) (?:ends|lifts)(?: on)? ", "until "),
    (r"(?:(?:we can )?resume|(?<=\()(?:back|expires))(?: on)? ", "until "),
    (r"\b(?:until|till?) (?:[^,.;]{1,40}? on|(?:the )?(?:end of day|eod|noon|\d+ ?[ap]m)) (?=\w)", "until "),
)

_FOR_GOOD = _words(
    r"not (?:just|only|in this)|or any other|(?:and|or) (?:every|all future|always|beyond|after|onwards?"
    r"|forever|going forward)"
    r"|(?:starting|beginning|effective|as of|from|after|beyond) (?:today|this \w+|right now)|permanently"
    r"|(?:for|on|in|to|across) (?:every|all|any) (?:other |future )?(?:branch(?:es)?|sessions?|chats?)"
)
_ALWAYS = _words("always|never|ever")
# With one of these the day is any such day, as in "hold Friday's merges until Monday".
_RECURS = _words(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day(?:'?s)?|weekends?|mon|(?:every|each) (?:day|week)"
)
# "February through April" and "from the 1st until the 5th" are no end of the note.
_OPENS_A_RANGE = re.compile(rf"(?i)\b(?:{MONTH}|\d+(?:st|nd|rd|th)|q[1-4])$|\bmeans\b")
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
    r"|maintenance|read.only|having|being \w+ed|halved|limited|disabled|paused|demo(?:ing)?"
    r"|on (?:leave|holiday|call)"
)
# "The certificate is valid until March" matters most once March has come.
_EXPIRES = _words(r"valid|expires?|paid|supported|lease|contract|licen[cs]e|warranty|good|runs|lasts")
# The time is what the note is about, as in "default the filter to this week" or "say what shipped today".
_IS_THE_OBJECT = re.compile(
    r"(?i)\b(?:(?:to|as|of|than|is|be|by|about|with|like|word|due|\w+[^e]ed"
    r"|(?:mean|say|show|use|cover|include|exclude|write|highlight|select)s?)$"
    r"|(?:what|that|which|we|you|\w+ i)\b)"
)
_THIS_SESSION = _words(
    r"(?:this|today's|(?:the|our) current|(?:rest|(?:until|till?) the end) of (?:the|our)) (?:\w+ )?"
    r"(?:session|sesh|chat|conversation|convo|terminal|sitting)(?! (?:token|cookie|id|store|widget)s?\b)"
    r"|session[ -]only|(?:until|till?|when|once) the (?:session|chat) ends(?!,)"
)
_WITHIN = r"(?i)\b(?:for|in|during|only)$"
_FOR_NOW = _words(
    r"for (?:(?:right )?now|the (?:moment|time being|next (?:\w+ ){0,2}(?:hours?|min\w+|messages|replies))"
    r"|a (?:bit|while)|(?:the rest of )?(?:this|the current) (?:\w+ )?(?:task|change|fix|refactor|run"
    r"|one(?! \w)))|this once|^(?:this time|temporarily|right now)|(?:this time|yet|right now)(?=\W*$|,)"
    r"|(?:until|till?) (?:further notice|i(?:'?m| am| get| come) back"
    r"|i (?:say|tell (?:you|u))(?: (?:so|otherwise|stop)|(?=\W*$))"
    r"|(?:we|i)(?:'?re|'?m| are| am)? (?:done|finish\w*|wrap up)(?: with)? (?:here|this)"
    r"|i (?:log|sign) o(?:ff|ut))"
    r"|while (?:i|we)(?:'?re|'?m| are| am)? (?:\w+ ){1,4}(?:this|these)"
)
_IS_OCCUPIED = _words(
    r"i(?:'?m| am) (?:currently |now )?(?:in an? (?:meeting|call|hurry|rush)|driving|presenting|demoing"
    r"|on (?:a call|my phone|mobile|(?:a|the) (?:train|plane|bus))|screen[ -]?sharing|sharing my screen)"
    r"(?! (?:a lot|most|every|all the|half))"
    r"|(?<=, )(?:in a (?:meeting|hurry|rush)|on (?:a call|my phone))(?: rn| atm)?(?=\W*$)"
)
# It says how every such step is to be taken, and not for how long.
_AWAITS_LEAVE = _words(
    r"(?:commit|push|merge|deploy|release|publish)\b[^,;]* (?:until|till?) i (?:say so|(?:say|tell you)\W*$)"
)

_THIS_BRANCH = _words(
    r"(?:this|(?:the|my|our) current) (?:\w+ )?(?:b[ran]{3}ch|worktree|pr"
    r"|pull request)(?! (?:nam\w+|of|statement))|branch[ -]only"
    r"|the branch (?:that )?(?:i|we)(?:'?m|'?re|'ve| am| are| have)? (?:on|checked out|working on)"
    r"|(?:i|we)(?:'?m|'?re| am| are) on an? \w+ branch(?=\.)"
)
_NAMED_BRANCH = re.compile(
    r"(?i)\b(?:on|in|for) (?:the )?(?:branch `?([\w./-]*\w)|`?([\w./-]*\w)`? branch\b)"
)
_FOLDER = re.compile(
    r"(?i)(?:\b(?:in|inside|within|under|for|to|touching) )?(?:the |our |my )?(?<![\w./~-])"
    r"(?!(?:this|that|the|same|current|each|every|any|a|one|own|new|root|home|working) )"
    r"(?:`?([\w.-][\w./-]*)`? (?:sub)?(?:folder|dir|directory)\b"
    r"|`?((?:[\w.-]+/)+(?:[\w-]+(?![\w-]|\.\w))?)(?![\w-]|\*\.)\**)`?"
)
_ONLY_THERE = _words(
    r"(?:only|just|i mean) (?:for|in|inside|under|within|to|that|there)|(?:folder|dir|directory|/|there) only"
    r"|not the rest|elsewhere|other (?:folders|dir\w*)|there(?=\W*$)|scoped to|\S+/\S+ only"
)
# Not "for input/output".
_IS_A_PATH = re.compile(
    r"(?i)/$|[`._*-]|/.*/|^(?:in|inside|within|under) (?!(?:html|js|ts|ci|c|dev)/)"
    r"|\b(?:src|packages|apps?|services|libs?|tests?|docs)/"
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
    r"|(?:add|write) (?:\w+ )?(?:tests|docs|files|scripts|migrations|notes|logs|plans)|edit|touch|modify"
    r"|change|check|(?:commit|import|ignore) \w+thing|(?:use|reuse|follow|see) the \w+$"
)
# "Prefer helpers in utils/" says where they are found, and "prefer tabs in web/" where the rule holds.
_NAMES_ITS_CONTENTS = _words(
    r"(?:use|reuse|prefer|add|register) (?:\w+ ){0,2}"
    r"(?!tabs|spaces|quotes|semicolons|commas|braces|(?:ex|im)ports|hints|annotations|statements)\w+s$"
)
_FRAGMENT = re.compile(
    r"(?i)\W*(?:(?:just|only|but|and|this is|that'?s|when(?:ever)?|while|you'?re|you are|working) )*"
    r"(?:for|in|inside|under|on|until|till?|through|this|today)"
    r"\b(?!.*\b(?:is|are|was|has|there|we|i)\b)(?: \S+){0,6}\W*$"
    r"|(?:when|whenever|while) (?:\w+ing|you(?:'?re)?) [^,.]{1,60}[,:]$"
)
# Of such fragments, those that say where a rule holds, as against "for real." and "in general,".
_NARROWS = re.compile(
    r"(?i)(?:only|just) |(?!\w+ (?:general|short|fact|(?:the )?future|the record|that note)\b).*[,:]$"
)
_SPEAKS_OF_THE_NOTE = _words(
    r"(?:that|this)(?: rule)?(?: only)? (?:holds|applies|goes)|(?:just|only) (?:for|this)|you can forget this"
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
        if _FRAGMENT.match(_respelled(sentence))
        or _IS_OCCUPIED.search(sentence)
        or _SPEAKS_OF_THE_NOTE.match(sentence)
        or (points_to_a_place and (_THIS_BRANCH.search(sentence) or _folder(sentence, ())))
    )


def with_its_place(note: str, beside: str) -> str:
    """For words beside it that set no limit, as "In Python files:" does. The note would mislead without."""
    points_to_them = beside and re.search(r"(?i)\bthere\W*$", note)
    return f"{beside} {note}" if points_to_them or _NARROWS.match(beside) else note


def reach_in(words: str, today: date, branch: str | None) -> Reach:
    """As its wording shows. `branch` is the one that is checked out."""
    if len(words) > LONGEST_LIMITED:
        return Reach()
    words = _QUOTED.sub("…", " ".join(words.replace("’", "'").replace("\n", "; ").split()))
    if _FOR_GOOD.search(words):
        return Reach()
    reach = Reach(branch=_branch(words, branch))
    reach = replace(reach, folder=_folder(words, (branch, reach.branch)))
    for text in (_respelled(words), words):
        end = last_day_in(text, today)
        if end and _is_an_end(text, end.words):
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


def _respelled(words: str) -> str:
    for spelling, usual in _ENDS:
        words = re.sub(spelling, usual, words, flags=re.IGNORECASE)
    return words


def _clause_around(words: str, start: int, end: int) -> tuple[str, str]:
    return _CLAUSE_END.split(words[:start])[-1].strip(), _CLAUSE_END.split(words[end:])[0].strip()


def _is_an_end(words: str, day: str) -> bool:
    start = words.find(day)
    before, after = _clause_around(words, start, start + len(day))
    clause, rest = f"{before} {after}".strip(), words.replace(day, ",", 1)
    is_span = re.match(r"(?i)until|til|thr|for|up to|(?:the )?rest of", day)
    is_history = _IS_PAST.search(clause) and not _IMPERATIVE.match(clause)
    if is_history or (_EXPIRES.search(clause) and not is_order(rest)):
        return False
    if re.fullmatch(r"(?i)(?:(?:just|only|for|the|please|ok|this is|that'?s)\s*)*", before):
        is_the_subject = re.match(r"(?i)(?:is|means|should|must)\b", after)
        if is_the_subject or (before.lower() == "the" and not is_span):
            return False  # "The Today view" is a name.
        return bool(is_span or before or is_order(rest) or _IS_PASSING.search(after))
    if re.match(r"(?i)(?:after|following|of (?:each|every))\b", after):
        return False
    if _RECURS.search(rest) or _CONDITION.search(words, 0, start) or _OPENS_A_RANGE.search(before):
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
    if _IS_PAST.search(f"{before} {after}"):
        return False
    if plain:
        # "Read the id from the current session" speaks of a program's session.
        is_of_any_session = "current" in plain[0] and not (is_order(words) and re.search(_WITHIN, before))
        return not is_of_any_session and not re.search(r"(?i)\b(?:from|into|to)$", before)
    if before and "for now" not in cue[0] and (_ALWAYS.search(words) or _IS_THE_OBJECT.search(before)):
        return False
    return is_order(f"{words[: cue.start()]},{words[cue.end() :]}")


def _branch(words: str, checked_out: str | None) -> str | None:
    this = _THIS_BRANCH.search(words)
    if this:
        # "Always push to the current branch" is about whichever that is.
        before, after = _clause_around(words, *this.span())
        is_an_example = _IS_PAST.search(before) or re.search(r"(?i)\b(?:like|as|from)(?: in| on)?$", before)
        if is_an_example or after.startswith("is where"):
            return None
        is_placed = re.search(r"(?i)\b(?:on|in|for)$", before) and not _ALWAYS.search(words)
        return checked_out if is_placed or "current" not in this[0] else None
    own = "" if checked_out in TRUNKS else checked_out or ""
    tells_where_it_is = re.search(r"(?i)\b(?:(?:is|are|lives?) on|from|into)\b", words)
    if not own.isalpha() and own and own in words and not tells_where_it_is:
        return own
    for found in _NAMED_BRANCH.finditer(words):
        name = found[1] or found[2]
        if f"/{own}".endswith(f"/{name}"):
            return own
        if not name.isalpha() and _opens(words, found):
            return name
    return None


def _folder(words: str, branches: tuple[str | None, ...]) -> str | None:
    named = [found for found in _FOLDER.finditer(words) if found[1] or _IS_A_PATH.search(found[0])]
    names = {_tidy_folder(found[1] or found[2]) for found in named}
    if len(names) != 1 or names.intersection(branches):
        return None
    before, after = _clause_around(words, *named[0].span())
    is_placed = re.match(r"(?i)(?:in|inside|within|under|for|touching) ", named[0][0])
    if re.search(r"(?i)\b(?:except|everywhere|outside)\b|\bnot$", before) or _PLACES_THINGS.search(before):
        return None
    is_limit = bool(_ONLY_THERE.search(words))
    if is_placed and _opens(words, named[0]):
        is_limit = not re.search(r"(?i)\b(?:there(?:'s| is| are)|you(?:'ll| will)? find)\b", words)
    elif is_placed and after.lower() in ("", "only") and is_order(before):
        is_limit = is_limit or bool(after) or not _NAMES_ITS_CONTENTS.search(before)
    return names.pop() if is_limit else None


def _opens(words: str, place: re.Match[str]) -> bool:
    before, _ = _clause_around(words, *place.span())
    return bool(_SETS_THE_SCENE.fullmatch(f"{before} "))


def _tidy_folder(name: str) -> str:
    return name.strip("`*").removeprefix("./").rstrip("./*")
