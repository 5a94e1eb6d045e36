"""What to show of a past session: how one matter ended in it, or where its work stopped."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from hippo.recall.turns import GAP, KeptTurn, kept_reply, kept_request
from hippo.store.records import Memory

SHORTEST_REPLY = 200

_TURNS_DOWN = re.compile(
    r"\W*(?:(?:no|nope|wrong|do(?:n['’]?t| not) do that)\s*[,.!–—-]|nah\b)"
    r"|.*\b(?:still (?:fail|broken|happen)|did(?:n['’]t| not) (?:work|help))",
    re.IGNORECASE,
)
_RETRACTS = re.compile(r"\b(?:I was (?:wrong|mistaken)|my mistake|scratch that|correction:)", re.IGNORECASE)


def matter_in(turns: Sequence[Memory], near: Collection[int]) -> list[Memory]:
    """A matter runs from the first of these turns through those that are `near` it."""
    matter, opening = [turns[0]], KeptTurn.of(turns[0].text)
    for previous, row in pairwise(turns):
        turn = KeptTurn.of(row.text)
        # "No, only the share" has no subject of its own, and "I was wrong" may have a new one.
        earlier = KeptTurn.of(previous.text)
        is_open = previous.id in near or earlier.asks or _TURNS_DOWN.match(turn.request)
        is_verdict = is_open and previous.id == matter[-1].id and turn.answers(earlier)
        if row.id in near or (_RETRACTS.search(turn.reply) and turn.terms & opening.terms):
            matter.append(row)
        elif is_verdict:
            # Its reply may go on to something else, and must not crowd the matter out.
            brief = replace(turn, reply=kept_reply(turn.reply, SHORTEST_REPLY))
            matter.append(replace(row, text=brief.text))
    return matter


def last_word(matter: Sequence[Memory], room: int) -> str:
    return within(_what_stood([KeptTurn.of(turn.text) for turn in matter]), room)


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


def _what_stood(matter: list[KeptTurn]) -> list[KeptTurn]:
    """Without the replies that the user turned down or Claude took back. A "no" to a question is neither."""
    retracted = max((at for at, turn in enumerate(matter) if _RETRACTS.search(turn.reply)), default=0)
    stood = []
    for at, (turn, following) in enumerate(pairwise(matter)):
        is_turned_down = _TURNS_DOWN.match(following.request) and not turn.asks
        stood.append(replace(turn, reply="") if is_turned_down or at < retracted else turn)
    return [*filter(lambda it: it.text, stood), matter[-1]]
