"""The rules that open a briefing."""

from dataclasses import dataclass
from datetime import tzinfo

from hippo import frame
from hippo.recall.triggers import has_telling_trigger, states_triggers, triggers_of
from hippo.store.records import Memory, Page
from hippo.text import shorten

READ = 300
RULE_CHARACTERS = 700
HEADING = (
    "The user has asked for these. Follow them unless told otherwise. Of two that clash, the newer holds."
)
LEFT_OUT = "Rules left out for room: {}. Hippo brings one up when it applies."


@dataclass(frozen=True, slots=True)
class Rules:
    text: str
    shown: list[Memory]


def rules_within(rules: Page[Memory], room: int, zone: tzinfo | None) -> Rules:
    """Those that a trigger can bring back give way first, and then the oldest."""
    lines = {
        it.id: frame.marked(it.id, it.created_at, shorten(it.text, RULE_CHARACTERS), zone)
        for it in rules.items
    }
    whole = frame.rules(HEADING, lines.values())
    if not lines or (len(lines) == rules.total and len(whole) <= room):
        return Rules(whole if lines else "", rules.items)
    room -= len(frame.rules(HEADING, [LEFT_OUT.format(rules.total)]))
    fitting = set()
    for rule in sorted(rules.items, key=_ways_back):
        if (needed := len(lines[rule.id]) + 1) <= room:
            fitting.add(rule.id)
            room -= needed
    shown = [it for it in rules.items if it.id in fitting]
    told = [*(lines[it.id] for it in shown), LEFT_OUT.format(rules.total - len(shown))]
    return Rules(frame.rules(HEADING, told) if shown else "", shown)


def _ways_back(rule: Memory) -> int:
    """A file is read before it is changed, so its rule comes in time. A command's comes once it has run."""
    if not has_telling_trigger(triggers_of(rule.text, rule.when)):
        return 0
    if not states_triggers(rule.when):
        return 1
    return 2 if "commands" in rule.when and "before" not in rule.when else 3
