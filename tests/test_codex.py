"""The real Codex client against a mock API: what the mock receives is what the model would see."""

import json

import pytest
import tomlkit

from benchmarks.rig import free_port
from hippo.host.home import tell_shim
from tests.rig.codex import Codex, patch, script, shell
from tests.rig.folders import take_away
from tests.rig.waiting import eventually
from tests.transfer.rig import imported

RULE = "Never push to main. That ships to customers."
STAGING = "The staging database listens on port 5433, not 5432."


@pytest.fixture
def codex(hippo):
    """With Hippo installed and trusted. Its MCP server is off, since starting it costs as much as a run."""
    client = Codex(hippo.folder)
    installed = hippo.cli("install", "--agent", "codex", "--no-start")
    assert installed.returncode == 0, installed.stderr
    client.trust_hooks()
    set_server(client, enabled=False)
    yield client
    client.api.close()
    take_away(client.config)


def set_server(codex, **options):
    file = codex.config / "config.toml"
    config = tomlkit.parse(file.read_text())
    config["mcp_servers"]["hippo"].update(options)
    file.write_text(tomlkit.dumps(config))


def texts(hippo):
    return [memory["text"] for memory in hippo.get("/api/memories")["items"]]


def test_a_note_of_either_agents_comes_at_the_others_edit(hippo, claude, codex):
    claude.say("go", "Note to self: Prices here are in pence.\nWhen: editing `shop/prices.txt`")
    note = "Note to self: Stock is counted in crates.\nWhen: editing `shop/stock.txt`"
    edit = patch("*** Add File: notes.txt", "+x", "*** Add File: shop/prices.txt", "+5")
    start, patched = codex.say("carry on", edit, note)
    assert "in pence" not in start and "in pence" in patched

    stock = {"file_path": str(claude.project / "shop" / "stock.txt"), "old_string": "", "new_string": "5"}
    start, edited = claude.say("carry on", {"name": "Edit", "input": stock}, flags=["--allowedTools", "Edit"])
    assert "in crates" not in start and "in crates" in edited
    (claude.project / "shop" / "stock.txt").unlink()


def test_rules_recall_a_pause_a_question_and_a_diary(hippo, codex, tmp_path):
    hippo.remember(RULE, kind="rule", when={"before": ["touch"]})
    hippo.remember(STAGING)
    hippo.remember("The espresso machine needs descaling monthly.")
    hippo.remember("The socket outlives a crash. Delete it.", when={"errors": ["address in use"]})
    touch, made = shell(f"touch {tmp_path}/made"), []
    start, paused, _, failed, answered = codex.say(
        "connect to the staging database",
        touch,
        lambda _: made.append((tmp_path / "made").exists()) or touch,
        shell("sh -c 'echo Address in use >&2; exit 1'"),
        "Hey Memno, what do we know about the espresso machine?",
        "--- HIPPO DIARY ---\nThe kiln cracked, so we fired nothing.\n--- END DIARY ---",
    )
    assert RULE in start and STAGING in start
    assert "Hippo paused" in paused and (made, (tmp_path / "made").exists()) == ([False], True)
    assert "outlives a crash" in failed and "descaling" not in failed and "descaling" in answered
    assert [diary["source"] for diary in hippo.get("/api/diaries")["items"]] == ["codex"]
    assert "Failed" not in codex.shown


def test_with_the_daemon_away_it_works_on_and_the_note_arrives_later(hippo, codex, tmp_path):
    tell_shim(hippo.home, url=f"http://127.0.0.1:{free_port()}")
    try:
        codex.say(
            "Note to self: the kiln is hot", shell(f"touch {tmp_path}/made"), "Note to self: so is the glaze"
        )
    finally:
        tell_shim(hippo.home, url=hippo.url)
    assert (tmp_path / "made").exists() and texts(hippo) == []
    codex.say("hello")
    eventually(lambda: texts(hippo) == ["so is the glaze", "the kiln is hot"])


def test_a_subagent_has_the_rules_once_whatever_it_inherits_and_its_note_is_kept(hippo, codex):
    hippo.remember(RULE, kind="rule")

    def call(name, **given):
        arguments = json.dumps(given)
        return {"type": "function_call", "namespace": "collaboration", "name": name, "arguments": arguments}

    parents, childs = [], []
    for inherited in ("all", "none"):
        parents += [call("spawn_agent", task_name=inherited, message="count", fork_turns=inherited)]
        parents += [call("wait_agent")]

    def reply(request):
        if "NEW_TASK\\nTask name: /root/" not in json.dumps(request["input"][-2:]):
            return parents.pop(0) if parents else "Done."
        childs.append(json.dumps(request["input"]))
        return "Note to self: staging is wiped on Sundays."

    codex.say("delegate", *[reply] * 7)
    assert [request.count(RULE) for request in childs] == [1, 1]
    assert texts(hippo) == ["staging is wiped on Sundays.", RULE]


def test_its_transcripts_are_imported_without_what_was_heard_live(hippo, codex):
    codex.say("why does the kiln overshoot?", shell("true"), "The relay sticks.")
    (codex.config / "hooks.json").unlink()
    codex.say("why does the glaze run?", shell("true"), "It holds too much flux.")
    assert imported(hippo, codex.config)["added"] == 1
    assert [(turn["text"], turn["origin"]) for turn in hippo.get("/api/memories")["items"]] == [
        ("User: why does the glaze run?\nClaude: It holds too much flux.", "codex"),
        ("User: why does the kiln overshoot?\nClaude: The relay sticks.", "codex"),
    ]


def test_it_may_remember_through_mcp_without_being_asked(hippo, codex):
    set_server(codex, enabled=True, required=True, startup_timeout_sec=60)
    codex.say("Keep this.", script('text(await tools.mcp__hippo__remember({text: "The kettle is red"}))'))
    [memory] = hippo.get("/api/memories")["items"]
    assert (memory["text"], memory["project"]) == ("The kettle is red", str(codex.project))


def test_doctor_agrees_with_the_client_on_which_hooks_are_trusted(hippo, codex):
    def doctor_on(part):
        checks = json.loads(hippo.cli("doctor", "--json").stdout)["items"]
        return [f"{check['state']} {check['detail']}" for check in checks if check["part"] == part]

    assert {hook["trustStatus"] for hook in codex.hooks()} == {"trusted"}
    assert doctor_on("trust")[0].startswith("ok")
    document = json.loads((codex.config / "hooks.json").read_text())
    document["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 5
    (codex.config / "hooks.json").write_text(json.dumps(document))
    assert [hook["eventName"] for hook in codex.hooks() if hook["trustStatus"] != "trusted"] == ["stop"]
    assert doctor_on("trust") == ["fail Codex skips the untrusted hooks Stop."]
