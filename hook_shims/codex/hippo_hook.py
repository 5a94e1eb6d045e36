"""The command that Codex runs: `python -I -S hippo_hook.py [HIPPO_HOME]`.

It exits 0, unless this Python cannot load the shim: then 1, and the hook command tries another.
Python compiles this file on every run and caches only what it imports, so it stays tiny.
"""

import posix
import sys

if __name__ == "__main__":
    parent, shims, agent, _ = __file__.rsplit("/", 3)
    sys.path.append(parent)
    shim = __import__(shims).shim_of(agent)
    try:
        shim.main(sys.argv[1:])
    finally:
        posix._exit(0)
