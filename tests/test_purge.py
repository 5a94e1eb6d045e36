"""A unique word is stored by some path, quoted and summarised, and purged."""

import random

import pytest

from benchmarks.rig import PROJECT, payload
from tests.rig.databases import sql
from tests.transfer.rig import uploaded

WORD = "zebrawood"
NOTE = f"Deploy to staging only after the {WORD} team has signed off."
ALIKE = "Deploy to staging only after the smoke tests pass."
FIXED = (
    f"Found it. The root cause was the deploy to staging: only after the {WORD} team has signed off does it "
    "work. I fixed it by adding that step, and the tests pass."
)


def corrected(hippo):
    hippo.call("PATCH", f"/api/memories/{hippo.remember(NOTE, project=PROJECT)}", {"text": f"{NOTE} Always."})


def spooled(hippo):
    hippo.shim(
        payload("UserPromptSubmit", "made", prompt=f"Note to self: {NOTE}"), HIPPO_URL="http://127.0.0.1:1"
    )
    hippo.shim(payload("SessionEnd", "elsewhere", reason="other"))


WAYS = {
    "api": lambda hippo: hippo.remember(NOTE, project=PROJECT),
    "correction": corrected,
    "user": lambda hippo: hippo.prompt(f"Note to self: {NOTE}", "made"),
    "ordinary words": lambda hippo: hippo.prompt(f"remember that {NOTE}", "made"),
    "claude": lambda hippo: hippo.reply(f"Note to self (rule): {NOTE}\nWhen: running `make deploy`", "made"),
    "subagent": lambda hippo: [
        hippo.hook(
            event, "made", agent_id="a", agent_type="x", last_assistant_message=f"Note to self: {NOTE}"
        )
        for event in ("SubagentStart", "SubagentStop")
    ],
    "spool": spooled,
    "import": lambda hippo: uploaded(hippo, "notes.json", [{"text": NOTE, "project": PROJECT}]),
}
QUOTINGS = [
    lambda hippo, session: hippo.reply(f"As I noted: {NOTE}", session),
    lambda hippo, session: hippo.reply(FIXED, session),
    lambda hippo, session: hippo.reply("Hey Memno, what do we know about staging deploys?", session),
    lambda hippo, session: hippo.hook(
        "PostCompact", session, compact_summary=f"<summary>We prepared the release. {NOTE}</summary>"
    ),
]


def rows(hippo):
    hippo.get("/api/sessions")  # waits for the trace to be written
    tables = sql(hippo.database_url, "SELECT tablename FROM pg_tables WHERE schemaname = 'hippo'")
    every = " UNION ALL ".join(f"SELECT '{name}' || it::text FROM hippo.{name} AS it" for (name,) in tables)
    return {row for (row,) in sql(hippo.database_url, every)}


def files_holding_the_word(hippo):
    files = (it for it in hippo.folder.rglob("*") if it.is_file() and "backups" not in it.parts)
    return [file for file in files if WORD.encode() in file.read_bytes()]


@pytest.mark.parametrize("way", WAYS)
def test_a_purged_word_is_in_no_table_log_or_spool_and_other_rows_are_unchanged(hippo, way):
    chance = random.Random(way)
    hippo.prompt(f"Note to self: {ALIKE}", "bystander", project="/other")
    hippo.reply(f"Understood. {ALIKE}", "bystander", project="/other")
    hippo.call("POST", "/api/todos", {"text": "Water the fern", "project": PROJECT})
    untouched = rows(hippo)
    WAYS[way](hippo)
    for session in ("one", "two"):
        hippo.hook("SessionStart", session, source="startup")
        for quote in chance.sample(QUOTINGS, 3):
            hippo.prompt("when can we deploy to staging, and who has to sign off?", session)
            quote(hippo, session)
        hippo.hook("SessionEnd", session, reason="other")
    [note] = (it for it in hippo.get("/api/memories")["items"] if it["text"].startswith(NOTE))
    assert sum(WORD in row for row in rows(hippo)) > 3

    report = hippo.call("DELETE", f"/api/memories/{note['id']}", purge=True)
    assert [row for row in rows(hippo) if WORD in row] == files_holding_the_word(hippo) == []
    assert untouched <= rows(hippo)
    assert report["removed"]["trace rows"] and report["still_held_by"] == []
    assert WORD not in str(hippo.hook("SessionStart", source="startup"))


@pytest.mark.parametrize(
    ("said", "path"),
    [
        (f"Remind me to ask the {WORD} team tomorrow", "/api/todos/{id}"),
        (f"Alphapedia: Sparkle: sleeps on the {WORD} table", "/api/entries/Sparkle"),
        (f"--- HIPPO DIARY ---\nWe sanded the {WORD} table.\n--- END DIARY ---", "/api/episodes/{uid}"),
    ],
)
def test_a_todo_an_entry_and_a_diary_are_erased_as_wholly(hippo, said, path):
    hippo.reply(said, "made")
    hippo.hook("SessionStart", "one", source="startup")
    hippo.prompt("Hey Memno, what do we know about Sparkle?", "one")
    [record] = (it for sort in ("todos", "entries", "diaries") for it in hippo.get(f"/api/{sort}")["items"])
    report = hippo.call("DELETE", path.format(**record), purge=True, project=PROJECT)["erasure"]
    assert [row for row in rows(hippo) if WORD in row] == report["still_held_by"] == []
    assert report["removed"]["trace rows"]


def test_a_purged_diary_takes_its_waiting_receipt_and_names_the_note_that_quotes_it(hippo):
    said = payload("Stop", "made", last_assistant_message=f"--- HIPPO DIARY ---\n{NOTE}\n--- END DIARY ---")
    hippo.shim(said, HIPPO_URL="http://127.0.0.1:1")
    hippo.shim(payload("SessionEnd", "elsewhere", reason="other"))
    [diary], note = hippo.get("/api/diaries")["items"], hippo.remember(f"We agreed: {NOTE}")
    assert files_holding_the_word(hippo)

    report = hippo.call("DELETE", f"/api/episodes/{diary['uid']}", purge=True)["erasure"]
    assert report["still_held_by"] == [f"memory m{note}"]
    assert files_holding_the_word(hippo) == []


@pytest.mark.parametrize(
    ("said", "path"),
    [
        (f"Alphapedia: Marta: she is away for {WORD} training at the clinic", "/api/entries/Marta"),
        (f"Remind me today at 0:00 that Marta is away for {WORD} training at the clinic", "/api/todos/{id}"),
    ],
)
def test_what_retold_an_entry_or_a_todo_goes_with_it(hippo, said, path):
    hippo.prompt(said, "made")
    assert WORD in hippo.prompt("why does the rota export crash for Marta?", "one")
    cause = f"The root cause is that Marta is away for {WORD} training at the clinic."
    hippo.reply(f"Found it. {cause} I fixed it, and the tests pass.", "one")
    [record] = (it for sort in ("todos", "entries") for it in hippo.get(f"/api/{sort}")["items"])
    rows(hippo)
    report = hippo.call("DELETE", path.format(**record), purge=True, project=PROJECT)["erasure"]
    assert report["removed"]["memories made from it"] == 1
    assert [row for row in rows(hippo) if WORD in row] == []


@pytest.mark.parametrize(
    ("said", "path"),
    [
        (f"Remind me to ask the {WORD} team tomorrow", "/api/todos/{id}"),
        (f"--- HIPPO DIARY ---\nWe sanded the {WORD} table.\n--- END DIARY ---", "/api/episodes/{uid}"),
    ],
)
def test_what_was_deleted_can_still_be_purged(hippo, said, path):
    hippo.reply(said, "made")
    [record] = (it for sort in ("todos", "diaries") for it in hippo.get(f"/api/{sort}")["items"])
    hippo.call("DELETE", path.format(**record))
    assert hippo.call("DELETE", path.format(**record), purge=True)["erasure"]["removed"]["trace rows"]
    assert [row for row in rows(hippo) if WORD in row] == []


def test_the_receipt_of_a_finished_todo_goes_with_it(hippo):
    hippo.prompt(f"Remind me to ask the {WORD} team tomorrow", "made")
    [todo] = hippo.get("/api/todos")["items"]
    assert WORD in str(
        hippo.hook("UserPromptSubmit", "other", prompt=f"Hey Memno, todo {todo['id']} is done")
    )
    rows(hippo)
    hippo.call("DELETE", f"/api/todos/{todo['id']}", purge=True)
    assert [row for row in rows(hippo) if WORD in row] == []


def test_an_entry_is_followed_through_a_restoring_and_a_renaming(hippo):
    hippo.reply(f"Alphapedia: Sparkle: sleeps on the {WORD} table", "made")
    hippo.call("DELETE", "/api/entries/Sparkle", project=PROJECT)
    hippo.call("POST", "/api/entries/Sparkle/restore", project=PROJECT)
    hippo.call("PATCH", "/api/entries/Sparkle", {"name": "Sparks"}, project=PROJECT)
    hippo.call("DELETE", "/api/entries/Sparks", purge=True, project=PROJECT)
    assert [row for row in rows(hippo) if WORD in row] == []


def test_the_users_wording_goes_with_claudes_which_took_its_place(hippo):
    hippo.prompt(f"Note to self: {NOTE}", "made")
    hippo.reply(f"Note to self (rule): {NOTE}\nBefore: `make deploy`", "made")
    [note] = hippo.get("/api/memories")["items"]
    hippo.call("DELETE", f"/api/memories/{note['id']}", purge=True)
    assert [row for row in rows(hippo) if WORD in row] == []


def test_other_receipts_stay_and_a_hook_that_waits_loses_the_words(hippo):
    away = {"HIPPO_URL": "http://127.0.0.1:1"}
    said = f"Alphapedia: Dana: {NOTE}\nNote to self: Dana signs the invoices"
    hippo.shim(payload("UserPromptSubmit", "made", prompt=said), **away)
    hippo.shim(payload("SessionEnd", "elsewhere", reason="other"))
    (waiting := hippo.home / "spool-refused" / "1.hook").parent.mkdir()
    waiting.write_bytes(payload("UserPromptSubmit", prompt=said))
    report = hippo.call("DELETE", "/api/entries/Dana", purge=True, project=PROJECT)["erasure"]
    assert WORD not in waiting.read_text()
    waiting.unlink()
    [receipt] = (it.read_text() for it in hippo.home.glob("spool/*.receipt"))
    assert "signs the invoices" in receipt and WORD not in receipt
    assert report["still_held_by"] == []


def test_an_erased_revision_names_a_diary_that_quotes_it(hippo):
    for body in (f'The "{WORD}" account is never billed', "Closed."):
        hippo.call("PUT", "/api/entries/Accounts", {"body": body})
    diary = hippo.call("POST", "/api/diaries", {"diary": f'I learnt: the "{WORD}" account is never billed.'})
    [revision] = hippo.get("/api/revisions")["items"]
    assert (
        f"still in: diary of {diary['date']}."
        in hippo.cli("revisions", "--erase", str(revision["id"])).stdout
    )


def test_what_a_person_wrote_is_left_and_named(hippo):
    note = hippo.remember(NOTE)
    hippo.call("PUT", "/api/entries/Releases", {"body": f"Remember: {NOTE.lower()}"})
    assert "still in: entry Releases." in hippo.cli("forget", f"m{note}", "--purge").stdout


@pytest.mark.parametrize(
    ("said", "path"),
    [
        (f"Alphapedia: Marta: she is away for {WORD} training at the clinic", "/api/entries/Marta"),
        (f"Note to self: Marta is away for {WORD} training at the clinic", "/api/memories/{id}"),
    ],
)
def test_what_only_a_subagent_was_told_is_followed_into_its_parents_reply(hippo, said, path):
    hippo.prompt(said, "made")
    hippo.only("briefer", "diarist", "harvester")  # No other listener brings it to the parent's notice.
    assert WORD not in hippo.prompt("why does the rota export crash?", "one")
    task = {"prompt": "Where is Marta? Is she away for training at the clinic?"}
    hippo.hook("PreToolUse", "one", tool_name="Agent", tool_input=task)
    assert WORD in str(hippo.hook("SubagentStart", "one", agent_id="a1", agent_type="general-purpose"))
    hippo.hook("SubagentStop", "one", agent_id="a1", last_assistant_message="See my report.")
    cause = f"The root cause is that Marta is away for {WORD} training at the clinic."
    hippo.reply(f"Found it. {cause} I fixed it, and the tests pass.", "one")
    rows(hippo)
    oldest = min(hippo.get("/api/memories")["items"], key=lambda it: it["id"])
    hippo.call("DELETE", path.format(**oldest), purge=True, project=PROJECT)
    assert [row for row in rows(hippo) if WORD in row] == []
