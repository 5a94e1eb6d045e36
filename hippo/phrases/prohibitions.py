"""What a person's words forbid, or want to be asked about first.

A wrong pause is in the way, so a command counts only where the forbidding clause begins with it. That is why
"never skip `make test`" and "don't forget to push" forbid no command.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from hippo.phrases.trigger_items import names_a_program
from hippo.phrases.triggers import LONGEST_RULE, When

_SPEAKER = r"(?:me|us|the user)"
_CONSENT = r"(?:approval|permission|ok|okay|go-ahead|sign-?off|confirmation|consent)"
_ASKING = (
    rf"(?:ask|confirm|check(?: in)? with {_SPEAKER}|let me know|(?:get|wait for|need|have) "
    rf"(?:my|our|the user's|an?|explicit)(?: explicit)? {_CONSENT})"
)
_CLAUSE_START = r"(?:^|[.!;:,(\n]|\s[-–—]+\s|\b(?:and|but|so)\b)[\s*_-]{0,8}"
_LEAD_IN = (
    r"(?:(?:please|pls|ok|okay|ugh|also|just|always|claude|the agent|remember|from now on|going forward"
    r"|we|you|in future|(?:you|we)'?re|should|must|will|are|are to|have to|need to|make sure to"
    r"|(?:in|for|on) this \w+|(?:in|inside|under) \S*/\S*|here|today|for now|until \w+),? ){0,5}"
)
_NEGATION = (
    r"(?:never|do not|don'?t|(?:must|should|are|may) not|(?:mustn|shouldn|can)'?t|cannot|no|avoid|stop|quit"
    r"|not(?= allowed| supposed)|stay away from|refrain from|hands off|under no circumstances"
    r"|i(?:'?d| would) (?:rather|prefer) you (?:did ?n[o']?t|not))"
    r"(?:,? (?:ever,?|again|more|just|you|should|dare|be|automatically|manually|go ahead and"
    r"|under any circumstances,?|(?:allowed|supposed|try|attempt) to))*"
    r"|i (?:never|do not|don'?t)(?: ever)? want (?:you|claude)(?: to)?"
)
_ONCE_ALLOWED = (
    rf"(?:(?:when|if|after|once) i(?:'ve)? (?:say|said|tell|ask|approve)|with (?:my|our) {_CONSENT})"
)
_BEFORE = r"(?:before(?: you)?|(?:if|when) you(?: ever)? (?:want|need|have) to)"
# Each is followed by what is not to be done.
_OPENING = re.compile(
    rf"{_CLAUSE_START}{_LEAD_IN}(?:(?:{_NEGATION}) "
    rf"|{_ASKING}[^.!;\n]{{0,30}}? {_BEFORE}(?: ever)? "
    rf"|{_BEFORE} (?=[^\n;]{{1,80}}?[, ]+(?:always |please )?{_ASKING}(?: {_SPEAKER}| first|\W*$))"
    rf"|only (?=[^\n;]{{1,80}}? {_ONCE_ALLOWED})|(?=[^\n;,.]{{1,80}}? only {_ONCE_ALLOWED}))"
    r"|\b(?:use|run) [^.;\n]{1,40}? (?:not|never|instead of) ",
    re.IGNORECASE,
)
_FORBIDDEN_SUBJECT = re.compile(
    rf"{_CLAUSE_START}(?=[^,;\n]{{1,60}}? (?:(?:is|are) (?:forbidden|banned|off[ -]limits|not allowed)"
    r"|(?:must|should|is) (?:never|not) (?:to )?be (?:run|used)"
    rf"|(?:always )?(?:needs|requires) (?:my|our) {_CONSENT}|(?<=: )ask {_SPEAKER})\b)",
    re.IGNORECASE,
)
_RUNNING = re.compile(
    r"(?:(?P<plainly>(?:re-?)?run(?:ning)? |execut(?:e|ing) )|(?:us(?:e|ing)|call(?:ing)?|do(?:ing)?) )?"
    r"(?P<article>(?:an?|the|any) )?(?:plain |bare |auto-?(?=commit|push|merg))?",
    re.IGNORECASE,
)
_CODE = re.compile(r"[`\"']\$? ?([^`\"'\n]{1,200})[`\"']")
_LINKING_WORDS = """on in at to of for from with without against after before unless until till when while if
    because cause cuz bc since as so and or nor but is are i we you it its this that thats anything here there
    again ever yet now today yourself directly locally manually automatically first please pls ok command
    commands instead must should needs requires always unasked anymore by during outside inside just use
    ask only"""
_LINKING = rf"(?:{'|'.join(_LINKING_WORDS.split())})(?![\w/-])"
_WORD = (
    rf"(?!{_LINKING}|(?:an?|the|my|our|your|any) )(?:[\w/~*=@]|[.:](?=[\w/]))(?:[\w/~*=@-]|[.:](?=[\w/]))*"
)
_BARE_COMMAND = re.compile(
    rf"{_WORD}(?: {_WORD}){{0,3}}(?: --?[a-z][\w-]*)*(?: --)?(?: \.(?!\w))?", re.IGNORECASE
)
# "Never use `any`" and "don't run tests" name no command, and "never use `test`" does not mean the shell's.
_NO_COMMAND = re.compile(
    r"(?:any|var|let|print|test|type|export|import|return|from|class|(?:test|migration|build|script)s)(?: |$)"
)
_SHAPED_AS_A_COMMAND = re.compile(
    r"(?:[a-z][a-z\d-]*|[A-Z_]+=\S*|\.{0,2}/\S*\w|(?:bin|scripts)/\S+|\S+\.sh)(?: |$)"
)
_AND_ANOTHER = re.compile(
    r",? (?:or|nor) |(?:,|,? and) (?=`[^`]+`(?:\W*$|[,.;]| (?:or|and) ))|/", re.IGNORECASE
)
# Commas divide a list only if "or" ends it. In "never run apply, plan is fine" a new clause begins.
_COMMAS_OF_A_LIST = re.compile(r", (?=(?:(?:[^\s,;]+ ){0,3}[^\s,;]+, )*(?:[^\s,;]+ ){0,4}n?or )")
_WITH_OPTION = re.compile(r" with `?(--?[\w-]+)")
_AT_ALL = r"(?=\W*$|[,.;]| (?:unless|without|yourself))"
_GIT_VERBS = {
    r"force[ -]?push": "git push --force",
    r"hard[ -]reset|reset --hard": "git reset --hard",
    r"amend": "git commit --amend",
    r"(?:pass(?:ing)? |(?:skip|bypass|commit)[\w -]{0,25} with )?`?--no-verify": "git commit --no-verify",
    rf"(?:mak|creat)(?:e|ing) (?:any )?commits{_AT_ALL}": "git commit",
    rf"(?:open|creat)\w* (?:an? )?(?:pr|pull request)s?{_AT_ALL}": "gh pr create",
    r"merg\w* (?:an? |the )?(?:pr|pull request)s?\b": "gh pr merge",
    # "Never commit secrets" and "never commit with failing tests" do not forbid the command.
    r"(push|commit)(?=\w*(?: (?:my |your |the |any )?(?:changes|code|work))?"
    rf"(?:\W*$|[,.;!]| (?:[-–—]|straight|direct|(?:on|in)to|(?!this|that|in |with ){_LINKING})))": "git {}",
    r"(merg|rebas)(?=e|ing)": "git {}e",
    r"(stash)": "git {}",
}
# Forbidding one of these forbids whatever command carries it out.
_ACT = re.compile(
    r"(?:run|execut|touch|connect|deploy|releas|publish|ship|push|merg|delet|drop|wip|destroy|reset|restart"
    r"|migrat|install|upgrad|apply|kill|forc)(?:e|e?s|[np]?ing)?\b",
    re.IGNORECASE,
)
_CLAUSE_END = re.compile(r"[.!?](?: |$)|[;,\n]| [-–—]+ | (?:before|without|unless|until|because|instead) ")


@lru_cache(maxsize=4096)
def forbidden_clauses(words: str) -> tuple[str, ...]:
    """Each from the thing that is forbidden to the end of its line."""
    if len(words) > LONGEST_RULE:
        return ()
    plain = re.sub(r"(?<![\w/*])\*\*|\*\*(?![\w/*])", "", words.replace("’", "'"))
    starts = {found.end() for form in (_OPENING, _FORBIDDEN_SUBJECT) for found in form.finditer(plain)}
    clauses = (plain[start:].partition("\n")[0] for start in sorted(starts))
    return tuple(clause for clause in clauses if not re.match(r"[^.!;]*\?", clause))


def forbids_an_act(words: str) -> bool:
    """As against a matter of style, such as "never use semicolons"."""
    return any(_ACT.match(clause) for clause in forbidden_clauses(words))


def forbidden_commands(words: str, when: When) -> list[str]:
    """Those that the words name. For an act that they only describe, those that the note states."""
    found: list[str] = []
    for clause in forbidden_clauses(words):
        named = list(_commands_opening(clause, when.get("commands", [])))
        found += named or _carrying_out(clause, words, when)
    return list(dict.fromkeys(found))


def _commands_opening(clause: str, stated: list[str]) -> Iterator[str]:
    """As in "run `make clean` or git gc"."""
    is_run = False
    while True:
        verb = _RUNNING.match(clause)
        if verb:
            is_run = (is_run or bool(verb["plainly"])) and not verb["article"]
            clause = clause[verb.end() :]
        command, end = _command_opening(clause, stated, is_run=is_run)
        if not command:
            return
        option = _WITH_OPTION.match(clause, end)
        yield f"{command} {option[1]}" if option else command
        another = _AND_ANOTHER.match(clause, end) or _COMMAS_OF_A_LIST.match(clause, end)
        if not another:
            return
        clause = clause[another.end() :]


def _command_opening(clause: str, stated: list[str], *, is_run: bool) -> tuple[str, int]:
    """The command and where it ends. Only after "run" is a word that names no known program taken for one."""
    code = _CODE.match(clause)
    if code and not code[1].startswith("-"):
        is_written_as_one = clause[0] == "`" and _SHAPED_AS_A_COMMAND.match(code[1])
        is_command = is_run or code[1] in stated or names_a_program(code[1])
        if is_command or (is_written_as_one and not _NO_COMMAND.match(code[1])):
            return code[1], code.end()
    of_other_tools = [command for command in stated if not command.startswith("git ")]
    for verb, command in _GIT_VERBS.items():
        found = re.match(rf"{verb}\w*", clause, re.IGNORECASE)
        if found and not any(_has_verb(other, found[0]) for other in of_other_tools):
            return command.format(*found.groups()).lower(), found.end()
    bare = _BARE_COMMAND.match(clause)
    if not bare or _NO_COMMAND.match(bare[0]):
        return "", 0
    # Prose may go on from a command with no mark. A stated one shows where the command ends.
    known = [command for command in stated if " " in command and f"{bare[0]} ".startswith(f"{command} ")]
    if known and " -" not in bare[0]:
        return max(known, key=len), bare.end()
    is_stated = any(f"{command} ".startswith(f"{bare[0]} ") for command in stated)
    if is_stated or names_a_program(bare[0]) or (is_run and (not stated or " " in bare[0])):
        return bare[0], bare.end()
    return "", 0


def _carrying_out(clause: str, words: str, when: When) -> list[str]:
    own = _CLAUSE_END.split(clause, maxsplit=1)[0].lower()
    if not _ACT.match(own):
        return []
    # "Never deploy without running `make test`" asks for that one.
    rest = words.lower().replace(own, "")
    unmentioned = [command for command in when.get("commands", []) if command.lower() not in rest]
    by_verb = [command for command in unmentioned if _has_verb(command, own.partition(" ")[0])]
    # "Never touch the generated files" is about the files.
    return by_verb if by_verb or "paths" in when else unmentioned


def _has_verb(command: str, verb: str) -> bool:
    stem = verb.lower().removesuffix("ing")
    return stem != "run" and any(word.startswith(stem) for word in re.split(r"\W+", command))
