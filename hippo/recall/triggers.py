"""Whether what Claude did sets off a note's triggers, and the terms under which the index finds them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Literal

from hippo.hook_shims.common.shell import begins, prefixes_in, program_of, run_by, without_leads
from hippo.hook_shims.common.shell_files import ShellLine
from hippo.phrases.triggers import PROGRAMS_WITH_SUBCOMMANDS, Kind, When, triggers_in
from hippo.recall import globs
from hippo.recall.cue import ToolCall
from hippo.store.records import Memory

# A trigger is broad if it fires on more than this share of a project's steps, counted as at least so many.
BROAD_SHARE = 0.015
FEWEST_STEPS = 600
LOOKED_UP_WORDS = 6
# Stated triggers have terms of their own, so that no number of inferred ones can crowd them out.
STATED, INFERRED = "!", "?"

# These only show things. They are run all day, and what they print is not an error that happened.
_LOOKING_PROGRAMS = frozenset(
    """cd ls cat head tail grep rg find fd sed awk echo printf wc pwd sort uniq cut tr jq which true mkdir
    tree nl diff less bat test [ [[ for done fi source . export set""".split()  # noqa: SIM905
)
_LOOKING = [
    *(["git", verb] for verb in ("status", "diff", "log", "show", "branch", "blame", "grep", "fetch", "add")),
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
    r"|fail(?:ed|ure)?|fatal|warning|traceback|time(?:d )?out|not found|exit code \d|\d{1,4}|)\W*"
    r"|[@\w.-]*/[@\w./-]+"  # A package or a file is named by every build of it, whatever went wrong.
)
_ERROR_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}(?![a-z])|\d{3,}|[^\W\x00-\x7f]")
_PLAIN_QUOTES = str.maketrans(dict.fromkeys('"`‘’“”', "'"))

Way = Literal["command", "edit", "read", "error", "folder"]


@dataclass(frozen=True, slots=True)
class Firing:
    way: Way
    trigger: str
    """As the note has it. Nothing of the tool's own input or output is here."""
    is_broad: bool
    """Whether it is the kind of trigger that fires everywhere."""

    @property
    def is_of_a_file(self) -> bool:
        return self.way in ("edit", "read")

    def __str__(self) -> str:
        verbs = {"command": "ran", "edit": "edited", "read": "touched", "error": "saw", "folder": "worked in"}
        return f"{verbs[self.way]} “{self.trigger}”"


@dataclass(frozen=True)
class Happening:
    """The commands, files and output of one step, or those that a prompt speaks of."""

    commands: Sequence[list[str]] = ()
    edited: Sequence[str] = ()
    read: Sequence[str] = ()
    output: str = ""
    root: str = ""
    folders: Sequence[str] = ()
    """Where its commands ran."""

    @classmethod
    def of_calls(cls, calls: Sequence[ToolCall]) -> "Happening":
        commands: list[list[str]] = []
        edited: list[str] = []
        read: list[str] = []
        folders: list[str] = []
        outputs: list[str] = []
        for call in calls:
            shell = ShellLine(call.command, call.cwd)
            commands += shell.commands
            folders += shell.folders
            read += shell.read
            edited += shell.changed
            if call.path:
                (edited if call.action == "edit" else read).append(call.path)
            if _may_hold_error(call, shell.commands):
                outputs.append(call.result)
        root = calls[0].root if calls else ""
        return cls(run_by(commands), edited, read, "\n".join(outputs), root, folders)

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
            parts = globs.segments(path.lower())
            keys |= {f"/{part}" for part in ("", *parts, f".{parts[-1].rpartition('.')[2]}")}
        places = {*self.folders, *self.edited, *self.read}
        return keys | {f"@{part}" for place in places for part in globs.segments(place.lower())}

    def touches(self, folder: str) -> bool:
        places = (*self.folders, *self.edited, *self.read)
        return any(globs.is_within(place, folder, self.root) for place in places)

    def is_in(self, folder: str) -> bool:
        """Whether it ran there, or names a file there. If it is not known where it ran, it may have."""
        operands = (word for command in self.commands for word in command[1:] if "/" in word)
        names_it = any(globs.is_within(operand, folder, self.root) for operand in operands)
        return names_it or "" in self.folders or self.touches(folder)

    def firings(self, when: When, *, is_stated: bool = True, is_projects: bool = False) -> Iterator[Firing]:
        """The more telling ways first."""
        for fragment in when.get("errors", ()):
            if self._shows(fragment):
                yield Firing("error", fragment, _is_broad_error(fragment, is_stated))
        for line in _command_lines(when):
            for prefix in _prefixes_in(line):
                if any(begins(command, prefix) for command in self.commands):
                    yield Firing("command", line, _is_broad_command(prefix, is_stated))
        for glob in when.get("paths", ()):
            if self._has(self.edited, glob, is_projects):
                # Every session reads the Makefile, but one that changes it has done what the note names.
                yield Firing("edit", glob, globs.is_anywhere(glob) if is_stated else globs.is_broad(glob))
            elif self._has(self.read, glob, is_projects):
                yield Firing("read", glob, globs.is_broad(glob))

    def _has(self, paths: Sequence[str], glob: str, is_projects: bool) -> bool:
        fitting = (path for path in paths if globs.is_within(path, glob, self.root))
        return any(not (is_projects and globs.is_a_neighbours(path, glob, self.root)) for path in fitting)

    def _shows(self, fragment: str) -> bool:
        """A placeholder in it, such as <name> or "...", stands for anything."""
        at = 0
        for piece in map(_folded, _GAP.split(fragment)):
            at = self._folded_output.find(piece, at)
            if at < 0:
                return False
        return True

    @cached_property
    def _folded_output(self) -> str:
        return _folded(self.output)


@dataclass(frozen=True, slots=True)
class Watch:
    """All that it takes to tell whether a note, or one passage of it, is set off."""

    when: When
    """The triggers that it states, or else those that its text shows."""
    is_stated: bool
    kind: Kind
    broad: Sequence[str]
    folder: str | None
    is_projects: bool = False

    @classmethod
    def of(cls, note: Memory, passage: str) -> "Watch":
        is_stated = states_triggers(note.when)
        when = note.when if is_stated else triggers_in(passage)
        return cls(when, is_stated, note.kind, note.broad, note.folder, note.project is not None)

    def firings(self, happening: Happening) -> list[Firing]:
        if self.folder and not happening.is_in(self.folder):
            return []
        found = list(happening.firings(self.when, is_stated=self.is_stated, is_projects=self.is_projects))
        if self.folder and not self.is_stated and happening.touches(self.folder):
            found.append(Firing("folder", self.folder, is_broad=False))
        return found

    def means(self, firing: Firing) -> bool:
        """Whether the note was written for this, and does not just mention it."""
        is_rules_act = firing.way in ("command", "edit") and self.kind == "rule"
        return self.is_stated or is_rules_act or firing.way in ("error", "folder")

    @property
    def can_bring_it(self) -> bool:
        """Whether some trigger does not fire everywhere, and so can be relied on."""
        telling = {glob for glob in self.when.get("paths", ()) if not globs.is_broad(glob)}
        telling |= {text for text in self.when.get("errors", ()) if not _is_broad_error(text, self.is_stated)}
        for line in _command_lines(self.when):
            if not all(_is_broad_command(prefix, self.is_stated) for prefix in _prefixes_in(line)):
                telling.add(line)
        return bool(self.folder or telling - set(self.broad))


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


def with_inferred_triggers(note: Memory) -> When:
    """A copy of its own, with those that its text shows if it states none."""
    if states_triggers(note.when):
        return dict(note.when)
    return note.when | triggers_in(note.text)


def trigger_terms(text: str, when: When) -> list[str]:
    """Of the triggers that a note states, or else of those that its text shows."""
    is_stated = states_triggers(when)
    triggers = when if is_stated else triggers_in(text)
    keys = [_command_key(prefix) for prefix in _prefixes(triggers)]
    keys += [globs.key_of(one) for glob in triggers.get("paths", ()) for one in globs.spelt_out(glob)]
    for fragment in triggers.get("errors", ()):
        words = _ERROR_WORD.findall(_GAP.sub(" ", fragment))
        if words:
            keys.append(f"~{max(words[1:-1] or words, key=len).lower()}")  # Its ends may be cut words.
    mark = STATED if is_stated else INFERRED
    return [mark + key for key in keys]


def folder_term(folder: str) -> str:
    return f"{STATED}@{globs.segments(folder.lower())[-1]}"


def _command_lines(when: When) -> list[str]:
    return [*when.get("commands", ()), *when.get("before", ())]


def _prefixes(when: When) -> list[list[str]]:
    return [prefix for line in _command_lines(when) for prefix in _prefixes_in(line)]


@lru_cache(maxsize=1024)
def _prefixes_in(line: str) -> list[list[str]]:
    """In `cd web && npm test` only the second tells."""
    parts = list(filter(None, map(without_leads, prefixes_in(line))))
    return [part for part in parts if not only_looks(part)] or parts


def only_looks(command: list[str]) -> bool:
    program = program_of(command)
    looking = (prefix for prefix in _LOOKING if prefix[0] == program)
    return program in _LOOKING_PROGRAMS or any(begins(command, prefix) for prefix in looking)


def _is_broad_command(prefix: list[str], is_stated: bool) -> bool:
    """A text that merely names a program is not about every use of it."""
    if len(prefix) > 1:
        return prefix in _LOOKING
    is_merely_named = not is_stated and prefix[0] in PROGRAMS_WITH_SUBCOMMANDS
    return is_merely_named or prefix[0] in (*_LOOKING_PROGRAMS, "git")


def _is_broad_error(fragment: str, is_stated: bool) -> bool:
    """Two plain words that a text happens to quote, such as "not available", are in many a message."""
    words = _GAP.sub("", fragment).strip()
    is_everyday = not is_stated and re.fullmatch(r"[A-Za-z][a-z]* [a-z]+", words)
    return bool(is_everyday or _VAGUE_ERROR.fullmatch(words.lower()))


def _command_key(prefix: list[str]) -> str:
    plain = [word for word in prefix[1:LOOKED_UP_WORDS] if not word.startswith("-")]
    return f"${program_of(prefix)} {_head(plain[-1]) if plain else ''}"


def _head(word: str) -> str:
    return re.split(r"[/:=?*]", word.removeprefix("./"), maxsplit=1)[0]


def _may_hold_error(call: ToolCall, commands: list[list[str]]) -> bool:
    """Source code and search results are full of the names of errors."""
    did_something = not all(map(only_looks, commands))
    is_unknown_tool = not (commands or call.path or call.action in ("read", "search"))
    is_log = _LOG.search(call.path or call.command)
    return did_something or is_unknown_tool or bool(is_log or _SHOWS_FAILURE.match(call.result))


def _folded(text: str) -> str:
    return " ".join(re.sub(r"\x1b\[[\d;]*m", "", text).lower().translate(_PLAIN_QUOTES).split())
