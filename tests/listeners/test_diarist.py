import pytest

from benchmarks.rig import PROJECT, context_of
from hippo.journal.prompts import DIARY_FORM, HIBERNATE_PROMPT
from tests.journal.samples import CAPTURE, DIARY


def diaries(hippo):
    return hippo.get("/api/diaries")["items"]


def compact(hippo, summary):
    hippo.hook("PostCompact", "s", compact_summary=summary)


def test_every_compaction_asks_for_a_diary_in_the_users_words(hippo):
    hippo.call("PATCH", "/api/journal-settings", {"diary_prompt": "In verse."})
    for _ in range(2):
        asked = hippo.hook("PreCompact", "s", trigger="auto")["text"]
        assert "In verse." in asked
        assert DIARY_FORM in asked


def test_the_diary_is_read_out_of_the_summary_with_its_fields(hippo):
    compact(
        hippo,
        f"<analysis>{DIARY.replace('all day', 'draft')}</analysis><summary>1. Intent\n{DIARY}\n</summary>",
    )
    [diary] = diaries(hippo)
    assert diary["diary"] == "We chased the cold corner all day. It was the damper."
    assert (diary["tasks_completed"], diary["open_items"]) == (["Freed the damper"], ["Order bricks"])
    assert diary["decisions"] == ["Keep the old burner, because it works"]
    assert (diary["notes_to_future_claude"], diary["project"]) == ("Fire it empty first.", PROJECT)
    assert not diary["auto_generated"]


@pytest.mark.parametrize(
    "summary",
    [
        "**--- HIPPO DIARY ---**\nIt was the damper.\n\n**Open:**\n1. Order bricks\n</summary>",
        "```\n  --- Hippo Diary ---\n  It was the damper.\n  Open items: Order bricks\n  Done: none\n```",
        "## Diary\nIt was the damper.\n### Open\n* Order bricks\n## Files\nkiln.py",
        "Work. <diary>It was the damper.\nOpen: Order bricks</diary> More.",
    ],
    ids=["bold and unclosed", "fenced", "heading", "tag"],
)
def test_a_diary_is_found_however_it_is_dressed(hippo, summary):
    compact(hippo, summary)
    [diary] = diaries(hippo)
    assert (diary["diary"], diary["open_items"], diary["tasks_completed"]) == (
        "It was the damper.",
        ["Order bricks"],
        [],
    )


@pytest.mark.parametrize(
    "story",
    [
        "We added a <details><summary>More</summary> block. Then fixed login.",
        "The prompt had </analysis> and </summary>\nin it. Then fixed login.",
        "It reads:\n<summary>More</summary>\nDiary: that was all.",
        f"We wrote a fixture:\n```python\nSAMPLE = '''\n{DIARY}\n'''\n```\nThen fixed login.",
    ],
    ids=["details", "closing tags", "own line", "a sample"],
)
@pytest.mark.parametrize(
    "summary", [None, "{}", "<summary>\n{}\n</summary>", "<analysis>Hm.</analysis>\n<summary>{}</summary>"]
)
def test_a_diary_is_stored_whole_whatever_its_text_holds(hippo, story, summary):
    text = f"--- HIPPO DIARY ---\n{story}\nOpen items:\n- ship\n--- END DIARY ---"
    if summary:
        compact(hippo, summary.format(text))
    else:
        hippo.reply(text, "s")
    assert [(it["diary"], it["open_items"]) for it in diaries(hippo)] == [(story, ["ship"])]


@pytest.mark.parametrize(
    ("opening", "title"),
    [
        ("--- HIPPO DIARY (2026-12-25) ---", ""),
        ("--- HIPPO DIARY — Dec 25 ---", ""),
        ("## Hippo Diary", ""),
        ("**Diary entry for Friday, 25 December 2026**", ""),
        ("--- DIARY ---", ""),
        ("--- HIPPO DIARY: Login fix ---", "Login fix\n"),
    ],
)
def test_a_diary_is_saved_though_its_opening_marker_differs(hippo, opening, title):
    hippo.reply(f"Here it is.\n{opening}\nWe fixed login.\n--- END DIARY ---", "s")
    assert [it["diary"] for it in diaries(hippo)] == [f"{title}We fixed login."]


def test_a_diarys_headings_are_read_in_other_words_and_an_unknown_one_ends_a_list(hippo):
    lists = "Tasks completed:\n- a\nSurprises:\n- e\nDecisions made:\n- b\nOpen questions:\n- c"
    hippo.reply(f"--- HIPPO DIARY ---\nFixed.\n{lists}\nNotes for next time: d\n--- END DIARY ---", "s")
    [diary] = diaries(hippo)
    assert [diary[it] for it in ("tasks_completed", "decisions", "open_items")] == [["a"], ["b"], ["c"]]
    assert (diary["diary"], diary["notes_to_future_claude"]) == ("Fixed.\nSurprises:\n- e", "d")


@pytest.mark.parametrize(
    "code",
    [
        "```python\nSAMPLE = '''\n{}\n'''\n```",
        '```\nSAMPLE = """\\\n{}"""\n```',
        "~~~js\nconst sample = `\n{}\n`;\n~~~",
        "```\ncat <<'EOF' > sample.txt\n{}\nEOF\n```",
    ],
    ids=["python", "unnamed", "javascript", "shell"],
)
def test_a_sample_in_source_code_is_not_saved(hippo, code):
    hippo.reply(f"The fixtures:\n{code.format(CAPTURE)}\n{code.format(DIARY)}", "s")
    assert hippo.get("/api/timeline")["items"] == []


@pytest.mark.parametrize("language", ["", "text", "markdown", "yaml"])
def test_a_fenced_capture_and_diary_are_saved_beside_a_sample(hippo, language):
    sample = CAPTURE.replace("the chimney", "a sample")
    real = CAPTURE.replace("{", "```js\n{").replace("}", "}\n```")
    fenced = "\n".join(f"````{language}\n{it}\n````" for it in (real, DIARY))
    hippo.reply(f"```python\nSAMPLE = '''\n{sample}\n'''\n```\n{fenced}", "s")
    saved = {it["kind"]: it for it in hippo.get("/api/timeline")["items"]}
    assert sorted(saved) == ["diary", "entry", "save_state"]
    assert saved["save_state"]["antiGoals"] == "Do not rebuild the chimney"
    assert saved["save_state"]["decisions"][0]["decision"] == "Fire with gas"


def test_a_later_summary_that_repeats_the_diary_adds_only_the_new_one(hippo):
    compact(hippo, DIARY)
    compact(hippo, DIARY)
    compact(hippo, DIARY.replace("all day", "again") + "\n" + DIARY)
    assert [it["diary"][26:31] for it in diaries(hippo)] == ["again", "all d"]


def test_a_summary_without_a_diary_is_not_kept(hippo):
    compact(hippo, f"<summary>The user wanted the cold corner of the kiln explained.\n{DIARY_FORM}</summary>")
    assert diaries(hippo) == []


def briefing(hippo):
    return context_of(hippo.hook("SessionStart", source="startup"))


def talk(hippo, *turns):
    for prompt, reply in turns:
        hippo.prompt(prompt, "s")
        hippo.reply(reply, "s")


def test_open_items_that_the_session_went_on_to_finish_are_not_shown_as_open(hippo):
    lists = "Open:\n- Order the bricks\n- Patch the roof\nNext session: Start with the bricks."
    hippo.reply(f"--- HIPPO DIARY ---\nIt was the damper.\n{lists}\n--- END DIARY ---", "s")
    talk(hippo, ("go ahead and order the bricks", "Ordered forty bricks from the yard."))
    text = briefing(hippo)
    assert "Open: Patch the roof" in text and "Start with" not in text
    talk(hippo, *[("carry on", "Working.")] * 4)
    assert "Patch the roof" not in briefing(hippo)
    assert diaries(hippo)[0]["open_items"] == ["Order the bricks", "Patch the roof"]


@pytest.mark.parametrize("line", ["- more\n" * 5001, "x" * 200_001], ids=["lines", "characters"])
def test_a_capture_past_the_limit_gets_a_receipt(hippo, line):
    text = CAPTURE.replace("A firing log", f"A firing log\n{line}")
    assert "was not saved" in hippo.hook("Stop", "s", last_assistant_message=text)["systemMessage"]
    assert hippo.hook("Stop", "s", last_assistant_message=f"The journal entry model:\n{line}") == {}


def test_a_capture_in_a_reply_is_saved_once_even_when_replayed(hippo):
    replay = {"X-Hippo-Replay": "1", "X-Hippo-Time": "1741089600", "X-Hippo-Timezone": "UTC"}
    for _ in range(2):
        answer = hippo.hook("Stop", "s", last_assistant_message=f"Here:\n{CAPTURE}", headers=replay)
    day = hippo.get("/api/journal/2025-03-04/claude-code", project=PROJECT)
    assert answer["systemMessage"] == "Saved the journal entry and the save-state."
    assert (day["entry"]["builds"], len(day["save_state"]["decisions"]), day["earlier"]) == (
        "A firing log",
        1,
        [],
    )


@pytest.mark.parametrize(
    "reply",
    [
        HIBERNATE_PROMPT,
        DIARY_FORM,
        "The parser looks for `[JOURNAL ENTRY]` and `--- HIPPO DIARY ---`.\nHighlights: fast\nMomentum: good",
        "## Journal entry\nI added the model for it.\n\n## Decisions\nIt is keyed by date.",
        "## Session capture\n**Highlights:** the recorder now works\n**Metrics:** 40 ms",
        "## Hippo diary\nThis feature writes a diary before compaction.",
    ],
    ids=["capture form", "diary form", "mention", "a feature", "another feature", "a heading"],
)
def test_talk_about_diaries_and_captures_saves_nothing(hippo, reply):
    hippo.reply(reply, "s")
    assert hippo.get("/api/timeline")["items"] == []


def test_a_diary_too_far_from_the_end_of_its_reply_is_refused_aloud(hippo):
    reply = f"--- HIPPO DIARY ---\nThe kiln cracked.\n--- END DIARY ---\n{'More words. ' * 17_000}"
    assert "The diary was not saved" in hippo.hook("Stop", last_assistant_message=reply)["systemMessage"]
