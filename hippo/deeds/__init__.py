"""Carry out what `hippo.phrases.deeds` has read, through a listener's mind."""

from hippo.deeds.forgetting import change_marked, change_subject, forget, forget_listed, undo_last
from hippo.deeds.notes import add_to_entry, correct, store_note
from hippo.deeds.receipts import redaction_notice
from hippo.deeds.this_turn import is_echo, is_repeated, stored_so_far
from hippo.deeds.todos import change_todo, remind

__all__ = [
    "add_to_entry",
    "change_marked",
    "change_subject",
    "change_todo",
    "correct",
    "forget",
    "forget_listed",
    "is_echo",
    "is_repeated",
    "redaction_notice",
    "remind",
    "store_note",
    "stored_so_far",
    "undo_last",
]
