import pytest

from hippo.phrases.questions import asked_in


@pytest.mark.parametrize(
    ("words", "mark"),
    [
        ("read on from [m12].", 12),
        ("Read on from m12, then tell me what is left", 12),
        ("what do we know about my M1?", None),
    ],
)
def test_a_question_may_name_a_mark(words, mark):
    assert [question.mark for question in asked_in(f"Hey Memno, {words}")] == [mark]


@pytest.mark.parametrize("asking", ["what was decided about", "what's the fix for", "how'd we solve"])
def test_a_question_about_the_past_has_its_matter_as_its_subject(asking):
    assert [question.subject for question in asked_in(f"Hey Memno, {asking} the export?")] == ["the export"]
