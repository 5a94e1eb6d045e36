from benchmarks.rig import PROJECT, context_of
from hippo.journal.prompts import PRIMER
from hippo.phrases.deeds import deeds_in

EDITS = [{"tool_name": "Edit", "tool_input": {"file_path": "kiln.py"}}] * 15


def is_nudge(said):
    return "since your last note" in said


def step(hippo, calls):
    return is_nudge(context_of(hippo.hook("PostToolBatch", "s", tool_calls=calls)))


def run(hippo, command):
    return step(hippo, [{"tool_name": "Bash", "tool_input": {"command": command}}])


def nudged_turns(hippo, turns, between=lambda turn: None):
    hippo.only("nudger")
    nudged = []
    for turn in range(1, turns + 1):
        if is_nudge(hippo.prompt("and the next pot", "s")):
            nudged.append(turn)
        hippo.reply("Done.", "s")
        between(turn)
    return nudged


def test_a_long_stretch_without_a_note_brings_a_nudge(hippo):
    assert nudged_turns(hippo, 27) == [13, 26]


def test_a_note_that_was_just_stored_begins_a_new_stretch(hippo):
    assert nudged_turns(hippo, 14, lambda turn: turn == 12 and hippo.remember("Yarn.", project=PROJECT)) == []


def test_a_commit_brings_one_nudge_only_after_real_work(hippo):
    hippo.prompt("mend the kiln", "s")
    assert not run(hippo, "git commit -m typo")
    assert not any([step(hippo, EDITS), step(hippo, EDITS), run(hippo, "echo git commit")])
    assert run(hippo, "git add -A && git commit -m kiln")
    assert not run(hippo, "gh pr create")


def test_a_nudge_is_repeated_after_an_interrupt_but_not_off_the_record(hippo):
    hippo.prompt("mend the kiln", "s")
    assert [step(hippo, EDITS) for _ in range(4)] == [False, False, False, True]
    assert not is_nudge(hippo.prompt("off the record, I broke it", "s"))
    hippo.reply("No matter.", "s")
    assert is_nudge(hippo.prompt("go on", "s"))
    hippo.reply("Done.", "s")
    assert not is_nudge(hippo.prompt("go on", "s"))


def test_the_primer_is_short_and_its_example_is_a_note_with_every_kind_of_trigger():
    assert len(PRIMER) <= 900
    [note] = deeds_in("\n".join(PRIMER.splitlines()[1:3]))
    assert (note.kind, set(note.when)) == ("fix", {"commands", "paths", "errors", "cues"})
