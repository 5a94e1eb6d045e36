"""The hook shim for Claude Code. What every hook needs is here, as each further module costs time."""

import posix

from ..common import PAUSES, read, setting

CANNOT_RUN = "Hippo cannot run, so nothing is being remembered ({}). Install Hippo again."


def main(arguments: "list[str]") -> None:
    if "--deliver" in arguments:
        from .outage import deliver_in_background

        return deliver_in_background(arguments[0])
    body = b"".join(iter(lambda: posix.read(0, 1 << 20), b""))
    if setting("HIPPO_OFF").lower() not in ("", "0", "false", "no"):
        return None
    home = setting("HIPPO_HOME") or "".join(arguments[:1])
    home = home or f"{setting('XDG_DATA_HOME') or '~/.local/share'}/hippo"
    home = setting("HOME") + home[1:] if home.startswith("~/") else home
    pauses = read(f"{home}/{PAUSES}")
    if pauses and _is_bash_call(body) and not near_pauses(pauses, body.partition(b'"tool_input"')[2]):
        return None
    try:
        from .relay import relay
    except Exception as error:
        return tell(body, CANNOT_RUN.format(type(error).__name__))
    return relay(home, body, pauses)


def tell(body: bytes, plain_words: str) -> None:
    """With no import, at the hooks whose messages are shown."""
    shown = (
        b'"hook_event_name":"%b"' % it
        for it in (b"SessionStart", b"UserPromptSubmit", b"Stop", b"SubagentStop")
    )
    if any(map(body.replace(b" ", b"").__contains__, shown)):
        posix.write(1, b'{"systemMessage": "%b"}' % plain_words.encode())


def near_pauses(pauses: str, command: bytes) -> "list[list[str]]":
    """Each `before` whose words are all there, with its projects. Most Bash calls end here, unparsed."""
    near = []
    for line in pauses.split("\n")[1:]:
        words, _, rest = line.partition("\t")
        if rest and all(map(command.__contains__, words.encode().split())):
            near.append(rest.split("\t"))
    return near


def _is_bash_call(body: bytes) -> bool:
    head = body.partition(b'"tool_input"')[0].replace(b" ", b"")
    return b'"hook_event_name":"PreToolUse"' in head and b'"tool_name":"Bash"' in head
