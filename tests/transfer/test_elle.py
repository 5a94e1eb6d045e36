import json

import pytest

from tests.transfer.rig import counts, exported, imported, records_in, uploaded, write

KEY = "2025-12-16:claude-chat"
ENTRY = {
    **dict.fromkeys(("builds", "decisions", "openThreads", "momentum", "personal", "vibe"), ""),
    "highlights": "Fixed the kiln’s thermocouple",
    "tags": ["pottery"],
    "date": "2025-12-16",
    "source": "claude-chat",
    "timestamp": "2025-12-16T18:00:00.123Z",
    "weather": {"sky": "grey"},
}
SAVE_STATE = {
    "vibe": {"state": "calm", "directive": "be brief", "colour": "blue"},
    "hotCache": "🔴 glaze test",
    "zeigarnikTension": {"primary": "cone 6 or 10", "secondary": ""},
    "decisions": [
        {
            "decision": "Fire at cone 6",
            "rationale": "cheaper",
            "alternatives": ["cone 10, reduction"],
            "reversibility": "easy",
            "confidence": "high",
            "date": "2025-12-16",
            "workstream": "pottery",
            "votes": 2,
        }
    ],
    "guardrails": "",
    "antiGoals": "No new clay",
    "truthStatus": {"knownTrue": "It heats", "inferred": "", "unknown": "a\nb"},
    "wakeUpInjection": {"primary": "Start with the glaze", "fallback": ""},
    "metrics": {
        "tokenEstimate": 4500,
        "workstreamCount": 1,
        "shockScore": 3,
        "priorShockScore": None,
        "delta": None,
    },
    "tags": ["pottery"],
    "timestamp": "2025-12-16T18:00:00.000Z",
}
JOURNAL = {
    "version": "3.0",
    "exportedAt": "2025-12-17T00:00:00.000Z",
    "entries": {KEY: ENTRY},
    "saveStates": {"2025-12-16:studio": SAVE_STATE},
    "customSources": [{"id": "studio", "label": "Studio", "icon": "◆", "order": 1}],
    "l1": {"facts": ["left-handed"]},
    "lastSync": None,
}


def with_entry(highlights, timestamp):
    return {"entries": {KEY: ENTRY | {"highlights": highlights, "timestamp": timestamp}}}


def highlights(hippo):
    return hippo.get("/api/journal/2025-12-16/claude-chat")["entry"]["highlights"]


def test_a_journal_comes_back_as_it_went_in_with_its_unknown_keys(hippo):
    report = uploaded(hippo, "store.json", JOURNAL)
    assert counts(report) == (2, 0, 0, 0)
    for key in ("weather", "vibe.colour", "decisions.votes", "l1", "lastSync"):
        assert any(repr(key) in note for note in report["notes"])
    again = json.loads(exported(hippo, "elle"))
    assert again | {"exportedAt": JOURNAL["exportedAt"]} == JOURNAL
    assert counts(uploaded(hippo, "again.json", again)) == (0, 0, 2, 0)
    assert hippo.get("/api/memories", q="kiln thermocouple", episodes=True)["total"]


def test_older_versions_are_filed_under_the_default_source(hippo):
    state = {
        "vibe": "tired",
        "zeigarnikTension": "the lid",
        "wakeUpInjection": "Go on",
        "timestamp": 1741000000000,
    }
    old = {
        "version": "2.1",
        "entries": {"2025-03-03": {"highlights": "A jug"}},
        "saveStates": {"2025-03-03": state},
    }
    uploaded(hippo, "old.json", old)
    day = hippo.get("/api/journal/2025-03-03/default")
    assert day["entry"]["highlights"] == "A jug"
    assert day["save_state"]["vibe"]["state"] == "tired"
    assert day["save_state"]["zeigarnikTension"] == {"primary": "", "secondary": "the lid"}
    assert day["save_state"]["wakeUpInjection"]["primary"] == "Go on"
    assert counts(uploaded(hippo, "old.json", old)) == (0, 0, 2, 0)


@pytest.mark.parametrize(
    ("policy", "year", "winner"),
    [
        ("newer", 2026, "incoming"),
        ("newer", 2024, "stored"),
        ("keep", 2026, "stored"),
        ("replace", 2024, "incoming"),
    ],
)
def test_a_conflict_has_a_winner_and_the_loser_stays_recoverable(hippo, policy, year, winner):
    uploaded(hippo, "a.json", with_entry("stored", "2025-12-16T18:00:00Z"))
    incoming = with_entry("incoming", f"{year}-12-16T18:00:00Z")
    rehearsed = uploaded(hippo, "b.json", incoming, on_conflict=policy, dry_run=True)
    assert highlights(hippo) == "stored"
    [conflict] = uploaded(hippo, "b.json", incoming, on_conflict=policy)["conflicts"]
    assert rehearsed["conflicts"] == [conflict]
    assert conflict["kept"] == highlights(hippo) == winner
    uploaded(hippo, "b.json", incoming, on_conflict=policy)
    [loser] = hippo.get("/api/revisions", subject=conflict["subject"])["items"]
    assert {loser["body"]["body"]["highlights"], winner} == {"stored", "incoming"}


def test_undo_puts_back_what_was_replaced_and_removes_what_was_added(hippo):
    uploaded(hippo, "a.json", with_entry("stored", "2025-01-01T00:00:00.000Z"))
    before = json.loads(exported(hippo, "elle"))
    report = uploaded(hippo, "b.json", JOURNAL)
    undone = hippo.call("DELETE", f"/api/imports/{report['id']}")
    assert (undone["removed"], undone["restored"], undone["kept"]) == (1, 1, [])
    assert json.loads(exported(hippo, "elle")) | {"exportedAt": 0} == before | {"exportedAt": 0}
    assert [it["text"] for it in records_in(exported(hippo)) if "text" in it] == ["Highlights: stored"]


def test_undo_leaves_alone_what_was_edited_since(hippo):
    report = uploaded(hippo, "a.json", JOURNAL)
    hippo.call("PUT", "/api/journal/2025-12-16/claude-chat/entry", {"highlights": "my own words"})
    undone = hippo.call("DELETE", f"/api/imports/{report['id']}")
    assert undone["kept"] == ["journal entry of 2025-12-16 (claude-chat)"]
    assert highlights(hippo) == "my own words"


def test_a_bad_record_is_named_by_line_in_a_folder_with_a_store(hippo, tmp_path):
    write(tmp_path, {"store.json": {"entries": {"someday": {}, "2025-01-01": "text", KEY: ENTRY}}})
    report = imported(hippo, tmp_path)
    assert [it["where"] for it in report["skipped"]] == [f"{tmp_path}/store.json:{line}" for line in (3, 4)]
    assert report["added"] == 1


def test_two_projects_on_one_day_both_reach_an_export(hippo):
    for project in ("jugs", "bowls"):
        uploaded(hippo, "a.json", with_entry(f"Made {project}", ENTRY["timestamp"]), project=project)
    assert json.loads(exported(hippo, "elle"))["entries"][KEY]["highlights"] == "Made jugs\nMade bowls"
