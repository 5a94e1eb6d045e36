"""Take keys, tokens and passwords out of text. The shim and the daemon share this one module.

A secret is known by its own shape, by its place in a URL or a command, or by a name near it.
Every search begins at a literal and looks a bounded way ahead, so a scan is linear.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache, partial

from . import secret_values as values
from .secret_values import BESIDE, LABELLED, LITERAL, PASSWORD, SAID, SECRET, TOKEN
from .secrets_nearby import random_words, table_cells

REDACTED = "[redacted]"

_WITHIN_COMMAND = r"(?:[^\n|;&]|(?<=\\)\n|(?<=\\\r)\n)"
_ARGUMENT = r"(?:(?<=')[^'\n]{1,100}(?=')|(?<=\")[^\"\n]{1,100}(?=\")|[^\s\"'`]+)"
_NO_PORT = r"(?!\d{1,5}:\d|rint|ort\b|assword\b)"
_BREAK = r"(?:\s|\\[rn])"
_START = r"()(?<![A-Za-z0-9_-])"

# A row is hints, one of which the lower-cased text must hold, and a pattern. Group 1 stays; the rest goes.
_CERTAIN = [
    (
        "private key",
        rf"(-----BEGIN [A-Z0-9 ]{{0,30}}PRIVATE KEY(?: BLOCK)?-----)(?:{_BREAK}{{0,20}}"
        rf"(?:[A-Za-z0-9+/=]{{16,}}"
        rf"|[A-Za-z0-9+/=]{{1,15}}(?=(?:{_BREAK}{{1,9}}=\S{{4}})?{_BREAK}{{0,20}}-----END)"
        r"|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{1,100}))+"
        rf"(?:{_BREAK}{{1,20}}(?=-----END))?",
    ),
    ("private-lines", r"(Private-Lines: \d{1,3}\s{1,2})[A-Za-z0-9+/=]{16,}(?:\s{1,2}[A-Za-z0-9+/=]{16,})*"),
    ("hippo_", rf"{_START}hippo_[0-9a-f]{{48}}"),
    ("ia", r"()\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("eyj", rf"{_START}eyJ[A-Za-z0-9_-]{{8,}}\.eyJ[A-Za-z0-9_-]{{8,}}\.?[A-Za-z0-9_-]*"),
    (
        "authorization",
        r"((?i:authorization[\"']?[:=] ?[\"']?basic) )(?=[a-z]{0,20}[A-Z0-9])[A-Za-z0-9+/=]{8,}",
    ),
]
# These go only if they are noise: `sk-1234-fix-the-login-bug` is a branch.
_PREFIXES = r"""
    sk- sk_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- glrt- gldt- xox[abeprs]-
    xapp-\d- npm_ hf_ pypi-Ag AIza ya29\. GOCSPX- 1//0 dop_v1_ doo_v1_ shp(?:at|ca|pa|ss)_ sq0(?:atp|csp)-
    hv[sbr]\. gsk_ xai- pplx- r8_ dapi dckr_pat_ lin_api_ ntn_ secret_ sbp_ sb_secret_ glsa_ glc_ PMAK-
    ATATT NRAK- tskey- sntry[su]_ pscale_(?:pw|tkn)_ dp\.(?:st|pt|sa|ct)\. pul- rubygems_ xkeysib- nfp_
    figd_ lsv2_ tvly- nvapi- pcsk_ fm2_ HRKU- AGE-SECRET-KEY-1 LS0tLS1CRUdJTiB(?=[SPFQ])
""".split()  # noqa: SIM905
_PREFIX_HINTS = "|".join(re.split(r"[\[(]|\\d", prefix)[0].replace("\\", "").lower() for prefix in _PREFIXES)
_IF_NOISE = [
    (_PREFIX_HINTS, rf"{_START}(?:{'|'.join(_PREFIXES)})[A-Za-z0-9_+=-]{{10,}}(?:\.[A-Za-z0-9_-]{{16,}})*"),
    ("sg.", rf"{_START}SG\.[\w-]{{16,40}}\.[\w-]{{16,}}"),
    ("key-", rf"{_START}key-[0-9a-z]{{32}}\b"),
    ("sk", rf"{_START}SK[0-9a-f]{{32}}\b"),
    ("-us", rf"{_START}[0-9a-f]{{32}}-us\d\d?\b"),
    ("q~", rf"{_START}[\w~.-]{{3}}\dQ~[\w~.-]{{30,}}"),
    (".atlasv1.", rf"{_START}\w{{14}}\.atlasv1\.[\w=-]{{40,}}"),
    (":aa", r"()(?<!\d)\d{8,10}:AA[\w-]{30,}"),
    (".", r"()[MNO](?<![\w-].)[\w-]{23,27}\.[\w-]{6}\.[\w-]{27,}"),
    ("hooks.slack.com", r"(hooks\.slack\.com/(?:services|workflows|triggers)/)[A-Za-z0-9/]+"),
    ("/webhook", r"((?:discord(?:app)?\.com/api/webhooks|\.office\.com/webhook\w{0,2})/)[\w@/-]+"),
    ("://", r"(://)[A-Za-z0-9_-]{24,300}(?=(?::(?:x-oauth-basic)?)?@)"),
    ("bearer", r"((?i:bearer)[ \t]{1,4})[A-Za-z0-9._~+/|=-]{11,}[A-Za-z0-9_=-]"),
    (
        "authorization",
        r"((?i:authorization)[\"']?\]? ?(?::|=>?) ?[\"']?(?:[A-Za-z-]{3,20} )?)[\w.~+/:=-]{12,}",
    ),
    ("sig", r"([?&;](?i:sig|[a-z-]{0,10}signature)=)[^\s&#\"'<>)]+"),
    ("sess", r"((?i:session(?:id)?|sessid)=)[\w%.+/=:-]{16,}"),
    (
        "_key|token|secret|password",
        r"((?:PASSWORD|SECRET|TOKEN|(?:API|SECRET|ACCESS|PRIVATE)_KEY)"
        r"(?:(?:S|(?:_(?!(?:ID|SHA|HASH|NAME|ARN|KID|ADDRESS|VERSION|FINGERPRINT)\b)[A-Z0-9]{1,12}){1,3})"
        r"[\"']? ?[=:] ?[\"']?|[\"'\])]{0,2} (?:\|\||\?\?|or) [\"']))"
        r"(?=[^\s\"'`]{0,40}[A-Za-z])(?![\w.]{1,60}[(\[])[^\s\"'`]{8,200}",
    ),
    ("re_", rf"{_START}re_[A-Za-z0-9]{{8}}_[A-Za-z0-9]{{24}}\b"),
    ("login ", r"((?:wandb|vault|cargo) login )[\w.-]{20,200}"),
    ("sid=", r"(\bsid=)[\w%.+/=:-]{16,}"),
    ("curl", r"(\s-u [\"']?)[\w-]{16,200}(?=:[\s\"'])"),
]
# These go unless they are a variable or a placeholder.
_OPTIONS = [
    ("mysql[a-z]{0,8}", rf"-p{_NO_PORT}"),
    ("mariadb", rf"-p{_NO_PORT}"),
    ("curl", r"(?:-[a-zA-Z]{0,4}u ?|--(?:proxy-)?user[ =])[\"']?[^\s:\"']{0,100}:(?!//)"),
    ("http", r"(?:-a|--auth)[ =][\"']?[^\s:\"']{1,100}:(?!//)"),
    ("login(?<=[a-z] login)", rf"-p {_NO_PORT}(?!\d{{1,5}}\b)"),
    ("mongo[a-z]{0,8}", rf"-p {_NO_PORT}(?!\d{{1,5}}\b|\S{{0,40}}/)"),
    ("redis-cli", "(?:-a|AUTH) "),
    ("sqlcmd", "-P ?"),
    ("mosquitto_[ps]ub", "-P "),
    ("ipmitool", "-P "),
    ("zip", "-P "),
    ("7z", "-p"),
    ("ldap[a-z]{3,8}", "-w "),
    ("smbclient", r"-U ?[\"']?[^\s%]{1,60}%"),
    ("openssl", "(?:-k |-pass(?:in|out|word)? [\"']?pass:)"),
    ("ssh-keygen", "-[NP] "),
    ("htpasswd", r"-[a-zA-Z]{0,4}b[a-zA-Z]{0,4} (?:\S{0,60}[./]\S{0,60} )?[\w-]{1,40} "),
    ("secret set", "(?:-b|--body|--value)[ =]"),
    ("rabbitmqctl", r"(?:add_user|change_password) \S{1,60} "),
]
_IF_GIVEN = [
    ("://", r"(://[^\s/:@]{0,200}:)(?!\d{1,5}[/?#])(?:[^\s/]{1,300}|[^\s@]{1,100})(?=@)"),
    (
        "token=|secret=|key=",
        r"([?&](?i:(?:(?:access|auth|api|private|refresh|id)_?)?token|(?:client_)?secret"
        r"|api_?key)=)[^\s&#\"'`<>)]+",
    ),
    ("@tcp(", r"(\w:)[^\s:]{1,100}(?=@tcp\()"),
    ("jdbc:oracle", r"(jdbc:oracle:\w{1,9}:\w{1,40}/)[^\s@]{1,100}(?=@)"),
    ("sqlplus", r"(sqlplus \w{1,40}/)[^\s@]{1,100}"),
    (":5432:", r"(:5432:[\w*-]{1,60}:[\w.*-]{1,60}:)\S+"),
    ("sshpass", rf"(sshpass -p ?[\"']?){_ARGUMENT}"),
    ("identified", rf"((?i:identified (?:with \w{{1,40}} )?by )[\"']){_ARGUMENT}"),
    (
        "auth|login|credential",
        r"((?i:auth(?: ?= ?|enticate)?|login|credentials?)\( ?[\"'][^\s\"']{1,60}[\"'], ?[\"'])" + _ARGUMENT,
    ),
    ("getconnection(", rf"(getConnection\([^\s,]{{1,200}}, ?[^\s,]{{1,60}}, ?\"){_ARGUMENT}"),
    (
        "variable ",
        r"(variable \"\w{0,40}(?:password|secret|token|api_key)\" \{[^{}]{0,300}?\sdefault {1,20}= \")"
        + _ARGUMENT,
    ),
    ("-securestring", rf"((?i:ConvertTo-SecureString (?:-String )?)[\"']){_ARGUMENT}"),
    ("chpasswd", r"(echo [\"']?[\w-]{1,40}:)[^\s\"']{1,100}(?=[\"']? ?\| ?(?:sudo )?chpasswd)"),
    (
        "echo",
        r"(echo (?:-n )?[\"']?)[^\s\"']{1,200}"
        r"(?=[\"']? ?\|[^\n|]{0,120}?(?:sudo -S|--password-stdin|--with-token))",
    ),
    *(
        # The search for the option ends at the command's next mention, so no text is read twice.
        (
            re.split(r"[\[(]", command)[0],
            rf"({command}\b(?:(?!{command}\b){_WITHIN_COMMAND}){{0,400}}?\s{option}[\"']?){_ARGUMENT}",
        )
        for command, option in _OPTIONS
    ),
    (
        " phrase|mnemonic",
        r"((?i:seed phrase|recovery phrase|mnemonic)[\"']?(?: is:?| ?[:=]) ?[\"']?)"
        r"(?:[a-z]{3,8} ){11,23}[a-z]{3,8}",
    ),
    (
        "app password",
        r"((?i:app password)[^\n:]{0,40}?(?::| is) )(?:[a-z]{4} ){3}[a-z]{4}\b(?! [a-z])",
    ),
    (
        "login|log in|sign in|cred",
        r"((?i:log ?in|sign in|creds|credentials)(?: \S{1,30}){0,4}?(?::| is| are| with| as) "
        r"[\w.@-]{2,40}(?: / |[/:]| and ))"
        r"(?=[^\s/]{0,40}\d)(?=[^\s/]{0,40}[A-Za-z])[^\s/]{5,60}[^\s/.,;)](?![^\s.,;)])",
    ),
]

_KEYWORD = (
    r"(?P<word>pass(?:word|wd|phrase|code)?|pwd?|psk|pin|secret|token|key"
    r"|auth|credentials?|creds|salt|pepper|pat)"
    r"(?:[_.-]?(?:base(?:64)?|b64|hex|value|data|string|prod(?:uction)?|staging|dev|test|live|old|new"
    r"|\d{1,2}))?(?![a-z0-9_])"
)
_KEYWORD_HINTS = "pass pw psk pin secret token key auth cred salt pepper pat totp".split()  # noqa: SIM905
_FENCE = r"(?:```\w{0,9}\r?\n)?"
_OF_WHAT = (
    r"(?:(?: (?:we|i|they) use)? (?:for|of|to|on|in|at|from)(?: [^\s:=]{1,40}){1,4}?| \([^()\n]{1,40}\))"
)
_NAMED = re.compile(
    rf"(?=[packst]){_KEYWORD}(?:"
    # A closing quotation mark or bracket, a type, and the sign. Or XML, a call, or a pair of name and value.
    r"(?:\\?[\"'`*\]]){0,3}(?::? (?:&?str|string|secretstr)(?= =))?"
    r"(?P<sign>[ \t]{0,40}(?:[:?]?=>?(?!=)|:(?!:)|<-|->|：))\**[ \t]{0,40}"
    rf"(?P<below>(?:[|>]-?)?\r?\n{_FENCE}[ \t]{{0,40}})?"
    r"|(?P<markup>>(?=[^<\n]{1,200}</)|\((?=[\"'])|[\"'], ?(?=[\"'])|[\"']?,?\s{1,40}[\"']?value[\"']?[:=] ?)"
    rf"|(?P<said>{_OF_WHAT}?(?: (?:is|was)(?: now| still| just| (?:re)?set to| changed to)?:?"
    r"| to| [-–—]|'s|:))"
    rf"(?: |(?<=is:)\r?\n{_FENCE})"
    r"|(?P<beside>[ \t]{1,40}(?:\| )?))"
    r"(?=(?:[brN@](?=[\"']))?(?P<quote>\\?[\"'`“‘])?(?P<first>\S))",
    re.IGNORECASE,
)
_NAME_LAST = re.compile(
    r" (?:is|as) (?:the|my|our|your|a)(?: [\w-]{1,20}){0,2}? (password|passphrase|token|secret|key)\b"
)
_CLOSING = {"“": "”", "‘": "’"}
_BARE = re.compile(r"(?:(?!</|\\[nr\"])[^\s\"'`;]){1,120}")
_REST = re.compile(r"[^\s\"'`;&<\\]*")
_NEXT_FIELD = re.compile(r"[&,](?=[\w.-]{1,40}[=:])")
_IS_A_TALLY = re.compile(r"(?i)pass[:=] ?\d+[,;|]? {1,9}(?:fail|skip)")
_JOINS = r"(?:and|but|so|if|because|for|on|at|in|btw|now|though|which|until|by the way)\b"
_IS_LAST = re.compile(
    rf"(?i)[\"'`,;)}}]|\.?[ \t\r]{{0,9}}(?:\n|$|#|\|)|\. | (?:{_JOINS}|[-–—(])| \w{{1,20}}[:=]"
)
_PLAIN_WORDS = re.compile(rf"[A-Za-z]{{3,12}}(?: (?!{_JOINS})[a-z]{{3,12}}\b){{1,9}}")
_GIVES_A_LOGIN = re.compile(r"(?i)(?:\b(?:log|sign) ?in with|\b(?:user(?:name)?|as):? \S+(?:,| and| with)) $")
# A jotting such as "wifi password banana" has no verb, and ends with the secret.
_OPENS_A_JOTTING = re.compile(r"(?i)(?:\A|\bto self:? |\b(?:my|wi-?fi|router|guest|admin|root|db) )\Z")
_ENDS_A_JOTTING = re.compile(r"\w+\.?[ \t\r]*(?:\n|\Z)")
# "Changing the password is tricky" tells none.
_ONLY_SPEAKS_OF_ONE = re.compile(
    r"(?i)\b(?:a|(?:(?:chang|resett|hash|stor|typ|enter|rotat|updat)ing|(?:problem|issue) with) \w+) \Z"
)
_CHANGES_IT = re.compile(r"(?i)\b(?:re)?(?:set|chang|updat|switch|rotat)\w{0,4} (?:\S+ ){0,8}to $")
_WHOLE_NAME = re.compile(r"[\w.-]*")
LONGEST_QUOTED = 4000


def redact(text: str) -> str:
    lowered = text.lower()
    for rows, judge in ((_CERTAIN, _always), (_IF_NOISE, _if_noise), (_IF_GIVEN, _if_given)):
        for hints, pattern in rows:
            if any(map(lowered.__contains__, hints.split("|"))):
                text = re.sub(pattern, judge, text)
    if not any(map(lowered.__contains__, _KEYWORD_HINTS)):
        return text
    under_headings = partial(table_cells, kind_of_heading=_kind_of_field)
    for find in (_after_names, _before_names, random_words, under_headings):
        kept, done = [], 0
        for start, end in find(text):
            kept.append(text[done:start])
            done = end
        text = REDACTED.join([*kept, text[done:]])
    return text


def warily(text: str) -> str:
    """For what is kept unasked: it also loses any word that could be a secret by its look alone."""
    from .secret_words import without_possible_secrets

    return without_possible_secrets(redact(text), REDACTED)


def redact_field(name: str, value: str) -> str:
    """The value of a JSON field or a CSV column, whose name may say that it is a secret."""
    kind = _kind_of_field(name[-60:])
    if kind and values.is_secret(kind, LITERAL, value[:200], quoted=True, is_last=True):
        return REDACTED
    return redact(value)


@lru_cache(maxsize=1000)
def _kind_of_field(name: str) -> str | None:
    named = next((found for found in _NAMED.finditer(f"{name}=x") if found.end() == len(name) + 1), None)
    kind = values.kind_of(name[: named.start()], named["word"]) if named else None
    return None if kind == values.KEY else kind


def _always(found: re.Match[str]) -> str:
    return found[1] + REDACTED


def _if_noise(found: re.Match[str]) -> str:
    value = found[0][len(found[1]) :][:200]
    is_made = values.is_noise(value) or re.search("[A-Za-z0-9]{24}", value)
    return _always(found) if is_made and not values.is_stand_in(value) else found[0]


def _if_given(found: re.Match[str]) -> str:
    value = found[0][len(found[1]) :][:200]
    return found[0] if values.is_stand_in(value) or value.lower() in values.NAMES else _always(found)


def _after_names(text: str) -> Iterator[tuple[int, int]]:
    done = 0
    for named in _NAMED.finditer(text):
        span = _secret_after(named, text) if named.start() >= done else None
        if span:
            yield span
            done = span[1]


def _before_names(text: str) -> Iterator[tuple[int, int]]:
    """As in "use hunter2 as the password"."""
    done = 0
    for named in _NAME_LAST.finditer(text):
        word = (text[max(named.start() - 120, done) : named.start()].split() or [""])[-1]
        value, kind = word.strip("\"'`"), values.kind_of(named[0][: -len(named[1])], named[1])
        # "Banana is my password" tells one, as "my password is banana" does.
        is_told = named[0].startswith(" is my ") and bool(_IS_LAST.match(text, named.end()))
        if kind and values.is_secret(kind, SAID if is_told else BESIDE, value, quoted=False, is_last=is_told):
            start = text.rindex(value, done, named.start())
            yield start, start + len(value)
        done = named.end()


def _secret_after(named: re.Match[str], text: str) -> tuple[int, int] | None:
    before = text[max(named.start() - 60, 0) : named.start()]
    kind = values.kind_of(before, named["word"])
    # "Send the password to support" gives none, and "change the password to banana" does.
    is_sent = (named["said"] or "").endswith(" to") and not _CHANGES_IT.search(before + named[0])
    if not kind or is_sent:
        return None
    start, quote = named.start("first"), named["quote"]
    end = text.find(_CLOSING.get(quote, quote), start, start + LONGEST_QUOTED) if quote else -1
    quoted = end >= 0 and "\n" not in text[start:end]
    if not quoted:
        bare = _BARE.match(text, start)
        if not bare:
            return None
        end = start + len(_NEXT_FIELD.split(bare[0], 1)[0])
    value = text[start : min(end, start + 200)]
    name = _WHOLE_NAME.match(before[::-1])[0][::-1] + named["word"]  # type: ignore[index]
    lead = before[: len(before) + len(named["word"]) - len(name)]
    how, kind = _reading(named, kind, name, lead, quoted)
    if not quoted and not value.endswith(("_...", "-...")):
        value = value.rstrip(".,:)]}*?" if how != LITERAL else ".,)}")
        end = start + len(value)
    if (name.lower() == "pin" and not value.isdecimal()) or _IS_A_TALLY.match(text, named.start()):
        return None
    if kind == PASSWORD and not quoted and (how == SAID or name.lower() == "passphrase"):
        # Two or three words often describe a password, unless it is the speaker's own.
        is_expected = name.lower() == "passphrase" or lead.lower().endswith("my ")
        phrase = _PLAIN_WORDS.match(text, start)
        if phrase and values.is_passphrase(phrase[0].split(), fewest=2 if is_expected else 4):
            return phrase.span()
    is_a_verb = name.lower() == "pass" and lead[-2:-1].isalpha()
    is_last = bool(_IS_LAST.match(text, end)) and not is_a_verb and not _ONLY_SPEAKS_OF_ONE.search(lead)
    # Backticks mark code, whose names are no secrets.
    is_string = quoted and quote != "`"
    last_word = "".join(lead.lower().split()[-1:])
    if not values.is_secret(kind, how, value, quoted=is_string, is_last=is_last, before=last_word):
        return None
    return start, _REST.match(text, end).end() if len(value) >= 115 and not quoted else end  # type: ignore[union-attr]


def _reading(named: re.Match[str], kind: str, name: str, lead: str, quoted: bool) -> tuple[str, str]:
    """How the value is given, and what the name promises when it is written so."""
    is_variable = name.isupper() and name not in ("PIN", "KEY")
    is_option = name.startswith("-")
    if name.lower() == "pass" or name in ("PWD", "pw", "pwd"):
        # Also a verb, a test's result or a folder.
        kind = kind if (named["sign"] or name == "pw") and name != "PASS" else TOKEN
    if kind == TOKEN and name.lower() not in ("token", "pass", "pw", "pwd") and (is_variable or quoted):
        kind = SECRET
    if named["below"] and "```" not in named["below"]:
        return BESIDE, {values.KEY: values.KEY, PASSWORD: SECRET}.get(kind, TOKEN)
    is_jotted = _OPENS_A_JOTTING.search(lead) and _ENDS_A_JOTTING.match(named.string, named.start("first"))
    is_told = (is_jotted and kind == PASSWORD) or _GIVES_A_LOGIN.search(lead)
    if named["said"] or (named["beside"] and not quoted and is_told):
        return SAID, kind
    if named["markup"]:
        # In a list, one name follows another.
        is_listed = named["markup"][-1] in ", (" and "value" not in named["markup"] and not is_variable
        return (BESIDE if is_listed else LITERAL), kind
    if named["beside"]:
        follows_sql = is_variable or lead.lower().endswith(("with ", "encrypted "))
        is_sql = quoted and kind == PASSWORD and follows_sql
        is_directive = name.lower() in ("requirepass", "masterauth") or lead.endswith("ENV ")
        if is_sql or is_directive or (is_option and quoted):
            return LITERAL, kind
        return (LABELLED if is_option else BESIDE), kind
    in_url = lead.endswith(("?", "&", ";"))
    is_literal = named["sign"] == "=" and (is_variable or is_option or in_url)
    return (LITERAL if is_literal else LABELLED), kind
