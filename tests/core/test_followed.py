"""A memory file in other words or another layout is still the file that was purged, or that disagrees."""

import pytest

from tests.hook_shims.claude_code.test_memory_folder import PROJECT, listed

LEAVING, OWNER = "Priya is leaving the company in March", "Her deploy job needs a new owner before then."


@pytest.mark.parametrize(
    "again",
    [f"{LEAVING}. {OWNER}", f"{OWNER} Ask Tom.", f"- {OWNER}\n- {LEAVING}", OWNER.replace(" a ", "\na ")],
)
def test_a_purged_files_sentences_do_not_return_in_another_layout(hippo, again):
    [memory] = listed(hippo, {"a.md": f"{LEAVING}\n\n{OWNER}"})
    hippo.call("DELETE", f"/api/memories/{memory['id']}", purge=True)
    assert listed(hippo, {"b.md": again}, "desktop") == []


def test_a_purged_note_does_not_return_in_a_files_own_words(hippo):
    mark = hippo.remember(LEAVING, project=PROJECT)
    hippo.call("DELETE", f"/api/memories/{mark}", purge=True)
    other = "The company's staging deploy runs each night, and takes about twenty minutes from start to end."
    files = {"a.md": "In March, Priya leaves our company.", "b.md": f"{other}\n\nPriya leaves in March."}
    assert [memory["text"] for memory in listed(hippo, files)] == [other]


@pytest.mark.parametrize(
    ("more", "left"), [("The lockfile is pnpm's.", 1), ("That is for the docs only.", 2)]
)
def test_a_file_that_opens_with_the_reverse_of_a_note_holds_unless_it_narrows_that(hippo, more, left):
    hippo.remember("use npm for installs, not pnpm", project=PROJECT, created_at="2025-06-01T12:00:00Z")
    assert len(listed(hippo, {"a.md": f"Use pnpm for installs, not npm. {more}"})) == left
