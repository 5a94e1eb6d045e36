"""Tell one build of Hippo from another, so that a daemon left over from before an upgrade is noticed."""

import hashlib
from importlib.resources import files
from pathlib import Path

PACKAGES = ("hippo", "hippo.listeners", "hippo.migrations", "hippo.hook_shims")


def build_id() -> str:
    """A digest of the code. An install from git changes the code without changing the version."""
    sources = {file for package in PACKAGES for file in Path(str(files(package))).rglob("*.py")}
    digests = sorted(hashlib.sha256(file.read_bytes()).digest() for file in sources)
    return hashlib.sha256(b"".join(digests)).hexdigest()[:12]
