"""Sort what a "When:" line lists into commands, paths, errors and cues."""

import re
from collections.abc import Iterator
from typing import cast

from hippo.phrases.triggers import ERROR_NAME, Trigger
from hippo.phrases.triggers import triggers_in as named_in

SPAN = re.compile(
    r"""``.{1,600}?``|`[^`]{1,600}`|["“„«][^"“”»]{1,600}["“”»]|(?<!\w)['‘]\S.{0,150}?['’](?!\w)"""
)
"""Code or a quotation, within which no mark or word divides anything."""

_ITEM_END = re.compile(r"[;；]| [|·] ")
_CLAUSE_END = re.compile(r",? (?:or|and|and/or) |, | / |(?<=[`\"”]),(?=[`\"“])")
_VERBS: dict[Trigger, str] = {
    "commands": r"(?:re-?)?run(?:s|ning)?|ran|execut(?:e|es|ing)|invok(?:e|es|ing)|commands?",
    "paths": r"edit(?:s|ing)?|touch(?:es|ing)?|(?:chang|modify|updat|read|writ|open|creat)(?:e|es|s|ing)?"
    r"|work(?:s|ing)? (?:in|on)|in|inside|under|paths?|files?|globs?",
    "errors": r"see(?:s|ing)?|get(?:s|ting)?|hit(?:s|ting)?|errors?(?: with| like| text| message)?"
    r"|fail(?:s|ing|ed)? with|throw(?:s|ing)?|print(?:s|ing)?|(?:output|log) (?:says|shows|contains)",
    "cues": r"cues?|topics?|(?:user|someone) says|saying|ask(?:s|ed|ing)|mention(?:s|ed|ing)?|about(?! to)",
}
_VERB = re.compile(
    rf"\b(?:{'|'.join(f'(?P<{name}>{verb})' for name, verb in _VERBS.items())})(?::|(?![\w/.-]))", re.I
)
_LEAD_IN = re.compile(r"(?:(?:or|and|when|whenever|before|after|while|if|on|you|i|we|an?|the|any) )*", re.I)
_PROGRAM = re.compile(
    r"(?:git|gh|npm|npx|pnpm|yarn|bunx?|deno|node|tsc|pip3?|uvx?|poetry|python3?|pytest|ruff|mypy|tox|cargo"
    r"|mvn|gradle|dotnet|rake|docker|docker-compose|podman|kubectl|helm|terraform|ansible|aws|gcloud|psql"
    r"|alembic|curl|ssh|rsync|rm|sudo|systemctl|brew|apt|mise|cmake|eslint|jest|vitest|\./\S+)(?!\S)"
    r"|(?:go|make) (?:build|test|run|vet|mod|generate|install|lint|deploy|check|typecheck|clean|release)\b"
)
_COMMAND = re.compile(r"(?:[A-Z_]+=\S* )*(?:[a-z][a-z\d-]*$|[a-z./~][\w./~:-]* )")
_PATH = re.compile(r"(?!\w+://)(?:\S*[/*]\S*|\S*\.[a-z]{1,6}|\.[\w.-]+|[A-Z][a-z]+file|[A-Z]+\.md)")
_NO_PATH = re.compile(r"[A-Z]+/[A-Z]+|(?:Node|Next|Vue|Nuxt)\.js|and/or|[Nn]/[Aa]|e\.g|i\.e")
_ERROR = re.compile(
    r"(?i:error|exception|fatal|panic|failed|denied|refused|forbidden|cannot|can['’]t|could ?n[o'’]t"
    r"|unable to|not found|no such|is not|does not|undefined|unknown|invalid|unexpected|timed out|exceeded"
    r"|already)|\bE[A-Z]{4,}\b|\bERR_|\b[A-Z]{1,3}\d{3,5}\b"
)
# A message is a sentence, and these words are in few commands.
_SENTENCE = re.compile(
    r"[A-Z][a-z]+:? \S+ \S|[a-z]+: |(?:[\w./]+ ){0,9}(?:not?|missing|must|is|are|was|has|have) "
)
_NO_COMMAND = re.compile(r"^(?:\S+ing|all|just|only|one|some|every|each)\b|\w(?<!s)s$|^[A-Z]")
_PROSE = re.compile(
    r"(?:^| )(?:an?|the|on|in|to|of|for|from|with|without|against|after|before|is|are|was|has|it|this|that"
    r"|my|our|any|anything|fails?|hangs|breaks|locally|again)(?= |$)"
)
_EXCEPTION = re.compile(
    r"(?:,? \(?|\()(?:except|excluding|other than|(?:but )?not)(?: for| in| when| \w+ing){0,2} "
    r"[`\"]x+[`\"](?:(?:,| or| and) `x+`)*\)?"
)
_PLACE = re.compile(r" (?:to|on|in|into|from|against|with|for) (?:the )?$")


def masked(line: str) -> str:
    """As long as the line, with the inside of each span blanked out."""
    return SPAN.sub(lambda span: span[0][0] + "x" * (len(span[0]) - 2) + span[0][-1], line)


def names_a_program(words: str) -> bool:
    return _PROGRAM.match(words) is not None


def triggers_in(line: str) -> Iterator[tuple[Trigger, str]]:
    line = "".join(line[start:end] for start, end in _pieces(_EXCEPTION, line))
    for start, end in _pieces(_ITEM_END, line):
        yield from _item(line[start:end])


def _pieces(divider: re.Pattern[str], line: str) -> Iterator[tuple[int, int]]:
    edges = [0, *(edge for found in divider.finditer(masked(line)) for edge in found.span()), len(line)]
    return zip(edges[::2], edges[1::2], strict=True)


def _item(item: str) -> Iterator[tuple[Trigger, str]]:
    """A verb holds for the spans after it. Clauses of prose that stand together are one cue."""
    verb: Trigger | None = None
    cues: list[tuple[int, int]] = []
    follows_prose = False
    for start, end in _pieces(_CLAUSE_END, item):
        clause = _trimmed(item[start:end])
        words = _LEAD_IN.sub("", clause, count=1)
        opening = _VERB.match(words)
        if opening:
            verb = _last_verb(opening[0])
        elif not SPAN.match(words):
            verb = None
        found = list(_spans(clause, verb) if SPAN.search(clause) else _bare(words, opening, verb))
        yield from found
        if not any(trigger == "errors" for trigger, _ in found):
            yield from (("errors", name) for name in ERROR_NAME.findall(masked(clause)))
        if not found:
            cues.append((cues.pop()[0] if follows_prose else start, end))
        follows_prose = not found
    for start, end in cues:
        cue = re.sub(r"(?i)^(?:(?:or|and|when|whenever) |cues?: )+", "", _trimmed(item[start:end]))
        if any(map(str.isalnum, cue)) and cue.lower() not in ("none", "n/a", "always", "etc"):
            yield "cues", cue
            yield from (("paths", path) for path in named_in(masked(cue)).get("paths", ()))


def _spans(clause: str, verb: Trigger | None) -> Iterator[tuple[Trigger, str]]:
    place = 0
    for span in SPAN.finditer(clause):
        before, place = clause[place : span.start()], span.end()
        verb = _last_verb(before[-40:]) or (None if any(map(str.isalpha, before)) else verb)
        words = span[0][1:-1].removeprefix("$ ").strip(" …").removesuffix("...")
        words = (words[1:-1] if span[0].startswith("``") else words).strip()
        if SPAN.fullmatch(words):
            words = words[1:-1]
        # In "`git push` to `main`" the second only says where.
        is_place = span.start() > len(before) and _PLACE.search(before)
        trigger = _sorted(words, verb, is_code=span[0][0] == "`" and not is_place)
        if trigger != "cues" or len(span[0]) == len(clause):
            yield trigger, words


def _sorted(words: str, verb: Trigger | None, *, is_code: bool) -> Trigger:
    is_path = _is_path(words)
    if verb == "errors" or (verb == "commands" and not _ERROR.match(words)):
        return verb
    if verb == "paths" and (is_path or re.fullmatch(r"[a-z\d_-]+|[A-Z]{6,}|\S+ \S*/.*", words)):
        return "commands" if _PROGRAM.match(words) and not is_path else "paths"
    if verb == "cues" and not is_code:
        return "cues"
    if _PROGRAM.match(words) and not (is_path and words.endswith(("/", "*"))):
        return "commands"
    if is_path:
        return "paths"
    if _ERROR.search(words) or _SENTENCE.match(words):
        return "errors"
    return "commands" if is_code and verb is None and _COMMAND.match(words) else "cues"


def _bare(words: str, opening: re.Match[str] | None, verb: Trigger | None) -> Iterator[tuple[Trigger, str]]:
    """With no marks around it, only what could not be prose is more than a cue."""
    rest = words[opening.end() :].strip() if opening else words
    command = _PROSE.split(rest)[0]
    is_named = bool(opening and opening[0].endswith(":"))
    is_run = verb == "commands" and (is_named or not words.lower().startswith("command"))
    is_known = verb != "errors" and _PROGRAM.match(rest) and (is_run or _is_whole_command(rest))
    if is_known or (is_run and command and not _NO_COMMAND.search(command)):
        yield "commands", command
    elif verb == "errors" and (is_named or _is_error_text(rest)):
        # "ECONNREFUSED on port 5432" is not how the message goes on.
        name = None if is_named else ERROR_NAME.match(rest)
        yield "errors", name[0] if name and rest[name.end() :].startswith(" ") else rest
    elif _is_path(rest):
        yield "paths", rest
    elif verb == "paths":
        # Among other words, "read/write" is one of them.
        paths = filter(_is_path, rest.split())
        yield from (("paths", path) for path in paths if not re.fullmatch(r"\w+/\w+", path))
    elif re.fullmatch(r"[A-Z]\w+", rest) and _ERROR.search(rest):
        yield "errors", rest


def _is_error_text(words: str) -> bool:
    """ "Cannot find module", but not "a flaky error"."""
    is_described = re.search(r"(?i)^(?:an?|the|any) | errors?$", words)
    return bool((words[:1].isupper() or _ERROR.search(words)) and not is_described)


def _is_whole_command(words: str) -> bool:
    """ "git push", but not "docker networking problems"."""
    has_plain_words = " -" not in words and re.search(r"ing\b| \w+[^su]s$|( \S+){3}", words)
    return not (has_plain_words or _PROSE.search(words))


def _is_path(words: str) -> bool:
    return len(words) < 600 and bool(_PATH.fullmatch(words)) and not _NO_PATH.fullmatch(words)


def _last_verb(words: str) -> Trigger | None:
    """In "error in `x`" the last one tells."""
    verbs = [found.lastgroup for found in _VERB.finditer(words)]
    return cast(Trigger, verbs[-1]) if verbs else None


def _trimmed(words: str) -> str:
    """Without emphasis around it, though a glob keeps its stars."""
    words = re.sub(r"(?<![\w/*])(\*\*?|__?)(?=[A-Za-z`\"])([^*_/]+|`[^`]+`)\1(?![\w./*])", r"\2", words)
    return words.strip().rstrip(".,").strip()
