"""What the browser tests need from npm, installed once into the cache."""

import subprocess

from hippo.host.cache import cache_dir

PACKAGES = {
    "axe-core": "4.14.1",
    "esbuild": "0.28.2",
    "prosemirror-model": "1.25.13",
    "prosemirror-schema-basic": "1.2.5",
    "prosemirror-state": "1.4.4",
    "prosemirror-view": "1.44.4",
}


def node_modules():
    folder = cache_dir() / "test-tools" / f"browser-{'-'.join(PACKAGES.values())}"
    # npm writes this file last.
    if not (folder / "node_modules" / ".package-lock.json").exists():
        folder.mkdir(parents=True, exist_ok=True)
        pinned = [f"{name}@{version}" for name, version in PACKAGES.items()]
        install = ["npm", "install", "--ignore-scripts", "--prefix", folder]
        subprocess.run([*install, *pinned], check=True, capture_output=True)
    return folder / "node_modules"
