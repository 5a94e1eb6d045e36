"""Take keys, tokens and passwords out of text. The shim and the daemon share this one list."""

from __future__ import annotations

import re

REDACTED = "[redacted]"

# Each pattern begins with a literal and has bounded look-ahead, so a scan is linear.
# What group 1 matches is kept; the rest of the match is the secret.
_SECRETS = [
    (hint, re.compile(pattern))
    for hint, pattern in [
        ("://", r"(://[^\s/:@]{0,200}:)(?!\d{1,5}[/?#])(?:[^\s/]{1,300}|[^\s@]{1,100})(?=@)"),
        ("://", r"(://)[A-Za-z0-9_-]{24,300}(?=@)"),
        (
            "=",
            r"(?i)([?&;](?:[a-z0-9_-]{0,30}(?:token|secret|password|signature|credential|api[_-]?key)"
            r"|key|sig|pwd|passwd|pass|auth)=)[^\s&#\"'<>)]+",
        ),
        (
            "private key",
            r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY-----)(?:(?:\s|\\[rn]){0,20}"
            r"(?:[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=(?:\s|\\[rn]){0,9}-----END)"
            r"|(?:Proc-Type|DEK-Info): \S+))+"
            r"(?:(?:\s|\\[rn]){1,9}(?=-----END))?",
        ),
        (
            "=",
            r"((?:PASSWORD|PASSWD|_PASS|SECRET|TOKEN|API_KEY)(?:_KEY|_KEY_BASE)?=[\"']?)"
            r"(?![$<\[{%])[^\s\"';]{4,}",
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
                r"(?=[^\s\"',;(]{0,19}\d|[A-Za-z/+]{20})(?![\w.]{1,80}[(\[])[^\s\"',;]{8,}",
            )
            for hint, name in [
                ("pass", "password|passwd|passphrase"),
                ("secret", "secret"),
                ("token", "token"),
                ("key", "(?:api|access|secret|private)[_ -]?key"),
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
