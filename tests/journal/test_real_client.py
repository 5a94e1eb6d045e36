"""Continuity as the model sees it: the real Claude Code client against a mock API."""

from importlib.resources import files

import pytest

from hippo.journal import prompts
from tests.journal.samples import CAPTURE, DIARY


def test_a_diary_written_at_compaction_opens_the_next_session(claude):
    claude.say("Find out why the kiln runs cold", "It was the damper.")
    [request] = claude.say(
        "/compact", f"<analysis>x</analysis><summary>Work.\n{DIARY}\n</summary>", resume=True
    )
    assert "--- HIPPO DIARY ---" in request
    assert "We chased the cold corner all day" in claude.say("Good morning")[0]


def test_the_diary_skill_uses_the_users_prompt_and_its_diary_opens_the_next_session(claude, hippo):
    assert hippo.cli("diary-prompt", "Write it as a sea shanty.").returncode == 0
    [request] = claude.say("/diary", DIARY)
    assert "--- HIPPO DIARY ---" in request
    assert "Write it as a sea shanty." in request
    assert "We chased the cold corner all day" in claude.say("Good morning")[0]


def test_hibernate_opens_the_next_session_and_wake_resumes_it(claude):
    [request] = claude.say("/hibernate", CAPTURE.replace("shelf paint", "!`echo shelf` $& $ARGUMENTS"))
    assert "[KINETIC SAVE-STATE]" in request
    [morning] = claude.say("Good morning")
    assert "Why does the back run cold?" in morning
    assert "Do not rebuild the chimney" in morning
    assert "Skip the greeting" not in morning
    [woken] = claude.say("/wake")
    assert "Skip the greeting" in woken
    assert woken.count("!`echo shelf` $& $ARGUMENTS") == 2
    assert "word for word: So, the cold corner." in woken


def test_the_client_lists_the_tools_and_files_their_work_under_its_project(claude, hippo):
    # Left to itself the client goes ahead without a server that is slow to start on a busy machine.
    claude.env |= {"MCP_CONNECTION_NONBLOCKING": "false", "MCP_CONNECT_TIMEOUT_MS": "60000"}
    call = {"name": "mcp__hippo__write_diary", "input": {"diary": "Written by tool."}}
    claude.say("Write a diary", call, flags=["--allowedTools", call["name"]])
    [started] = [it for it in claude.events if it.get("subtype") == "init"]
    tools = [name for name in started["tools"] if name.startswith("mcp__hippo__")]
    assert (len(tools), sum("__elle_" in name for name in tools)) == (14, 8)
    [diary] = hippo.get("/api/diaries")["items"]
    assert (diary["project"], diary["source"]) == (str(claude.project), "claude-code")


@pytest.mark.parametrize(
    ("skill", "words"),
    [("diary", prompts.DIARY_FORM), ("diary", prompts.DIARY_PROMPT), ("hibernate", prompts.CAPTURE_FORM)],
    ids=["diary form", "diary prompt", "capture form"],
)
def test_a_skill_asks_for_what_hippo_reads(skill, words):
    assert words in (files("hippo.hook_shims.common") / "skills" / skill / "SKILL.md").read_text()
