"""Carry out what `hippo.phrases.deeds` has read, through a listener's mind."""

from hippo.deeds.notes import store_note
from hippo.deeds.receipts import redaction_notice

__all__ = ["redaction_notice", "store_note"]
