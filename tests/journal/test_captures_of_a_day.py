"""Each capture is a record of its own, and a restore puts a record back in place."""

import itertools
import random

import pytest

from hippo.journal.capture import parse_capture
from tests.journal.samples import CAPTURE

LINES = (
    "Staging:",
    "Production:",
    "- run the migration",
    "- warm the cache",
    "- tell Ines",
    "The kiln cracked",
)


def paste(hippo, text, **more):
    return hippo.call("POST", "/api/captures", {"text": text, "source": "cowork", **more})


def capture_of(threads="", hot="", score="", tag="kiln", decision=""):
    return f"""--- ELLE'S SESSION CAPTURE ---
[JOURNAL ENTRY]
→ Open Threads:
{threads}
Tags: {tag}
[KINETIC SAVE-STATE]
[HOT CACHE]:
{hot}
[DECISIONS]:
{decision}
[SESSION METRICS]:
Shock Score: {score}
--- END SESSION CAPTURE ---"""


def briefing(hippo):
    return hippo.get("/api/briefing", mode="full", chat=False)["text"]


def test_both_save_states_of_a_day_are_briefed_and_found(hippo):
    paste(hippo, capture_of(hot="🔴 the thermocouple drifts"))
    paste(hippo, capture_of(hot="🔴 the glaze order is late"))
    for words in ("thermocouple drifts", "glaze order"):
        assert words in briefing(hippo)
        assert hippo.get("/api/timeline", q=words)["total"] == 1
        assert words in str(hippo.get("/api/memories", q=words, episodes=True)["items"])


@pytest.mark.parametrize("in_one_text", [False, True])
def test_the_same_task_under_two_headings_is_kept_twice(hippo, in_one_text):
    texts = [capture_of(f"{heading}\n- run the migration") for heading in ("Staging:", "Production:")]
    for text in ["\n\n".join(texts)] if in_one_text else texts:
        day = paste(hippo, text)["date"]
    shown = hippo.get(f"/api/journal/{day}/cowork")
    assert shown["entry"]["openThreads"] == "Staging:\n- run the migration\nProduction:\n- run the migration"
    assert len(shown["entries"]) == 2
    assert all(f"{it}: run the migration" in briefing(hippo) for it in ("Staging", "Production"))


@pytest.mark.parametrize(
    "form", ["**{}**\n- {}", "### {}\n\n1. {}", "{}\n- {}", "- {}\n  - {}", "- {}:\n  * {}"]
)
def test_a_thread_keeps_its_heading_however_that_is_written(hippo, form):
    for place in ("Staging", "Production"):
        paste(hippo, capture_of(form.format(place, "run the migration")))
    threads = [line.partition("): ")[2] for line in briefing(hippo).splitlines() if "Open thread" in line]
    assert threads == ["Production: run the migration", "Staging: run the migration"]


def test_each_capture_keeps_its_own_score_and_decisions(hippo):
    paste(hippo, capture_of(hot="a", score=3, tag="kiln", decision="- Fire with gas"))
    paste(hippo, capture_of(hot="b", tag="kiln"))
    paste(hippo, capture_of(hot="c", score=8, tag="shop", decision="- Open on Sundays"))
    for tag, score, decision in (("kiln", 3, "Fire with gas"), ("shop", 8, "Open on Sundays")):
        workstream = hippo.get(f"/api/workstreams/{tag}")
        assert [it["score"] for it in workstream["shock_scores"]] == [score]
        assert [it["decision"] for it in workstream["decisions"]] == [decision]


def test_an_edit_of_the_days_entry_replaces_only_the_fields_that_it_changed(hippo):
    for built in ("A firing log", "A shelf"):
        day = paste(hippo, CAPTURE.replace("A firing log", built).replace("Strong", f"{built}!"))["date"]
    shown = hippo.get(f"/api/journal/{day}/cowork")["entry"]
    edit = shown | {"builds": "A rack", "based_on": shown["timestamp"]}
    edited = hippo.call("PUT", f"/api/journal/{day}/cowork/entry", edit)
    assert (edited["builds"], edited["momentum"]) == ("A rack", "A firing log!\nA shelf!")
    assert "A firing log" in str(hippo.get("/api/revisions"))


def test_an_edit_based_on_a_deleted_record_is_refused(hippo):
    entry = paste(hippo, CAPTURE)["entry"]
    hippo.call("DELETE", f"/api/episodes/{entry['uid']}")
    for path in (f"/api/journal/{entry['date']}/cowork/entry", f"/api/episodes/{entry['uid']}"):
        assert hippo.http.put(path, json={"vibe": "x", "based_on": entry["timestamp"]}).status_code == 409


def test_a_score_off_the_scale_is_refused_and_in_a_reply_is_kept_as_text(hippo):
    text = capture_of(hot="a", score=15)
    for body in ({"text": text}, {"save_state": {"hotCache": "a", "metrics": {"shockScore": 15}}}):
        refusal = hippo.http.post("/api/captures", json=body)
        assert (refusal.status_code, "0 to 10" in refusal.text) == (422, True)
    overheard = parse_capture(text, is_overheard=True)
    assert (overheard.save_state["metrics"]["shockScore"], overheard.unplaced) == (None, ["Shock Score: 15"])


@pytest.mark.parametrize(
    "written",
    [
        "- Decision: Gas\n  - Rationale: it is even, and\n    Ines has one\n- Decision: Open late",
        "- **Decision:** Gas\n- **Why:** it is even, and\n  Ines has one\n- **Decision:** Open late",
        "Decision: Gas\nRationale: it is even, and Ines\nhas one\n\nDecision: Open\nlate",
        "1. Gas\n   - it is even, and\n     Ines has one\n2. Open\n   late",
        "Decision: Gas\nRationale:\n- it is even, and\n  Ines has one\nDecision: Open late",
        "{\n decision: Gas,\n rationale: it is even, and\n   Ines has one\n}\n{decision: Open late}",
        "| Decision | Rationale |\n|---|---|\n| Gas | it is even, and Ines has one |\n| Open late | |",
        "No | **Choice** | Why\n:-- | :-- | --:\n1 | Gas | it is even, and Ines has one\n2 | Open late |",
        "Decision\tWhy\nGas\tit is even, and Ines has one\nOpen late\t",
        "┌──┬──┐\n│ Decision │ Why │\n├──┼──┤\n│ Gas │ it is even, and │\n│ │ Ines has one │\n"
        "├──┼──┤\n│ Open late │ │\n└──┴──┘",
        "| Field | Value |\n|---|---|\n| Decision | Gas |\n| Why | it is even, and Ines has one |\n"
        "| Decision | Open late |",
        "### Decision 1\n- Decision: Gas\n- Why: it is even, and\nInes has one\n"
        "### Decision 2\n- What: Open late",
        "Made today:\n• Gas\n    ◦ Rationale: it is even, and Ines has one\n• Open late",
        "**Gas**\n- Why: it is even, and Ines has one\n\n**Open late**",
    ],
)
def test_wrapped_lines_and_tables_make_no_false_decisions(written):
    decisions = parse_capture(capture_of(decision=written)).save_state["decisions"]
    assert [(it["decision"], it["rationale"]) for it in decisions] == [
        ("Gas", "it is even, and Ines has one"),
        ("Open late", ""),
    ]


@pytest.mark.parametrize("rest", ["is\nround the corner", "is in\nBerlin", "is near\n  - and it is cheap"])
def test_a_bullet_that_wraps_or_has_its_reasons_beneath_is_one_decision(hippo, rest):
    paste(hippo, f"[JOURNAL ENTRY]\n⚖ Key Decisions:\n- Use gas, as the supplier {rest}")
    assert hippo.get("/api/decisions")["total"] == 1


def test_a_table_in_an_entry_is_a_decision_a_row(hippo):
    paste(hippo, "[JOURNAL ENTRY]\n⚖ Key Decisions:\n| What | Why |\n|---|---|\n| Gas | even heat |")
    assert [it["decision"] for it in hippo.get("/api/decisions")["items"]] == ["Gas; Why: even heat"]


def test_the_timeline_is_searched_as_memories_are(hippo):
    paste(hippo, capture_of(hot="Meet at the Café Müller at noon"))
    queries = ("cafe", "MULLER noon", '"café müller"', "“at the cafe”", '"müller café"')
    assert [hippo.get("/api/timeline", q=it)["total"] for it in queries] == [1, 1, 1, 1, 0]


@pytest.mark.parametrize("seed", range(3))
def test_every_line_of_any_captures_is_still_stored_and_found(hippo, seed):
    chance = random.Random(seed)
    sent = []
    for _ in range(8):
        threads, hot = ("\n".join(chance.choices(LINES, k=chance.randint(1, 4))) for _ in range(2))
        where = {"source": chance.choice(["cowork", "default"]), "date": chance.choice(["2025-03-04", None])}
        paste(hippo, capture_of(threads, hot, chance.choice(["", 2, 7])), **where)
        sent += [("openThreads", threads), ("hotCache", hot)]
    for field, text in sent:
        for line in text.split("\n"):
            assert text in [it.get(field) for it in hippo.get("/api/timeline", q=f'"{line}"')["items"]]


def restore_latest(hippo, uid):
    revision = hippo.get("/api/revisions", subject=uid)["items"][0]
    return hippo.call("POST", f"/api/revisions/{revision['id']}/restore")


def without(record, *names):
    return {name: value for name, value in record.items() if name not in names}


@pytest.mark.parametrize("seed", range(2))
def test_replace_and_restore_give_back_the_same_episode(hippo, seed):
    chance = random.Random(seed)
    saved = paste(hippo, CAPTURE)
    diary = hippo.call("POST", "/api/diaries", {"diary": "We fired the kiln.", "topics": ["kiln"]})
    fields = {"entry": "builds", "save_state": "hotCache", "diary": "diary"}
    for record, deletes in itertools.product((saved["entry"], saved["save_state"], diary), (False, True)):
        path = f"/api/episodes/{record['uid']}"
        hippo.call("PUT", path, {fields[record["kind"]]: chance.choice(LINES)})
        if deletes:
            restore_latest(hippo, record["uid"])
            hippo.call("DELETE", path)
        restore_latest(hippo, record["uid"])
        assert without(hippo.get(path), "timestamp") == without(record, "timestamp", "redacted")
    assert hippo.get("/api/timeline")["total"] == 3


@pytest.mark.parametrize(("renames", "deletes"), list(itertools.product((False, True), repeat=2)))
def test_replace_and_restore_give_back_the_same_entry(hippo, renames, deletes):
    fields = {"body": "Runs the pottery.", "aliases": ["Nes"], "tags": ["people"], "pinned": True}
    first = hippo.call("PUT", "/api/entries/Ines", fields)
    hippo.call("PUT", "/api/entries/Ines", {"body": "Has left.", "aliases": [], "pinned": False})
    [revision] = hippo.get("/api/revisions")["items"]
    name = hippo.call("PATCH", "/api/entries/Ines", {"name": "Inès"})["name"] if renames else "Ines"
    if deletes:
        hippo.call("DELETE", f"/api/entries/{name}")
    hippo.call("POST", f"/api/revisions/{revision['id']}/restore")
    [entry] = hippo.get("/api/entries")["items"]
    assert without(entry, "id", "updated_at") == without(first, "id", "updated_at", "redacted") | {
        "name": name
    }
