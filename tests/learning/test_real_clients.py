"""Studies with the real clients, which talk to mocks of their APIs."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.rig import claude_code, codex

NOTE = {"text": "Warm the kiln for an hour first.", "when": {"commands": ["touch fired"]}}
ANSWER = json.dumps({"notes": [NOTE]})
FIRE = {"name": "Bash", "input": {"command": "touch fired"}}
ALLOW = ["--allowedTools", "Bash"]


def studying_with(student, rig, client):
    """The student's only agent is this one."""
    program = rig.client_program()
    (student.folder / "bin" / program.name).symlink_to(program)
    student.env |= client.env | {"PATH": student.env["PATH"], "HIPPO_LEARN_COMMAND": ""}
    client.api.requests, client.api.replies = [], [ANSWER]


def test_a_note_learnt_from_a_transcript_comes_at_its_command_in_the_next_session(student, hippo, claude):
    recipe = student.folder / "recipe.txt"
    claude.say(f"fire it as @{recipe} says", FIRE, "It is fired.", flags=ALLOW)
    recipe.write_text("a family secret")
    claude.env["HIPPO_OFF"] = "1"
    claude.say("weigh the sherbet")
    del claude.env["HIPPO_OFF"]
    transcripts = set(claude.config.rglob("*.jsonl"))

    studying_with(student, claude_code, claude)
    done = student.run("--yes")
    assert "1 new note. It took about 20 tokens, or $" in done.stdout, done.stderr
    [request] = claude.api.requests
    sent = json.dumps(request["messages"])
    assert "Ran: touch fired\\nAgent: It is fired." in sent
    assert [word for word in ("family secret", "sherbet", "<hippo") if word in sent] == []
    assert (request["tools"], set(claude.config.rglob("*.jsonl"))) == ([], transcripts)

    before, after = claude.say("go on", FIRE, flags=ALLOW)
    assert (NOTE["text"] in before, NOTE["text"] in after) == (False, True)


class RateLimit(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.send_error(429)


@pytest.mark.parametrize(("key", "message"), [("", "Not logged in"), ("not-a-key", "429")])
def test_being_signed_out_or_over_a_rate_limit_is_told_and_recorded(student, key, message):
    client = claude_code.ClaudeCode(student.folder)
    studying_with(student, claude_code, client)
    student.had("fire the kiln")
    with HTTPServer(("127.0.0.1", 0), RateLimit) as api:
        threading.Thread(target=api.serve_forever, args=(0.05,), daemon=True).start()
        refusing = {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{api.server_port}", "ANTHROPIC_API_KEY": key}
        done = student.run("--yes", CLAUDE_CODE_MAX_RETRIES="0", **refusing)
        api.shutdown()
    client.api.close()
    assert (done.returncode, student.notes()) == (1, {})
    assert message in done.stderr
    assert message in student.doctor()


def test_codex_studies_its_own_transcripts_with_no_tools(student):
    client = codex.Codex(student.folder)
    added = codex.patch("*** Add File: kiln.py", "+heat = 1")
    client.say("fire it with $imagegen", codex.shell("echo cold; touch fired; false"), added, "It is fired.")
    with (client.config / "config.toml").open("a") as config:
        config.write('[mcp_servers.needed]\ncommand = "false"\nrequired = true\n')
    student.had("glaze it")
    studying_with(student, codex, client)
    done = student.run("--yes", "--project", "project")
    client.api.close()
    assert "the model that your Codex uses:\n" in done.stderr
    assert "1 Codex session" in done.stderr
    assert list(student.notes()) == [NOTE["text"]], done.stderr
    [request] = client.api.requests
    sent = json.dumps(request["input"])
    assert "Failed: echo cold; touch fired; false => cold\\nChanged: kiln.py\\nAgent: It is fired." in sent
    assert not request.get("tools")
    assert [word for word in ("additional_tools", "<skill>", "glaze it") if word in sent] == []
