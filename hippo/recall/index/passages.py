"""Cut a long memory into passages. Each is indexed alone, so length neither helps nor hides it."""

import re
import textwrap

WHOLE_CHARACTERS = 360
PASSAGE_CHARACTERS = 240

_SENTENCE = re.compile(r"[^\n]+?(?:[.!?][\"'”’)]?(?=\s)|[。！？]|$)", re.MULTILINE)


def sentences(text: str) -> list[str]:
    return [found.strip() for found in _SENTENCE.findall(text) if not found.isspace()]


def passages(text: str) -> list[str]:
    """Never empty. Stored vectors follow this order, so a change here needs a new `packed_vectors.FORMAT`."""
    if len(text) <= WHOLE_CHARACTERS:
        return [text]
    packed: list[str] = []
    for paragraph in re.split(r"\n[ \t\r]*\n", text):
        # A heading or a stub stays with what follows it.
        may_join = bool(packed) and len(packed[-1]) < PASSAGE_CHARACTERS // 4
        for sentence in sentences(paragraph):
            too_long = len(sentence) > WHOLE_CHARACTERS
            for piece in textwrap.wrap(sentence, PASSAGE_CHARACTERS) if too_long else [sentence]:
                if may_join and len(packed[-1]) + len(piece) < PASSAGE_CHARACTERS:
                    packed[-1] += f" {piece}"
                else:
                    packed.append(piece)
                may_join = True
    return packed or [""]
