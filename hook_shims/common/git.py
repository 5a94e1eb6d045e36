"""Ask git about a repository that is not trusted, and what became of a file or a branch there."""

from __future__ import annotations

import os
import subprocess
from functools import partial

from .remotes import TRUNKS

SECONDS = 20
MOST_COMMITS = 500
# The share of a branch's changed lines that a trunk must have taken. A squash may settle conflicts
# or drop a part on review, but while the branch lives the rest may be yet to come.
LANDED_IF_LIVE, LANDED_IF_DELETED = 0.9, 0.5

# A repository's configuration can name programs: a file monitor, a signature checker, diff and merge
# drivers, and the transport of a lazy fetch. Its filters run only on the working tree, which is not read.
_GIT = ("git", "-c", "core.fsmonitor=", "-c", "log.showSignature=false", "-c", "log.diffMerges=separate")
_SAFE = {"GIT_ALLOW_PROTOCOL": "none", "GIT_NO_LAZY_FETCH": "1", "GIT_OPTIONAL_LOCKS": "0"}
_DIFF = ("--no-ext-diff", "--no-textconv", "--no-color", "--ignore-submodules", "-M")
_BRANCHES = ("refs/heads", "refs/remotes")
_LOG = ("log", *_DIFF, f"-n{MOST_COMMITS}")


def git(root: str, *arguments: str) -> str:
    """Its output, which is empty if it fails."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _SAFE
    # Started outside the checkout, so that a relative folder on PATH finds no program of the repository's.
    command = [*_GIT, "-C", root, *arguments]
    try:
        done = subprocess.run(command, cwd="/", env=env, capture_output=True, timeout=SECONDS, check=True)
    except (subprocess.CalledProcessError, FileNotFoundError):
        return ""
    return done.stdout.decode(errors="replace")


def removals(root: str, since: float) -> list[tuple[float, str, str]]:
    """When a file left its place, that place, and where it went or "". The oldest first, the index last."""
    names = ("--diff-filter=DR", "--name-status", "-z")
    oldest_first = ("--first-parent", "-m", "--reverse", f"--since={int(since)}")
    log = git(root, *_LOG, *names, *oldest_first, "--format=%ct")
    staged = git(root, "diff-index", "--cached", *_DIFF, *names, "HEAD")
    found, moment = [], 0.0
    fields = iter(f"{log}inf\0{staged}".split("\0")[:-1])
    for field in map(str.strip, fields):
        if field[:1] in ("D", "R"):
            found.append((moment, next(fields), next(fields) if field[0] == "R" else ""))
        else:
            moment = float(field)
    return found


class Branches:
    def __init__(self, root: str) -> None:
        self._git = partial(git, root)
        listed = self._git("for-each-ref", "--format=%(refname) %(objectname) %(symref)", *_BRANCHES)
        self.local: dict[str, str] = {}
        self._remote: dict[str, str] = {}
        self._trunk_names = set(TRUNKS)
        for ref, commit, target in (line.split(" ") for line in listed.splitlines()):
            if target:
                self._trunk_names.add(target.split("/", 3)[-1])  # The remote's default branch.
            elif ref.startswith("refs/heads/"):
                self.local[ref.split("/", 2)[-1]] = commit
            else:
                self._remote[ref.split("/", 3)[-1]] = commit
        tips = []
        for name in self._trunk_names:
            tips += [known[name] for known in (self.local, self._remote) if name in known]
        # With no branch of a usual name, what is checked out is the nearest thing to a trunk.
        self._trunks = list(dict.fromkeys(tips)) or self._git("rev-parse", "--verify", "-q", "HEAD").split()

    def fate_of(self, branch: str, last_tip: str, *, was_local: bool) -> dict[str, str]:
        """Its `state` (open, merged or abandoned), its `branch` by now, and its `tip` if it has commits."""
        if branch in self._trunk_names:
            return {"state": "merged"}
        tip = self.local.get(branch) or self._remote.get(branch)
        is_live = bool(tip)
        tip = tip or self._tip_when_left(branch) or last_tip
        if not tip or not self._git("rev-parse", "--verify", "-q", f"{tip}^{{commit}}"):
            return {"state": "open"}
        if not self._git("rev-list", "-n1", tip, "--not", *self._trunks):
            # A branch that has no commits yet is in the trunk too.
            has_commits = last_tip or "commit" in self._git("reflog", "--format=%gs", f"refs/heads/{branch}")
            return {"state": "merged" if has_commits or not is_live else "open"}
        if self._share_landed(tip) >= (LANDED_IF_LIVE if is_live else LANDED_IF_DELETED):
            return {"state": "merged"}
        if is_live or not was_local:
            return {"state": "open", "tip": tip}
        heirs = self._git("for-each-ref", "--format=%(refname:lstrip=2)", "--contains", tip, "refs/heads")
        if heirs:  # It was renamed, or merged into another side branch.
            return {"state": "open", "tip": tip, "branch": heirs.split()[0]}
        return {"state": "abandoned", "tip": tip}

    def _tip_when_left(self, branch: str) -> str:
        """A deleted branch may have had commits that no check saw."""
        entries = self._git("reflog", f"-n{MOST_COMMITS}", "--format=%H %gs").splitlines()
        for entry, earlier in zip(entries, entries[1:]):  # noqa: B905, RUF007
            commit, deed, *_ = (*earlier.split(), "")
            if f" checkout: moving from {branch} to " in entry and deed not in ("checkout:", "reset:"):
                return commit
        return ""

    def _share_landed(self, tip: str) -> float:
        """A squash or a rebase leaves no trace of the commits, so their lines are compared."""
        best = 0.0
        for trunk in self._trunks:
            base = self._git("merge-base", tip, trunk).strip()
            changed = self._git("diff-tree", "-r", *_DIFF, "--name-only", "-z", "--no-renames", base, tip)
            if base and changed:
                paths = [f":(literal){path}" for path in changed.split("\0")[:-1][:MOST_COMMITS]]
                patch = ("-p", "-U0", "--format=")
                own = _changes(self._git("diff-tree", *patch, *_DIFF, base, tip, "--", *paths))
                taken = _changes(self._git(*_LOG, *patch, f"{base}..{trunk}", "--", *paths))
                best = max(best, len(own & taken) / max(len(own), 1))
        return best


def _changes(patch: str) -> set[str]:
    """The lines that it adds or removes, and the files that it moves or that have no lines."""
    lines = (line.strip() for line in patch.split("\n") if not line.startswith(("+++ ", "--- ")))
    changes = ("+", "-", "rename to ", "Binary files ")
    return {line for line in lines if line.startswith(changes) and len(line) > 1}
