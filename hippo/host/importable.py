"""Moved to hippo.agents.claude_code.importable."""
