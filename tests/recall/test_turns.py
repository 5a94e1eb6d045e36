from hypothesis import given
from hypothesis import strategies as st

from hippo.recall.last_word import within
from hippo.recall.turns import KeptTurn, kept_reply, kept_request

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
