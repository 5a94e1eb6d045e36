"""The Scribe and the spool know the same phrases."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.hook_shims.common import grammar
from hippo.hook_shims.common.keeping import LONG_TEXT
from hippo.phrases.deeds import deeds_in
from tests.rig.spool import contents

EXAMPLES = [
    "Note to self (rule): the kiln is hot",
    "Hey Memno, remember that the kiln is hot",
    "Remind me tomorrow to fire the kiln",
    "Actually, forget that",
    "Hey Memno, please forget m12",
    "Hey Memno, todo 3 is done",
    "Alphapedia: Ines: runs the pottery",
]
GAPS = st.sampled_from([" ", " ", "  ", "\xa0", "** ", " *", "-", ", "])


@pytest.mark.parametrize("opener", grammar.EXPLICIT, ids=lambda it: it.hint)
def test_every_explicit_opener_has_an_example(opener):
    assert any(re.search(opener.pattern, said) and list(deeds_in(said)) for said in EXAMPLES)


@given(st.sampled_from(EXAMPLES), st.sampled_from([str, str.upper]), st.lists(GAPS, min_size=9, max_size=9))
def test_whatever_the_grammar_acts_on_the_spool_keeps(example, case, gaps):
    for said in example, case("".join(word + gap for word, gap in zip(example.split(), gaps, strict=False))):
        if list(deeds_in(said)):
            assert (
                contents({"prompt": said}).asks_to_store
                and contents({"last_assistant_message": said}).asks_to_store
            )


@pytest.mark.parametrize("said", ["commit and push", "I can't remember the flag", "Hey Memno, who is Ada?"])
def test_an_ordinary_prompt_is_not_spooled(said):
    assert not contents({"prompt": said}).asks_to_store


@pytest.mark.parametrize(
    "note",
    ["Notes to self:\n- the kiln\n- the glaze", "Note to self: " + "the kiln is hot " * 400 + "today."],
    ids=["list", "long"],
)
def test_a_note_in_the_middle_of_a_huge_paste_is_kept_as_it_would_be_heard(note):
    paste = "one more line of a log\n" * (LONG_TEXT // 10)
    said = f"{paste}\n{note}\n\n{paste}"
    [heard] = deeds_in(said)
    for kept in (
        contents({"prompt": said}).for_spool(with_words=True),
        json.loads(contents({"prompt": said}).trimmed()),
    ):
        assert len(kept["prompt"]) < len(said)
        assert list(deeds_in(kept["prompt"])) == [heard]
