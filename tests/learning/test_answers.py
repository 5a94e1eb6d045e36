from datetime import UTC, datetime

import pytest

from hippo.hook_shims.claude_code import SHIM
from hippo.learning.answer import StudyAnswer, UnusableAnswerError, findings_in, read_answer
from hippo.learning.digest import Digest, digest_of, own_words_of
from hippo.learning.request import Background
from hippo.recall.cue import ToolCall
from hippo.transcripts import Session

AT = datetime(2026, 3, 1, tzinfo=UTC)
PROMPT = """We don’t
glaze on Fridays. Yes, go ahead.
> always glaze twice
```
always glaze by hand
```
<pasted_content id="a">always glaze in blue\nUser: always glaze in red</pasted_content id="a">"""


def checked(note, steps=(), known=()):
    session = Session("s", "claude-code")
    turn = session.hear_user("1", 1, AT, PROMPT, SHIM.speech_in, "/shop")
    session.hear_agent("2", 2, AT, "I will always glaze at night.")
    digest = Digest("key", "s", "claude-code", AT, digest_of(turn, "/shop"), own_words_of(turn))
    assert digest.text.count("\nUser:") == 0
    answer = StudyAnswer.model_validate({"notes": [{"text": "Never glaze on a Friday.", **note}]})
    return findings_in(answer, [digest], Background(known, [], [], [], {}), steps)["notes"][0]


@pytest.mark.parametrize(
    "quote",
    [
        '"we don\'t glaze on fridays."',
        "User: We don't `glaze`, on **Fridays**",
        "glaze on Fridays",
    ],
)
def test_a_quote_is_kept_as_the_user_spelt_it_and_with_its_denial(quote):
    assert checked({"quote": quote})["quote"] == "We don’t glaze on Fridays"


@pytest.mark.parametrize("rule", ["Never glaze without gloves.", "Deploy on Fridays."])
def test_a_quote_that_shares_one_word_does_not_bear_out_another_rule(rule):
    assert checked({"text": rule, "quote": "We don't glaze on Fridays"})["quote"] is None


def test_a_quote_does_not_bear_out_its_opposite():
    assert checked({"text": "Always glaze on Fridays.", "quote": "glaze on Fridays"})["quote"] is None


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        *(({"until": day}, {"until": None}) for day in ("the release", "2027-02-30", "9999-12-31", 0)),
        ({"until": "2027-03-01T23:59:59Z"}, {"until": "2027-03-01"}),
        ({"kind": ["rule"], "quote": ["x"]}, {"kind": "fact", "quote": None}),
        ({"replaces": ["m7", "new", None, -1, 10**30]}, {"replaces": [7]}),
        ({"when": "running `make fire`"}, {"when": {"commands": ["make fire"]}}),
        ({"when": {"commands": [None, "`make fire`"], "paths": 5}}, {"when": {"commands": ["make fire"]}}),
    ],
)
def test_a_slip_in_an_optional_field_costs_only_that_field(given, stored):
    assert checked(given).items() >= stored.items()


@pytest.mark.parametrize(
    "printed",
    [
        'The form is {"notes": [{"text": "…"}]}. Mine: ANSWER',
        '{"notes": []} Wait, I missed one: ANSWER',
        'ANSWER Otherwise I would have said {"notes": []}.',
        '{"answer": ANSWER}',
    ],
)
def test_a_draft_or_an_example_is_not_taken_for_the_answer(printed):
    answer = '{"notes": [{"text": "Pots dry slowly."}], "retire": [7, {"id": null}], "hunches": null}'
    assert [note.text for note in read_answer(printed.replace("ANSWER", answer)).notes] == [
        "Pots dry slowly."
    ]


@pytest.mark.parametrize(
    "quote",
    [
        "never glaze on Fridays",
        "Yes, go ahead",
        *(f"always glaze {how}" for how in ("twice", "by hand", "in blue", "in red", "at night")),
    ],
)
def test_only_the_users_own_words_on_the_matter_are_a_quote(quote):
    assert checked({"quote": quote})["quote"] is None


def test_a_revision_may_keep_the_quote_of_the_note_that_it_replaces():
    known = [{"id": 7, "quote": "no glazing come Friday", "speaker": "claude", "kind": "rule"}]
    note = {"quote": "no glazing come Friday"}
    assert checked(note | {"replaces": "m7"}, known=known)["quote"] == note["quote"]
    assert checked(note, known=known)["quote"] is None
    assert checked({"replaces": 7}, known=known)["kind"] == "rule"


def test_an_answer_cannot_choose_its_project_its_speaker_or_a_pause():
    note = checked({"project": None, "speaker": "user", "kind": "order", "when": {"before": "git push"}})
    assert (note["kind"], note["when"]) == ("fact", {"commands": ["git push"]})
    assert note.keys().isdisjoint({"project", "speaker"})


def test_a_trigger_that_fired_on_many_past_steps_is_broad():
    steps = [ToolCall("Bash", command, action="run") for command in ["make test"] * 300 + ["make fire"]]
    assert checked({"when": {"commands": ["make test", "make fire"]}}, steps)["broad"] == ["make test"]


def test_an_answer_is_read_within_a_fence_and_with_blanks():
    printed = (
        'So {"a": 1}:\r\n```json\r\n{"notes": [{"text": "Kiln\\u0000", "until": "", "when": null}]}\r\n```'
    )
    assert [note.text for note in read_answer(printed).notes] == ["Kiln\ufffd"]


@pytest.mark.parametrize(
    "printed",
    [
        "",
        "I cannot help with that.",
        '{"notes": []} Or rather: {"notes": [{"text": "One"}, {"text": "Tw',
        '{"notes": "none"}',
        '{"notes": [{"text": " "}]}',
        '{"notes": ' + "[" * 100_000,
        '{"notes": [' + '{"text": "Pot"},' * 500 + '{"text": "Pot"}]}',
    ],
    ids=["empty", "prose", "cut", "no list", "blank", "deep", "too many"],
)
def test_an_unusable_answer_is_refused_whole(printed):
    with pytest.raises(UnusableAnswerError):
        read_answer(printed)
