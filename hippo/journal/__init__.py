"""Continuity: diaries, journal entries, save-states and briefings."""
