import pytest

from benchmarks.rig import PROJECT, context_of


@pytest.fixture(autouse=True)
def only_scribe(hippo):
    hippo.only("scribe")


def receipt(hippo, text, session="s", **more):
    return hippo.hook("UserPromptSubmit", session, prompt=text, **more).get("systemMessage", "")


def stored(hippo):
    return [memory["text"] for memory in hippo.get("/api/memories")["items"]]


def test_a_note_is_stored_in_this_project_with_a_receipt_only_the_user_sees(hippo):
    answer = hippo.hook("UserPromptSubmit", prompt="Note to self: staging is on port 5433")
    [memory] = hippo.get("/api/memories")["items"]
    assert (memory["project"], memory["speaker"]) == (PROJECT, "user")
    assert answer == {
        "systemMessage": f"Noted [m{memory['id']}]: staging is on port 5433 (a fact, in this project)"
    }


def test_claude_can_store_a_global_note_without_another_turn(hippo):
    receipt(hippo, "I like tabs")
    assert hippo.reply("Done.\n\nNote to self (everywhere): prefers tabs", "s") == ""
    [memory] = hippo.get("/api/memories")["items"]
    assert (memory["text"], memory["project"], memory["speaker"]) == ("prefers tabs", None, "claude")


def test_claude_repeating_the_users_note_does_not_double_it(hippo):
    receipt(hippo, "Note to self: prefers tabs")
    hippo.reply("Note to self: Prefers tabs.", "s")
    assert stored(hippo) == ["prefers tabs"]


def test_forget_that_undoes_the_last_turn_only(hippo):
    receipt(hippo, "Note to self: one")
    receipt(hippo, "Note to self: two\nRemind me to do three")
    assert receipt(hippo, "Actually, forget that").count("Forgot") == 2
    hippo.reply("Actually, forget that", "s")
    assert stored(hippo) == ["one"]
    assert hippo.get("/api/todos")["items"] == []


def test_claude_agreeing_to_forget_does_not_take_the_corrected_note_too(hippo):
    receipt(hippo, "Note to self: the port is 5432")
    receipt(hippo, "Actually, forget that\nNote to self: the port is 5433")
    hippo.reply("Actually, forget that\nNote to self: the port is `5433`.", "s")
    assert stored(hippo) == ["the port is 5433"]


def test_claude_spelling_out_a_reminder_does_not_double_it(hippo):
    receipt(hippo, "Remind me tomorrow to cancel the meeting of 2099-01-05")
    hippo.reply("Remind me to cancel the meeting of 2099-01-05 tomorrow at 9am.", "s")
    [todo] = hippo.get("/api/todos")["items"]
    assert not todo["due"].startswith("2099")


@pytest.mark.parametrize("by_claude", [False, True])
def test_reminders_in_one_message_that_begin_alike_are_both_kept(hippo, by_claude):
    said = "Remind me to call the bank\nRemind me to call the bank manager tomorrow"
    (hippo.reply if by_claude else hippo.prompt)(said, "s")
    hippo.reply(said, "s")
    todos = sorted(todo["text"] for todo in hippo.get("/api/todos")["items"])
    assert todos == ["call the bank", "call the bank manager tomorrow"]


def test_forget_that_does_nothing_later_or_in_another_session(hippo):
    receipt(hippo, "Note to self: one")
    assert receipt(hippo, "Actually, forget that", "other") == ""
    receipt(hippo, "something else")
    assert receipt(hippo, "Actually, forget that") == ""
    assert stored(hippo) == ["one"]


def test_a_memory_is_forgotten_by_its_mark_but_not_from_another_project(hippo):
    ours, theirs = hippo.remember("ours", project=PROJECT), hippo.remember("theirs", project="/other")
    assert receipt(hippo, f"Hey Memno, forget m{ours}") == f"Forgot [m{ours}]: ours (a fact, in this project)"
    assert "Nothing forgotten" in receipt(hippo, f"Hey Memno, forget m{theirs}")
    assert stored(hippo) == ["theirs"]


def test_a_reminder_is_due_in_the_users_zone(hippo):
    zone = {"X-Hippo-Timezone": "Asia/Tokyo"}
    assert "09:00" in receipt(hippo, "Remind me to renew the domain on 2099-01-05 at 9am", headers=zone)
    assert hippo.get("/api/todos")["items"][0]["due"] == "2099-01-05T00:00:00Z"
    assert hippo.prompt("anything") == ""


def test_an_unclear_date_keeps_the_todo_and_says_why(hippo):
    assert "day first or month first" in receipt(hippo, "Remind me to pay on 01/02/2099")
    assert hippo.get("/api/todos")["items"][0]["due"] is None


@pytest.mark.parametrize("before", [True, False])
def test_a_note_beside_five_megabytes_of_junk_is_kept(hippo, before):
    hippo.only()
    parts = ["Note to self: the \x00 note \ud800 survives", "2026-01-01 ERROR x\x00 failed\n" * 200_000]
    assert "Noted" in receipt(hippo, "\n".join(parts if before else reversed(parts)))
    assert stored(hippo) == ["the \ufffd note \ufffd survives"]


def test_a_note_is_stored_with_its_kind_and_triggers_and_the_receipt_shows_them(hippo):
    said = receipt(
        hippo, "Note to self (fix): Pass --force.\nWhen: running `tsc` or `make`\nBefore: `git push`"
    )
    [memory] = hippo.get("/api/memories")["items"]
    assert (memory["kind"], memory["when"]) == ("fix", {"commands": ["tsc", "make"], "before": ["git push"]})
    back = "(comes back before `git push`; on `tsc`; +1 more)"
    assert said == f"Noted as a fix [m{memory['id']}]: Pass --force. (a fix, in this project) {back}"


def test_a_note_with_too_many_triggers_is_kept_and_the_receipt_says_so(hippo):
    cues = "; ".join(f"cue {number}" for number in range(99))
    assert "kept only the first 20" in receipt(hippo, f"Note to self: Pass --force.\nWhen: {cues}")
    assert stored(hippo) == ["Pass --force."]


def test_claude_repeating_the_users_note_with_triggers_leaves_one_note_that_has_them(hippo):
    receipt(hippo, "Note to self: use pnpm")
    hippo.reply("Note to self (rule): Use pnpm.\nBefore: `npm`", "s")
    [memory] = hippo.get("/api/memories")["items"]
    assert (memory["kind"], memory["when"]) == ("rule", {"before": ["npm"]})


def test_ordinary_words_are_a_note_from_the_user_and_not_from_claude(hippo):
    assert receipt(hippo, "from now on use pnpm. now fix the build").startswith("Noted as a rule")
    hippo.reply("From now on I'll use pnpm. Remember that the cache is cold.", "s")
    assert stored(hippo) == ["use pnpm."]
    assert "Forgot" in receipt(hippo, "Actually, forget that")


def test_what_is_said_again_after_a_restart_is_stored_once(new_daemon):
    """As the user is asked to when the spool could not be written."""
    daemon = new_daemon()
    for _ in range(2):
        receipts = receipt(
            daemon.start(), "Note to self: wash the sieve\nRemind me in an hour to fire the kiln"
        )
        assert "Noted [m1]" in receipts and "Todo 1" in receipts
        assert (stored(daemon), daemon.get("/api/todos")["total"]) == (["wash the sieve"], 1)
        daemon.stop()


@pytest.mark.parametrize(
    ("old", "said"),
    [
        (
            "The kiln controller listens on port 5433.",
            "Hey Memno, correct m{}: The kiln controller listens on 80.",
        ),
        (
            "The kiln controller listens on port 5433.",
            "Hey Memno, forget m{}. Which port has the kiln controller?",
        ),
        (
            "Install the glaze tools with pip, not uv.",
            "From now on install the glaze tools with uv, not pip.",
        ),
    ],
)
def test_what_a_prompt_replaces_or_forgets_is_not_recalled_by_that_prompt(hippo, old, said):
    hippo.only()
    mark = hippo.remember(old, project=PROJECT)
    assert old in hippo.prompt(old)
    answer = hippo.hook("UserPromptSubmit", prompt=said.format(mark))
    assert old not in stored(hippo)
    assert old not in context_of(answer)


def test_a_correction_lifts_the_limit_that_the_old_words_set(hippo):
    for old, new in (("don't push today", "never push at all"), ("in web/ use tabs", "use tabs everywhere")):
        hippo.prompt(f"From now on {old}")
        note = hippo.get("/api/memories")["items"][0]
        assert note["until"] or note["folder"]
        hippo.prompt(f"Hey Memno, correct m{note['id']}: {new}")
        note = hippo.get("/api/memories")["items"][0]
        assert (note["text"], note["until"], note["folder"]) == (new, None, None)
