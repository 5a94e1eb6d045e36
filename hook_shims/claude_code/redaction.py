"""Take keys, tokens and passwords out of text. The shim and the daemon share this one list."""

from __future__ import annotations

import re

REDACTED = "[redacted]"

# Code, or a placeholder, where the secret would stand.
_NO_PLACEHOLDER = r"(?![$<\[{%])"
_WITHIN_COMMAND = r"(?:[^\n|]|(?<=\\)\n|(?<=\\\r)\n)"
_ARGUMENT = r"(?:(?<=')[^'\n]{1,100}(?=')|(?<=\")[^\"\n]{1,100}(?=\")|[^\s\"'`]+)"
_PASSWORD = r"(?i:password|passwd|passphrase)"
# What prose and code say about a password.
_NO_REMARK = (
    r"(?!(?i:(?:sha|md|aes|argon|base|utf|pbkdf)-?\d|\d{1,3}\+?-?(?:char|digit|bit|byte|word)"
    r"|(?:[a-z-]{2,20}(?:ed|ing|ly|ble|ory|tions?)|[a-z1]{0,20}password|optional|string|secretstr|boolean"
    r"|varchar|(?:in)?correct|(?:in)?valid|unknown|default|hidden|forgotten|bcrypt|bitwarden|keychain)\b))"
)

# Each pattern begins with a literal and has bounded look-ahead, so a scan is linear.
# What group 1 matches is kept; the rest of the match is the secret.
_SECRETS = [
    (hint, re.compile(pattern))
    for hint, pattern in [
        ("://", r"(://[^\s/:@]{0,200}:)(?!\d{1,5}[/?#])(?:[^\s/]{1,300}|[^\s@]{1,100})(?=@)"),
        ("://", r"(://)[A-Za-z0-9_-]{24,300}(?=@)"),
        (
            "=",
            r"(?i)([?&;](?!max)(?:[a-z0-9_-]{0,30}(?:token|secret|password|signature|credential|api[_-]?key)"
            r"|sig|pwd|passwd|pass)=)[^\s&#\"'<>)]+",
        ),
        # These two also name a field or a mode, as in "?key=title".
        (
            "=",
            r"([?&;](?i:key|auth)=)(?=[^\s&#\"'<>)]{0,40}\d|[A-Za-z]{16})[^\s&#\"'<>)]{6,}",
        ),
        ("key=", r"((?i:accountkey|sharedaccesskey)=)[A-Za-z0-9+/]{8,}={0,2}"),
        (
            "private key",
            r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)(?:(?:\s|\\[rn]){0,20}"
            r"(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[rn]){0,9}-----END)"
            r"|(?:Proc-Type|DEK-Info): \S+))+"
            r"(?:(?:\s|\\[rn]){1,9}(?=-----END))?",
        ),
        (
            "=",
            r"((?:PASSWORD|PASSWD|PASSPHRASE|_PASS|_PWD(?!=/)|SECRET|TOKEN(?!=[\"']?\d{1,7}(?![\w:-]))|API_KEY)"
            rf"(?:_KEY|_KEY_BASE)?=[\"']?){_NO_PLACEHOLDER}(?!(?i:true|false|none|null)\b)[^\s\"';]{{4,}}",
        ),
        *(
            # The search for the option ends at the command's next mention, so no text is read twice.
            (
                hint,
                rf"({command}\b(?:(?!{command}\b){_WITHIN_COMMAND}){{0,400}}?\s{option})"
                rf"{_NO_PLACEHOLDER}{_ARGUMENT}",
            )
            for hint, command, option in [
                ("mysql", "mysql[a-z]{0,8}", r"-p(?!\d{1,5}:\d|rint|ort\b)[\"']?"),
                ("mariadb", "mariadb", r"-p(?!\d{1,5}:\d|rint|ort\b)[\"']?"),
                ("curl", "curl", r"(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{0,100}:(?!//)"),
                ("docker login", "docker login", r"-p [\"']?"),
                ("redis-cli", "redis-cli", r"-a [\"']?"),
            ]
        ),
        ("sshpass", rf"(sshpass -p ?[\"']?){_NO_PLACEHOLDER}{_ARGUMENT}"),
        # A plain word is a password when it is all that follows the name.
        (
            "pass",
            rf"(?m)({_PASSWORD}[\"'*]{{0,2}} ?[:=]\** ?[\"'`]?){_NO_REMARK}"
            r"[A-Za-z0-9][A-Za-z0-9!@#$%^&+-]{5,80}"
            r"(?=[\"'`,;]|\.?[ \r]{0,9}$|\. | for | \w{1,20}[:=])",
        ),
        # In a sentence it takes quotation marks, or both a letter and a digit.
        (
            "pass",
            rf"({_PASSWORD}(?: (?:for|of|to|on)(?: \S{{1,40}}){{1,3}}?)? (?:is|was)(?: now)?:? [\"'`]?)"
            rf"{_NO_REMARK}(?=[A-Za-z0-9])"
            r"(?:(?<=[\"'])|(?=\S{0,40}\d)(?=\S{0,40}[A-Za-z]))[^\s\"'`]{5,}[^\s\"'`.,;)]",
        ),
        ("sk-", r"()\bsk-(?=[A-Za-z_-]{0,80}\d|ant-|proj-)[A-Za-z0-9_-]{20,}"),
        ("k_", r"()\b[sr]k_(?:live|test)_[A-Za-z0-9]{10,}"),
        ("_", r"()\b(?:gh[pousr]|npm|hf|whsec)_[A-Za-z0-9]{20,}"),
        ("_", r"()\b(?:github_pat_[A-Za-z0-9_]{20,}|hippo_[0-9a-f]{48})"),
        ("-", r"()\b(?:glpat-|xox[abeprs]-|xapp-\d-|pypi-AgE)[A-Za-z0-9_-]{10,}"),
        ("ia", r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
        ("aiza", r"()\bAIza[A-Za-z0-9_-]{30,}"),
        ("eyj", r"()(?<![A-Za-z0-9_-])eyJ[A-Za-z0-9_-]{8,}\.eyJ[A-Za-z0-9_-]{8,}\.?[A-Za-z0-9_-]*"),
        ("hooks.slack.com", r"(hooks\.slack\.com/services/)[A-Za-z0-9/]+"),
        ("bearer ", r"((?i:bearer) )(?=[A-Za-z._~+/-]{0,80}\d)[A-Za-z0-9._~+/=-]{16,}"),
        ("authorization: basic ", r"((?i:authorization: basic) )[A-Za-z0-9+/=]{8,}"),
        *(
            # A value is a secret when it has a digit, or is long, and is not code or a placeholder.
            (
                hint,
                rf"((?i:{name})(?:[\"'*]{{0,2}} ?[:=]\**|(?<=--password)) ?[\"'`]?)(?![$<\[{{%])"
                rf"{unless}(?=[^\s\"',;(]{{0,19}}\d|[A-Za-z/+]{{20}})(?![\w.]{{1,80}}[(\[])[^\s\"',;]{{8,}}",
            )
            for hint, name, unless in [
                ("pass", "password|passwd|passphrase", ""),
                ("secret", "secret", ""),
                # Design and parser tokens are words joined up, as in "color-primary-500".
                (
                    "token",
                    "token",
                    r"(?!-{0,2}[a-z]{2,15}(?:[-./](?:[a-z]{1,15}|\d{1,4})){1,6}(?![\w-]|[./]\w))",
                ),
                ("key", "(?:api|access|secret|private)[_ -]?key", ""),
            ]
        ),
    ]
]


def redact(text: str) -> str:
    lowered = text.lower()
    for hint, pattern in _SECRETS:
        if hint in lowered:
            text = pattern.sub(rf"\1{REDACTED}", text)
    return text
