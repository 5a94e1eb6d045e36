from hippo.recall.firing_counts import FiringCounts
from hippo.recall.triggers import Firing

EDIT = Firing("edit", "kiln/ramp.py", is_broad=False)


def after_turns(files_a_turn):
    counts = FiringCounts()
    for turn in range(60):
        opened = [Firing("read", f"glaze/{turn}/{number}.py", False) for number in range(files_a_turn)]
        counts.count_step("session", turn, list(enumerate(opened)))
    return counts


def test_a_file_keeps_its_promise_where_files_seldom_set_anything_off():
    counts = after_turns(files_a_turn=0)
    assert not counts.is_broad(1, Firing("read", EDIT.trigger, False))
    assert not counts.is_broad(1, EDIT)


def test_in_a_crowded_project_only_a_change_to_a_file_is_a_promise():
    counts = after_turns(files_a_turn=1)
    assert not counts.is_broad(1, EDIT)
    assert counts.is_broad(1, Firing("read", EDIT.trigger, False))
