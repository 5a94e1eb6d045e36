"""What any agent's shim needs. It uses only the standard library, and the daemon shares it.

What every hook runs is in this one file, since each further module costs time.
"""

import posix

from .. import preload

TYPE_CHECKING = False
if TYPE_CHECKING:
    from .speakers import Speech

PAUSES = "pauses"
"""The shim's copy of every `before`: a version, then for each its plain words, itself and its projects."""
SHOWN_EVENTS = ("session_start", "prompt", "reply", "subagent_stop")
"""The hooks at which the shim itself may tell the user something."""
CANNOT_RUN = "Hippo cannot run, so nothing is being remembered ({}). Install Hippo again."


class Shim:
    """An agent's names and shapes. A subclass overrides whatever differs from the common form."""

    NAME: str
    EVENTS: "dict[str, str]"
    """Hippo's name for each of the agent's hooks."""
    ACTIONS: "dict[str, str]"
    """What each of its tools does: run, read, search, edit or delegate."""
    VARIABLE: str
    """It is set in the environment of the commands that the agent runs."""
    TURN_ID = "prompt_id"
    USUAL_SUBAGENT = ""
    """The type of a subagent whose call names none."""

    def launched_in(self) -> str:
        """The folder in which the session began, if the agent can leave it."""
        return ""

    def translated(self, event: str, payload: "dict[str, object]") -> "dict[str, object] | None":
        """The payload in the common form, or None for a hook that Hippo should not hear."""
        return payload

    def changes_of_context(self, event: str, payload: "dict[str, object]") -> "dict[str, str]":
        """The headers that tell of a fork or a rewind."""
        return {}

    def speech_in(self, prompt: str) -> "Speech":
        """The user's own words in a prompt, apart from what the agent wrapped around them."""
        raise NotImplementedError

    def prompt_of(self, speech: "Speech") -> str:
        """A prompt in which `speech_in` finds this again."""
        return speech.text

    def saying(self, hook_name: str, text: str) -> "dict[str, object]":
        """The answer that gives the model this text."""
        if self.EVENTS[hook_name] == "before_compaction":
            return {"text": text}  # The shim prints it bare.
        said = {"additionalContext": text}
        if self.EVENTS[hook_name] == "before_tool":
            # Only a refusal reaches the model before the tool runs. "allow" would skip the user's own prompt.
            said = {"permissionDecision": "deny", "permissionDecisionReason": text}
        return {"hookSpecificOutput": {"hookEventName": hook_name, **said}}

    def main(self, arguments: "list[str]") -> None:
        home = _home(arguments)
        if "--deliver" in arguments:
            from .outage import deliver_in_background

            return deliver_in_background(arguments[0])
        body = _read_all(0)
        head, _, tool_input = body.partition(b'"tool_input"')
        event = self.EVENTS.get(peek(head, b"hook_event_name"), "")
        if setting("HIPPO_OFF").lower() not in ("", "0", "false", "no"):
            return _mark_as_off(home, peek(head, b"session_id"))
        pauses = read(f"{home}/{PAUSES}")
        is_command = event == "before_tool" and self.ACTIONS.get(peek(head, b"tool_name")) == "run"
        if is_command and pauses and not near_pauses(pauses, tool_input):
            return None
        try:
            preload("common/link", "common/remotes", "common/project", "common/relay")
            from .relay import relay
        except Exception as error:
            return tell(event, CANNOT_RUN.format(type(error).__name__))
        return relay(self, home, body, pauses)


def tell(event: str, plain_words: str) -> None:
    """With no import, for when the shim itself is broken."""
    if event in SHOWN_EVENTS:
        posix.write(1, b'{"systemMessage": "%b"}' % plain_words.encode())


def near_pauses(pauses: str, command: bytes) -> "list[list[str]]":
    """Each `before` whose words are all there, with its projects. Most commands end here, unparsed."""
    near = []
    for line in pauses.split("\n")[1:]:
        words, _, rest = line.partition("\t")
        if rest and all(map(command.__contains__, words.encode().split())):
            near.append(rest.split("\t"))
    return near


def _home(arguments: "list[str]") -> str:
    home = setting("HIPPO_HOME") or "".join(arguments[:1])
    home = home or f"{setting('XDG_DATA_HOME') or '~/.local/share'}/hippo"
    return setting("HOME") + home[1:] if home.startswith("~/") else home


def peek(document: bytes, key: bytes) -> str:
    """A short string of unparsed JSON. Within a string quotation marks are escaped, so only a key matches."""
    at = document.find(b'"%b":' % key)
    value = document[at + len(key) + 3 : at + 300].lstrip() if at >= 0 else b""
    return value[1:].partition(b'"')[0].decode(errors="replace") if value.startswith(b'"') else ""


def _mark_as_off(home: str, session: str) -> None:
    """So that no study or import reads this session's transcript."""
    if not session.replace("-", "").replace("_", "").isalnum():
        return
    try:  # noqa: SIM105
        posix.mkdir(f"{home}/off-sessions", 0o700)
    except OSError:
        pass
    write(f"{home}/off-sessions/{session}", "")


def setting(name: str) -> str:
    return posix.environ.get(name.encode(), b"").decode(errors="surrogateescape")


def read(path: str) -> str:
    """Empty if it cannot be read. A file object would cost three more system calls."""
    try:
        descriptor = posix.open(path, posix.O_RDONLY)
        try:
            return _read_all(descriptor).decode(errors="replace").lstrip("\ufeff")
        finally:
            posix.close(descriptor)
    except (OSError, ValueError):
        return ""


def _read_all(descriptor: int) -> bytes:
    return b"".join(iter(lambda: posix.read(descriptor, 1 << 16), b""))


def write(path: str, text: str) -> None:
    """Whole or not at all. Only for what can be made again."""
    draft = f"{path}.{posix.getpid()}.part"
    try:
        with open(posix.open(draft, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC, 0o600), "wb") as file:
            file.write(text.encode(errors="replace"))
        posix.replace(draft, path)
    except OSError:
        remove(draft)
        remove(path)


def remove(path: str) -> None:
    try:  # noqa: SIM105
        posix.unlink(path)
    except OSError:
        pass
