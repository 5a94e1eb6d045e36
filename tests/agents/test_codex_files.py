"""Codex's own files, and what its shim makes of its hooks. No client is run."""

import json
import os
import pty
import subprocess
import sys
import tomllib

import pytest

from benchmarks.rig import Daemon, payload
from hippo.agents.codex import installer
from hippo.hook_shims.codex import SHIM
from hippo.host.home import shim_command
from hippo.settings import Settings

HOOKS = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say done"}]}]}}
CONFIGS = [
    "",
    '# mine\nmodel = "o"\nanalytics.enabled = false\n\n[mcp_servers.docs]\ncommand = "docs"\n[tui]\nx = 1\n',
    '\ufeffmodel = "o"\r\n[projects."/a"]\r\ntrust_level = "trusted"\r\n',
    'mcp_servers = {docs = {command = "docs"}}\n',
    'mcp_servers.docs.command = "docs"\nmodel = "o"\n',
]


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    (tmp_path / "codex").mkdir()
    return tmp_path / "codex"


def install(config):
    return "\n".join(installer.install(Settings(home=config.parent / "hippo"), ask=None))


@pytest.mark.parametrize("theirs", CONFIGS)
def test_install_and_uninstall_leave_the_users_own_as_it_was_and_grant_no_trust(config, theirs):
    def settings():
        return tomllib.loads((config / "config.toml").read_text(encoding="utf-8-sig"))

    (config / "hooks.json").write_text(json.dumps(HOOKS))
    (config / "config.toml").write_bytes(theirs.encode())
    before = settings()
    assert "until you trust it" in install(config)
    after = settings()
    assert after["mcp_servers"].pop("hippo")["env"]["HIPPO_AGENT"] == "codex"
    assert after == {"mcp_servers": {}, **before}
    assert sorted(skill.name for skill in (config / "skills").iterdir()) == ["diary", "hibernate", "wake"]

    files = {file: file.read_bytes() for file in config.glob("*.*")}
    install(config)
    assert {file: file.read_bytes() for file in config.glob("*.*")} == files
    installer.uninstall()
    assert (json.loads((config / "hooks.json").read_text()), settings()) == (HOOKS, before)
    assert ("# mine" in (config / "config.toml").read_text()) == ("# mine" in theirs)
    assert list((config / "skills").iterdir()) == []


def test_the_entries_that_were_trusted_are_those_of_the_first_release_with_codex(config):
    install(config)
    text = (config / "hooks.json").read_text().replace(str(config.parent), "")
    assert os.path.realpath(sys.executable) not in text
    command = (
        "/hippo/shim/python -I -S /hippo/shim/codex/hippo_hook.py /hippo 2>/dev/null"
        " || /bin/sh /hippo/shim/common/find_python.sh codex /hippo 2>/dev/null || "
    )
    told = (
        """echo '{"systemMessage": "Hippo cannot run, so nothing is being remembered: its files, """
        """or every Python from 3.11 on, are gone. Install Hippo again."}'"""
    )

    def entry(ending, group={}, **options):  # noqa: B006
        return [
            {**group, "hooks": [{"type": "command", "command": command + ending, "timeout": 35, **options}]}
        ]

    assert json.loads(text)["hooks"] == {
        "SessionStart": entry(told, additionalContextLimit=10_000),
        "PreToolUse": entry("true", {"matcher": "^(Bash|collaborationspawn_agent)$"}),
        "SessionEnd": entry("true", timeout=3),
        **dict.fromkeys(["UserPromptSubmit", "SubagentStop", "Stop"], entry(told)),
        **dict.fromkeys(["PostToolUse", "SubagentStart"], entry("true")),
    }


def test_a_terminal_offers_each_agent_and_the_shim_stays_until_the_last_has_gone(tmp_path):
    user = Daemon(tmp_path)
    for folder in ("claude", "codex"):
        (tmp_path / folder).mkdir()
    (tmp_path / "codex" / "config.toml").write_text("model = ")
    assert "config.toml" in user.cli("install", "--no-start", "--agent", "Codex").stderr
    (tmp_path / "codex" / "config.toml").unlink()

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\ny\n")
    command = [*user.program, "install", "--no-start"]
    subprocess.run(command, env=user.env, stdin=terminal, check=True, timeout=120)
    os.close(keyboard), os.close(terminal)
    assert (tmp_path / "codex" / "hooks.json").exists() and not (
        tmp_path / "claude" / "settings.json"
    ).exists()

    user.cli("install", "--no-start", "--agent", "claude-code")
    assert user.cli("uninstall", "--agent", "codex").stdout == "Hippo is out of Codex.\n"
    assert (user.home / "shim").exists()
    user.cli("uninstall")
    assert not (user.home / "shim").exists()


def test_the_consolidator_of_its_own_memory_is_not_the_user(hippo, config):
    def note(text, folder, transcript):
        body = payload(
            "UserPromptSubmit", cwd=str(folder), prompt=f"Note to self: {text}", transcript_path=transcript
        )
        command = shim_command(hippo.home, installed=False, agent="codex")
        subprocess.run(command, input=body, env={"CODEX_HOME": str(config)}, check=True)

    note("the consolidator's", config / "memories", None)
    note("from a run that keeps no transcript", config.parent / "memories", None)
    assert [it["text"] for it in hippo.get("/api/memories")["items"]] == [
        "from a run that keeps no transcript"
    ]


@pytest.mark.parametrize(
    ("prompt", "own"),
    [
        ("<subagent_notification>\nNote to self: x\n</subagent_notification>", ""),
        ("# Context from my IDE setup:\nNote to self: x\n\n## My request for Codex:\nfix it", "fix it"),
        ("fix it <private>Note to self: x</private>", "fix it"),
    ],
)
def test_only_what_was_typed_is_the_users(prompt, own):
    assert SHIM.speech_in(prompt).own == own


def test_a_patch_is_an_edit_of_each_file_that_it_names():
    lines = [
        "*** Update File: a b.py",
        "*** Move to: /c.py",
        "+*** Add File: no.py",
        "*** Delete File: d.py\r",
    ]
    calls = SHIM.calls_of(
        {"tool_name": "apply_patch", "cwd": "/r", "tool_input": {"command": "\n".join(lines)}}
    )
    assert [call["tool_input"]["file_path"] for call in calls] == ["/r/a b.py", "/c.py", "/r/d.py"]
