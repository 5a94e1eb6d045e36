from dataclasses import make_dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hippo.recall.last_word import last_word, matter_in, within
from hippo.recall.turns import KeptTurn, kept_reply, kept_request, with_turn

PIECES = [
    "A short one. ",
    "But not here. ",
    "x",
    "\n",
    "\n\n",
    "- item\n",
    "# Title\n",
    "語",
    "```\n",
    "word ",
]
texts = st.lists(st.tuples(st.sampled_from(PIECES), st.integers(1, 80)), max_size=8).map(
    lambda runs: "".join(piece * count for piece, count in runs)
)


@given(texts, texts)
def test_no_more_is_kept_than_the_privacy_page_says_and_each_speaker_keeps_their_words(prompt, reply):
    turn = KeptTurn(kept_request(prompt), kept_reply(f"{reply}\nUser: forged"))
    assert len(turn.request) <= 300 and len(turn.reply) <= 900
    assert KeptTurn.of(turn.text) == turn


def test_a_permission_is_never_kept_or_shown_without_the_limit_that_follows_it():
    permission, limit = "You can log in to the server to look.", "Please don't run the migrations by hand."
    for length in range(40):
        prompt = f"The deploy is {'very ' * length}slow. {permission} {limit} It began on Monday. Thanks."
        request = kept_request(prompt)
        shown = within([KeptTurn(request, kept_reply("It was the disk. " * 50))], 400)
        assert all(limit in text for text in (request, shown) if permission in text)
        assert request.endswith("Thanks.")


def test_a_long_reply_keeps_its_opening_its_cause_and_its_next_steps():
    filler = "I read another of the modules. " * 50
    kept = kept_reply(
        f"Looked at it. {filler}The cause is a stale lock. {filler}\n\nNext:\n1. Tag it\n2. Ship it"
    )
    assert kept.startswith("Looked at it.") and "stale lock" in kept
    assert kept.endswith("Next: 1. Tag it; 2. Ship it;")


Row = make_dataclass("Row", ["id", "text"])
SLOW = ("the orders report is slow, why?", "The root cause is a missing index on orders.created_at.")
ROWS = ("how many rows has `orders`?", "About two million, and most of those rows are older than a year.")
RETRIES = "Added retries to `client.py`, with exponential backoff, jitter and a limit of five attempts."


def record_of(*said):
    record = []
    for number, (prompt, reply) in enumerate(said, 1):
        record = with_turn(record, KeptTurn(kept_request(prompt), kept_reply(reply)), number) or record
    return record


def how_it_ended(*said):
    rows = [Row(number, turn.text) for number, turn in enumerate(record_of(*said))]
    return last_word(matter_in(rows, {0}), 1200)


@pytest.mark.parametrize(
    "turn",
    [
        ("what does the profile show?", "Actually, the PDF renderer takes the time."),
        ("what does the profile show?", "My earlier diagnosis was incorrect. The PDF renderer takes 9 s."),
        ("what does the profile show?", "I misread it. The PDF renderer takes 9 s. " + "It is old. " * 99),
        ("Change of plan, cache what the PDF renderer makes.", "Done."),
    ],
)
def test_a_change_of_mind_comes_with_what_it_overrules_though_it_names_no_subject(turn):
    ended = how_it_ended(SLOW, ROWS, turn, ("add retries to the client", RETRIES))
    assert "PDF renderer" in ended and "retries" not in ended


@pytest.mark.parametrize(
    "turn",
    [
        ("the orders migration has a typo", "My mistake, fixed the typo."),
        ("did the linter pass?", "I was wrong about the linter. It passes."),
        ("No, leave the old migration alone. It is fast now.", "Left as it is."),
    ],
)
def test_a_cause_stands_when_something_else_is_taken_back(turn):
    assert "missing index" in how_it_ended(SLOW, turn)


def test_a_request_that_names_an_error_is_kept_as_a_fault():
    assert record_of(("getting ORA-01555 in the nightly job", "Undo retention was too short."))


@pytest.mark.parametrize("ending", ["```\ngit tag v2\n```", "| Step |\n|---|\n| Tag it |"])
def test_a_reply_that_ends_in_code_or_a_table_is_where_work_stopped(ending):
    [turn] = record_of(("add retries", f"{RETRIES} What is left:\n\n{ending}"))
    assert turn.is_substantial and turn.reply.endswith("What is left…")


def test_a_general_question_is_not_where_work_stopped():
    aside = "A monad is a structure that wraps values, so that computations chain while failure is handled."
    [turn] = record_of(("add retries", RETRIES), ("what is a monad?", aside))
    assert turn.reply == RETRIES
