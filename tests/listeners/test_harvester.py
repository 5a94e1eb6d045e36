import time

import pytest

from benchmarks.rig import PROJECT, context_of
from hippo.journal.prompts import NOTES_REQUEST
from tests.rig.waiting import eventually

ASKED = "the nightly export dies with LedgerLockError, can you look?"
CAUSE = (
    "Found it. The root cause is that the importer never releases its advisory lock after a timeout.\n\n"
    "Fixed by releasing it in a `finally` block."
)
LONG_AGO = {"X-Hippo-Time": str(time.time() - 10 * 86400)}


def memories(hippo):
    return [(it["source"], it["kind"], it["text"]) for it in hippo.get("/api/memories")["items"]]


def turn(hippo, prompt=ASKED, reply=CAUSE):
    hippo.prompt(prompt, "s", headers=LONG_AGO)
    return hippo.hook("Stop", "s", last_assistant_message=reply, headers=LONG_AGO)


def failing(hippo):
    output = "Exit code 1\nledger.errors.LedgerLockError: held by 4411"
    call = {"tool_name": "Bash", "tool_input": {"command": "python export.py"}, "tool_response": output}
    return context_of(hippo.hook("PostToolBatch", tool_calls=[call]))


def test_the_same_exception_ten_days_later_finds_its_cause_and_its_fix(hippo):
    assert turn(hippo) == {}
    eventually(lambda: "advisory lock" in failing(hippo))
    assert "finally" in failing(hippo)
    assert "advisory lock" in hippo.prompt("LedgerLockError again, in the weekly report this time")
    assert "advisory lock" in hippo.prompt("Hey Memno, what do we know about LedgerLockError?")


def test_a_request_that_reports_no_fault_does_not_bring_back_the_turn_that_it_resembles(hippo):
    turn(hippo, "go through the reviewer's comments on the export branch and address the valid ones")
    eventually(lambda: "advisory lock" in hippo.prompt("Hey Memno, what do we know about the advisory lock?"))
    assert hippo.prompt("address the valid reviewer comments on the export branch, and then push it") == ""


def test_a_kept_turn_never_displaces_a_note(hippo):
    turn(hippo)
    eventually(lambda: failing(hippo))
    hippo.remember("Restart the ledger.", project=PROJECT, when={"errors": ["LedgerLockError"]})
    said = failing(hippo)
    assert ("Restart the ledger" in said, "advisory" in said) == (True, False)


def test_only_turns_that_solve_or_decide_are_kept_and_none_is_a_rule(hippo):
    turn(hippo, "bump the version", "Bumped it to 2.4.1 in the manifest, the changelog and the lock file.")
    turn(
        hippo,
        "Let's go with SQLite for the cache",
        "Always open it in WAL mode. I set that up in the loader.",
    )
    assert [it[:2] for it in memories(hippo)] == [("turn", "fact")]


def test_a_turn_with_a_note_is_not_kept_as_well(hippo):
    turn(hippo, reply=f"{CAUSE}\nNote to self (fix): Release the lock.")
    assert memories(hippo) == [("scribe", "fix", "Release the lock.")]


@pytest.mark.parametrize("prompt", ["still failing", "Actually, forget that"])
def test_a_turn_that_the_next_prompt_takes_back_is_withdrawn(hippo, prompt):
    turn(hippo)
    hippo.prompt(prompt, "s")
    assert memories(hippo) == []


@pytest.mark.parametrize("noted", ["before", "after"])
def test_a_kept_turn_follows_the_note_whose_words_it_has(hippo, noted):
    words = "The importer never releases its advisory lock after a timeout."
    note = hippo.remember(words, project=PROJECT) if noted == "before" else turn(hippo)
    if noted == "before":
        turn(hippo)
    else:
        hippo.prompt("write that down", "s")
        note = hippo.remember(words, project=PROJECT)
        hippo.reply("Done.", "s")
    hippo.call("DELETE", f"/api/memories/{note}")
    assert memories(hippo) == []
    hippo.call("POST", f"/api/memories/{note}/restore")
    assert len(memories(hippo)) == 2
    hippo.call("DELETE", f"/api/memories/{note}", purge=True)
    assert hippo.get("/api/memories", state="all")["items"] == []


def test_the_notes_in_a_summary_are_asked_for_and_stored_once(hippo):
    assert NOTES_REQUEST in hippo.hook("PreCompact", "s", trigger="auto")["text"]
    hippo.remember("Never fire the kiln alone.", project=PROJECT)
    hippo.call("DELETE", f"/api/memories/{hippo.remember('The safe is behind the walrus.', project=PROJECT)}")
    summary = (
        f"<analysis>Note to self: a draft</analysis><summary>{NOTES_REQUEST}\n\n"
        "Note to self (rule): Never fire the kiln alone!\nNote to self: the safe is behind the walrus\n"
        "Note to self (fix): Free the damper with oil.\nWhen: running `kiln heat`\n</summary>"
    )
    for _ in range(2):
        hippo.hook("PostCompact", "s", compact_summary=summary)
    new, _ = hippo.get("/api/memories")["items"]
    assert (new["text"], new["kind"], new["when"]) == (
        "Free the damper with oil.",
        "fix",
        {"commands": ["kiln heat"]},
    )


def test_a_request_that_is_repeated_word_for_word_is_kept_only_once(hippo):
    turn(hippo)
    eventually(lambda: failing(hippo))
    hippo.prompt(ASKED, "t")
    hippo.reply("The root cause is a second cron entry that starts the same job a minute later.", "t")
    assert [text.partition(":")[0] for *_, text in memories(hippo)] == ["Claude", "User"]
