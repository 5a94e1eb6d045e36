"""What a shell line runs, through wrappers and runners, and whether that is the command that a note names."""

LONGEST_LINE = 20_000
LONGEST_PAUSED_LINE = 200_000
_SYNTAX = "'#<>&|;()`\n \t\r"
_MARKED = str.maketrans(dict.fromkeys(f'{_SYNTAX}"$\\', "$"))
_ENDS_OF_A_WORD = str.maketrans(dict.fromkeys(";|&<>()", " "))
# These only lead up to the command.
_LEADS = frozenset(
    ("if", "then", "else", "elif", "while", "until", "do", "!", "{", "time", "sudo", "env", "command", "exec")
).union(("nohup", "nice", "timeout", "xargs", "npx", "bunx", "uvx", "watch"))
_SCRIPTED = ("npm", "pnpm", "yarn", "bun")
# After `pnpm` these are programs, where any other word is a script.
_NODE_PROGRAMS = frozenset(
    ("vitest", "jest", "playwright", "cypress", "tsc", "tsx", "eslint", "prettier", "biome", "vite", "next")
).union(("turbo", "nx", "prisma", "drizzle-kit", "changeset", "wrangler"))
_RUNNERS = frozenset(
    ("uv run", "poetry run", "pipenv run", "pdm run", "bundle exec", "python -m", "bash", "sh")
).union(("npm exec", "pnpm exec", "pnpm dlx", "yarn dlx"))
_MOST_RUNNERS = 3
_SHELLS = ("bash", "sh", "zsh")
# Options of `ssh` and of `docker exec` or `run` that take no value. Any other takes the next word.
_SWITCHES = ("-i", "-t", "-it", "-ti", "-d", "-T", "--rm", "--tty", "--interactive", "--no-deps", "--init")
_SSH_SWITCHES = ("-t", "-tt", "-T", "-A", "-n", "-q", "-v", "-C", "-f")
# For a command with these words, the usual spelling of others.
_SPELLINGS = {
    "npm": {"i": "install", "add": "install", "t": "test"},
    "pnpm": {"i": "install", "t": "test"},
    "git": {"--force": "-f"},
    "git add": {"--all": "-A"},
    "git commit": {"--no-verify": "-n"},
    "rm": {"--force": "-f", "--recursive": "-r", "-R": "-r", "-Rf": "-rf", "-fR": "-rf"},
    "docker down": {"--volumes": "-v"},
}
# Options before a subcommand whose value is the next word, as in `git -C app push`.
_WITH_VALUE = frozenset(
    ("-C", "-c", "-F", "--repo", "--git-dir", "--work-tree", "--context", "--namespace", "--cwd", "--dir")
).union(
    ("--filter", "--prefix", "--profile", "--project", "--workspace", "--env-file", "--file", "--directory"),
    ("--with", "--from", "--python", "--package", "--extra", "--group"),
)
# These take one for some programs, but none in `rm -f notes` or `pnpm -w build`.
_MAYBE_WITH_VALUE = frozenset(("-f", "-n", "-u", "-R", "-w", "-p", "-j"))


class Command:
    def __init__(self, written: "list[str]", redirections: "list[tuple[str, str]]", shell: str) -> None:
        self.written = written
        self.words = without_leads(written)
        self.redirections = redirections
        """The operator and the target of each."""
        self.shell = shell
        """Empty in the line's own shell. A subshell's name begins with that of the shell around it."""


def commands_in(line: str) -> "list[list[str]]":
    """Each as its words, without variable assignments and wrappers such as `sudo`."""
    return [command.words for command in scanned(line) if command.words]


def scanned(line: str, longest: int = LONGEST_LINE) -> "list[Command]":
    """With those of any script that is given to `bash -c`."""
    commands = []
    for place, command in enumerate(_Scanner(line[:longest]).commands):
        commands.append(command)
        script = _script_given(command.words)
        for inner in _Scanner(script).commands if script else ():
            inner.shell = f"{command.shell}c{place}/{inner.shell}"
            commands.append(inner)
    return commands


def _script_given(words: "list[str]") -> str:
    if words[:1] == ["eval"]:
        return " ".join(words[1:])
    if words and program_of(words) in _SHELLS:
        for option, script in zip(words[1:], words[2:]):  # noqa: B905, RUF007
            if _is_cluster(option, 4) and "c" in option:
                return script
    return ""


def _runs_its_input(words: "list[str]") -> bool:
    """Then the lines of a here-document are commands, and no data."""
    if words[:1] == ["ssh"]:
        words = _after_target(words[1:], _SSH_SWITCHES) or ["sh"]
    return bool(words) and program_of(words) in _SHELLS and all(word[:1] == "-" for word in words[1:])


def run_by(commands: "list[list[str]]") -> "list[list[str]]":
    """These, and what a runner among them runs: `uv run pytest` is also `pytest`."""
    found = list(commands)
    for _ in range(_MOST_RUNNERS):
        commands = [inner for command in commands for inner in _inner(command) if inner]
        found += commands
    return found


def program_of(command: "list[str]") -> str:
    """Without its folder or version: `/usr/bin/python3.12` is `python`, and `prisma@5` is `prisma`."""
    name = command[0].rpartition("/")[2].partition("@")[0]
    bare = name.rstrip("0123456789.")
    return bare if bare in ("python", "pip") else name


def _inner(command: "list[str]") -> "list[list[str]]":
    program, rest = program_of(command), command[1:]
    verb = next((word for word in rest if word in ("exec", "run")), "")
    script = " ".join(_after_target(rest, _SSH_SWITCHES)) if program == "ssh" else _script_given(command)
    if script:
        return commands_in(script)
    if rest and f"{program} {rest[0]}" in _RUNNERS:
        rest = rest[1:]
    elif verb and program in ("docker", "podman"):
        rest = _after_target(rest[rest.index(verb) + 1 :], _SWITCHES)
    elif verb and "--" in rest and program not in _SCRIPTED:
        rest = rest[rest.index("--") + 1 :]  # As in `kubectl exec web -- ls` and `doppler run -- ls`.
    elif program == "find" and "-exec" in rest:
        rest = rest[rest.index("-exec") + 1 :]
    elif program not in _RUNNERS:
        first = "".join(without_leads(["env", *rest])[:1])
        is_tool = program in _SCRIPTED and first in _NODE_PROGRAMS
        if not (is_tool or (program == "python" and first.endswith(".py"))):
            return []
    return [without_leads(["env", *rest])]


def _after_target(words: "list[str]", switches: "tuple[str, ...]") -> "list[str]":
    """What follows the options, and the container or host."""
    at = 0
    while at < len(words) and words[at].startswith("-"):
        at += 1 if words[at] in switches or "=" in words[at] else 2
    return words[at + 1 :]


def _is_run_optional(program: str, script: str) -> bool:
    """`npm test` is `npm run test`, but Bun has a test runner and a bundler of its own."""
    return program in _SCRIPTED and not (program == "bun" and script in ("test", "build"))


def _plain(prefix: "list[str]") -> "list[str]":
    """The words after its program that a command must have, options aside."""
    words = [word for word in prefix[1:] if not word.startswith("-")]
    has_run = len(words) > 1 and words[0] == "run" and _is_run_optional(program_of(prefix), words[1])
    return words[1:] if has_run else words


def is_paused_by(line: str, befores: "list[str]") -> "list[str]":
    """Those of `befores` that this line runs."""
    commands = scanned(line, LONGEST_PAUSED_LINE) if befores else []
    return [before for before in befores if paused_among(commands, before)]


def paused_among(commands: "list[Command]", before: str) -> "list[Command]":
    """Those that run its last part, if the other parts are run too."""
    paused: list[Command] = []
    for prefix in prefixes_in(before):
        paused = [command for command in commands if _runs(command, prefix)]
        if not paused:
            break
    return paused


def _runs(command: Command, prefix: "list[str]") -> bool:
    """It is stricter than a cue, as a wrong pause is in the way."""
    if not command.words or "--help" in command.written:
        return False
    bare, leads = without_leads(prefix), prefix[: _count_leads(prefix)]
    # `sudo rm` and `STAGE=live make` say more than `rm` and `make`.
    if any(lead not in command.written for lead in leads if not bare or lead == "sudo" or "=" in lead):
        return False
    return not bare or any(begins(run, bare) for run in run_by([command.words]))


def prefixes_in(before: str) -> "list[list[str]]":
    """What follows a placeholder, as in `git push <remote>`, is not part of how a command begins."""
    prefixes = []
    for command in _Scanner(before.replace("<", " *")).commands:
        ends = (at for at, word in enumerate(command.written) if word[:1] in "*…" or word == "...")
        prefixes.append(command.written[: next(ends, None)])
    return list(filter(None, prefixes))


def plain_words(before: str) -> "list[str]":
    """Words that any line which it pauses holds letter for letter, in JSON too."""
    words = []
    for prefix in filter(None, map(without_leads, prefixes_in(before))):
        respelt = _SPELLINGS.get(program_of(prefix), {}).values()
        words.append(program_of(prefix))
        words += [word.rpartition("/")[2] for word in _plain(prefix) if word not in respelt]
    return [word for word in words if word.isascii() and word.translate(dict.fromkeys(b"-._")).isalnum()]


def begins(command: "list[str]", prefix: "list[str]") -> bool:
    """Options may stand between the prefix's words. Its last word may be the start of a path or script."""
    program = program_of(command)
    if not prefix or program != program_of(prefix):
        return False
    if not all(_has_option(command, word) for word in prefix[1:] if word.startswith("-")):
        return False
    wanted = _plain(prefix)
    for before, word in zip(command, command[1:]):  # noqa: B905, RUF007
        is_value = before in _WITH_VALUE or before in _MAYBE_WITH_VALUE
        is_aside = is_value or word[:1] == "-" or "=" in word or program == "make"
        is_aside = is_aside or (word == "run" and _is_run_optional(program, "".join(wanted[:1])))
        # In `git -C push status` it is a folder.
        if wanted and _opens(word, wanted[0]) and (before not in _WITH_VALUE or before in prefix):
            del wanted[0]
        elif wanted and not is_aside:
            return False
    return not wanted


def _has_option(command: "list[str]", option: str) -> bool:
    """`-rf` is also in `-fr`, `-rfv` and `-r -f`."""
    letters = "".join(word[1:] for word in command if _is_cluster(word, 4))
    is_in_a_cluster = _is_cluster(option, 3) and set(option[1:]) <= set(letters)
    return is_in_a_cluster or any(_opens(word, option) for word in command)


def _is_cluster(word: str, most: int) -> bool:
    return word[:1] == "-" and word[1:].isalpha() and len(word[1:]) <= most


def _opens(word: str, start: str) -> bool:
    word, start = word.removeprefix("./"), start.removeprefix("./").rstrip("/*")
    return word.startswith(start) and word[len(start) : len(start) + 1] in "/:=?"


def without_leads(words: "list[str]") -> "list[str]":
    """From its program on, in the usual spelling: `sudo npm i` is `npm install`."""
    words = words[_count_leads(words) :]
    if not words:
        return []
    if program_of(words) == "docker-compose":
        words = ["docker", "compose", *words[1:]]
    program = program_of(words)
    for name in (program, *(f"{program} {word}" for word in words[1:6])):
        if name in _SPELLINGS:
            words = [_SPELLINGS[name].get(word, word) for word in words]
    if program == "git" and "push" in words and any(word.startswith("+") for word in words):
        words = [*(word.removeprefix("+") for word in words), "-f"]
    return words


def _count_leads(words: "list[str]") -> int:
    for at, word in enumerate(words):
        name, assigns, _ = word.partition("=")
        if at and words[at - 1] == "command" and word in ("-v", "-V"):
            break  # It only asks whether there is such a program.
        is_value = words[at - 1] == "-u" or (words[at - 1] in _WITH_VALUE and words[at - 1] != "-c")
        is_leads_own = at > 0 and (word[:1] == "-" or word[:1].isdigit() or is_value)
        if not (word in _LEADS or is_leads_own or (assigns and name.isidentifier())):
            return at
    return len(words)


class _Scanner:
    def __init__(self, line: str) -> None:
        self.commands: list[Command] = []
        self._line = line
        self._redirections: list[tuple[str, str]] = []
        self._words: list[str] = []
        self._word: list[str] | None = None
        self._is_quoted = False
        self._operator = ""
        """That of the redirection whose target is the next word."""
        self._outer: list[tuple[str, list[str], list[str] | None, bool, str]] = []
        """For each bracket or substitution that is open: what closes it, and what it interrupted."""
        self._shell, self._opened = "", 0
        self._documents: list[str] = []
        at, marked = 0, f"{line.translate(_MARKED)}$"
        while at < len(line):
            end = marked.find("$", at)
            if end > at:
                self._add(line[at:end])
            if end < len(line) and line[end] == " " and not self._is_quoted:
                self._end_word()
                at = end + 1
            else:
                at = self._step(end) if end < len(line) else end
        while self._outer:
            self._close()
        self._end_command()

    def _step(self, at: int) -> int:
        line, letter = self._line, self._line[at]
        if letter == "\\":
            if line[at + 1 : at + 2] != "\n":
                self._add(line[at + 1 : at + 2])
            return at + 2
        if line.startswith("$(", at) and not line.startswith("$((", at):
            self._open(")")
            return at + 2
        if letter == '"':
            self._is_quoted = not self._is_quoted
            self._add("")
        elif self._is_quoted or letter not in _SYNTAX:
            self._add(letter)
        else:
            return self._syntax(at)
        return at + 1

    def _syntax(self, at: int) -> int:
        line, letter, before = self._line, self._line[at], self._line[max(at - 1, 0) : at]
        if letter == "'":
            end = at + 1
            while end < len(line) and line[end] != "'":
                end += 2 if before == "$" and line[end] == "\\" else 1
            self._add(line[at + 1 : end])
            return end + 1
        if letter == "#":
            if self._word is None:
                return self._find("\n", at)
            self._add(letter)
        elif line.startswith("((", at) or (letter == "(" and before == "="):
            self._add("")  # Arithmetic, or an array.
            return self._find("))", at) + 2 if line.startswith("((", at) else self._find(")", at) + 1
        elif letter in "<>" or line.startswith("&>", at):
            return self._redirection(at)
        elif self._outer and letter == self._outer[-1][0]:
            self._close()
        elif letter in "(`":
            self._open(")" if letter == "(" else "`")
        elif letter in " \t\r":
            self._end_word()
        else:
            self._end_command()
        return self._past_documents(at) if letter == "\n" else at + 1

    def _redirection(self, at: int) -> int:
        line, end = self._line, at + 1
        if "".join(self._word or ()).isdecimal():
            self._word = None
        self._end_word()
        while end < min(at + 3, len(line)) and line[end] in "<>&":
            end += 1
        if line[at:end] != "<<":
            self._operator = "" if line.startswith("(", end) else line[at:end]
            return end
        rest = line[end : end + 200].partition("\n")[0]
        mark = (rest.lstrip("- ").translate(_ENDS_OF_A_WORD).split() or [""])[0]
        if not _runs_its_input(without_leads(self._words)):
            self._documents.append(mark.strip("'\"\\"))
        return end + rest.find(mark) + len(mark)

    def _past_documents(self, newline: int) -> int:
        while self._documents and newline < len(self._line):
            start, newline = newline + 1, self._find("\n", newline + 1)
            if self._line[start:newline].strip() == self._documents[0]:
                del self._documents[0]
        return newline + 1

    def _find(self, text: str, at: int) -> int:
        end = self._line.find(text, at)
        return len(self._line) if end < 0 else end

    def _open(self, closer: str) -> None:
        self._outer.append((closer, self._words, self._word, self._is_quoted, self._shell))
        self._opened += 1
        # Deeper ones share a name, so that a flood of brackets costs no more than its length.
        self._shell = f"{self._shell}{self._opened}/"[:100]
        self._words, self._word, self._is_quoted, self._operator = [], None, False, ""

    def _close(self) -> None:
        self._end_command()
        _, self._words, self._word, self._is_quoted, self._shell = self._outer.pop()
        self._add("")

    def _add(self, text: str) -> None:
        if self._word is None:
            self._word = []
        self._word.append(text)

    def _end_word(self) -> None:
        if self._word is None:
            return
        if self._operator:
            self._redirections.append((self._operator, "".join(self._word)))
        else:
            self._words.append("".join(self._word))
        self._word, self._operator = None, ""

    def _end_command(self) -> None:
        self._end_word()
        if any(self._words):
            self.commands.append(Command(self._words, self._redirections, self._shell))
        self._words, self._redirections, self._operator = [], [], ""
