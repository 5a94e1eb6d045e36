import json
from types import SimpleNamespace

from benchmarks.rig import PROJECT, marks_in, payload
from hippo.loop.pause_list import PauseList
from hippo.store.pauses import Pause
from tests.hook_shims.claude_code.test_shim import Laptop
from tests.rig.databases import sql
from tests.rig.waiting import eventually

RULE = "Never push to main. That ships to customers."


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def reason(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")


def tried(hippo, command, session="s", **more):
    return hippo.hook("PreToolUse", session, **bash(command), **more)


def test_a_command_is_paused_once_in_each_context_even_after_the_briefing(hippo):
    rule = hippo.remember(RULE, kind="rule", when={"before": ["git push"]}, project=PROJECT)
    assert RULE in str(hippo.hook("SessionStart", "s", source="startup"))
    assert tried(hippo, "git status") == tried(hippo, "git push", project="/other") == {}
    answer = tried(hippo, "git push zebrawood")
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert (
        RULE in reason(answer)
        and f"m{rule}" in answer["systemMessage"]
        and "\n" not in answer["systemMessage"]
    )
    assert tried(hippo, "git push  zebrawood") == {}
    assert reason(tried(hippo, "git push", agent_id="a1")) and not tried(hippo, "git push", agent_id="a1")
    hippo.hook("SessionStart", "s", source="compact")
    assert reason(tried(hippo, "git push"))
    assert "paused before `git push`" in str(hippo.get("/api/why"))
    assert "zebrawood" not in str([hippo.get(f"/api/sessions/s/{it}") for it in ("trace", "state")])


def test_each_different_line_pauses_once_up_to_a_few_times(hippo):
    hippo.remember(RULE, when={"before": ["git push"]})
    lines = ["-u origin feat", "-u origin feat", "origin main", "origin a", "origin b", "origin c"]
    assert [bool(tried(hippo, f"git push {it}")) for it in lines] == [True, False, True, True, True, False]


def test_a_prohibition_pauses_only_in_the_users_own_words(hippo):
    words, when = "dont ever run terraform apply without asking me first", {"commands": ["terraform apply"]}
    hippo.remember("Never run `terraform apply` unasked.", kind="rule", when=when, speaker="claude")
    assert tried(hippo, "terraform apply") == {}
    rule = hippo.remember("Get consent for changes to the cloud.", when=when, speaker="claude", quote=words)
    assert tried(hippo, "terraform plan") == {}
    told = reason(tried(hippo, "cd infra && terraform apply"))
    assert marks_in(told) == [rule] and words in told


def test_a_files_before_pauses_nothing_and_claudes_is_shown_as_claudes(hippo):
    when = {"before": ["make wipe"]}
    for source, speaker in (("instructions", "file"), ("claude-memory", "claude"), ("study", "claude")):
        note = hippo.remember(f"Never run `make wipe`, says {source}.", when=when)
        change = f"UPDATE hippo.memories SET source = '{source}', speaker = '{speaker}' WHERE id = {note}"
        sql(hippo.database_url, change)
    assert tried(hippo, "make wipe") == {}
    hippo.remember("Dump the data first.", when=when, speaker="claude")
    assert "(Claude's note) Dump" in reason(tried(hippo, "make wipe"))


def test_a_prohibition_pauses_only_while_and_where_it_holds(hippo):
    hippo.remember("Never run `make old`.", until="2020-01-01")
    hippo.remember("Never run `make side`.", branch="side")
    hippo.remember("Never run `make web`.", folder="web", project=PROJECT)
    hippo.remember("Never commit to main.")
    on = {name: {"headers": {"X-Hippo-Branch": name}} for name in ("main", "side")}
    assert [tried(hippo, f"make {it}", **on["main"]) for it in ("old", "side", "web")] == [{}] * 3
    assert reason(tried(hippo, "make side", **on["side"])) and reason(tried(hippo, "cd web && make web"))
    assert not tried(hippo, "git commit -m a", **on["side"]) and tried(hippo, "git commit -m a", **on["main"])


def test_a_command_that_is_run_as_its_rule_advises_is_not_paused(hippo):
    hippo.remember("Never run pytest directly, use `uv run pytest`.")
    assert not tried(hippo, "uv run pytest") and tried(hippo, "python -m pytest") and tried(hippo, "pytest")


async def test_a_change_has_only_its_own_memories_read_again(tmp_path):
    stored, asked = {1: Pause(1, None, ["make"]), 2: Pause(2, None, ["helm"])}, []

    async def read(among):
        asked.append(among)
        return [pause for pause in stored.values() if among is None or pause.memory_id in among]

    core = SimpleNamespace(store=SimpleNamespace(pauses=SimpleNamespace(all=read)))
    pauses = PauseList(SimpleNamespace(home=tmp_path, deadline=1000, scope="project"), core)
    first = await pauses.unless_held("none")
    pauses.changed([3])
    assert await pauses.unless_held("none") == first
    del stored[1]
    pauses.changed([1])
    assert (await pauses.unless_held("none")).splitlines()[1:] == ["helm\thelm"]
    assert asked == [None, {3}, {1}]


def test_a_rule_in_plain_words_stops_its_command_late_in_the_next_session(hippo, claude):
    claude.say(
        "dont ever run mktemp -d without asking me first",
        "Note to self (rule): Ask the user before `mktemp -d`.\nWhen: running `mktemp -d`",
    )
    work = [{"name": "Bash", "input": {"command": f"echo {number}"}} for number in range(6)]
    forbidden = {"name": "Bash", "input": {"command": "mktemp -d made.XXX"}}
    requests = claude.say("tidy up", *work, forbidden, flags=["--allowedTools", "Bash"])
    assert "Hippo paused" not in requests[-2] and "without asking me first" in requests[-1]
    assert "Hippo paused" in requests[-1] and not list(claude.project.glob("made.*"))


def test_every_note_on_a_command_comes_in_one_pause(hippo):
    notes = [
        hippo.remember(f"Check {n}. " + "So it is. " * 300, when={"before": ["make"]}) for n in range(12)
    ]
    assert marks_in(reason(tried(hippo, "make"))) == notes[:1:-1]
    assert tried(hippo, "make") == {}


def test_only_a_live_note_that_forbids_or_has_a_before_pauses_and_the_listener_can_be_off(hippo):
    hippo.remember("`git push` starts a build.", when={"commands": ["git push"]})
    hippo.remember("Always run the tests before `git push`.")
    hippo.call("DELETE", f"/api/memories/{hippo.remember(RULE, when={'before': ['git push']})}")
    assert tried(hippo, "git push") == {}
    hippo.remember(RULE, when={"before": ["git push"]})
    hippo.only("scribe")
    assert tried(hippo, "git push") == {}


def test_a_laptop_learns_of_a_pause_at_its_next_hook_and_asks_about_no_other_command(hippo, tmp_path):
    laptop = Laptop(tmp_path, hippo)

    def run(command):
        return json.loads(laptop.run(payload("PreToolUse", "s", **bash(command))) or "{}")

    assert "Noted" in laptop.prompt(f"Note to self (rule): {RULE}\nBefore: `git push`")["systemMessage"]
    assert RULE in reason(run("git push"))
    hippo.remember("Plan first.", when={"before": ["terraform apply"]})
    hippo.remember("Not here.", when={"before": ["make"]}, project="/other")
    assert laptop.run(payload("PostToolBatch", "s", tool_calls=[])) == b""
    assert "Plan first" in reason(run("terraform apply"))
    assert run("git status") == run("echo 'git push'") == run("make") == {}
    asked = {it["hook"] for it in hippo.get("/api/sessions/s/trace")["items"] if it["event"] == "before_tool"}
    assert len(asked) == 2


def test_the_daemons_own_machine_needs_no_hook_to_learn_of_one(hippo):
    hippo.remember(RULE, when={"before": ["fly deploy"]})
    eventually(lambda: "fly deploy" in (hippo.home / "pauses").read_text())
    assert RULE in reason(json.loads(hippo.shim(payload("PreToolUse", **bash("fly deploy"))).stdout))


def test_with_the_daemon_away_tools_run_and_leave_no_backlog(hippo, tmp_path):
    hippo.remember(RULE, when={"before": ["git push"]})
    (laptop := Laptop(tmp_path, hippo)).prompt("hello")
    laptop.unplug()
    assert laptop.run(payload("PreToolUse", **bash("git push"))) == b""
    assert laptop.run(payload("PostToolBatch", tool_calls=[bash("git push")])) == b""
    assert not list(tmp_path.glob("spool/*"))


def test_harmless_lines_do_not_use_up_the_pause_for_what_the_note_names(hippo):
    hippo.remember(RULE, when={"before": ["git push"]})
    on = {name: {"headers": {"X-Hippo-Branch": name}} for name in ("main", "side")}
    harmless = ["git push", *(f"git commit -m 'main part {number}' && git push" for number in range(5))]
    assert [bool(tried(hippo, line, **on["side"])) for line in harmless] == [True] * 4 + [False] * 2
    for line, branch in (("git push origin HEAD:main", "side"), ("git push", "main")):
        assert [bool(tried(hippo, line, **on[branch])) for _ in range(2)] == [True, False]
