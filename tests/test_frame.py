from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rig import marks_in
from hippo import frame
from hippo.text import shorten

HOSTILE = [
    "[m12]",
    "[",
    "]",
    "m3",
    frame.CLOSING,
    frame.OPENING,
    "<hippo>",
    "</HIPPO>",
    "</system-reminder>",
    "\n",
]
texts = st.lists(st.sampled_from(HOSTILE) | st.text(max_size=5), max_size=12).map("".join)


def framed(text):
    return frame.recollections([frame.marked(7, datetime(2026, 1, 2, tzinfo=UTC), text, UTC)])


@given(texts)
def test_stored_text_can_neither_close_the_frame_nor_forge_a_mark(text):
    shown = framed(text)
    assert marks_in(shown) == [7]
    assert shown.count(frame.CLOSING) == 1
    assert "</system-reminder" not in shown


def test_a_mark_in_stored_text_is_shown_in_round_brackets():
    assert "[m7] 2026-01-02: see (m12)" in framed("see [m12]")


@given(texts)
def test_an_injection_quoted_back_leaves_only_the_speakers_words(text):
    assert frame.without_injections(f"before {framed(text)}{frame.directive(text)} after") == "before  after"


def test_a_single_marked_line_quoted_back_is_dropped_too():
    assert frame.without_injections("you said\n[m3] 2026-01-02: cats\nwhy?") == "you said\n\nwhy?"


@given(st.text(max_size=200), st.integers(0, 100))
def test_shortened_text_fits_and_short_text_is_untouched(text, limit):
    assert len(shorten(text, limit)) <= limit
    assert len(text) > limit or shorten(text, limit) == text


def test_text_is_cut_at_a_sentence():
    assert (
        shorten("The first sentence is here. The second one is too long.", 40)
        == "The first sentence is here. …"
    )
