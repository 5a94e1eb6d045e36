"""Words that could be a secret by their look alone. Losing a harmless one is the lesser evil."""

from __future__ import annotations

import re

from . import secret_values as values

_PERSONAL_NUMBER = re.compile(
    r"(?<![\w./-])(?:\d{4}(?:[ .-]\d{4,6}){2,3}(?:[ -]\d{1,3})?|\d{9,}|\d{3}-\d\d-\d{4}"  # A card.
    r"|[A-Z]{2}\d\d(?: [A-Z0-9]{4}){3,7}(?: \d{1,3})?)(?![\w/-]|\.\w)"  # An IBAN.
)
_CODE_NUMBER = re.compile(
    r"(?i)(\b(?:pin|cvv|cvc|otp|passcode|(?:2fa|mfa|door|backup|recovery|security|verification) code)\b"
    r"[^\d\n.]{1,20})\d{3,8}\b(?!\.\d)"
)
_WORD = re.compile(r"[^\s\"'`“”‘’()\[\]{}<>,;|]{6,}")
_NAME_BEFORE = re.compile(r"^(?:.*=|\w+:(?=\w))")
_RUN = re.compile(r"[A-Za-z0-9+]{8,}")
_UUID = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SPEAKS_OF_ACCESS = re.compile(
    r"(?i)passw|passphrase|\bpwd?\b|credential|\bcreds\b|secret|\b(?:log|sign)(?:g?ed|g?ing)?[ -]?in"
)
NEARBY = 80
# With no spaces around the slash, only these tell a login from a path.
_USUAL_ACCOUNT = r"admin(?:istrator)?|root|postgres|guest|sa|demo"
_ANNOUNCED_ACCOUNT = (
    r"(?:(?:log|sign)[ -]?in|creds|credentials)(?: is| are| as| with|:)? (?!localhost:)[\w.@-]{2,40}"
)
# Just after access is spoken of, a plain word in one of these places may be the password.
_PLACE_OF_A_PASSWORD = re.compile(
    r"(\b[\w.@-]{2,40} / |\b(?:one|it) (?:is|was|to) [`\"']|\bit's [`\"']"
    rf"|(?<![\w./-])(?i:{_USUAL_ACCOUNT}|{_ANNOUNCED_ACCOUNT})[/:](?![\w-]{{0,60}}(?:/|\.\w)))"
    r"[^\s`\"'\[]{3,60}[^\s`\"'.,;)]"
)
# As people make passwords: "S3cr3t!pass", "Summer2024".
_SYMBOL_AMONG_LETTERS = re.compile(r"[A-Za-z0-9][!@#$%^&*?]+[A-Za-z0-9]|\d[!@#$^&*]+$|^[!#^&*]+\w*\d")
_WORD_AND_NUMBER = re.compile(
    r"[A-Z][a-z]{3,}\d{3,}|[A-Za-z]{4,}(?:123\d*|(?:19|20)\d\d)|[a-z]{6,}\d\d+|hunter2"
)
# An address, a package's version, an issue, a line of a file, or a setting.
_TECHNICAL = re.compile(r".*://|[\w.+-]+@[\w-]+\.[\w.:/-]+$|@?[\w./-]+@[v^~]?\d[\d.x]*$|[\w./-]+#L?\d+$")
_VERSIONED = re.compile(
    r"(?i)(?:python|postgres|ubuntu|oauth|argon|float|pbkdf|[a-z]{1,4})\d{1,5}(?:id)?|\d+[a-z]{1,4}"
)


def without_possible_secrets(text: str, stand_in: str) -> str:
    speaks_of_access = _SPEAKS_OF_ACCESS.search(text) is not None

    def judged(found: re.Match[str]) -> str:
        word = found[0].strip("*_").rstrip(".:?")
        value = _NAME_BEFORE.sub("", word) or word
        if _looks_like_a_password(value[:200], speaks_of_access):
            return found[0].replace(value, stand_in)
        return _RUN.sub(lambda run: stand_in if _is_random(run[0][:200]) else run[0], found[0])

    def placed(found: re.Match[str]) -> str:
        before = found.string[max(found.start() - NEARBY, 0) : found.end(1)].rpartition("\n")[2]
        return found[1] + stand_in if _SPEAKS_OF_ACCESS.search(before) else found[0]

    text = _PERSONAL_NUMBER.sub(stand_in, _UUID.sub(stand_in, text))
    text = _CODE_NUMBER.sub(lambda found: found[1] + stand_in, text)
    if speaks_of_access:
        text = _PLACE_OF_A_PASSWORD.sub(placed, text)
    return _WORD.sub(judged, text)


def _looks_like_a_password(word: str, speaks_of_access: bool) -> bool:
    bare = word.rstrip("!")
    if len(word) < 6 or not re.search("[A-Za-z]", word) or _TECHNICAL.match(word):
        return False
    if _SYMBOL_AMONG_LETTERS.search(word):
        return True
    if _VERSIONED.fullmatch(bare) and not re.search(r"123|(?:19|20)\d\d", bare):
        return False
    has_digit = any(map(str.isdigit, bare))
    return bool(_WORD_AND_NUMBER.fullmatch(word)) or (speaks_of_access and has_digit and bare.isalnum())


def _is_random(run: str) -> bool:
    if run.isalpha():
        # Letters alone are a name, unless their case changes as no name's does.
        return len(re.findall("[a-z][A-Z]", run)) >= max(3, len(run) // 4) and values.is_noise(run)
    return not run.isdigit() and not _VERSIONED.fullmatch(run) and values.is_noise(run)
