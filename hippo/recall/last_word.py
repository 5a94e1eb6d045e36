"""What to show of a past session: how one matter ended in it, or where its work stopped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from hippo.recall.turns import GAP, KeptTurn, kept_reply, kept_request
from hippo.recall.words import terms
from hippo.store.records import Memory

SHORTEST_REPLY = 200
# Within so many turns of a matter, a change of mind need not name its subject.
SOON = 3

_TURNS_DOWN = re.compile(
    r"\W*(?:(?:no|nope|wrong|do(?:n['’]?t| not) do that)\s*[,.!–—-]|nah\b)"
    r"|.*\b(?:still (?:fail|broken|happen)|did(?:n['’]t| not) (?:work|help))",
    re.IGNORECASE,
)
_RETRACTION = re.compile(r"\bI was (?:wrong|mistaken)([^.!?;]*)", re.IGNORECASE)


def matter_in(turns: Sequence[Memory], near: Collection[int]) -> list[Memory]:
    """A matter runs from the first of these turns through those that are `near` it, or may overrule it."""
    matter, subject, last_near = [turns[0]], KeptTurn.of(turns[0].text).terms, 0
    for at, (previous, row) in enumerate(pairwise(turns), 1):
        earlier, turn = KeptTurn.of(previous.text), KeptTurn.of(row.text)
        # "No, only the share" has no subject of its own.
        is_open = previous.id in near or earlier.asks or _TURNS_DOWN.match(turn.request)
        is_verdict = is_open and previous.id == matter[-1].id and turn.answers(earlier)
        if row.id in near:
            matter.append(row)
            last_near = at
        elif is_verdict or (turn.revises and (at - last_near <= SOON or turn.terms & subject)):
            # Its reply may go on to something else, and must not crowd the matter out.
            brief = replace(turn, reply=kept_reply(turn.reply, SHORTEST_REPLY))
            matter.append(replace(row, text=brief.text))
    return matter


def last_word(matter: Sequence[Memory], room: int) -> str:
    """Without a proposal that the user turned down, or a reply that Claude took back by its subject."""
    turns = [KeptTurn.of(row.text) for row in matter]
    for at, (turn, following) in enumerate(pairwise(turns)):
        # A "no" to a question turns nothing down.
        is_turned_down = turn.proposes and not turn.asks and _TURNS_DOWN.match(following.request)
        retracted = " ".join(words for later in turns[at + 1 :] for words in _RETRACTION.findall(later.reply))
        if is_turned_down or set(terms(retracted)) & set(terms(turn.reply)):
            turns[at] = replace(turn, reply="")
    return within([turn for turn in turns if turn.text], room)


def within(turns: Sequence[KeptTurn], room: int) -> str:
    """In order and in whole sentences. The last turns get room first, so none lacks what overruled it."""
    shown: list[str] = []
    for turn in reversed(turns):
        if len(turn.text) > room:
            request = kept_request(turn.request)
            left = room - len(KeptTurn(request, GAP).text)
            if shown and left < SHORTEST_REPLY:
                break
            turn = KeptTurn(request, kept_reply(turn.reply, max(left, SHORTEST_REPLY)))
        shown.insert(0, turn.text)
        room -= len(turn.text) + 1
    return "\n".join(shown)
