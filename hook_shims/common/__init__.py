"""What any agent's shim needs. It uses only the standard library, and the daemon shares it."""

import posix

PAUSES = "pauses"
"""The shim's copy of every `before`: a version, then for each its plain words, itself and its projects."""


def setting(name: str) -> str:
    return posix.environ.get(name.encode(), b"").decode(errors="surrogateescape")


def read(path: str) -> str:
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read().decode(errors="replace").lstrip("\ufeff")
    except (OSError, ValueError):
        return ""


def write(path: str, text: str) -> None:
    """Whole or not at all. Only for what can be made again."""
    draft = f"{path}.{posix.getpid()}.part"
    try:
        with open(posix.open(draft, posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC, 0o600), "wb") as file:
            file.write(text.encode(errors="replace"))
        posix.replace(draft, path)
    except OSError:
        remove(draft)
        remove(path)


def remove(path: str) -> None:
    try:  # noqa: SIM105
        posix.unlink(path)
    except OSError:
        pass
