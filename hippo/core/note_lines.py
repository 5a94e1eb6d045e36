"""How a note reads in Claude's context: its mark, its date, whose it is, and where it holds."""

from datetime import tzinfo

from hippo import frame
from hippo.core.validity import Place, remarks
from hippo.store.records import Memory
from hippo.text import one_line

ORIGIN_CHARACTERS = 80


def note_line(
    memory: Memory, place: Place, zone: tzinfo | None, text: str | None = None, *, labelled: bool = True
) -> str:
    """`text` is the part to show. Leave the label out only under a heading that says whose it is."""
    asides = [whose(memory)] if labelled else []
    asides += remarks(memory, place)
    aside = "; ".join(filter(None, asides))
    shown = memory.text if text is None else text
    # The aside comes first, so that the text can neither bury nor pass for it.
    return frame.marked(memory.id, memory.created_at, f"({aside}) {shown}" if aside else shown, zone)


def whose(memory: Memory) -> str:
    """Empty for a fact of the user's, and for a diary or a past session, whose text says what it is."""
    if memory.is_users:
        return "the user's rule" if memory.kind == "rule" else ""
    origin = one_line(memory.origin or "", ORIGIN_CHARACTERS)
    if memory.speaker == "file":
        return f"from {origin or 'an imported file'}"
    if memory.speaker != "claude" or memory.episode_id or memory.source == "session":
        return ""
    return f"Claude's note, in {origin}" if origin else "Claude's note"
