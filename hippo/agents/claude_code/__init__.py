"""Claude Code: its payloads, files and transcripts."""
