"""Where a shell line runs, and the files that it reads or changes, as far as its words show."""

from .shell import Command, program_of, scanned

MOST_COMMANDS = 30
MOST_FILES = 20
_READING = ("cat", "head", "tail", "less", "more", "bat", "nl", "tac", "diff", "get-content")
_CHANGING = ("tee", "touch", "rm", "mv", "truncate", "patch", "set-content", "add-content")
# Their first operand is a script or a pattern, unless an option gave that.
_SEARCHING = ("grep", "rg")
_SCRIPTED = ("sed", "awk", "perl", "jq", "yq", *_SEARCHING)
_GIVING_A_SCRIPT = ("-e", "-f", "--expression", "--regexp", "--file")
_SEARCH_OPTIONS = ("-A", "-B", "-C", "-m", "-g", "-t", "--glob", "--type", "--include", "--exclude")
_AS_IN_GIT = {"mv": "mv", "rm": "rm", "restore": "patch", "diff": "diff", "blame": "cat"}
_GIVING_A_FOLDER = ("-C", "--prefix", "--cwd", "--dir", "--directory", "-chdir")


class ShellLine:
    """`folder` is where the line begins. Paths are absolute if that is."""

    def __init__(self, line: str, folder: str) -> None:
        self.commands: list[list[str]] = []
        self.folders: list[str] = []
        """Where each command runs."""
        self.read: list[str] = []
        self.changed: list[str] = []
        for command, start, runs_in in placed(scanned(line)[:MOST_COMMANDS], folder):
            self.read += _files([name for operator, name in command.redirections if operator == "<"], start)
            self.changed += _files(
                [name for operator, name in command.redirections if operator[-1] == ">"], start
            )
            if command.words:
                read, changed = _operands(command.words)
                self.commands.append(command.words)
                self.folders.append(runs_in)
                self.read += _files(read, runs_in)
                self.changed += _files(changed, runs_in)


def placed(commands: "list[Command]", folder: str) -> "list[tuple[Command, str, str]]":
    """Each with the folder where its shell stands, and the one where it runs."""
    found, folders = [], {"": folder}
    for command in commands:
        words = command.words
        # A `cd` lasts as long as its subshell.
        folder = folders[max(filter(command.shell.startswith, folders), key=len)]
        if words[:1] in (["cd"], ["pushd"]):
            folder = folders[command.shell] = _resolved(words[-1], folder) if words[1:] else ""
        found.append((command, folder, _resolved(_folder_given(words), folder)))
    return found


def _folder_given(words: "list[str]") -> str:
    """As in `git -C shop push` and `npm --prefix=web test`."""
    for at, word in enumerate(words):
        option, _, value = word.partition("=")
        if option in _GIVING_A_FOLDER and program_of(words) not in (*_SCRIPTED, *_READING, "ls"):
            return value or "".join(words[at + 1 : at + 2])
    return ""


def _operands(words: "list[str]") -> "tuple[list[str], list[str]]":
    """The files that it reads, and those that it changes."""
    program = program_of(words).lower()
    if program == "git":
        words = words[3:] if words[1:2] == ["-C"] else words[1:]
        program = _AS_IN_GIT.get("".join(words[:1]), "")
    plain = [word for word in words[1:] if not word.startswith("-") and not word.isdecimal()]
    if program in _READING:
        return plain, []
    if program in _CHANGING:
        return [], plain
    if program == "cp":
        return plain[:-1], plain[-1:]
    if program not in _SCRIPTED:
        return [], []
    files = _after_the_script(program, words)
    if program in _SEARCHING:
        # A search through a folder reads none of its files in particular.
        return [file for file in files if "." in file.rpartition("/")[2].lstrip(".")], []
    if any(map(_is_in_place, words[1:])):
        return [], files
    return files, []


def _after_the_script(program: str, words: "list[str]") -> "list[str]":
    operands, has_script = [], False
    for before, word in zip(words, words[1:]):  # noqa: B905, RUF007
        if before in _GIVING_A_SCRIPT:
            has_script = True
        elif word and not word.startswith("-") and not (program in _SEARCHING and before in _SEARCH_OPTIONS):
            operands.append(word)
    return operands if has_script else operands[1:]


def _is_in_place(option: str) -> bool:
    """As in `sed -i.bak`, `sed -Ei` and `perl -pi`."""
    letters = option.partition(".")[0]
    is_short = letters[:1] == "-" and letters[1:].isalpha() and len(letters) <= 4
    return option.startswith("--in-place") or (is_short and "i" in letters)


def _files(names: "list[str]", folder: str) -> "list[str]":
    return [_resolved(name, folder) for name in names[:MOST_FILES] if name and not name.startswith("/dev/")]


def _resolved(name: str, folder: str) -> str:
    if not name:
        return folder
    from posixpath import join, normpath  # It loads `os`, which most hooks can do without.

    return normpath(name if name.startswith("~") else join(folder, name))
