"""A study loses nothing that its answer did not ask to lose."""

from benchmarks.rig import PROJECT
from tests.hook_shims.claude_code.test_memory_folder import listed
from tests.learning.test_revising import ids_of, live, note, study, undo


def test_a_note_that_is_retired_and_written_anew_stays(hippo):
    [old] = ids_of(study(hippo, note("The kiln leaks.")))
    study(hippo, note("The kiln leaks.", when={"paths": ["kiln.py"]}), retire=[old])
    assert live(hippo)["The kiln leaks."]["when"] == {"paths": ["kiln.py"]}


def test_a_merged_note_has_the_triggers_of_each(hippo):
    notes = [note(f"{name} is in the shed.", when={"paths": [f"{name}.py"]}) for name in ("clay", "slip")]
    study(hippo, note("Both are in the shed.", *ids_of(study(hippo, *notes))))
    assert live(hippo)["Both are in the shed."]["when"] == {"paths": ["clay.py", "slip.py"]}


def test_the_users_words_stay_with_a_rule_only_while_it_says_the_same(hippo):
    [rule] = ids_of(study(hippo, note("Never push to main.", kind="rule", quote="never push to main")))
    [rule] = ids_of(study(hippo, note("Do not push to main.", rule, kind="rule", when={"commands": ["git"]})))
    assert live(hippo)["Do not push to main."]["quote"] == "never push to main"
    study(hippo, note("Never push at all.", rule, kind="rule"))
    assert live(hippo)["Never push at all."]["quote"] is None


def test_undoing_a_study_leaves_what_a_later_one_pointed_out(hippo):
    typed = hippo.remember("Use gas to fire.", project=PROJECT)
    first = study(hippo, note("Use wood to fire.", typed))
    study(hippo, retire=[typed])
    undo(hippo, first)
    assert live(hippo)["Use gas to fire."]["concern"] == "The kiln was sold."


def test_a_file_that_gave_way_to_an_undone_study_is_one_memory_again(hippo):
    found = study(hippo, note("The glaze needs two coats."))
    listed(hippo, {"a.md": "The glaze needs two coats."}, project=PROJECT)
    undo(hippo, found)
    [memory] = listed(hippo, {"a.md": "The glaze needs three coats."}, project=PROJECT)
    assert "three" in memory["text"]


def test_a_note_that_is_written_again_gains_the_users_words_and_a_new_last_day(hippo):
    study(hippo, note("Never push to main.", kind="rule"), note("Do not merge.", until="2026-03-02"))
    again = note("Never push to main.", kind="rule", quote="never push to main")
    assert study(hippo, again, note("Do not merge.", until="2099-03-02"))["counts"] == {"corrected": 2}
    assert {(memory["quote"], memory["until"]) for memory in live(hippo).values()} == {
        ("never push to main", None),
        (None, "2099-03-02"),
    }


def test_a_retired_note_that_the_user_restored_and_then_forgot_stays_forgotten(hippo):
    [leak] = ids_of(study(hippo, note("The kiln leaks.")))
    retiring = study(hippo, retire=[leak])
    hippo.call("POST", f"/api/memories/{leak}/restore")
    hippo.call("DELETE", f"/api/memories/{leak}")
    study(hippo, note("The kiln leaks."))
    undo(hippo, retiring)
    assert live(hippo) == {}
