"""Carry out what `hippo.phrases.deeds` has read, through a listener's mind."""

from hippo.deeds.forgetting import forget
from hippo.deeds.notes import store_note
from hippo.deeds.receipts import redaction_notice
from hippo.deeds.todos import remind

__all__ = ["forget", "redaction_notice", "remind", "store_note"]
