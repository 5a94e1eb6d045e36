"""The views of the journal: a day, the timeline, workstreams and the briefing."""

import re
from datetime import datetime, timedelta

from playwright.sync_api import expect

from tests.journal.test_captures_of_a_day import capture_of
from tests.rig.databases import sql
from tests.web.example import CAPTURE, PROJECT, day, furnish
from tests.web.tab import NARROW


def stored(hippo, source="default", date=None):
    return hippo.get(f"/api/journal/{date or day()}/{source}", project=PROJECT)


def test_a_pasted_capture_is_previewed_saved_and_briefed(tab, hippo):
    tab.visit("journal")
    tab.press("Paste a capture")
    tab.field("Capture").fill("Only chatter.")
    expect(tab.page.get_by_role("dialog").get_by_role("alert")).not_to_be_empty()
    assert tab.refusals()
    tab.field("Capture").fill(CAPTURE)
    tab.field("Claude Chat").check()
    expect(tab.field("Preview")).to_contain_text("Store prices in cents")
    assert tab.serious_findings() == []
    assert stored(hippo, "claude-chat")["entry"] is None

    tab.press("Save capture")
    expect(tab.field("What We Built")).to_have_value("A retry queue for payment webhooks.")
    expect(tab.page.get_by_role("link", name="Claude Chat has content")).to_be_visible()
    tab.follow("Save-State")
    expect(tab.field("Alternatives")).to_have_value("Decimals, everywhere\nFloats")
    tab.follow("Briefing")
    tab.shows("Partial refunds round the wrong way")
    tab.press("Copy")
    tab.shows("on your clipboard")
    assert tab.clipboard() == hippo.get("/api/briefing", mode="full", project=PROJECT)["text"]


def test_the_briefing_follows_its_mode_and_sources_through_a_reload(tab, hippo):
    furnish(hippo, ages=())
    tab.visit("briefing")
    briefing = tab.page.get_by_role("article")
    expect(briefing).not_to_contain_text("<hippo")
    tab.page.get_by_text("Sources and projects").click()
    expect(briefing).to_contain_text("packing slip")
    tab.field("Cowork").uncheck()
    expect(briefing).not_to_contain_text("packing slip")
    tab.field("Hot resume").check()
    expect(briefing).not_to_contain_text("retry queue")
    tab.page.reload()
    expect(tab.field("Cowork")).not_to_be_checked()
    chosen = {"mode": "hot", "sources": "default,claude-chat,claude-code", "project": PROJECT}
    tab.page.get_by_text("Show it as Claude gets it").click()
    assert tab.page.locator("pre").text_content() == hippo.get("/api/briefing", **chosen)["text"]


def test_without_the_extension_wake_copies_the_briefing_and_says_so(tab, hippo):
    furnish(hippo, ages=())
    tab.visit("briefing")
    tab.press("Wake")
    tab.shows("The wake extension was not found. The briefing is on your clipboard")
    assert "Partial refunds round the wrong way" in tab.clipboard()


def test_keys_today_and_the_date_picker_move_between_days(tab):
    tab.visit("journal")
    picker = tab.field("Go to a date")
    picker.fill("2024-03-01")
    expect(tab.page.get_by_role("heading", level=1)).to_contain_text("1 March")
    picker.blur()
    for key, date in (("ArrowLeft", "02-29"), ("Shift+ArrowRight", "03-07"), ("ArrowRight", "03-08")):
        tab.page.keyboard.press(key)
        expect(picker).to_have_value(f"2024-{date}")
    tab.follow("Previous week")
    expect(picker).to_have_value("2024-03-01")
    tab.follow("Today")
    expect(picker).to_have_value(day())


def test_every_save_state_field_is_saved(tab, hippo):
    tab.visit("save-state")
    texts = {
        "vibe": {"state": "Vibe: State", "directive": "Vibe: Directive"},
        "zeigarnikTension": {
            "primary": "Zeigarnik Tension: Primary",
            "secondary": "Zeigarnik Tension: Secondary",
        },
        "truthStatus": {
            "knownTrue": "Truth Status: Known true",
            "inferred": "Truth Status: Inferred",
            "unknown": "Truth Status: Unknown",
        },
        "wakeUpInjection": {
            "primary": "Wake-Up Injection: Primary",
            "fallback": "Wake-Up Injection: Fallback",
        },
        "guardrails": "Guardrails",
        "antiGoals": "Anti-Goals",
    }
    for labels in texts.values():
        for label in labels.values() if isinstance(labels, dict) else [labels]:
            tab.field(label).fill(label)
    tab.field("Hot Cache").fill("The build is red")
    tab.press("🟡 Active")
    tab.press("🔴 Urgent")
    for label, number in (("Token estimate", "~45k"), ("Workstreams", "2"), ("Prior shock score", "7")):
        tab.field(label).fill(number)
    tab.field("Shock score").fill("4")
    for decision in ("Use floats", "Use cents"):
        tab.press("Add a decision")
        tab.page.keyboard.type(decision)
    tab.press("Remove decision 1")
    tab.field("Alternatives").fill("Floats, rounded\nDecimals")
    tab.field("Confidence").select_option("high")
    tab.saved()

    state = stored(hippo)["save_state"]
    assert {name: state[name] for name in texts} == texts
    assert state["hotCache"] == "🔴 The build is red"
    assert list(state["metrics"].values()) == [45000, 2, 4, 7, -3]
    expect(tab.field("Delta")).to_have_value("-3")
    [decision] = state["decisions"]
    assert (decision["decision"], decision["confidence"]) == ("Use cents", "high")
    assert decision["alternatives"] == ["Floats, rounded", "Decimals"]


def test_an_entry_and_a_diary_can_be_deleted(tab, hippo):
    furnish(hippo, ages=())
    tab.visit(f"journal/{day()}/claude-code")
    tab.press("Delete this journal entry")
    tab.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(tab.field("Highlights")).to_be_empty()
    tab.press("Delete")
    tab.press("Delete")
    tab.shows("None on this day")
    assert stored(hippo, "claude-code")["entry"] is None


def test_a_purged_diary_leaves_no_revision(tab, hippo):
    furnish(hippo, ages=())
    tab.visit(f"journal/{day()}/claude-code")
    tab.press("Delete")
    tab.press("Purge")
    tab.shows("None on this day")
    tab.shows("Purged the diary.")
    assert sql(hippo.database_url, "SELECT id FROM hippo.revisions WHERE kind = 'diary'") == []


def test_the_timeline_searches_filters_and_leads_to_the_day(tab, hippo):
    furnish(hippo)
    tab.visit("timeline")
    records = tab.page.get_by_role("article")
    expect(records).to_have_count(10)
    tab.field("Cowork").check()
    expect(records).to_have_count(1)
    tab.field("Every source").check()
    tab.field("Workstream").select_option("search")
    expect(records).to_have_count(4)
    tab.field("Search the journal").fill("TEAPOT")
    expect(records).to_have_count(2)
    tab.page.reload()
    expect(tab.page.locator("mark").first).to_have_text("teapot")
    tab.follow("Journal entry")
    expect(tab.field("Go to a date")).to_have_value(day(1))


def test_a_workstream_gathers_its_decisions_threads_and_scores(tab, hippo):
    furnish(hippo, ages=(3, 6))
    tab.visit("workstreams")
    tab.follow("checkout")
    for text in ("Store prices as whole cents", "Refunds for part of an order", "3 days"):
        tab.shows(text)
    expect(tab.page.locator(".plot circle")).to_have_count(3)


def test_today_is_today_in_a_page_that_was_open_overnight(tab):
    tab.visit("journal")
    tomorrow = datetime.now().astimezone() + timedelta(1)
    tab.page.evaluate("(now) => { Date.now = () => now; }", tomorrow.timestamp() * 1000)
    tab.follow("Today")
    expect(tab.field("Go to a date")).to_have_value(day(-1))


def test_a_workstream_that_has_long_been_idle_looks_idle(tab, hippo):
    for date, tag in (("2024-03-01", "old"), (day(), "new")):
        hippo.call("PUT", f"/api/journal/{date}/default/entry", {"highlights": "Work", "tags": [tag]})
    tab.visit("workstreams")
    bars = [tab.page.get_by_role("link", name=tag).locator(".active").count() for tag in ("old", "new")]
    assert bars == [0, 1]


def test_a_lone_tag_or_a_line_on_a_future_day_leaves_the_briefing_whole(tab, hippo):
    for kind, fields in (
        ("save_state", {"hotCache": "The real state"}),
        ("entry", {"builds": "The real entry"}),
    ):
        hippo.call("PUT", f"/api/journal/{day(1)}/default/{kind}", fields, project=PROJECT)
    tab.visit("save-state")
    tab.field("Add workstream").fill("kiln")
    tab.press("Add a decision")
    tab.visit(f"journal/{day(-3)}")
    tab.field("Highlights").fill("A plan")
    tab.visit("briefing")
    tab.shows("The real state")
    tab.shows("The real entry")


def test_correcting_a_shock_score_mends_the_next_one(tab, hippo):
    for age, score in ((1, 8), (0, 3)):
        state = {"metrics": {"shockScore": score}}
        hippo.call("PUT", f"/api/journal/{day(age)}/default/save_state", state, project=PROJECT)
    tab.visit(f"save-state/{day(1)}")
    tab.field("Shock score").fill("5")
    tab.follow("Today")
    expect(tab.field("Prior shock score")).to_have_value("5")
    expect(tab.field("Delta")).to_have_value("-2")


def paste(tab, text):
    tab.press("Paste a capture")
    tab.field("Capture").fill(text)
    tab.press("Save capture")


def test_two_captures_of_a_day_are_shown_together_and_each_is_edited_alone(tab, hippo):
    tab.visit(f"journal/{day()}/cowork")
    for place, score, tag in (("Staging", 3, "kiln"), ("Production", "", "shop")):
        paste(tab, capture_of(f"{place}:\n- run the migration", f"🔴 {place} is cold", score, tag))
        expect(tab.field("Open Threads")).to_have_value(f"{place}:\n- run the migration")
    expect(tab.page.get_by_role("article")).to_contain_text("Staging:\n- run the migration")
    assert tab.serious_findings() == []
    tab.follow("Save-State")
    expect(tab.field("Shock score")).to_have_value("")
    tab.follow("Edit")
    expect(tab.field("Shock score")).to_have_value("3")
    tab.field("Hot Cache").fill("🔴 Staging is warm")
    tab.saved()
    tab.visit("briefing")
    for words in ("Staging is warm", "Production is cold", "Staging: run the", "Production: run the"):
        tab.shows(words)


def test_a_pasted_table_is_read_and_a_score_off_the_scale_is_refused(tab):
    tab.visit("save-state")
    table = "| Decision | Why |\n|---|---|\n| Gas | It is even |"
    paste(tab, capture_of(decision=table, score=15))
    tab.shows("from 0 to 10")
    tab.field("Capture").fill(capture_of(decision=table, score=5))
    tab.press("Save capture")
    expect(tab.field("Decision")).to_have_value("Gas")
    assert tab.refusals()


def test_copy_takes_the_briefing_as_it_is_now_and_works_again_after_an_outage(tab, hippo):
    tab.visit("briefing")
    tab.page.route("**/api/briefing*", lambda request: request.abort())
    tab.field("Structured").check()
    tab.shows("does not answer")
    tab.page.unroute_all(behavior="wait")
    hippo.call("POST", "/api/captures", {"entry": {"builds": "A firing log"}}, project=PROJECT)
    tab.press("Copy")
    tab.shows("on your clipboard")
    assert "A firing log" in tab.clipboard()
    assert tab.refusals()


def test_the_timeline_finds_and_marks_a_phrase_without_its_accents(tab, hippo):
    hippo.call("POST", "/api/captures", {"entry": {"personal": "Met at the Café Müller"}}, project=PROJECT)
    tab.visit("timeline")
    tab.field("Search the journal").fill('"cafe muller"')
    expect(tab.page.locator("mark")).to_have_count(2)


def test_the_source_stays_from_day_to_day_and_a_phone_has_the_week_buttons(tab):
    tab.page.set_viewport_size(NARROW)
    tab.visit(f"journal/{day()}/cowork")
    tab.follow("Previous week")
    expect(tab.page).to_have_url(re.compile(f"journal/{day(7)}/cowork"))
    expect(tab.field("Go to a date")).to_have_value(day(7))
    tab.page.keyboard.press("ArrowRight")
    expect(tab.field("Go to a date")).to_have_value(day(6))
    tab.follow("Today")
    expect(tab.field("Go to a date")).to_have_value(day())
    expect(tab.page.locator('.chip[aria-current="true"]')).to_contain_text("Cowork")
