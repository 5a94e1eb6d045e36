"""Edits save themselves, and typed text is never lost."""

import pytest
from playwright.sync_api import expect

from tests.rig.waiting import eventually
from tests.web.example import PROJECT, day


@pytest.fixture
def tab(new_tab):
    return new_tab().sign_in(PROJECT, "journal")


def entry(hippo, date=None):
    return hippo.get(f"/api/journal/{date or day()}/default", project=PROJECT)["entry"]


def cut_off(tab, *methods):
    tab.page.route("**/api/**", lambda it: it.abort() if it.request.method in methods else it.continue_())


def test_typing_saves_without_leaving_the_field(tab, hippo):
    tab.field("Add workstream").fill("checkout, search")
    tab.page.keyboard.press("Enter")
    tab.field("Highlights").fill("First order")
    tab.page.keyboard.press("ArrowLeft")
    tab.saved()
    assert (entry(hippo)["highlights"], entry(hippo)["tags"]) == ("First order", ["checkout", "search"])
    expect(tab.field("Highlights")).to_be_focused()
    expect(tab.page.get_by_role("link", name="General has content")).to_be_visible()


def test_text_typed_just_before_leaving_goes_to_its_own_day(tab, hippo):
    tab.field("Momentum").fill("Rising")
    tab.visit(f"journal/{day(1)}")
    expect(tab.field("Momentum")).to_be_empty()
    assert (entry(hippo)["momentum"], entry(hippo, day(1))) == ("Rising", None)


def test_a_failed_save_is_shown_and_its_text_outlives_a_reload(tab, hippo):
    cut_off(tab, "PUT")
    tab.field("Highlights").fill("Worth keeping")
    tab.visit("timeline")
    tab.shows("is not saved. Hippo does not answer")
    assert tab.serious_findings() == []
    tab.visit("journal")
    tab.page.on("dialog", lambda warning: warning.accept())
    tab.page.reload()
    expect(tab.field("Highlights")).to_have_value("Worth keeping")

    tab.page.unroute_all()
    tab.visit("journal")
    tab.saved()
    assert entry(hippo)["highlights"] == "Worth keeping"
    assert tab.refusals()


def test_a_save_whose_answer_was_lost_is_no_clash(tab, hippo):
    tab.page.route("**/entry?*", lambda it: (it.fetch(), it.abort()), times=1)
    tab.field("Highlights").fill("Said once")
    tab.field("Highlights").blur()
    tab.shows("is not saved")
    tab.field("Highlights").fill("Said once, and then more")
    tab.saved()
    assert entry(hippo)["highlights"] == "Said once, and then more"
    expect(tab.page.locator(".problem")).to_have_count(0)
    assert tab.refusals()


def write(tab, label, text):
    tab.field(label).last.fill(text)
    tab.field(label).last.blur()
    tab.saved()


def test_two_tabs_that_write_one_field_keep_both_texts_until_one_is_chosen(tab, new_tab, hippo):
    other = new_tab().sign_in(PROJECT, "journal")
    write(tab, "Highlights", "From the first tab")
    write(tab, "Add workstream", "kiln")
    write(other, "Add workstream", "Kiln")
    expect(other.field("Highlights")).to_have_value("From the first tab")

    write(tab, "Momentum", "Up")
    write(other, "Momentum", "Down")
    expect(other.page.locator(".clash dd")).to_have_text(["Down", "Up"])
    expect(other.field("Momentum")).to_have_value("Up\nDown")
    assert (entry(hippo)["momentum"], len(entry(hippo)["tags"])) == ("Up\nDown", 1)
    assert other.serious_findings() == []
    other.press("Only mine")
    expect(other.field("Momentum")).to_have_value("Down")
    other.saved()
    assert (entry(hippo)["highlights"], entry(hippo)["momentum"]) == ("From the first tab", "Down")

    other.follow("Earlier versions")
    other.shows("Up")
    other.press("Restore")
    expect(other.field("Momentum")).to_have_value("Up\nDown")


def test_a_capture_that_arrives_during_typing_is_kept_with_it(tab, hippo):
    hippo.call("POST", "/api/captures", {"entry": {"highlights": "Captured"}}, project=PROJECT)
    write(tab, "Highlights", "Typed")
    tab.press("Keep both")
    assert entry(hippo)["highlights"] == "Captured\nTyped"
    expect(tab.page.locator(".problem")).to_have_count(0)


def test_decisions_and_tags_merge_item_by_item(tab, hippo):
    def put(decisions, tags):
        state = {"decisions": [{"decision": it} for it in decisions], "tags": tags}
        hippo.call("PUT", f"/api/journal/{day()}/default/save_state", state, project=PROJECT)

    put(["Use clay", "Fire twice"], ["kiln"])
    tab.visit("save-state")
    put(["Buy a wheel", "Fire twice"], ["kiln", "wheel"])
    tab.field("Decision").last.fill("Fire once")
    tab.field("Add workstream").fill("glaze")
    tab.page.keyboard.press("Enter")
    tab.saved()
    state = hippo.get(f"/api/journal/{day()}/default", project=PROJECT)["save_state"]
    assert [it["decision"] for it in state["decisions"]] == ["Buy a wheel", "Fire once"]
    assert state["tags"] == ["kiln", "wheel", "glaze"]
    expect(tab.field("Decision").first).to_have_value("Buy a wheel")
    expect(tab.page.locator(".problem")).to_have_count(0)


def test_saved_means_that_the_screen_shows_what_is_stored(tab, hippo):
    tab.field("Highlights").fill("See https://app:hunter2@example.com/x")
    tab.field("Momentum").fill("Half a sentence ")
    tab.saved()
    tab.shows("looked like a secret")
    assert "hunter2" not in entry(hippo)["highlights"]
    expect(tab.field("Highlights")).to_have_value(entry(hippo)["highlights"])
    expect(tab.field("Momentum")).to_have_value("Half a sentence ")


def test_an_edit_of_what_was_deleted_elsewhere_is_told_and_can_bring_it_back(tab, hippo):
    note = hippo.remember("Deploys are on Monday.")
    hippo.call("PUT", "/api/entries/Ada", {"body": "A potter.", "tags": ["people"]})
    todo = hippo.call("POST", "/api/todos", {"text": "Order bricks"})
    for view, label, path, field in (
        ("memories", "Memory", f"/api/memories/{note}", "text"),
        ("memories/alphapedia", "About Ada", "/api/entries/Ada", "body"),
        ("memories/todos", "Todo", f"/api/todos/{todo['id']}", "text"),
    ):
        tab.visit(view)
        hippo.call("DELETE", path)
        tab.field(label).fill("Written too late")
        tab.field(label).blur()
        tab.shows("was deleted elsewhere")
        listing = path.rpartition("/")[0]
        assert hippo.get(listing)["total"] == 0
        tab.press("Bring it back with my text")
        tab.saved()
        assert [it[field] for it in hippo.get(listing)["items"]] == ["Written too late"]
    assert hippo.get("/api/entries/Ada")["tags"] == ["people"]
    assert hippo.get("/api/todos")["items"][0]["id"] == todo["id"]
    assert tab.refusals()


def test_what_is_typed_into_a_form_waits_there(tab):
    tab.visit("memories")
    tab.field("New memory").fill("Half a thought")
    tab.visit("home")
    tab.visit("memories")
    expect(tab.field("New memory")).to_have_value("Half a thought")


def test_a_refused_edit_names_its_cause_and_can_be_discarded(tab, hippo):
    hippo.remember("Deploys are on Monday.")
    tab.visit("memories")
    tab.field("Memory").fill(" ")
    tab.field("Memory").blur()
    expect(tab.page.get_by_role("alert")).to_contain_text("is not saved. The text is blank.")
    tab.press("Discard my change")
    expect(tab.field("Memory")).to_have_value("Deploys are on Monday.")
    assert tab.refusals()


def test_a_shock_score_is_read_or_refused(tab, hippo):
    tab.visit("save-state")
    for score in ("15", "high"):
        tab.field("Shock score").fill(score)
        tab.page.keyboard.press("Enter")
        tab.shows(f"from 0 to 10, not “{score}”")
    write(tab, "Shock score", "7,5")
    expect(tab.field("Shock score")).to_have_value("7.5")
    assert tab.refusals()


@pytest.mark.parametrize("comes_back_first", [False, True])
def test_what_is_typed_elsewhere_after_a_clash_is_shown_first(tab, hippo, comes_back_first):
    def type_elsewhere(text):
        hippo.call("PUT", f"/api/journal/{day()}/default/entry", {"momentum": text}, project=PROJECT)

    type_elsewhere("Up")
    write(tab, "Momentum", "Down")
    type_elsewhere("Up, and fast\nDown")
    if comes_back_first:
        tab.page.evaluate("dispatchEvent(new Event('focus'))")
    else:
        tab.press("Only mine")
    expect(tab.page.locator(".clash dd")).to_have_text(["Down", "Up, and fast"])
    assert entry(hippo)["momentum"] == "Up, and fast\nDown"
    tab.press("Only mine")
    eventually(lambda: entry(hippo)["momentum"] == "Down")


@pytest.mark.parametrize("new_rationale", ["", "It is cheap"])
def test_a_decision_replaced_elsewhere_does_not_fuse_with_the_one_being_edited(tab, hippo, new_rationale):
    def put(decision, rationale):
        state = {"decisions": [{"decision": decision, "rationale": rationale}]}
        hippo.call("PUT", f"/api/journal/{day()}/default/save_state", state, project=PROJECT)

    put("Use clay", "It is cheap")
    tab.visit("save-state")
    put("Buy a wheel", new_rationale)
    write(tab, "Rationale", "It is cheap, and local")
    state = hippo.get(f"/api/journal/{day()}/default", project=PROJECT)["save_state"]
    assert {it["decision"]: it["rationale"] for it in state["decisions"]} == {
        "Buy a wheel": new_rationale,
        "Use clay": "It is cheap, and local",
    }
