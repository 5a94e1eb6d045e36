"""One line of `hippo doctor`."""

from dataclasses import dataclass
from typing import Literal

REINSTALL = "Run `hippo install`."


@dataclass(frozen=True, slots=True)
class Check:
    part: str
    state: Literal["ok", "warn", "fail"]
    detail: str
    remedy: str = ""
