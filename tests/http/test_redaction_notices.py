"""Whichever way a secret comes in, it is not stored, and the reply says so without showing it."""

import pytest

from benchmarks.rig import payload
from tests.journal.test_mcp import server
from tests.transfer.rig import uploaded

SECRET = "Xk29fjq7zP01w"
TEXT = f"We set DB_PASSWORD={SECRET} on staging."
CAPTURE = (
    f"--- ELLE'S SESSION CAPTURE ---\n{TEXT}\n[JOURNAL ENTRY]\nHighlights: {TEXT}\nMomentum: up\n--- END ---"
)


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("POST", "/api/diaries", {"diary": TEXT}),
        ("POST", "/api/threads", {"text": TEXT}),
        ("POST", "/api/captures", {"text": CAPTURE}),
        ("PUT", "/api/journal/2025-12-16/claude-code/entry", {"highlights": TEXT, "redacted": True}),
        ("PUT", "/api/entries/Staging%20password", {"body": SECRET}),
    ],
)
def test_by_the_api(hippo, method, path, body):
    saved = hippo.call(method, path, body)
    assert saved["redacted"] and SECRET not in str(saved)


@pytest.mark.parametrize(
    "said",
    [
        f"--- HIPPO DIARY ---\n{TEXT}\n--- END DIARY ---",
        CAPTURE,
        f"Alphapedia: Wifi password: {SECRET} on the guest network",
    ],
)
def test_by_a_hook(hippo, said):
    receipt = hippo.shim(payload("Stop", last_assistant_message=said)).stdout.decode()
    assert "was redacted" in receipt and SECRET not in receipt


async def test_by_mcp(hippo, tmp_path):
    calls = {
        "elle_hibernate": {"text": CAPTURE},
        "elle_append_thread": {"text": TEXT},
        "elle_update_l1": {"text": TEXT},
        "write_diary": {"diary": TEXT},
        "remember": {"text": TEXT},
        "keep_entry": {"name": "Staging password", "text": SECRET},
    }
    async with server(hippo, tmp_path) as client:
        for tool, arguments in calls.items():
            reply = (await client.call_tool(tool, arguments)).content[0].text
            assert "was redacted" in reply and SECRET not in reply, tool


def test_by_a_pasted_capture(hippo):
    printed = hippo.cli("capture", input=CAPTURE).stdout
    assert "was redacted" in printed and SECRET not in printed


def test_by_an_import(hippo):
    assert "was redacted" in str(uploaded(hippo, "notes.json", [{"text": TEXT}]))
