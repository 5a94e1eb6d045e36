"""Whether what Claude did sets off a note's triggers, and the terms under which the index finds them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from itertools import islice, product
from typing import Literal

from hippo.hook_shims.common.shell import begins, prefixes_in, program_of, run_by, without_leads
from hippo.hook_shims.common.shell_files import ShellLine
from hippo.phrases.triggers import FILE_ENDINGS, MANIFESTS, PROGRAMS_WITH_SUBCOMMANDS, When, triggers_in
from hippo.recall.cue import ToolCall

# A trigger is broad if it fires on more than this share of a project's steps, counted as at least so many.
BROAD_SHARE = 0.03
FEWEST_STEPS = 300
MOST_GLOBS = 30
LOOKED_UP_WORDS = 6
# Stated triggers have terms of their own, so that no number of inferred ones can crowd them out.
STATED, INFERRED = "!", "?"

# These only show things. They are run all day, and what they print is not an error that happened.
_LOOKING_PROGRAMS = frozenset(
    """cd ls cat head tail grep rg find fd sed awk echo printf wc pwd sort uniq cut tr jq which true mkdir
    tree nl diff less bat test [ [[ for done fi source . export set""".split()  # noqa: SIM905
)
_LOOKING = [
    *(["git", it] for it in ("status", "diff", "log", "show", "branch", "blame", "grep", "fetch", "add")),
    ["gh", "pr", "diff"],
]
_SHOWS_FAILURE = re.compile(r"\s*(?:Exit code [1-9]|<tool_use_error>|(?:MCP )?[Ee]rror\b)")
_GIT_ASKED = re.compile(
    r"(?:^|[,.;] |\b(?:and|then|please|now|just|you|let's) )(?=(?:force[ -])?(push|commit|merge|rebase)\b)",
    re.IGNORECASE,
)
_LOG = re.compile(r"(?<!console)\.log\b(?!\()|/logs?/(?!\S{0,200}\.(?:[jt]sx?|py|go|rs|rb|java|cs)\b)")
_GAP = re.compile(r"<[\w -]{1,30}>|\.{3}|…|(?<!\w)\*(?!\w)")
_VAGUE_ERROR = re.compile(
    r"(?:(?:value|type|key|index|runtime|attribute|assertion|syntax|import|os)?(?:error|exception)s?"
    r"|fail(?:ed|ure)?|fatal|warning|traceback|time(?:d )?out|not found|(?:exit code )?\d+|)\W*"
    r"|[@\w.-]*/[@\w./-]+"  # A package or a file is named by every build of it, whatever went wrong.
)
_ERROR_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d{3,}|[^\W\x00-\x7f]")
_PLAIN_QUOTES = str.maketrans(dict.fromkeys('"`‘’“”', "'"))
_WILD = re.compile(r"[*?\[\]{}]")
_BRACES = re.compile(r"\{([^{}]*)\}")

Way = Literal["command", "edit", "read", "error"]


@dataclass(frozen=True, slots=True)
class Firing:
    way: Way
    trigger: str
    """As the note has it. Nothing of the tool's own input or output is here."""
    is_broad: bool
    """Whether it is the kind of trigger that fires everywhere."""

    def __str__(self) -> str:
        verb = {"command": "ran", "edit": "edited", "read": "touched", "error": "saw"}[self.way]
        return f"{verb} “{self.trigger}”"


@dataclass(frozen=True)
class Happening:
    """The commands, files and output of one step, or those that a prompt speaks of."""

    commands: Sequence[list[str]] = ()
    edited: Sequence[str] = ()
    read: Sequence[str] = ()
    output: str = ""
    has_failed: bool = False
    root: str = ""

    @classmethod
    def of_calls(cls, calls: Sequence[ToolCall]) -> "Happening":
        commands: list[list[str]] = []
        edited: list[str] = []
        read: list[str] = []
        outputs: list[str] = []
        for call in calls:
            shell = ShellLine(call.command, call.cwd)
            commands += shell.commands
            read += shell.read
            edited += shell.changed
            if call.path:
                (edited if call.action == "edit" else read).append(call.path)
            if _may_hold_error(call, shell.commands):
                outputs.append(call.result)
        has_failed = any(_SHOWS_FAILURE.match(call.result) for call in calls)
        root = calls[0].root if calls else ""
        return cls(run_by(commands), edited, read, "\n".join(outputs), has_failed, root)

    @classmethod
    def of_words(cls, text: str) -> "Happening":
        named = triggers_in(text)
        asked = [["git", verb.lower()] for verb in _GIT_ASKED.findall(text)]
        return cls([*_prefixes(named), *asked], (), named.get("paths", ()), text)

    @cached_property
    def keys(self) -> set[str]:
        """A trigger can fire only if its key is among these."""
        keys = {f"~{word.lower()}" for word in _ERROR_WORD.findall(self.output)}
        keys |= {f"~{word}" for word in self._folded_output.split() if word.isalpha()}
        for command in self.commands:
            heads = ["", *map(_head, command[1 : 1 + LOOKED_UP_WORDS])]
            keys |= {f"${program_of(command)} {head}" for head in heads}
        for path in (*self.edited, *self.read):
            parts = _segments(path.lower())
            keys |= {f"/{part}" for part in ("", *parts, f".{parts[-1].rpartition('.')[2]}")}
        return keys

    def firings(self, when: When) -> Iterator[Firing]:
        for line in (*when.get("commands", ()), *when.get("before", ())):
            for prefix in _prefixes_in(line):
                if any(begins(command, prefix) for command in self.commands):
                    yield Firing("command", line, _is_broad_command(prefix))
        for glob in when.get("paths", ()):
            if any(_is_within(path, glob, self.root) for path in self.edited):
                yield Firing("edit", glob, _is_broad_glob(glob))
            elif any(_is_within(path, glob, self.root) for path in self.read):
                yield Firing("read", glob, _is_broad_glob(glob))
        for fragment in when.get("errors", ()):
            if self._shows(fragment):
                yield Firing("error", fragment, _is_broad_error(fragment))

    def _shows(self, fragment: str) -> bool:
        """A placeholder in it, such as <name> or "...", stands for anything."""
        at = 0
        for piece in map(_folded, _GAP.split(fragment)):
            if (at := self._folded_output.find(piece, at)) < 0:
                return False
        return True

    @cached_property
    def _folded_output(self) -> str:
        return _folded(self.output)


def fires(when: When, call: ToolCall) -> bool:
    return any(Happening.of_calls([call]).firings(when))


def broad_triggers(whens: Sequence[When], calls: Sequence[ToolCall]) -> list[list[str]]:
    """For each note's triggers, those that fire on too many of a project's calls to be a promise."""
    counts = [Counter[str]() for _ in whens]
    sought = [{term[1:] for term in trigger_terms("", when)} for when in whens]
    for call in calls:
        happening = Happening.of_calls([call])
        for when, keys, count in zip(whens, sought, counts, strict=True):
            if not keys.isdisjoint(happening.keys):
                count.update({firing.trigger for firing in happening.firings(when)})
    least = BROAD_SHARE * max(len(calls), FEWEST_STEPS)
    return [[trigger for trigger, times in count.items() if times > least] for count in counts]


def states_triggers(when: When) -> bool:
    return bool(when.keys() - {"cues"})


def triggers_of(text: str, when: When) -> When:
    """Those that the note states, or else those that its text shows."""
    return when if states_triggers(when) else triggers_in(text)


def has_telling_trigger(when: When) -> bool:
    """One that does not fire everywhere, and so can be relied on to bring its note."""
    return "before" in when or not (
        all(map(_is_broad_command, _prefixes(when)))
        and all(map(_is_broad_glob, when.get("paths", ())))
        and all(map(_is_broad_error, when.get("errors", ())))
    )


def trigger_terms(text: str, when: When) -> list[str]:
    triggers = triggers_of(text, when)
    keys = [_command_key(prefix) for prefix in _prefixes(triggers)]
    keys += [_path_key(one) for glob in triggers.get("paths", ()) for one in _spelt_out(glob)]
    for fragment in triggers.get("errors", ()):
        if words := _ERROR_WORD.findall(_GAP.sub(" ", fragment)):
            keys.append(f"~{max(words[1:-1] or words, key=len).lower()}")  # Its ends may be cut words.
    return [(STATED if states_triggers(when) else INFERRED) + key for key in keys]


def _prefixes(when: When) -> list[list[str]]:
    return [it for line in (*when.get("commands", ()), *when.get("before", ())) for it in _prefixes_in(line)]


@lru_cache(maxsize=1024)
def _prefixes_in(line: str) -> list[list[str]]:
    """In `cd web && npm test` only the second tells."""
    parts = [bare for it in prefixes_in(line) if (bare := without_leads(it))]
    return [it for it in parts if not _only_looks(it)] or parts


def _only_looks(command: list[str]) -> bool:
    program = program_of(command)
    return program in _LOOKING_PROGRAMS or any(it[0] == program and begins(command, it) for it in _LOOKING)


def _is_broad_command(prefix: list[str]) -> bool:
    is_bare = len(prefix) == 1 and (prefix[0] in PROGRAMS_WITH_SUBCOMMANDS or prefix[0] in _LOOKING_PROGRAMS)
    return is_bare or prefix in _LOOKING


def _is_broad_error(fragment: str) -> bool:
    return bool(_VAGUE_ERROR.fullmatch(_GAP.sub("", fragment).strip().lower()))


def _command_key(prefix: list[str]) -> str:
    plain = [word for word in prefix[1:LOOKED_UP_WORDS] if not word.startswith("-")]
    return f"${program_of(prefix)} {_head(plain[-1]) if plain else ''}"


def _head(word: str) -> str:
    return re.split(r"[/:=?*]", word.removeprefix("./"), maxsplit=1)[0]


def _path_key(glob: str) -> str:
    parts = _segments(glob.lower())
    plain = [part for part in parts if not _WILD.search(part)]
    ending = parts[-1].rpartition(".")[2]
    return f"/{plain[-1]}" if plain else "/" if _WILD.search(ending) else f"/.{ending}"


def _segments(path: str) -> list[str]:
    return [part for part in path.replace("\\", "/").split("/") if part not in ("", ".", "~")] or [""]


def _spelt_out(glob: str) -> list[str]:
    """`*.{ts,tsx}` is two globs, and <name> is any name."""
    pieces = _BRACES.split(re.sub(r"<[\w -]+>", "*", glob))
    choices = (map(str.strip, it.split(",")) if at % 2 else [it] for at, it in enumerate(pieces))
    return ["".join(it) for it in islice(product(*choices), MOST_GLOBS)]


@lru_cache(maxsize=1024)
def _is_within(path: str, glob: str, root: str) -> bool:
    """A glob may begin at any folder, but must end below the root. A folder covers its files."""
    parts = _segments(path.lower())[-40:]
    is_rooted = bool(root) and path.startswith(f"{root}/") and not glob.startswith((root, "~"))
    above = len(parts) - len(_segments(path.removeprefix(root))) if is_rooted else 0
    for wanted in map(_segments, _spelt_out(glob.lower())):
        reached = set(range(len(parts)))
        for part in wanted:
            if part == "**":
                reached = set(range(min(reached, default=len(parts) + 1), len(parts) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(parts) and _fits(parts[at], part)}
        if any(at > above for at in reached):
            return True
    return False


def _fits(name: str, pattern: str) -> bool:
    if pattern[:1] == "." and pattern[1:] in FILE_ENDINGS:
        return name.endswith(pattern)
    return name == pattern or fnmatchcase(name, pattern)  # `[id].tsx` is also a file's plain name.


def _is_broad_glob(glob: str) -> bool:
    parts = [part for part in _segments(glob.lower()) if part.strip("*")]
    is_anywhere = re.fullmatch(r"src|lib|app|\*?\.(?:py|[jt]sx?|go|rs|rb|java|cs|md)", "/".join(parts))
    return not parts or bool(is_anywhere) or (len(parts) == 1 and parts[0] in MANIFESTS)


def _may_hold_error(call: ToolCall, commands: list[list[str]]) -> bool:
    """Source code and search results are full of the names of errors."""
    did_something = not all(map(_only_looks, commands))
    is_unknown_tool = not (commands or call.path or call.action in ("read", "search"))
    is_log = _LOG.search(call.path or call.command)
    return did_something or is_unknown_tool or bool(is_log or _SHOWS_FAILURE.match(call.result))


def _folded(text: str) -> str:
    return " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).lower().translate(_PLAIN_QUOTES).split())
