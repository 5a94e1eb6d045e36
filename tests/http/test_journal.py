from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.journal.samples import CAPTURE

DAY = "/api/journal/2025-03-04/cowork"


def put(hippo, kind, day="2025-03-04", source="cowork", project="", **fields):
    return hippo.call("PUT", f"/api/journal/{day}/{source}/{kind}", fields, project=project)


def recalled(hippo, q):
    return {it["text"]: it["id"] for it in hippo.get("/api/memories", q=q, episodes=True)["items"]}


def test_an_empty_day_has_neither_entry_nor_save_state(hippo):
    assert hippo.get(DAY) == {"entry": None, "save_state": None, "earlier": [], "entries": []}


def test_an_edit_changes_only_the_fields_it_names(hippo):
    put(hippo, "save_state", vibe={"state": "calm", "directive": "be brief"}, hotCache="🔴 kiln")
    put(hippo, "save_state", vibe={"state": "tired"})
    state = hippo.get(DAY)["save_state"]
    assert (state["vibe"], state["hotCache"]) == ({"state": "tired", "directive": "be brief"}, "🔴 kiln")


def test_each_source_and_project_has_its_own_day(hippo):
    put(hippo, "entry", highlights="global")
    put(hippo, "entry", highlights="shop", project="/shop")
    put(hippo, "entry", highlights="chat", source="Claude Chat")
    assert hippo.get(DAY)["entry"]["highlights"] == "global"
    assert hippo.get(DAY, project="/shop")["entry"]["highlights"] == "shop"
    assert hippo.get("/api/journal/2025-03-04/claude-chat")["entry"]["highlights"] == "chat"


def test_an_edit_based_on_a_stale_read_is_refused(hippo):
    first = put(hippo, "entry", highlights="one", based_on=None)
    hippo.call("PUT", f"{DAY}/entry", first | {"highlights": "two", "based_on": first["timestamp"]})
    for stale in (None, first["timestamp"]):
        assert hippo.http.put(f"{DAY}/entry", json={"vibe": "x", "based_on": stale}).status_code == 409
    assert hippo.get(DAY)["entry"]["highlights"] == "two"


def test_typing_makes_no_revision_and_replacing_makes_one(hippo):
    for text in ("The kiln", "The kiln cracked", "The old kiln cracked", "All is well"):
        uid = put(hippo, "entry", highlights=text)["uid"]
    kept = hippo.get("/api/revisions", subject=uid)["items"]
    assert [it["body"]["body"]["highlights"] for it in kept] == ["The old kiln cracked"]


@pytest.mark.parametrize(
    ("path", "body", "cause"),
    [
        (f"{DAY}/entry", {"hilights": "x"}, "hilights"),
        (f"{DAY}/save_state", {"vibe": {"mood": "x"}}, "vibe.mood"),
        (f"{DAY}/entry", {"highlights": "x" * 1_000_001}, "at most"),
        ("/api/journal/2025-02-30/cowork/entry", {"vibe": "x"}, "date"),
        ("/api/journal/2025-03-04/%20/entry", {"vibe": "x"}, "source"),
    ],
    ids=["misspelt", "misspelt inside", "too long", "no such day", "no source"],
)
def test_a_bad_edit_is_refused_with_its_cause(hippo, path, body, cause):
    response = hippo.http.put(path, json=body)
    assert (response.status_code, cause in response.json()["detail"]) == (422, True)
    assert hippo.get("/api/timeline")["total"] == 0


def test_secrets_are_redacted(hippo):
    assert put(hippo, "entry", builds="key ghp_" + "a1" * 18)["builds"] == "key [redacted]"


def test_episodes_are_recalled_but_not_listed_and_an_edit_keeps_the_other_rows(hippo):
    put(hippo, "entry", decisions="- Glaze with celadon because it hides flaws", builds="A pottery wheel")
    before = recalled(hippo, "celadon glaze")
    put(hippo, "entry", builds="A bicycle rack")
    assert before
    assert recalled(hippo, "celadon glaze").items() <= before.items()
    assert not any("wheel" in text for text in recalled(hippo, "pottery wheel"))
    assert hippo.get("/api/memories")["total"] == 0


def test_the_prior_shock_score_and_delta_are_filled_in_and_follow_an_edit(hippo):
    put(hippo, "save_state", day="2025-03-01", metrics={"shockScore": 7})
    put(hippo, "save_state", day="2025-03-09", metrics={"shockScore": 1})
    filled = put(hippo, "save_state", metrics={"shockScore": "4/10"})["metrics"]
    assert (filled["priorShockScore"], filled["delta"]) == (7, -3)
    assert put(hippo, "save_state", metrics=filled | {"shockScore": 9})["metrics"]["delta"] == 2
    assert [it["score"] for it in hippo.get("/api/shock-scores")["items"]] == [7, 9, 1]


def test_the_timeline_filters_by_words_source_and_tag(hippo):
    put(hippo, "entry", highlights="Visited the ÉCOLE today", tags=["Travel"])
    put(hippo, "entry", source="default", highlights="école again", tags=["school"])
    hippo.call("POST", "/api/diaries", {"diary": "Nothing alike", "topics": ["travel"]})

    def total(**query):
        return hippo.get("/api/timeline", **query)["total"]

    assert [total(q="école"), total(q="today école"), total(q="highlights"), total(q="%")] == [2, 1, 0, 0]
    assert [total(tag="TRAVEL"), total(source="General"), total(kind="diary")] == [2, 1, 1]


def test_a_searched_timeline_comes_in_pages_with_the_newest_first(hippo):
    for day in (2, 4, 1, 3):
        put(hippo, "entry", day=f"2025-03-0{day}", highlights="Fired the kiln")
    put(hippo, "entry", day="2025-03-05", highlights="Rested")
    pages = [hippo.get("/api/timeline", q="kiln", limit=3, offset=offset) for offset in (0, 3, 6)]
    days = [[item["date"] for item in page["items"]] for page in pages]
    assert days == [["2025-03-04", "2025-03-03", "2025-03-02"], ["2025-03-01"], []]
    assert [page["total"] for page in pages] == [4, 4, 4]


def test_the_calendar_leaves_out_an_entry_that_was_emptied(hippo):
    put(hippo, "entry", highlights="x")
    put(hippo, "save_state", day="2025-03-05", hotCache="y")
    put(hippo, "entry", highlights="")
    [day] = hippo.get("/api/journal", start="2025-03-03", end="2025-03-09")["items"]
    assert (day["date"], day["entry"], day["save_state"]) == ("2025-03-05", False, True)


def test_decisions_are_queried_by_workstream_reversibility_and_confidence(hippo):
    decisions = [
        {"decision": "a", "workstream": "Kiln", "reversibility": "Hard", "confidence": "low"},
        {"decision": "b", "workstream": "shop", "reversibility": "hard", "confidence": "high"},
        {"decision": "c", "reversibility": "easy", "confidence": "high"},
    ]
    put(hippo, "save_state", decisions=decisions, tags=["kiln"])

    def found(**query):
        return "".join(it["decision"] for it in hippo.get("/api/decisions", **query)["items"])

    assert [found(workstream="kiln"), found(reversibility="HARD"), found(confidence="high")] == [
        "ac",
        "ab",
        "bc",
    ]
    assert found(workstream="kiln", confidence="high") == "c"


def test_a_workstream_shows_its_activity_decisions_and_standing_threads(hippo):
    put(hippo, "entry", day="2025-03-01", builds="x", openThreads="- settled since", tags=["kiln"])
    put(hippo, "entry", decisions="Gas over wood", openThreads="- order bricks", tags=["Kiln"])
    [listed] = hippo.get("/api/workstreams")["items"]
    detail = hippo.get("/api/workstreams/kiln")
    assert (listed["tag"], listed["days"], listed["last"], len(detail["activity"])) == (
        "kiln",
        2,
        "2025-03-04",
        2,
    )
    assert [it["text"] for it in detail["open_threads"]] == ["order bricks"]
    assert [it["decision"] for it in detail["decisions"]] == ["Gas over wood"]


def test_removing_a_custom_source_keeps_what_it_holds(hippo):
    assert hippo.call("POST", "/api/sources", {"label": "Night Shift"})["id"] == "night-shift"
    put(hippo, "entry", source="night shift", vibe="quiet")
    assert hippo.get("/api/sources")["items"][-1]["custom"]
    hippo.call("DELETE", "/api/sources/night-shift")
    last = hippo.get("/api/sources")["items"][-1]
    assert (last["id"], last["custom"], last["entries"]) == ("night-shift", False, 1)


def test_threads_added_at_once_are_all_kept(hippo):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: hippo.call("POST", "/api/threads", {"text": f"thread {n}"}), range(12)))
    [entry] = hippo.get("/api/timeline")["items"]
    assert set(entry["openThreads"].split("\n")) == {f"- thread {n}" for n in range(12)}


def test_merging_projects_keeps_both_texts_of_a_shared_day(hippo):
    put(hippo, "entry", project="/old", highlights="The kiln arrived", tags=["a"])
    put(hippo, "entry", project="/new", highlights="The glaze ran", tags=["b"])
    hippo.call("POST", "/api/projects/merge", {"old": "/old", "new": "/new"})
    entry = hippo.get(DAY, project="/new")["entry"]
    assert (entry["highlights"], entry["tags"]) == ("The kiln arrived\nThe glaze ran", ["a", "b"])
    assert any("kiln" in text for text in recalled(hippo, "kiln arrived"))


@pytest.mark.parametrize(("purge", "revisions"), [(False, 2), (True, 0)])
def test_a_deleted_diary_is_recoverable_unless_purged(hippo, purge, revisions):
    uid = hippo.call("POST", "/api/diaries", {"diary": "The kiln cracked."})["uid"]
    hippo.call("PUT", f"/api/diaries/{uid}", {"diary": "Our kiln split."})
    hippo.call("DELETE", f"/api/episodes/{uid}", purge=purge)
    assert (hippo.get("/api/revisions")["total"], recalled(hippo, "kiln")) == (revisions, {})


def test_the_diary_prompt_can_be_edited_and_reset(hippo):
    changed = hippo.call(
        "PATCH", "/api/journal-settings", {"diary_prompt": "In verse.", "extension_id": " abc"}
    )
    assert (changed["diary_prompt"], changed["extension_id"]) == ("In verse.", "abc")
    reset = hippo.call("PATCH", "/api/journal-settings", {"diary_prompt": None})
    assert (reset["diary_prompt"], reset["extension_id"]) == (reset["default_diary_prompt"], "abc")


def capture(hippo, text=CAPTURE, source="cowork", date="2025-03-04", **query):
    return hippo.call("POST", "/api/captures", {"text": text, "source": source, "date": date}, **query)


def briefing(hippo, mode, **query):
    return hippo.get("/api/briefing", mode=mode, **{"chat": False, **query})["text"]


def test_a_preview_saves_nothing(hippo):
    assert capture(hippo, preview=True)["entry"]["builds"] == "A firing log"
    assert hippo.get(DAY)["entry"] is None


def test_text_that_fits_no_field_is_reported_and_stored(hippo):
    assert capture(hippo, CAPTURE.replace("[GUARDRAILS]", "[ODDS]: Sweep\n[GUARDRAILS]"))["unplaced"] == [
        "[ODDS]: Sweep"
    ]
    assert hippo.get(DAY)["entry"]["unplaced"] == "[ODDS]: Sweep"


def test_saving_twice_on_one_day_loses_nothing(hippo):
    capture(hippo)
    second = CAPTURE.replace("A firing log", "A shelf").replace("Fire with gas", "Buy a wheel")
    for _ in range(2):
        joins = capture(hippo, second.replace("Warm", "Cool").replace("3/10", "5/10"))["joins"]
    day = hippo.get(DAY)
    state = day["save_state"]
    assert (joins, day["entry"]["builds"], day["entry"]["momentum"]) == (
        ["entry", "save_state"],
        "A firing log\nA shelf",
        "Strong",
    )
    decided = hippo.get("/api/decisions", confidence="high")["items"]
    assert [it["decision"] for it in decided] == ["Buy a wheel", "Fire with gas"]
    assert [it["vibe"]["state"] for it in (state, *day["earlier"])] == ["Cool", "Warm"]
    assert (state["metrics"]["priorShockScore"], state["metrics"]["delta"]) == (3, 2)


def test_each_mode_holds_its_own_layers(hippo):
    capture(hippo, date=None)
    telling = (
        "A firing log",
        "thermocouple",
        "Skip the greeting",
        "So, the cold corner.",
        "chimney",
        "burner works",
    )
    held = {mode: [it in briefing(hippo, mode) for it in telling] for mode in ("structured", "hot", "full")}
    assert held == {
        "structured": [True, False, False, False, True, True],
        "hot": [False, True, True, True, True, True],
        "full": [True] * 6,
    }


def test_several_sources_are_labelled_and_one_is_not(hippo):
    capture(hippo)
    capture(hippo, "[HOT CACHE]: the holiday", "claude-chat")
    both, one = briefing(hippo, "full"), briefing(hippo, "full", sources="cowork,default")
    assert all(words in both for words in ("[Cowork]", "[Claude Chat]", "holiday"))
    assert not any(words in one for words in ("[Cowork]", "[Claude Chat]", "holiday"))


def test_a_capture_pasted_late_wakes_with_its_fallback_line(hippo):
    capture(hippo)
    text = briefing(hippo, "hot")
    assert "Is the kiln still standing?" in text
    assert not any(words in text for words in ("So, the cold corner.", "🔴"))


def test_a_briefing_for_a_chat_carries_the_protocol(hippo):
    answer = hippo.get("/api/briefing")
    assert answer["empty"]
    assert answer["text"].endswith(hippo.get("/api/journal-settings")["hibernate_prompt"])


def test_the_commands_save_a_capture_and_give_it_back(hippo, tmp_path):
    (tmp_path / "capture.txt").write_text(CAPTURE, "utf-16", newline="\r\n")
    assert (
        "Saved the journal entry and the save-state"
        in hippo.cli("capture", str(tmp_path / "capture.txt")).stdout
    )
    assert "🔴 thermocouple drifts" in hippo.cli("wake").stdout
    assert "Fire with gas; because: It is even" in hippo.cli("decisions", "--reversibility", "hard").stdout


def test_every_briefing_on_demand_opens_with_the_rules(hippo):
    rule = hippo.remember("Never fire the kiln on a Sunday.", kind="rule")
    capture(hippo)
    for mode in ("structured", "hot", "full"):
        text = briefing(hippo, mode)
        assert text.index(f"[m{rule}]") < text.index("burner works")


def test_a_corrected_shock_score_moves_the_next_prior_and_delta(hippo):
    def score(day, value):
        hippo.call(
            "PUT", f"/api/journal/2025-03-0{day}/default/save_state", {"metrics": {"shockScore": value}}
        )

    for day, value in ((1, 8), (2, 5), (3, 4), (1, 6)):
        score(day, value)
    later = [hippo.get(f"/api/journal/2025-03-0{day}/default")["save_state"]["metrics"] for day in (2, 3)]
    assert [(it["priorShockScore"], it["delta"]) for it in later] == [(6, -1), (5, -1)]


def test_a_decision_stored_without_a_year_is_listed_in_its_own(hippo):
    decisions = [{"decision": "Gas", "date": "Dec 24"}]
    hippo.call("PUT", "/api/journal/2025-01-02/default/save_state", {"decisions": decisions})
    assert hippo.get("/api/decisions")["items"][0]["date"] == "2024-12-24"
