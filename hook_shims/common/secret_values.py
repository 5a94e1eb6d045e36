"""Judge whether what follows a name such as `password` is a secret, or only speaks of one."""

from __future__ import annotations

import re

# How much a name says: any value may be one; one that is not a mere name is; only noise is.
PASSWORD, SECRET, TOKEN, KEY = "password", "secret", "token", "key"
# How the value is given: as a program reads it; after `name:` or `name =`; in a sentence; next to the name.
LITERAL, LABELLED, SAID, BESIDE = "literal", "labelled", "said", "beside"

# What manuals write in a secret's place.
NAMES = ("password", "pass", "passwd", "pwd", "secret", "token")

_RUNS = re.compile(r"[A-Za-z0-9]+")
_PIECES = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_NUMBERS = re.compile(r"\d+")
_SPEAKABLE = re.compile(r"(?i)(?!.*?(?:[^aeiouy]{5}|q[^ul]))(?=.*?[aeiouy])[a-z]{3,}")
_QUALIFIED_KEY = re.compile(
    r"(?:api|access|secret|private|priv|sign(?:ing)?|encryption|master|licen[cs]e|auth|account|app|client"
    r"|consumer|subscription|admin|service|role|shared|hmac|recovery|product|activation"
    r"|azure_storage)$"
)
_PLAIN_KEY = re.compile(
    r"(?:public|pub|publishable|site|primary|foreign|sort|partition|cache|idempotency|object|row|hash|range"
    r"|host|gpg|pgp|recv|signing|kms|s3|routing|dedupe?|lookup|index|unique|issue|project|storage|redis|hot)$"
)
_PLAIN_TOKEN = re.compile(
    r"(?:page|next|continuation|pagination|cursor|sync|cancel(?:lation)?|design|colou?r|max|[eb]os|pad|unk"
    r"|sep|cls|mask|stop|start|end|key|idempotency|unexpected)$"
)
_REFERENCE = re.compile(
    r"\$[({]|\$\$?(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d)(?:$|[:./\[-])|[#@]?\{|[<\[(]|%(?:[(\{]|\w$|\w+%$)"
    r"|![A-Za-z]+$|[=>|&*:-][\w-]{0,2}$|--?[a-z][a-z-]*(?:=|$)|(?:~|\.\.?)[/\\]|[A-Za-z]:\\|@[\w./-]+\.\w+$"
    r"|/[a-z.][a-z0-9._-]*(?:/|$)|/Users/|[a-z][a-z0-9+]*://|(?:arn|vault|env|file|ref|ssm|sha256):|ENC[(\[]"
    r"|[\w./-]+\.(?:pem|key|crt|pub|json|ya?ml|txt|env|p12|pfx|jks|gpg|enc|toml|md|py|js|ts|sh|html)$"
    r"|ssh-(?:rsa|ed25519)|pk_(?:live|test)_|0x[0-9a-fA-F]{40}$|\d{4}-\d\d-\d\d|v?\d+\.\d+[\d.]*$"
)
_MASK = re.compile(r"(?i)\*{3}|x{5}|^x+$|\.\.\.|…|•|^0+$|\[redacted\]")
_PLACEHOLDER = re.compile(
    r"(?i)(?:^|[^a-z])(?:your|(?:change|replace)[_ -]?(?:me|this|it|with)|insert|example|sample|dummy|fake"
    r"|placeholder|redacted|todo|tbd|fixme|xxx+)|[_ -]here$"
)
_NOT_A_VALUE = re.compile(
    r"(?i)true|false|yes|no|on|off|none|null|nil|undefined|empty|unset|blank|n/a|str|string|text|bytes|bool"
    r"|boolean|int|any|secretstr|(?:var)?char|required|optional|hidden|default|prompt|ask|include|omit"
    r"|same-origin|inherit|read|write|bearer|basic|(?:en|dis)abled|(?:new|current|old|my|user)?[_-]?"
    r"(?:pass(?:word|phrase)?|pwd?|secret|token|(?:api[_-]?)?key):?|[a-z1]*password"
    r"|(?:scram-|hmac-)?(?:sha|md|aes|argon|base|utf|pbkdf|rsa|oauth|fido|[her]s|ed)-?\d{1,5}(?:id?"
    r"|(?:-\w+)*)|[bs]crypt|\d{1,3}\+?-?(?:char|digit|bit|byte|word|day|month|hour|min)[\w-]*|2fa"
)
_REMARK = re.compile(
    r"(?i)[a-z-]{2,20}(?:ed|ing|ly|ble|ory|tions?|less|ual|atic|ive)|(?:in)?correct|(?:in)?valid|unknown"
    r"|forgotten|bitwarden|keychain|lastpass|keepass\w*|broken|secure|strong|random|private|public|unique"
    r"|(?:out-of|up-to|(?:in|on)-(?:the|my|our|a))-[a-z-]+"
)
_MESSAGE = re.compile(
    r"(?i)\b(?:pass(?:word|phrase)s?|secret|token|key|must|should|please|enter|required|invalid|characters"
    r"|incorrect|wrong|cannot|least|see|ask|in|from|not|de)\b|[:?]\s*$|^[:,)+]|[|`]| -"
)
_CODE = re.compile(r"[A-Za-z_][\w.:>?-]*[(\[<]|[A-Za-z_]\w*(?:(?:[?!]?\.|::|->)[A-Za-z_]\w*)+!?$")
_VARIABLE = re.compile(r"[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+")
_IDENTIFIER = re.compile(r"_*[a-z]+(?:_[a-z0-9]+|[A-Z][a-z]+)+|[a-z]*pass(?:word|wd)\d|(?:[A-Z][a-z]+){2}")
_DESCRIPTIONS = """wrong right good fine okay weak long short simple easy hard same different gone lost
    stale safe unsafe insecure sensitive plain plaintext cleartext clear visible known given sent kept
    held here there above below inside outside elsewhere somewhere nowhere that this what mine yours ours
    theirs reset written shown taken public static dynamic fixed temporary permanent current present
    absent global local common ready back again correct important enough bogus garbage numeric
    alphanumeric lowercase uppercase case-sensitive vault something nothing anything everything where which
    when neither the not too very only also still always never already just now often even all both
    set read used put made left hid why how from with without over under via like than then much more
    less pretty quite super way rather about into off out case bad old new value input hash field
    auth login policy policies manager rules strength length expiry recovery change changes resets prompt
    form page screen flow email link check checks file hint history storage store security issue problem bug
    error slow tricky expires sucks works fails matters""".split()  # noqa: SIM905
_ACTS_ON = ("reset", "forgot", "forgotten", "change", "confirm", "enter", "invalid", "wrong", "about", "re")


def kind_of(before: str, word: str) -> str | None:
    """What a name promises. `word` is its keyword, and `before` the text up to that."""
    joined = before[-1:].isalpha() and not (word[0].isupper() and not before[-1].isupper())
    qualifier = before.lower().rstrip("_-. ")[-13:]
    word = word.lower()
    if word == "key":
        if _QUALIFIED_KEY.search(qualifier) and not qualifier.endswith("user.signing"):
            return SECRET
        return None if joined or _PLAIN_KEY.search(qualifier) else KEY
    if word == "token":
        if _PLAIN_TOKEN.search(qualifier):
            return None
        return SECRET if qualifier.endswith(("access", "auth", "api", "refresh", "bot", "bearer")) else TOKEN
    if word == "secret":
        return SECRET
    if word in ("password", "passwd", "passphrase", "passcode"):
        return None if before.endswith(("1", "/", "show", "hide")) else PASSWORD
    if joined and not qualifier.endswith(("db", "ssh", "store", "key", "require", "master", "admin", "root")):
        return None
    if word in ("pass", "pwd", "pw", "psk", "pin"):
        return None if qualifier.endswith(("proxy", "cgi", "render", "first", "second")) else PASSWORD
    return KEY


def is_noise(value: str) -> bool:
    """Made by a machine, unlike words joined up, such as `ERC20Permit` or `color-primary-500`."""
    runs = _RUNS.findall(value)[:8]
    noise = sum(len(run) for run in runs if len(run) >= 4 and _is_noisy(run))
    return noise >= 6 and noise >= 0.4 * sum(map(len, runs))


def is_long_noise(value: str) -> bool:
    """A stricter test, for a value that no name introduces. Even a terse identifier has longer pieces."""
    runs = (run for run in _RUNS.findall(value) if len(run) >= 20 and not run.isalpha())
    return any(_is_noisy(run) and len(run) <= 4 * len(_PIECES.findall(run)) for run in runs)


def _is_noisy(run: str) -> bool:
    pieces = _PIECES.findall(run)
    if len(run) < 8:
        return len(pieces) >= 3
    spoken = [len(piece) for piece in pieces if _SPEAKABLE.fullmatch(piece)]
    if len(_NUMBERS.findall(run)) >= 3 or (len(pieces) >= 6 and len(run) < 3 * len(pieces)):
        return True
    if len(run) >= 16 and 0.27 < sum(map(str.isupper, run)) / len(run) < 0.75 and len(pieces) >= 6:
        return True
    return sum(spoken) < 0.55 * len(run)


def is_stand_in(value: str) -> bool:
    """A variable, a path, a mask or a placeholder, where the secret would be."""
    is_placeholder = _PLACEHOLDER.search(value) and not is_noise(value)
    return bool(is_placeholder or _REFERENCE.match(value) or _MASK.search(value))


def is_secret(kind: str, how: str, value: str, *, quoted: bool, is_last: bool, before: str = "") -> bool:
    """`is_last` says that no further words follow the value, and `before` is the word before its name."""
    noisy = is_noise(value)
    if kind in (KEY, TOKEN) and not noisy:
        return False
    shortest = 3 if (kind, how) == (PASSWORD, SAID) and value.isalpha() else 4
    if len(value) < shortest or is_stand_in(value) or _NOT_A_VALUE.fullmatch(value):
        return False
    if " " in value:
        is_phrase = kind in (PASSWORD, SECRET) and how != BESIDE and not _MESSAGE.search(value)
        return is_phrase or (kind != KEY and noisy and is_noise(value.split()[-1]))
    is_name = _VARIABLE.fullmatch(value) or (not quoted and _CODE.match(value))
    if is_name and not (noisy and len(_NUMBERS.findall(value)) > 1):
        return False
    has_letters = any(map(str.isalpha, value))
    if kind == KEY or (kind != PASSWORD and how == BESIDE):
        return noisy and has_letters and len(value) >= 16
    if kind == TOKEN:
        return noisy and len(value) >= (8 if has_letters else 16)
    if how == LITERAL or (quoted and how != BESIDE):
        return kind == PASSWORD or len(value) >= (6 if has_letters else 8)
    is_mixed = has_letters and re.search(r"\d|[!@#$%^&*+]", value.lstrip("*&")) is not None
    if kind == SECRET:
        return len(value) >= 8 and (noisy or (is_mixed and not re.fullmatch(r"[a-z]+(?:[-_./]\w+)+", value)))
    if _IDENTIFIER.fullmatch(value) and not noisy and not (is_mixed and how == SAID):
        return False
    if before in _ACTS_ON and re.fullmatch(r"[A-Z]{2,8}-\d+", value):
        return False  # A ticket.
    if is_mixed or (noisy and has_letters):
        return len(value) >= 6
    return is_last and how != BESIDE and before not in _ACTS_ON and not _only_describes(value)


def is_passphrase(words: list[str], fewest: int) -> bool:
    # The best-known passphrase opens with "correct".
    return len(words) >= fewest and not any(_only_describes(word) for word in words if word != "correct")


def _only_describes(word: str) -> bool:
    """As in "the password is wrong", or "is stored"."""
    return word.lower() in _DESCRIPTIONS or bool(_REMARK.fullmatch(word) or _NOT_A_VALUE.fullmatch(word))
