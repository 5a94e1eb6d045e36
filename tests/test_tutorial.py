"""The tutorial's commands print what it shows, with the real client and a mock of its API."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

from tests.rig.claude_code import ClaudeCode, client_program

TUTORIAL = (Path(__file__).parents[1] / "docs/tutorial.md").read_text()
APPLY = {"name": "Bash", "input": {"command": "terraform apply"}}
RULE = {
    "text": "Never run `terraform apply` without asking first.",
    "kind": "rule",
    "quote": "never run terraform apply without asking me first",
    "when": {"commands": ["terraform apply"]},
}
FACT = {"text": "Staging shares its database with the demo.", "when": {"paths": ["infra/staging.tf"]}}


@pytest.fixture
def newcomer(new_daemon):
    """Claude Code in a checkout, and a Hippo that has never been started."""
    hippo = new_daemon()
    claude = ClaudeCode(hippo.folder)
    claude.project = hippo.folder / "shop"
    (claude.project / ".git").mkdir(parents=True)
    (claude.project / ".git/config").write_text('[remote "origin"]\nurl = git@example.com:acme/shop.git\n')
    hippo.env |= claude.env | {"PATH": f"{client_program().parent}:{hippo.env['PATH']}"}
    yield hippo, claude
    hippo.cli("stop")
    claude.api.close()


def without_figures(text):
    return re.sub(r"\d[\d,.]*", "0", text).strip()


def follow(hippo, claude, command, typed=""):
    """In what the tutorial shows, a line of "…" stands for any lines."""
    shown = re.search(rf"```console\n\$ {command}\n(.*?)```", TUTORIAL, re.DOTALL)[1]
    done = subprocess.run(
        [*hippo.program, *shlex.split(command)[1:]],
        env=hippo.env | {"PYTHONUNBUFFERED": "1"},
        cwd=claude.project,
        input=typed,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    printed = done.stdout.replace("[y/N] ", f"[y/N] {typed}")
    printed = printed.replace(shlex.quote(str(claude.config / "projects")), "~/.claude/projects")
    printed = printed.replace(str(claude.config), "~/.claude")
    printed = printed.replace(str(hippo.home), "~/.local/share/hippo")
    assert done.returncode == 0, printed
    expected = ".*".join(map(re.escape, without_figures(shown).split("\n…\n")))
    assert re.fullmatch(expected, without_figures(printed), re.DOTALL), printed


def test_a_newcomer_gets_from_install_to_a_paused_command(newcomer):
    hippo, claude = newcomer
    claude.say("give staging a bigger disk", "I will run terraform apply. Staging also serves the demo.")
    claude.say("no! never run terraform apply without asking me first", "Understood.", resume=True)

    follow(hippo, claude, "hippo install")
    claude.api.replies = [json.dumps({"notes": [RULE, FACT]})]
    follow(hippo, claude, "hippo learn", typed="y\n")

    *_, last = claude.say("add a bucket for the invoices", APPLY, flags=["--allowedTools", "Bash"])
    answers = [json.loads(event["output"]) for event in claude.events if event.get("output")]
    lines = [answer["systemMessage"] for answer in answers if "systemMessage" in answer]
    assert len(lines) == 2 and all(line in TUTORIAL for line in lines)
    assert RULE["text"] in last and "It has not run" in last
    follow(hippo, claude, "hippo why")
