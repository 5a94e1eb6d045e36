import json
import os
import pty
import shlex
import subprocess
import sys

import pytest

from benchmarks.rig import Daemon, payload
from hippo.hook_shims.claude_code import SHIM
from hippo.host.home import shim_command
from tests.rig.folders import take_away

THEIRS = {"model": "opus", "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "say “done”"}]}]}}


@pytest.fixture
def user(tmp_path):
    user = Daemon(tmp_path / "it's my $HOME")
    user.settings = user.folder / "claude" / "settings.json"
    user.settings.parent.mkdir()
    return user


def install(user):
    done = user.cli("install", "--no-start")
    assert done.returncode == 0, done.stderr
    return json.loads(user.settings.read_text())


def test_installing_keeps_what_was_there_backs_it_up_and_is_safe_to_repeat(user):
    original = b"\xef\xbb\xbf" + json.dumps(THEIRS, indent=4).replace("\n", "\r\n").encode()
    user.settings.write_bytes(original)
    first = install(user)
    assert install(user) == first
    assert first["model"] == "opus"
    assert first["hooks"]["Stop"][0] == THEIRS["hooks"]["Stop"][0]
    assert len(first["hooks"]) == len(SHIM.EVENTS)
    assert [it.read_bytes() for it in user.settings.parent.glob("settings.json.hippo-backup-*")] == [original]


def test_uninstalling_removes_only_ours_and_a_link_stays_a_link(user):
    real = user.folder / "dotfiles.json"
    real.write_text(json.dumps(THEIRS))
    user.settings.symlink_to(real)
    own_skill = user.settings.parent / "skills" / "diary" / "SKILL.md"
    own_skill.parent.mkdir(parents=True)
    own_skill.write_text("mine")
    install(user)
    assert user.cli("uninstall").returncode == 0
    assert user.settings.is_symlink()
    assert json.loads(real.read_text()) == THEIRS
    assert json.loads((user.settings.parent / ".claude.json").read_text()) == {}
    assert [it.read_text() for it in user.settings.parent.glob("skills/*/*")] == ["mine"]


@pytest.mark.parametrize("script", ["~/bin/my_hippo_hook.py", "~/bin/hippo_hook.py"])
def test_a_users_hook_with_a_name_like_ours_is_neither_replaced_nor_removed(user, script):
    theirs = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": f"python3 {script}"}]}]}}
    user.settings.write_text(json.dumps(theirs))
    assert install(user)["hooks"]["Stop"][:-1] == theirs["hooks"]["Stop"]
    assert user.cli("uninstall").returncode == 0
    assert json.loads(user.settings.read_text()) == theirs


@pytest.mark.parametrize("content", ['{"hooks": {,}', "[]", '{"hooks": {"Stop": "x"}}'])
def test_a_file_that_cannot_be_parsed_is_refused_and_left_alone(user, content):
    user.settings.write_text(content)
    done = user.cli("install", "--no-start")
    assert done.returncode == 1
    assert "settings.json" in done.stderr and "Traceback" not in done.stderr
    assert user.settings.read_text() == content


def test_the_users_own_permissions_outlast_install_and_uninstall(user):
    theirs = {"permissions": {"allow": ["Bash(ls:*)"], "deny": ["mcp__hippo__revise"]}}
    user.settings.write_text(json.dumps(theirs))
    assert install(user)["permissions"] == {**theirs["permissions"], "allow": ["Bash(ls:*)", "mcp__hippo"]}
    assert user.cli("uninstall").returncode == 0
    assert json.loads(user.settings.read_text()) == theirs


def test_the_tools_of_another_server_named_hippo_are_not_allowed(user):
    (user.settings.parent / ".claude.json").write_text('{"mcpServers": {"hippo": {"command": "zoo"}}}')
    assert "permissions" not in install(user)


def test_claude_may_remember_through_mcp_without_being_asked(claude, hippo):
    claude.say("Keep this.", {"name": "mcp__hippo__remember", "input": {"text": "The kettle is red"}})
    assert [it["text"] for it in hippo.get("/api/memories")["items"]] == ["The kettle is red"]


def run_hook(settings, event, env=None, **fields):
    command = settings["hooks"][event][-1]["hooks"][0]["command"]
    body = payload(event, **fields)
    done = subprocess.run(["/bin/sh", "-c", command], input=body, capture_output=True, env=env or {})
    assert (done.returncode, done.stderr) == (0, b"")
    return done.stdout.decode()


def without_its_python(settings):
    return json.loads(json.dumps(settings).replace(os.path.realpath(sys.executable), "/gone/3.11.1/python3"))


def test_the_hook_command_needs_no_variable_and_says_so_if_the_shim_is_gone(user):
    settings = install(user)
    assert "Hippo is away" in run_hook(settings, "UserPromptSubmit", prompt="Note to self: kept")
    assert len(list(user.home.glob("spool/*.hook"))) == 1
    (user.home / "shim" / "common" / "link.py").write_text("import _gone")
    assert "Hippo cannot run" in run_hook(settings, "UserPromptSubmit")
    take_away(user.home)
    assert "Hippo cannot run" in json.loads(run_hook(settings, "UserPromptSubmit"))["systemMessage"]
    assert run_hook(settings, "PreCompact") == "", "the summariser would take it for an instruction"


def test_when_its_python_is_gone_the_hook_finds_another_or_says_that_there_is_none(user, tmp_path):
    settings = without_its_python(install(user))

    def note(path):
        return run_hook(settings, "UserPromptSubmit", {"PATH": path}, prompt="Note to self: kept")

    note("/usr/bin:/bin")
    assert len(list(user.home.glob("spool/*.hook"))) == 1
    assert (user.home / "shim" / "python").exists(), "so that the next hook need not search"

    (user.home / "shim" / "python").unlink()
    (user.home / "shim" / "pythons").write_text("/gone/python3\n")
    (broken := tmp_path / "broken bin").mkdir()
    (broken / "python3").write_text("#!/bin/sh\nread -r line; exit 2\n")
    (broken / "python3").chmod(0o700)
    assert "Hippo cannot run" in note(str(broken))
    (broken / "python3.19").symlink_to(os.path.realpath(sys.executable))
    assert "cannot run" not in note(str(broken))
    assert len(list(user.home.glob("spool/*.hook"))) == 2


@pytest.fixture
def laptop(user, hippo):
    del user.env["HIPPO_PORT"]
    (user.home / "hippo.toml").write_text("deadline = 20")
    assert user.cli("install", "--url", hippo.url, "--token", hippo.token).returncode == 0
    return user


def doctor_on(part, user, settings=None):
    if settings:
        user.settings.write_text(json.dumps(settings))
    checks = json.loads(user.cli("doctor", "--json").stdout)["items"]
    return " ".join(f"{it['state']}: {it['detail']} {it['remedy']}" for it in checks if it["part"] == part)


def test_doctor_sends_a_hook_through_the_installed_command_and_stores_nothing(laptop, hippo):
    settings, totals = json.loads(laptop.settings.read_text()), hippo.get("/api/stats")["totals"]
    assert doctor_on("hooks", laptop).startswith("ok")
    assert "warn: /gone/3.11.1/python3 is gone" in doctor_on("hooks", laptop, without_its_python(settings))
    (laptop.home / "shim" / "common" / "link.py").write_text("raise ImportError")
    assert doctor_on("hooks", laptop, settings).startswith("fail")
    assert hippo.get("/api/stats")["totals"] == totals


def test_doctor_notices_an_mcp_server_whose_python_is_gone(laptop):
    assert doctor_on("mcp", laptop).startswith("ok")
    config = json.loads((file := laptop.settings.parent / ".claude.json").read_text())
    config["mcpServers"]["hippo"]["command"] = "/gone/python3"
    file.write_text(json.dumps(config))
    assert doctor_on("mcp", laptop).startswith("fail: /gone/python3 is gone")


def test_doctor_notices_the_released_install_which_works_and_is_renewed_in_place(laptop):
    hook = {"type": "command", "command": f"{shlex.join(shim_command(laptop.home))} 2>/dev/null || true"}
    events = ("SessionStart", "UserPromptSubmit", "Stop", "PreCompact", "PostCompact", "SessionEnd")
    released = {"hooks": {event: [{"hooks": [{**hook, "timeout": 35}]}] for event in events}}
    renewed = json.loads(laptop.settings.read_text())
    assert "Noted" in run_hook(released, "UserPromptSubmit", prompt="Note to self: kept")
    found = doctor_on("hooks", laptop, released)
    assert found.startswith("fail: No hook for") and "PostToolBatch" in found and "hippo install" in found
    assert install(laptop) == renewed


def test_an_install_that_would_hold_up_the_exit_or_miss_a_tool_is_noticed_and_renewed(laptop):
    renewed, earlier = (json.loads(laptop.settings.read_text()) for _ in range(2))
    assert "timeout" not in renewed["hooks"]["SessionEnd"][0]["hooks"][0]
    earlier["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] = 35
    earlier["hooks"]["PreToolUse"][0]["matcher"] = "^(Bash|Agent|Task|mcp__hippo__.*)$"
    assert doctor_on("hooks", laptop, earlier).startswith("warn")
    assert install(laptop) == renewed


def test_remembrance_is_named_and_is_replaced_only_after_a_yes(laptop, hippo):
    def hooks(*commands):
        return [{"hooks": [{"type": "command", "command": it} for it in commands]}]

    config, script = laptop.settings.parent, 'python3 "$HOME/.claude/hooks/memory.py"'
    theirs = {"SessionStart": hooks(f"{script} load"), "SessionEnd": hooks(f"{script} save", "say bye")}
    laptop.settings.write_text(json.dumps({"hooks": theirs}))
    (skill := config / "skills" / "diary" / "SKILL.md").write_text(
        "To ~/.claude/memories/pending_summary.json"
    )
    (config / "memories").mkdir()
    (config / "memories" / "pending_summary.json").write_text('{"diary": "We mended the kiln."}')

    assert "remembrance is installed too" in laptop.cli("install", input="y\n").stdout
    assert "memory.py" in laptop.settings.read_text()
    assert "offers the move" in doctor_on("others", laptop)

    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"y\n")
    subprocess.run([*laptop.program, "install"], env=laptop.env, stdin=terminal, check=True, timeout=120)
    os.close(keyboard), os.close(terminal)
    assert "memory.py" not in laptop.settings.read_text() and "say bye" in laptop.settings.read_text()
    assert "hippo install" in skill.read_text() and len(list(skill.parent.glob("*.hippo-backup-*"))) == 1
    assert "We mended the kiln." in json.dumps(hippo.get("/api/diaries"))


def test_a_laptop_joins_a_daemon_with_its_own_token_and_downloads_nothing(user, hippo):
    user.env["HIPPO_CACHE"] = str(user.folder / "cache")
    del user.env["HIPPO_PORT"]
    assert "token" in user.cli("install", "--url", hippo.url, "--token", "wrong").stderr
    assert not user.settings.exists()

    token = hippo.cli("device", "add", "laptop").stdout.strip()
    assert user.cli("install", "--url", hippo.url, "--token", token).returncode == 0
    assert b"Noted" in user.shim(payload("UserPromptSubmit", prompt="Note to self: from afar")).stdout
    assert not (user.folder / "cache").exists() and not (user.home / "postgres").exists()

    hippo.cli("device", "revoke", "laptop")
    assert "revoked" in user.cli("recall").stderr


def test_joining_another_daemon_stops_this_machines_own(new_daemon, hippo):
    laptop = new_daemon().start()
    assert "has stopped" not in laptop.cli("install", "--url", laptop.url, "--token", laptop.token).stdout
    assert laptop.is_healthy()
    assert "has stopped" in laptop.cli("install", "--url", hippo.url, "--token", hippo.token).stdout
    assert not laptop.is_healthy()


def test_plain_http_beyond_loopback_is_refused_before_anything_is_sent(user):
    assert (
        "--trusted-network" in user.cli("install", "--url", "http://pi.invalid:4477", "--token", "t").stderr
    )
