"""What a note is and when it matters: as its writer states, or else as its wording shows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Literal, TypeAlias, get_args

from hippo import limits
from hippo.errors import InvalidError

Kind: TypeAlias = Literal["fact", "rule", "fix"]
Trigger: TypeAlias = Literal["cues", "commands", "paths", "errors", "before"]
When: TypeAlias = dict[Trigger, list[str]]
"""Only the lists that hold something."""

TRIGGERS: tuple[Trigger, ...] = get_args(Trigger)
# A longer text is a document that holds a rule, not a rule.
LONGEST_RULE = 600
READ_CHARACTERS = 2_000
NEARBY_CHARACTERS = 80

PROGRAMS_WITH_SUBCOMMANDS = frozenset(
    """git gh npm pnpm yarn bun deno make just mise cargo go docker kubectl helm terraform uv pip poetry
    rails rake bundle gradle mvn dotnet flutter aws gcloud az brew apt systemctl alembic prisma
    turbo""".split()  # noqa: SIM905
)
MANIFESTS = frozenset(
    """package.json tsconfig.json pyproject.toml requirements.txt go.mod cargo.toml makefile .gitignore
    readme readme.md claude.md agents.md changelog changelog.md license todo index index.ts index.js
    index.html main.py main.go __init__.py""".split()  # noqa: SIM905
)
"""Files that nearly every project has."""
FILE_ENDINGS = """py pyi js jsx mjs cjs ts tsx go rs rb java kt swift cs cpp php vue svelte sh sql css scss
    html md mdx json jsonl toml yaml yml xml ini cfg conf env lock tf proto csv txt c h cc hpp dart ex
    exs scala lua astro prisma graphql gradle ipynb""".split()  # noqa: SIM905

_CODE_SPAN = re.compile(r"`([^`\n]{2,200})`")
_COMMAND = re.compile(r"(?:\./)?[a-z][\w./-]+(?: (?:\./)?[a-z][\w./:-]*){0,2}(?: --?[a-z][\w-]*)?(?= |$)")
_COMMAND_IN_PROSE = re.compile(
    rf"(?<![\w./-])(?:(?:{'|'.join(sorted(PROGRAMS_WITH_SUBCOMMANDS))}) (?:(?:run|pr|compose) )?"
    r"(?!(?:not|in|on|at|to|of|for|from|with|and|or|but|so|is|was|has|here|now|only|instead|rather|over"
    r"|because|when|if|as|the|this|that|it|will|can|does|should|must)(?![\w:-]))[a-z][\w:-]+"
    r"|pytest|mypy|ruff|tsc|eslint|prettier|jest|vitest|playwright|psql|pg_dump|rsync|xcodebuild)(?![\w/-])"
)
# "Just do it", "make sure" and "go ahead" run nothing.
_PLAIN_ENGLISH = re.compile(
    r"(?<!run )(?<!ran )(?<!running )\b(?:just|go(?! (?:test|build|run|mod|vet|generate|install|fmt)\b)"
    r"|make(?! (?:test|build|lint|deploy|install|check|clean|typecheck|\w+[_:-]\w+)\b)) (?=[a-z])"
)
_GIT_IN_RULE = re.compile(
    r"\b(?:never|always|not|don['’]t|before(?: you| every| each| any| an?)?) "
    r"(?:force[ -])?(push|commit|merge|rebase)(?:t?ing)?\b",
    re.IGNORECASE,
)
_PULL_REQUEST = re.compile(
    r"\b(?:open|creat|rais)(?:e|ing)? (?:an?|the|any|each) (?:PR|pull request)\b", re.I
)
_PATH = re.compile(
    r"(?<![\w.:/*-])(?:(?:~?/)?[\w.*-]{1,80}/(?:(?:[\w.*-]{1,80}|[\[(][\w.-]{1,40}[\])])/){0,11}[\w.*-]{0,80}"
    rf"|[\w.*-]{{0,80}}\.(?:{'|'.join(FILE_ENDINGS)})\b|Dockerfile|Makefile)"
)
ERROR_NAME = re.compile(
    r"\b(?:[A-Z]\w{2,60}(?:Error|Exception|Violation|Denied|NotFound|Exceeded)"
    r"|ERR_[A-Z_]{4,60}|(?:TS|CS|CA|AL|NU|SC|MSB|LNK|PL[CERW]|[CEPW])\d{4,5}|OOMKilled"
    r"|SIG(?:SEGV|KILL|TERM|ABRT|BUS|ILL|FPE|PIPE|TRAP|HUP|INT)"
    r"|E(?:CONN|ADDR|NOT|NO[EMS]|ACCES|PERM|PIPE|TIMED|MFILE|RESOLVE|BUSY|EXIST|AI_)[A-Z]*)\b"
)
_ERROR_WORDING = re.compile(
    r"error|exception|fail|fatal|cannot|can't|could not|unable|not found|no such|denied|refused|invalid"
    r"|missing|unexpected|timed out|deadlock|crash|panic|warn|\bmeans\b"
    r"|(?:\b(?:if|when)\b[^.]{1,40}|`|\b(?:it|logs?|output)) says\b",
    re.IGNORECASE,
)
_PLAIN_WORD = re.compile(r"[A-Z]?[a-z]+")
_QUOTED = re.compile(r"(?<!\w)(?:(\")|“|'|‘)((?(1)[^\"\n]|[^”'’\n]){8,150})[\"”'’](?!\w)")

_RULE = re.compile(
    r"""(?:^|[.!;:]\s+|,\s+so\s+|\n)[\W_]{0,4}(?:please\ |(?:we|you)\ (?:should\ |must\ )?)?
        (?:never|always)[ ]
        (?!(?:mind|been|had|got|went|saw|did|knew|(?!embed|shed|shred)\w+[^e]ed|\w{3,}ing|\w+[^su]s)\b)\w
      |(?:^|\n)[\W_]{0,4}(?:please\ )?
        (?:(?:do\ not|don['’]?t)(?!\ (?:forget|know|think|remember|like|have|worry|mind))
          |avoid|prefer|from\ now\ on|rule:|(?:ask|check\ with)\ (?:me\ )?(?:first\ )?before
          |use\ [^.]{1,80}\b(?:instead\ of|rather\ than|not|never))\W
      |\b(?:i\ prefer|user\ (?:prefers|expects|insists|likes|wants|does\ not\ want
        |(?:always|usually|never)\ \w+s))\b
      |^(?!(?:the\ (?:bug|cause|problem|issue|leak|fault)|it|that)\ must\ be\b)
        [^.]{1,80}\b(?:must(?!\ (?:have\ (?:been|\w+ed)|be\ (?:about|around|why|because))\b)
          |should\ (?:always|never|not))\b""",
    re.IGNORECASE | re.VERBOSE,
)


def kind_of(text: str) -> Kind:
    """For a note that states neither its kind nor its triggers."""
    return "rule" if len(text) <= LONGEST_RULE and _RULE.search(text) else "fact"


def tidied(when: Mapping[Trigger, Sequence[str] | None] | None) -> When:
    """Without blanks and repeats. Past a limit it is refused."""
    when = when or {}
    unknown = set(when) - set(TRIGGERS)
    if unknown:
        raise InvalidError(f"`when` has no list {min(unknown)!r}. It has {', '.join(TRIGGERS)}.")
    tidy: When = {}
    for name in TRIGGERS:
        spaced = (" ".join(item.split()) for item in when.get(name) or ())
        items = list(dict.fromkeys(filter(None, spaced)))
        if items:
            tidy[name] = items
        if len(items) > limits.TRIGGERS or any(len(item) > limits.TRIGGER_CHARACTERS for item in items):
            raise InvalidError(
                f"The limit is {limits.TRIGGERS} {name} in `when`, "
                f"each of at most {limits.TRIGGER_CHARACTERS} characters."
            )
    return tidy


def triggers_in(text: str) -> When:
    """The commands, paths and error text that a note names."""
    return {name: list(items) for name, items in _named_in(text[:READ_CHARACTERS]).items()}


@lru_cache(maxsize=1024)  # Every briefing asks about each rule.
def _named_in(text: str) -> When:
    spans = _CODE_SPAN.findall(text)
    prose = _CODE_SPAN.sub(" | ", text)
    commands = [_COMMAND.match(span) for span in spans if not _PATH.fullmatch(span)]
    paths = [path[0].rstrip(".") for path in _PATH.finditer(text)]
    found: When = {
        "commands": [
            *(command[0] for command in commands if command),
            *_COMMAND_IN_PROSE.findall(_PLAIN_ENGLISH.sub("| ", prose)),
            *(f"git {verb.lower()}" for verb in _GIT_IN_RULE.findall(prose)),
            *("gh pr create" for _ in _PULL_REQUEST.findall(prose)),
        ],
        "paths": list(filter(_is_path, paths)),
        "errors": [
            *ERROR_NAME.findall(text),
            *(span for span in spans if " " in span and _ERROR_WORDING.search(span)),
            *_quoted_errors(text),
        ],
    }
    return {name: list(dict.fromkeys(items))[: limits.TRIGGERS] for name, items in found.items() if items}


def _quoted_errors(text: str) -> Iterator[str]:
    """A quotation is an error's text only if its own sentence speaks of an error."""
    spans = [span.span() for span in _CODE_SPAN.finditer(text)]
    for quoted in _QUOTED.finditer(text):
        words = quoted[2].strip(".,")
        before = re.split(r"[.!?;]\s", text[: quoted.start()])[-1][-NEARBY_CHARACTERS:]
        after = re.split(r"[.!?;]\s", text[quoted.end() :])[0][:NEARBY_CHARACTERS]
        is_code = any(start < quoted.start() < end for start, end in spans)
        if not is_code and not _PLAIN_WORD.fullmatch(words) and _ERROR_WORDING.search(before + words + after):
            yield words


def _is_path(path: str) -> bool:
    """Not "and/or", "Node.js", a mere ending or an address."""
    if "/" not in path:
        return not re.fullmatch(r"(?i)(?:node|next|nuxt|vue|react|three|chart|d3)\.js|\.(?!env)\w+", path)
    return path.count("/") > 1 or bool(re.search(r"/$|[*_.]|^(?:src|apps|packages|docs)/", path))
