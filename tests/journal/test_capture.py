import re
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hippo.core.shapes import CATEGORIES, GROUPS, METRICS, SCORES, body_of
from hippo.errors import InvalidError
from hippo.journal.capture import CAPTURE_CHARACTERS, parse_capture
from hippo.journal.prompts import CAPTURE_FORM, HIBERNATE_PROMPT
from tests.journal.capture_writer import render_capture
from tests.journal.samples import CAPTURE

CLEAN = parse_capture(CAPTURE)
AWKWARD = [
    *CAPTURE.split("\n"),
    *CAPTURE_FORM.split("\n"),
    *("```", "---", "\\ ", "\\", '"', "**", "> ", "  ", "\n", "\n\n", ", ", "}", "]", "Tags: a", "[ODD]:"),
    *("calm. Directive: x", "why: x", "'why:", "\n\xa0\n", "\x1b[0m", "decision", "x\u2028y"),
]
words = st.one_of(
    st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\r")), st.sampled_from(AWKWARD)
)
texts = st.lists(st.tuples(words, st.sampled_from(["", "\n", " "])).map("".join), max_size=4).map("".join)
tags = st.lists(st.text(st.characters(categories=["L", "N"]), min_size=1), max_size=3)
numbers = st.one_of(st.none(), st.integers(-10, 10**7), st.integers(-100, 100).map(lambda n: n / 10))
scores = st.none() | st.integers(0, 100).map(lambda n: n / 10)
decisions = st.fixed_dictionaries(
    {
        **dict.fromkeys(("rationale", "date", "workstream"), texts),
        "decision": texts.map("Use {}".format),
        "alternatives": st.lists(texts, max_size=3),
        "reversibility": st.sampled_from(["", "easy", "hard", "irreversible"]),
        "confidence": st.sampled_from(["", "high", "medium", "low"]),
    }
)
entries = st.fixed_dictionaries(
    {**dict.fromkeys(CATEGORIES, texts), "momentum": texts.map("On {}".format), "tags": tags}
).map(lambda raw: body_of("entry", raw))
save_states = st.fixed_dictionaries(
    {
        **{name: st.fixed_dictionaries(dict.fromkeys(parts, texts)) for name, parts in GROUPS.items()},
        **dict.fromkeys(("hotCache", "antiGoals"), texts),
        "guardrails": texts.map("Mind {}".format),
        "metrics": st.fixed_dictionaries(dict.fromkeys(METRICS, numbers) | dict.fromkeys(SCORES, scores)),
        "decisions": st.lists(decisions, max_size=3),
        "tags": tags,
    }
).map(lambda raw: body_of("save_state", raw))


@settings(max_examples=150)
@given(st.one_of(st.tuples(entries, st.none() | save_states), st.tuples(st.none(), save_states)))
def test_a_rendered_capture_parses_back_to_every_field(parts):
    parsed = parse_capture(render_capture(*parts))
    assert (parsed.entry, parsed.save_state, parsed.unplaced) == (*parts, [])


def test_a_clean_capture_fills_its_fields():
    entry, state = CLEAN.entry, CLEAN.save_state
    assert entry["highlights"] == "The kiln reached cone 10.\n~40 pots survived"
    assert entry["openThreads"] == "→ order bricks\n→ call Ines"
    assert state["vibe"] == {"state": "Warm", "directive": "Keep answers short"}
    assert state["decisions"][0]["alternatives"] == ["wood, split", "electric"]
    assert state["truthStatus"]["unknown"] == "The gas pressure\nWhether the bricks ship"
    assert list(state["metrics"].values()) == [45000, 2, 3, None, None]
    assert CLEAN.unplaced == []


CATEGORY = r"(?m)^([✦⚙⚖→↑♥~]) ([A-Z][\w &]+): ?"
SECTION = r"(?m)^\[([A-Z -]+)\]:?"
PART = r"(?m)^([A-Z][A-Za-z ]+): "


def dressed(category, section, part=r"\1: "):
    return re.sub(SECTION, section, re.sub(CATEGORY, category, re.sub(PART, part, CAPTURE)))


VARIANTS = {
    "chatter": f"Here is your session capture:\n\n{CAPTURE}\n\nSleep well!",
    "fenced": f"Sure.\n```text\n{CAPTURE}\n```\nDone.",
    "fenced inside": CAPTURE.replace("[JOURNAL", "```\n[JOURNAL").replace("--- END", "```\n--- END"),
    "each part fenced": CAPTURE.replace("[KINETIC", "```\n\n```\n[KINETIC"),
    "decisions fenced": CAPTURE.replace("{", "```js\n{").replace("}", "}\n```"),
    "bold": dressed(r"**\1 \2:** ", r"**[\1]:**", r"**\1:** "),
    "bold label": dressed(r"\1 **\2**: ", r"**[\1]**:", r"- **\1**: "),
    "headers": dressed(r"### \1 \2\n", r"## [\1]"),
    "bare headers": dressed(r"### \2\n\n", lambda it: f"## {it[1].title()}"),
    "bulleted": dressed(r"- \1 \2: ", r"[\1]:", r"* \1: "),
    "no colons": dressed(r"\1 \2 ", r"[\1]", r"\1\n"),
    "no colons on one line": dressed(r"\1 \2 ", r"[\1]", r"\1 "),
    "some colons": re.sub(r"(Directive|Secondary|Fallback):", r"\1", CAPTURE),
    "longer labels": CAPTURE.replace("Key Decisions", "Decisions Made")
    .replace("We Built", "Was Built")
    .replace("Primary: Why", "Primary tension: Why")
    .replace("Secondary:", "Secondary tensions:")
    .replace("Fallback:", "**Fallback line:**"),
    "no marks": dressed(r"\2: ", r"\1:"),
    "dashes": dressed(r"\1 \2 — ", r"[\1]", r"\1 - "),
    "emoji": dressed(lambda it: f"{it[1]}\ufe0f {it[2].upper()}: ", lambda it: f"[{it[1].lower()}]"),
    "escaped markdown": dressed(r"\1 \2: ", r"\\[\1\\]:"),
    "rules": re.sub(SECTION, r"\n---\n\n[\1]:", CAPTURE),
    "without THE": CAPTURE.replace("[THE ", "["),
    "windows": "\ufeff" + CAPTURE.replace("\n", "\r\n").replace("'", "’"),
    "from a terminal": "⏺ " + CAPTURE.replace("\n", "\x1b[0m   \n  \x1b[32m"),
    "quoted": re.sub(r"(?m)^", "> ", CAPTURE),
    "indented": re.sub(r"(?m)^", "    ", CAPTURE),
    "no frame": "\n".join(CAPTURE.split("\n")[1:-1]),
    "one line": CAPTURE.replace("[VIBE]:\n", "[VIBE]: ").replace(
        "\nWorkstreams: 2\n", " | Workstreams: 2 | "
    ),
    "after the template": f"{HIBERNATE_PROMPT}\n\n{CAPTURE}",
    "pasted twice": f"{CAPTURE}\n{CAPTURE}",
}


@pytest.mark.parametrize("text", VARIANTS.values(), ids=VARIANTS)
def test_a_capture_reads_the_same_however_it_is_dressed(text):
    assert parse_capture(text) == CLEAN


@pytest.mark.parametrize(
    "written",
    [
        '{decision: "Say "no", kindly" rationale: "it\'s {fine}" alternatives: ["a, b" "c"]'
        ' confidence: "High"}',
        '[{"decision": "Say \\"no\\", kindly", "rationale": "it\'s {fine}", "alternatives": ["a, b", "c"],\n'
        '"confidence": "high"}]',
        "{\n decision: 'Say \"no\", kindly',\n rationale: 'it's {fine}',\n alternatives: [\n"
        " 'a, b',\n 'c',\n],\n confidence: high\n}",
        '{ decision: “Say "no", kindly”, rationale: “it\'s {fine}”, alternatives: [“a, b”, c],'
        " confidence: high }",
        '- **Decision:** Say "no", kindly\n  - **Why:** "it\'s {fine}"\n  - Alternatives:\n'
        "    - a, b\n    - c\n  - Confidence: high",
    ],
    ids=["no commas", "json", "single quotes", "curly quotes", "markdown"],
)
def test_decisions_are_read_as_models_write_them(written):
    capture = parse_capture(f"[DECISIONS]:\n{written}\n{written}")
    read = [
        [it[name] for name in ("decision", "rationale", "alternatives", "confidence")]
        for it in capture.save_state["decisions"]
    ]
    assert read == [['Say "no", kindly', "it's {fine}", ["a, b", "c"], "high"]] * 2
    assert capture.unplaced == []


@pytest.mark.parametrize(
    "line",
    [
        "- Momentum: it grows",
        "Guardrails: we added some",
        "→ Highlights: write them",
        "State: Ohio",
        "```\nx\n```",
    ],
)
def test_text_that_looks_like_a_heading_stays_in_its_field(line):
    parsed = parse_capture(CAPTURE.replace("A firing log", f"A firing log\n{line}"))
    assert parsed.entry == CLEAN.entry | {"builds": f"A firing log\n{line}"}
    assert parsed.save_state == CLEAN.save_state


@pytest.mark.parametrize(
    ("section", "written", "filled"),
    [
        ("VIBE", "State of flow", ["State of flow"]),
        ("ZEIGARNIK", "Primary: a\nSecondary keys\nSecondary: b", ["a\nSecondary keys", "b"]),
        ("ZEIGARNIK", "Secondary: Primary keys clash", ["Primary keys clash"]),
        ("TRUTH STATUS", "KNOWN TRUE: a\nUnknown users get in", ["a\nUnknown users get in"]),
    ],
)
def test_a_sentence_that_begins_like_a_label_stays_whole(section, written, filled):
    state = parse_capture(f"[{section}]\n{written}").save_state
    assert [text for name in GROUPS for text in state[name].values() if text] == filled


def test_sections_without_labels_are_read_as_v2_1():
    state = parse_capture(
        "[VIBE]: calm\n[ZEIGARNIK TENSION]: the flue\n[WAKE-UP INJECTION]: Hello"
    ).save_state
    assert (state["vibe"]["state"], state["zeigarnikTension"]["secondary"]) == ("calm", "the flue")
    assert state["wakeUpInjection"] == {"primary": "Hello", "fallback": ""}


def test_text_that_fits_no_field_is_reported():
    text = (
        CAPTURE.replace("[GUARDRAILS]", "[NEXT STEPS]:\nSweep up\n[GUARDRAILS]")
        .replace("3/10", "3/10 (a smooth start)\nDelta: N/A")
        .replace('  date: "', '  owner: "Ines",\n  date: "')
    )
    parsed = parse_capture(text)
    assert (parsed.entry, parsed.save_state) == (CLEAN.entry, CLEAN.save_state)
    assert sorted(parsed.unplaced) == [
        "Shock Score: 3/10 (a smooth start)",
        "[NEXT STEPS]:\nSweep up",
        'owner: "Ines"',
    ]


def test_chatter_after_a_capture_with_no_end_stays_out_of_its_fields():
    parsed = parse_capture(CAPTURE.replace("--- END SESSION CAPTURE ---", "\nSleep well!"))
    assert (parsed.save_state, parsed.unplaced) == (CLEAN.save_state, ["Sleep well!"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no capture"),
        ("The momentum is good.\nHighlights: none really", "no capture"),
        (HIBERNATE_PROMPT, "blank template"),
        (re.sub(r"<[^>]*>", "", CAPTURE_FORM), "blank template"),
        (re.sub(r"<([^>]*)>", r"[fill in \1]", CAPTURE_FORM), "blank template"),
        (re.sub(r"<[^>]*>", "...", CAPTURE_FORM), "blank template"),
        (CAPTURE + " " * CAPTURE_CHARACTERS, "at most"),
    ],
    ids=["empty", "prose", "template", "emptied", "other hints", "dots", "too long"],
)
def test_what_is_no_capture_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidError, match=cause):
        parse_capture(text)


@given(st.lists(st.sampled_from([*AWKWARD, "{", "decision:", "alternatives: [", "'", "“"]), max_size=30))
def test_any_jumble_of_markers_is_read_or_refused(pieces):
    try:
        parsed = parse_capture("[DECISIONS]\n" + "".join(pieces))
    except InvalidError as refusal:
        assert "capture" in str(refusal)
    else:
        assert parsed.entry or parsed.save_state


def test_tags_that_redact_to_the_same_words_are_one_tag():
    capture = parse_capture("[JOURNAL ENTRY]\n✦ Highlights: A kiln\nTags: token=abcd12345, token=efgh67890")
    assert capture.entry["tags"] == ["token=[redacted]"]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("Dec 24", "2026-12-24"),
        ("3rd of January", "2027-01-03"),
        ("12/24", "2026-12-24"),
        ("24.12.2025", "2025-12-24"),
        ("Today", "2027-01-02"),
        ("last Tuesday", "2026-12-29"),
        ("01/02/2027", "01/02/2027"),
        ("in the spring", "in the spring"),
        ("", ""),
    ],
)
def test_a_decisions_date_is_the_nearest_day_it_can_mean_or_stays_as_written(written, meant):
    capture = parse_capture(f'[DECISIONS]:\n{{decision: "Gas", date: "{written}"}}', today=date(2027, 1, 2))
    assert capture.save_state["decisions"][0]["date"] == meant


@pytest.mark.parametrize("heading", ["* **What We Built**\n", "- **Builds:** ", "2. What We Built: "])
def test_one_heading_in_a_bullet_among_headings_with_symbols_opens_its_field(heading):
    assert parse_capture(CAPTURE.replace("⚙ What We Built: ", heading)) == CLEAN


@pytest.mark.parametrize("item", ["- **Momentum:** up", "  - Open threads: none"])
def test_an_item_of_a_list_that_begins_like_a_missing_heading_stays_in_its_list(item):
    entry = parse_capture(f"[JOURNAL ENTRY]\n✦ Highlights:\n- A kiln\n{item}").entry
    assert entry["highlights"] == f"- A kiln\n{item}"


@pytest.mark.parametrize(
    "written",
    [
        "`kiln`, `glaze`",
        "`kiln` `glaze`",
        "[kiln, glaze]",
        '["kiln", "glaze"]',
        "[kiln] [glaze]",
        "**kiln**, `#glaze`",
    ],
)
def test_tags_lose_the_marks_around_them(written):
    capture = parse_capture(f"[JOURNAL ENTRY]\n✦ Highlights: A kiln\nTags: {written}")
    assert capture.entry["tags"] == ["kiln", "glaze"]


@pytest.mark.parametrize(
    "written", ["~40-50k", "40k–50k tokens", "about 40 to 50K", "40,000-50,000", "40-50k (a guess)", "0.045M"]
)
def test_a_range_is_read_as_its_middle(written):
    assert parse_capture(CAPTURE.replace("~45,000", written)).save_state == CLEAN.save_state
