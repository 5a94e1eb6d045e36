"""The command that Claude Code runs: `python -I -S hippo_hook.py [HIPPO_HOME]`. It always exits 0.

Python compiles this file on every run and caches only what it imports, so it stays tiny.
"""

import posix
import sys

if __name__ == "__main__":
    try:
        parent, folder, _ = __file__.rsplit("/", 2)
        sys.path.append(parent)
        __import__(f"{folder}.relay", fromlist=["main"]).main(sys.argv[1:])
    finally:
        posix._exit(0)
