# The hook command: `python -I -S hippo_hook.py [HIPPO_HOME]`. It is compiled at every run, so keep it tiny.
import sys

if __name__ == "__main__":
    parent, shims, _, _ = __file__.rsplit("/", 3)
    sys.path.append(parent)
    __import__(shims).run("claude_code")
