"""Codex: its files and transcripts."""
