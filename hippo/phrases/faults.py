"""Whether someone says that something has gone wrong."""

import re

READ_CHARACTERS = 1_500

_FAULT = re.compile(
    r"""\b(?:fail(?:s|ed|ing|ures?)?|errors?|broken?|crash\w*|bug|hangs?|flaky|traceback|panic|wrong|stuck
        |die[sd]|throws|deadlocks?|time[sd][ ]out
        |(?:not|n't|never)[ ](?:work|show|load|start|run|pass|build|compile)\w*)\b|\w(?:Error|Exception)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def reports_fault(prompt: str) -> bool:
    return bool(_FAULT.search(prompt[:READ_CHARACTERS].replace("’", "'")))
