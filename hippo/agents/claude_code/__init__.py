"""Claude Code: its files and transcripts."""
