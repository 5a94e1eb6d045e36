"""The Claude Code shim. Standard library only: this folder runs on its own."""
