"""The fields of an entry, a save-state and a diary. Whatever else a record holds is kept as it is."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial, reduce
from typing import Any, TypeAlias

from hippo.errors import InvalidError
from hippo.phrases.outline import items_of
from hippo.store.episodes import Episode, Fields, Kind, joined, texts_in
from hippo.store.matching import distinct_tags
from hippo.text import storable

Reader: TypeAlias = Callable[[Any], Any]

CATEGORIES = {
    "highlights": ("✦", "Highlights"),
    "builds": ("⚙", "What We Built"),
    "decisions": ("⚖", "Key Decisions"),
    "openThreads": ("→", "Open Threads"),
    "momentum": ("↑", "Momentum"),
    "personal": ("♥", "Life & Family"),
    "vibe": ("~", "Vibe Check"),
}
REVERSIBILITIES = ("easy", "hard", "irreversible")
CONFIDENCES = ("high", "medium", "low")
SCORES = {"shockScore": "shock score", "priorShockScore": "prior shock score"}
TOP_SCORE = 10
UNPLACED = "unplaced"
"""The field for text in a capture that belongs to no other."""
OVERTAKEN = "overtaken"
"""The field that lists which of a diary's open items its session went on to deal with."""

_AMOUNT = r"(\d{1,15}(?:\.\d{1,20})?) ?([km](?![a-z]))?"
_NUMBER = re.compile(
    rf"(?:[~≈]|about|approx\.?|around)? ?([+-])?{_AMOUNT}(?: ?(?:[-–—]|to) ?~?{_AMOUNT})?"
    r"\+? ?(?:(?:/|out of) ?10|tokens)?"
)
_TIMES = {None: 1, "k": 1_000, "m": 1_000_000}
_BETWEEN_TAGS = re.compile(r"[,\n]|\s(?=#)|(?<=[`\]])[ /|·]{1,3}(?=[`\[])")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3})")


def number(value: Any, *, leading: bool = False) -> Any:
    """ "~45,000", "45k" and "7/10" are numbers, and "40-50k" is its middle. Other words stay words.

    With `leading`, more may follow the number.
    """
    if value is None or (isinstance(value, int | float) and math.isfinite(value)):
        return value
    written = _text(value)
    plain = _THOUSANDS.sub("", written.lower().replace("−", "-"))
    found = _NUMBER.match(plain) if leading else _NUMBER.fullmatch(plain)
    if not found:
        return written or None
    sign, first, unit, last, last_unit = found.groups()
    amount = float(f"{sign or ''}{first}") * _TIMES[unit]
    if last:
        high = float(last) * _TIMES[last_unit]
        low = amount * _TIMES[last_unit] if not unit and amount <= float(last) else amount
        if low > high and not leading:
            return written
        amount = (low + high) / 2 if low <= high else low
    return int(amount) if amount.is_integer() else amount


def with_scores_read(metrics: Fields, stored: Fields) -> Fields:
    """An import may have brought any words as a score. An edit may leave those, but not add more."""
    read = dict(metrics)
    for name, label in SCORES.items():
        given = metrics.get(name)
        if given is None or given == stored.get(name):
            continue
        read[name] = number(given.replace(",", ".") if isinstance(given, str) else given)
        if read[name] is not None and not is_on_the_scale(read[name]):
            raise InvalidError(f"The {label} must be a number from 0 to {TOP_SCORE}, not “{given!s:.40}”.")
    return read


def is_on_the_scale(score: object) -> bool:
    return isinstance(score, int | float) and 0 <= score <= TOP_SCORE


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "\n".join(filter(None, map(_text, value)))
    if isinstance(value, dict):
        texts = {key: _text(item) for key, item in value.items()}
        return "\n".join(f"{key}: {text}" for key, text in texts.items() if text)
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def _texts(value: Any) -> list[str]:
    return list(filter(None, map(_text, value))) if isinstance(value, list) else items_of(_text(value))


def _tags(value: Any) -> list[str]:
    listed = _texts(value)
    if not isinstance(value, list):
        listed = list(map(_undressed, _BETWEEN_TAGS.split(_text(value))))
    return distinct_tags(list(filter(None, map(_tag, listed))))


def _undressed(tag: str) -> str:
    """Without the brackets, quotes or emphasis of a list that was written as text."""
    tag = " ".join(items_of(tag)).lstrip("[ ").strip("`*\"'“”‘’ ")
    return tag if "[" in tag else tag.rstrip("]`*\"'”’ ")


def _tag(value: Any) -> str:
    # Redacted before tags are compared, or two could turn into the same one on the way to the store.
    return storable(" ".join(_text(value).lstrip("# \t\n").split()))


def _one_of(known: tuple[str, ...], value: Any) -> str:
    text = _text(value)
    return text.lower() if text.lower() in known else text


def _flag(value: Any) -> bool:
    return _text(value).lower() in ("true", "1", "yes")


def _group(readers: Mapping[str, Reader], plain_text_goes_to: str, value: Any) -> Fields:
    given = value if isinstance(value, dict) else {plain_text_goes_to: value}
    known = {name: read(given.get(name)) for name, read in readers.items()}
    return known | {name: item for name, item in given.items() if name not in readers}


def _decisions(value: Any) -> list[Fields]:
    if not isinstance(value, list):
        value = [value] if isinstance(value, dict) else _texts(value)
    return [decision for decision in map(decision_body, value) if any(texts_in(decision))]


DECISION: dict[str, Reader] = {
    "decision": _text,
    "rationale": _text,
    "alternatives": _texts,
    "reversibility": partial(_one_of, REVERSIBILITIES),
    "confidence": partial(_one_of, CONFIDENCES),
    "date": _text,
    "workstream": _tag,
}
METRICS = ("tokenEstimate", "workstreamCount", "shockScore", "priorShockScore", "delta")
GROUPS: dict[str, tuple[str, ...]] = {
    "vibe": ("state", "directive"),
    "zeigarnikTension": ("primary", "secondary"),
    "truthStatus": ("knownTrue", "inferred", "unknown"),
    "wakeUpInjection": ("primary", "fallback"),
    "metrics": METRICS,
}


def _pair(name: str, plain_text_goes_to: str, read: Reader = _text) -> Reader:
    return partial(_group, dict.fromkeys(GROUPS[name], read), plain_text_goes_to)


FIELDS: dict[Kind, dict[str, Reader]] = {
    "entry": {**dict.fromkeys(CATEGORIES, _text), "tags": _tags},
    "save_state": {
        "vibe": _pair("vibe", "state"),
        "hotCache": _text,
        "zeigarnikTension": _pair("zeigarnikTension", "secondary"),
        "decisions": _decisions,
        "guardrails": _text,
        "antiGoals": _text,
        "truthStatus": _pair("truthStatus", "knownTrue"),
        "wakeUpInjection": _pair("wakeUpInjection", "primary"),
        "metrics": _pair("metrics", "tokenEstimate", number),
        "tags": _tags,
    },
    "diary": {
        "diary": _text,
        "tasks_completed": _texts,
        "decisions": _texts,
        "open_items": _texts,
        "notes_to_future_claude": _text,
        "files_modified": _texts,
        "topics": _tags,
        "auto_generated": _flag,
    },
}
_COLUMNS: dict[Kind, tuple[str, ...]] = {
    "entry": ("date", "source", "timestamp"),
    "save_state": ("date", "source", "timestamp"),
    "diary": ("session_id", "timestamp", "project"),
}
NAMES: dict[Kind, str] = {"entry": "journal entry", "save_state": "save-state", "diary": "diary"}


def body_of(kind: Kind, raw: object) -> Fields:
    """Every field present and of its type. Reading the result again changes nothing."""
    if not isinstance(raw, Mapping):
        raise InvalidError(f"A {NAMES[kind]} must be an object of named fields, not {type(raw).__name__}.")
    given = {name: value for name, value in raw.items() if name not in _COLUMNS[kind]}
    if kind == "diary" and not given.get("diary") and "summary" in given:
        given["diary"] = given.pop("summary")
    return _group(FIELDS[kind], "", given)


def decision_body(raw: object) -> Fields:
    return _group(DECISION, "decision", raw)


def unknown_keys(kind: Kind, body: Fields) -> list[str]:
    """Dotted names of the fields that Hippo keeps but has no use for."""
    unknown = [name for name in body if name not in FIELDS[kind] and name not in (UNPLACED, OVERTAKEN)]
    if kind == "save_state":
        unknown += [f"{name}.{key}" for name, keys in GROUPS.items() for key in body[name] if key not in keys]
        unknown += [f"decisions.{key}" for one in body["decisions"] for key in one if key not in DECISION]
    return list(dict.fromkeys(unknown))


def is_blank(kind: Kind, body: Fields) -> bool:
    """Tags alone are not content."""
    return not any(texts_in([body.get(name) for name in FIELDS[kind] if name not in ("tags", "topics")]))


ENVELOPE = ("uid", "kind", "date", "source", "project", "timestamp", "session_id")


def as_one(episodes: list[Episode]) -> Episode:
    """A day's records put together for reading, under the identity of the last."""
    body = reduce(joined, (body_of(episode.kind, episode.body) for episode in episodes))
    return replace(episodes[-1], body=body, updated_at=max(episode.updated_at for episode in episodes))


def record_of(episode: Episode) -> Fields:
    """As the API shows it: the fields, with where and when beside them."""
    return body_of(episode.kind, episode.body) | {
        "uid": str(episode.uid),
        "kind": episode.kind,
        "date": episode.day.isoformat(),
        "source": episode.source,
        "project": episode.project,
        "timestamp": episode.updated_at.isoformat(),
        "session_id": episode.session_id,
    }
