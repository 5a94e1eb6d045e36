"""Where Codex keeps its instructions. Its own memory is not followed."""

INSTRUCTION_FILES = ("AGENTS.md", "AGENTS.override.md")


def memory_folder(payload: "dict[str, object]", launched_in: str) -> "tuple[str, bool]":
    return "", False
