"""The properties at the top of a Markdown file, which are often not quite YAML."""

import re
from contextlib import suppress

FRONT_MATTER_CHARACTERS = 20_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(|.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_KEY = re.compile(r"^([^\s:#-][^:\n]{0,100}):(?=\s|$)", re.MULTILINE)


def split_front_matter(text: str) -> tuple[dict[str, str], str]:
    """The front matter's properties as they are written, by key in lower case, and the rest."""
    found = _FRONT_MATTER.match(text[:FRONT_MATTER_CHARACTERS])
    keys = list(_KEY.finditer(found[1])) if found else []
    if not found or (not keys and found[1].strip()):
        return {}, text
    starts = [key.start() for key in keys]
    front = {"": found[1][: starts[0]].strip("\n")} if keys and starts[0] else {}
    for key, end in zip(keys, [*starts[1:], None], strict=False):
        name = key[1].strip(" '\"").lower()
        front[name] = front.get(name, "") + found[1][key.start() : end]
    return front, text[found.end() :]


def property_value(written: str) -> str | list[str] | None:
    """Each property is parsed alone, as text if need be: `description: Note: x` is common, and not YAML."""
    import yaml

    with suppress(yaml.YAMLError, RecursionError, ValueError):
        [value] = dict(yaml.load(written, yaml.BaseLoader)).values()
        if isinstance(value, list) and all(isinstance(item, str) for item in value) and all(value):
            return value
        if isinstance(value, str) and value and " #" not in written.partition(value)[2]:
            return None if value in ("null", "~") else value
    plain = written.partition(":")[2].strip()
    lines = [line.strip().removeprefix("- ").strip(" '\"[]") for line in plain.splitlines()]
    return [line for line in lines if line not in ("", "-")] if plain.startswith("-") else plain or None
