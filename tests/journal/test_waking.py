from collections import defaultdict
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from uuid import uuid4

from hypothesis import given
from hypothesis import strategies as st

from benchmarks.rig import marks_in
from hippo.core.shapes import body_of
from hippo.journal.briefing_material import BriefingOptions, Standing, cooled
from hippo.journal.capture import parse_capture
from hippo.journal.waking import waking
from hippo.store.episodes import Episode
from hippo.store.records import Entry, Page, Todo
from tests.journal.samples import CAPTURE

NOW = datetime(2025, 3, 4, 12, tzinfo=UTC)
STORY = "We worked on the kiln for hours. " * 60
SAVED = parse_capture(CAPTURE)


def episode(number, kind, body, at=NOW):
    return Episode(number, uuid4(), kind, "p", "claude-code", at.date(), None, body, at, at)


def standing(diaries=(), pinned=(), todos=(), state=SAVED.save_state):
    rows = {
        n: [SimpleNamespace(id=n, key=f"memory:{n}", text="", created_at=NOW)] for n in range(len(diaries))
    }
    return Standing(
        NOW,
        [Entry(n, uuid4(), f"Fact {n}", None, text, [], [], True, NOW, NOW) for n, text in enumerate(pinned)],
        [episode(-1, "save_state", state)],
        [episode(-2, "entry", SAVED.entry)],
        [episode(n, "diary", body_of("diary", body)) for n, body in enumerate(diaries)],
        Page([Todo(n, uuid4(), text, None, None, False, NOW) for n, text in enumerate(todos)], len(todos)),
        defaultdict(list, rows),
    )


pieces = st.sampled_from(["A short one. ", "x", "\n", "a\n", "語", "<hippo>", "[m1] ", "word "])
texts = st.builds(lambda piece, count: "Start " + piece * count, pieces, st.integers(0, 1500))


@given(st.lists(texts, max_size=10), st.lists(texts, max_size=8), texts, st.integers(300, 12_000))
def test_the_briefing_never_exceeds_its_budget_or_the_cap(diaries, facts, long, budget):
    written = [{"diary": text, "open_items": [long]} for text in diaries]
    state = SAVED.save_state | {"antiGoals": long, "hotCache": long}
    briefing = waking(standing(written, facts, facts, state), BriefingOptions(max_characters=budget))
    assert len(briefing.text) <= min(budget, 10_000)
    assert {f"memory:{n}" for n in marks_in(briefing.text)} == {
        key for key in briefing.covers if "memory" in key
    }


def test_older_diaries_are_shortened_first_and_at_a_sentence():
    text = waking(standing([{"diary": STORY}] * 10), BriefingOptions()).text
    lines = [line for line in text.split("\n") if marks_in(line)]
    lengths = [len(line) for line in lines]
    assert lengths == sorted(lengths, reverse=True)
    assert lengths[0] > 1400 > lengths[1]
    assert all(line.endswith("hours. …") for line in lines)
    assert f"{10 - len(lines)} diaries" in text


def test_a_flood_of_one_kind_leaves_room_for_the_others():
    text = waking(standing([{"diary": STORY}], [STORY] * 30, ["Buy clay"] * 90), BriefingOptions()).text
    for words in ("Fact 0", "chimney", "run cold", "Diary: We worked", "order bricks", "Buy clay"):
        assert words in text
    assert f"{30 - text.count('Pinned, ')} pinned facts" in text


def test_a_long_diary_keeps_its_note_to_the_next_session():
    diary = {"diary": STORY, "notes_to_future_claude": "Fire it empty first."}
    assert "Fire it empty first." in waking(standing([diary]), BriefingOptions()).text


def test_the_hot_cache_is_ordered_by_heat_and_cools_with_age():
    cache = "🟢 c\n🔴 a\n  more of a\n- 🟡 b"
    assert cooled(cache, timedelta(hours=71)) == "🔴 a\n  more of a\n- 🟡 b\n🟢 c"
    assert cooled(cache, timedelta(hours=73)) == "🟡 a\n  more of a\n- 🟢 b\n🟢 c"
    assert cooled(cache, timedelta(days=30)) == "🟢 a\n  more of a\n- 🟢 b\n🟢 c"


def test_the_fallback_line_replaces_the_primary_after_72_hours():
    lines = [
        standing().wake_line(episode(1, "save_state", SAVED.save_state, NOW - timedelta(hours=hours)))
        for hours in (71, 73)
    ]
    assert lines == ["So, the cold corner.", "Is the kiln still standing?"]
