"""What the browser tests need from npm."""

from tests.rig.npm import npm_install

PACKAGES = {
    "axe-core": "4.14.1",
    "esbuild": "0.28.2",
    "prosemirror-model": "1.25.13",
    "prosemirror-schema-basic": "1.2.5",
    "prosemirror-state": "1.4.4",
    "prosemirror-view": "1.44.4",
}


def node_modules():
    return npm_install("browser", PACKAGES)
