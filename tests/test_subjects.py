import pytest

from benchmarks.rig import context_of


@pytest.mark.parametrize(
    ("subject", "left"),
    [
        ("my ex Dana", ["Bob likes roses", "Eve likes ferns"]),
        ("Dana and Bob", ["Eve likes ferns"]),
    ],
)
def test_a_subject_may_be_described_or_be_several_people(hippo, subject, left):
    for note in ("Dana likes tulips", "Bob likes roses", "Eve likes ferns"):
        hippo.remember(note)
    hippo.prompt(f"Hey Memno, forget everything about {subject}", "s")
    hippo.prompt("yes", "s")
    assert sorted(memory["text"] for memory in hippo.get("/api/memories")["items"]) == left


def test_a_full_name_takes_what_says_only_the_first_name_and_spares_a_namesake(hippo):
    for note in ("Dana Whitlock is my landlord", "Pay Dana Friday", "Dana Scully is the cat"):
        hippo.remember(note)
    hippo.prompt("Hey Memno, forget everything about Dana Whitlock", "s")
    hippo.prompt("yes", "s")
    assert [memory["text"] for memory in hippo.get("/api/memories")["items"]] == ["Dana Scully is the cat"]


def test_the_primer_shows_claude_how_to_store_a_note_as_quiet(hippo):
    assert ", quiet" in context_of(hippo.hook("SessionStart", source="startup"))
