"""Edits save themselves, and typed text is never lost."""

from playwright.sync_api import expect

from tests.web.example import PROJECT, day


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
    tab.press("Try again")
    tab.saved()
    assert entry(hippo)["highlights"] == "Said once"
    assert tab.refusals()


def test_a_clash_shows_the_other_text_and_either_side_can_win(new_tab, hippo):
    first, second = new_tab().sign_in(PROJECT), new_tab().sign_in(PROJECT)
    first.field("Highlights").fill("From the first tab")
    first.field("Momentum").fill("Only the first tab has this")
    first.saved()

    second.field("Highlights").fill("From the second tab")
    expect(second.page.get_by_role("alert")).to_contain_text("From the first tab")
    expect(second.field("Highlights")).to_have_value("From the second tab")
    assert entry(hippo)["highlights"] == "From the first tab"
    second.press("Keep my changes")
    expect(second.field("Momentum")).to_have_value("Only the first tab has this")
    second.saved()
    assert entry(hippo)["highlights"] == "From the second tab"

    first.field("Highlights").fill("Too late")
    first.press("Take the other version")
    expect(first.field("Highlights")).to_have_value("From the second tab")
    assert first.refusals() and second.refusals()


def test_a_memory_corrected_elsewhere_is_a_clash(tab, hippo):
    old = hippo.remember("Deploys are on Monday.")
    tab.visit("memories")
    hippo.call("PATCH", f"/api/memories/{old}", {"text": "Deploys are on Tuesday."})
    tab.field("Memory").fill("Deploys are on Friday.")
    tab.field("Memory").blur()
    expect(tab.page.get_by_role("alert")).to_contain_text("Deploys are on Tuesday.")
    tab.press("Keep my changes")
    tab.saved()
    assert [it["text"] for it in hippo.get("/api/memories")["items"]] == ["Deploys are on Friday."]
    assert tab.refusals()


def test_a_todo_changed_elsewhere_is_a_clash(tab, hippo):
    todo = hippo.call("POST", "/api/todos", {"text": "Buy milk"})
    tab.visit("memories/todos")
    hippo.call("PATCH", f"/api/todos/{todo['id']}", {"text": "Buy oat milk"})
    tab.field("Todo").fill("Buy bread")
    expect(tab.page.get_by_role("alert")).to_contain_text("Buy oat milk")


def test_a_refused_edit_names_its_cause_and_can_be_discarded(tab, hippo):
    hippo.remember("Deploys are on Monday.")
    tab.visit("memories")
    tab.field("Memory").fill(" ")
    tab.field("Memory").blur()
    expect(tab.page.get_by_role("alert")).to_contain_text("blank")
    tab.press("Discard my change")
    expect(tab.field("Memory")).to_have_value("Deploys are on Monday.")
    assert tab.refusals()
