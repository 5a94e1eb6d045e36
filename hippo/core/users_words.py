"""Whether what Claude wrote down is what the user said. Only that may be an order, or hold everywhere."""

import re
from collections.abc import Iterable
from itertools import product, starmap

from hippo.hook_shims.common.grammar import TYPED_CHARACTERS
from hippo.hook_shims.common.redaction import warily
from hippo.phrases.claims import Claim, claims_in
from hippo.phrases.forwarded import own_sentences
from hippo.phrases.reach import is_order, limits_beside
from hippo.phrases.triggers import LONGEST_RULE, READ_CHARACTERS
from hippo.recall.words import terms

MOST_INSTRUCTIONS = 12
SENTENCE_CHARACTERS = 400
# Shares of a claim's key words.
MOST, SOME = 0.6, 1 / 3

# What sets a standing wish apart from the task at hand.
_STANDING = re.compile(
    r"\b(?:always|n?ever|do not|don['’]?t|not (?:to|allowed|supposed)|(?:you|please) (?:not|can['’]?t|cannot)"
    r"|(?:stop|quit|refrain from) \w+ing|avoid|alone|untouched|hands off|(?:stay|keep) (?:out of|away from)"
    r"|from now on|going forward|in (?:the )?future|(?:next|every|each|any) ?time|whenever|this week|until"
    r"|prefer|instead of|rather (?:than|you)|must(?:n['’]?t)?|should(?:n['’]?t)?|make sure|remember|only|use"
    r"|keep|ask (?:me|first|before)|before (?:you|\w+ing)|no more|under no|i (?:like|hate|want)|call me"
    r"|off.limits|forbidden|banned|needs? my|(?:every|each|all) (?:\w+ ){1,3}needs?)\b|, not "
    r"|(?:^|[.!,] |\n)(?:pl\w+ )?no (?!idea|need|problem|that|it\b|i\b)[\w`]",
    re.IGNORECASE,
)
# A question, or a report such as "it never builds".
_NO_WISH = re.compile(
    r"(?!(?:can|could|would) you).*\?$"
    r"|no (?:worries|thanks|errors|results|\w+ (?:ran|were|are|found|\w+ed))\b"
    r"|(?:why|how come|did|does|(?:it|this|that|he|she) (?:never|always))\b",
    re.IGNORECASE,
)
_OF_ONESELF = re.compile(r"\b(?:i|im|my|me|mine|we|our)\b", re.IGNORECASE)
_ASKS_FOR_EVERYWHERE = re.compile(
    r"\b(?:(?:remember|note|save|store|make (?:it|that|this|m\d+))\b[^.]{0,40}\b(?:global(?:ly)?|everywhere)"
    r"|(?:all|every) (?:of )?(?:my |our )?(?:project|repo))",
    re.IGNORECASE,
)
_ASKS_FIRST = re.compile(r"\b(?:ask|confirm|approv|permission|wait|show|tel)", re.IGNORECASE)
_SETS_AN_ORDER = re.compile(r"\b(?:befor|first|after|only)\b")
_CONDITION = re.compile(r"\b(?:without|unles|until|befor|when|if|after|onc)\b")
# "Don't commit it" is about the work at hand.
_POINTS = claims_in("it this that them yet")[0][0].words
_NEXT_POINT = re.compile(r"(?<=[.!;])\s|\n|,? and (?=always|never|also|then)")
# Words that any rule may have. They come as `claims_in` stems them.
_OF_ANY_RULE = frozenset(
    terms("run ask user first without confirm approval permission explicit explicitly always like want")
)


def instructions_in(prompt: str) -> list[str]:
    """The user's own sentences that could be a rule, each with any that limit it."""
    if not _STANDING.search(prompt[:TYPED_CHARACTERS] + prompt[TYPED_CHARACTERS:][-TYPED_CHARACTERS:]):
        return []
    sentences, found = own_sentences(prompt), []
    for place, sentence in enumerate(sentences):
        is_wish = len(sentence) <= SENTENCE_CHARACTERS and not _NO_WISH.match(sentence)
        if is_wish and _STANDING.search(sentence):
            before = limits_beside(sentence, sentences[max(place - 1, 0) : place])
            after = limits_beside(sentence, sentences[place + 1 : place + 2])
            found.append(f"{before} {sentence} {after}".strip())
    return [warily(sentence) for sentence in found[:MOST_INSTRUCTIONS]]


def quote_for(rule: str, instructions: Iterable[str]) -> str | None:
    """The instructions that this rule restates. None if it also orders something that they do not."""
    claims = _claims(rule, sentences=2)
    restated = [said for said in instructions if any(starmap(_restates, product(claims, _claims(said))))]
    known = _key_words(" ".join(restated))
    for point in _NEXT_POINT.split(rule):
        own = _key_words(point)
        if own and not own & known and is_order(point) and not _ASKS_FIRST.search(point):
            return None
    quote = " ".join(restated)
    return (quote if len(quote) <= LONGEST_RULE else restated[0]) or None


def is_on_the_matter(quote: str, note: str) -> bool:
    """Any two texts may share one word. That is enough only if one of them has no other."""
    said, own = _key_words(quote), _key_words(note)
    return len(said & own) >= (1 if 1 in (len(said), len(own)) else 2)


def bears_out(fact: str, prompts: Iterable[str]) -> bool:
    """Whether the user said as much of themselves, or asked for something to hold everywhere."""
    sentences = [sentence for prompt in prompts for sentence in own_sentences(prompt)]
    if any(map(_ASKS_FOR_EVERYWHERE.search, sentences)):
        return True
    own, said = _key_words(fact), _key_words(" ".join(filter(_OF_ONESELF.search, sentences)))
    return len(own & said) >= max(SOME * len(own), 1)


def _claims(text: str, sentences: int | None = None) -> list[Claim]:
    return [claim for sentence in claims_in(text[:READ_CHARACTERS])[:sentences] for claim in sentence]


def _key_words(text: str) -> frozenset[str]:
    return frozenset().union(*map(_key_words_of, _claims(text)))


def _key_words_of(claim: Claim) -> frozenset[str]:
    words = re.sub(r"\b(?:edit|modify)\b", "touch", " ".join(claim.words))
    return frozenset(terms(words)) - _OF_ANY_RULE


def _restates(claim: Claim, said: Claim) -> bool:
    own, users = _key_words_of(claim), _key_words_of(said)
    if len(users) == 1 and said.words[-1] in _POINTS:
        return False
    shared = len(own & users)
    is_shortened = shared >= MOST * len(own) and (shared > 1 or len(users) <= 3)
    is_filled_out = shared >= MOST * len(users) and shared >= SOME * len(own)
    return shared > 0 and (is_shortened or is_filled_out) and _agree(claim, said)


def _agree(claim: Claim, said: Claim) -> bool:
    """ "Never push without asking" agrees with "ask before you push", and not with "push without asking"."""
    if claim.is_denied and said.is_denied:
        return True
    if not claim.is_denied and not said.is_denied:
        return _keeps_its_condition(" ".join(claim.words), " ".join(said.words))
    affirmed, denied = (" ".join(one.words) for one in sorted((claim, said)))
    forbidden_act, *conditions = _CONDITION.split(denied)
    if "without" in affirmed or _ASKS_FIRST.search(forbidden_act):
        return False
    return bool(_ASKS_FIRST.search(affirmed) or (conditions and _SETS_AN_ORDER.search(affirmed)))


def _keeps_its_condition(rule: str, said: str) -> bool:
    """ "Lint before you push" bears out "always lint", but neither "always push" nor "push without lint"."""
    if "without" in rule:
        return "without" in said
    act, *conditions = _CONDITION.split(said)
    if not conditions or not act or _CONDITION.search(rule) or _SETS_AN_ORDER.search(rule):
        return True
    return "only" not in act.split() and bool(_key_words(act) & _key_words(rule))
