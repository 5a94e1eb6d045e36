"""Hippo: a prosthetic hippocampus for Claude Code."""
