"""Memories, Alphapedia, and todos."""

from datetime import datetime

from playwright.sync_api import expect

from benchmarks.rig import context_of, marks_in
from tests.web.example import MEMORIES, PROJECT, day


def texts(hippo, state="live"):
    return [it["text"] for it in hippo.get("/api/memories", state=state)["items"]]


def test_a_memory_is_added_corrected_forgotten_restored_and_purged(tab, hippo):
    tab.visit("memories")
    tab.field("New memory").fill("Deploys are on Monday")
    tab.press("Remember")
    tab.field("Memory").click()
    tab.page.keyboard.press("End")
    tab.page.keyboard.type(" mornings")
    tab.press("Forget")
    expect(tab.page.get_by_role("button", name="Restore")).to_be_focused()
    assert texts(hippo, "forgotten") == ["Deploys are on Monday mornings"]
    assert texts(hippo, "superseded") == ["Deploys are on Monday"]

    tab.press("Restore")
    expect(tab.field("Memory")).to_be_editable()
    assert texts(hippo) == ["Deploys are on Monday mornings"]
    tab.press("Details")
    tab.press("History")
    tab.press("Use this wording")
    tab.saved()
    assert texts(hippo) == ["Deploys are on Monday"]
    tab.press("Purge")
    tab.press("Cancel")
    assert len(texts(hippo, "all")) == 3
    tab.press("Purge")
    tab.press("Purge for good")
    tab.shows("The Pond is still")
    assert texts(hippo, "all") == []


def test_a_purge_names_what_still_holds_the_words(tab, hippo):
    note = hippo.remember("Deploys are on Monday")
    hippo.call("PUT", "/api/entries/Releases", {"body": "Mind that deploys are on Monday."})
    tab.visit("memories")
    tab.press("Details")
    tab.press("Purge")
    tab.press("Purge for good")
    tab.shows(f"Purged m{note}. Its words are still in: entry Releases.")


def test_memories_are_found_by_meaning_and_by_mark(tab, hippo):
    ids = [hippo.remember(text) for text in MEMORIES]
    tab.visit("memories")
    tab.field("Search memories").fill("when is staging wiped?")
    expect(tab.field("Memory").first).to_have_value(MEMORIES[0])
    with tab.page.expect_response("**/api/memories?*quick=false*"):
        tab.press("Search deeper")
    tab.field("Search memories").fill(f"m{ids[1]}")
    expect(tab.field("Memory").first).to_have_value(MEMORIES[1])


def test_forgetting_one_does_not_make_the_next_page_skip_another(tab, hippo):
    hippo.call("POST", "/api/memories", [{"text": f"Fact {number}"} for number in range(28)])
    tab.visit("memories")
    tab.press("Forget")
    tab.shows("Restore")
    tab.press("Show more")
    expect(tab.field("Memory")).to_have_count(27)


def test_an_entry_gets_a_body_aliases_and_a_pin_and_is_not_replaced_by_its_name(tab, hippo):
    tab.visit("memories/alphapedia")
    tab.field("New entry’s name").fill("AC/DC?")
    tab.press("Add entry")
    expect(tab.field("About AC/DC?")).to_be_focused()
    tab.page.keyboard.type("A band.")
    tab.field("Add alias").fill("the band")
    tab.field("Pinned").check()
    tab.saved()
    tab.field("New entry’s name").fill("ac/dc?")
    tab.press("Add entry")
    expect(tab.field("About AC/DC?")).to_be_focused()
    [entry] = hippo.get("/api/entries")["items"]
    assert (entry["body"], entry["aliases"], entry["pinned"]) == ("A band.", ["the band"], True)
    assert tab.refusals()
    tab.press("Rename")
    tab.field("New name").fill("AC/DC")
    tab.page.keyboard.press("Enter")
    expect(tab.field("About AC/DC")).to_have_value("A band.")
    tab.press("Delete")
    tab.press("Delete entry")
    tab.shows("No entry matches")
    tab.follow("Replaced")
    tab.press("Restore")
    expect(tab.field("About AC/DC")).to_have_value("A band.")


def test_a_todo_takes_its_time_from_its_words_and_keeps_it_on_another_day(tab, hippo):
    tab.visit("memories/todos")
    tab.field("New todo").fill("Call Tom tomorrow at 5pm")
    tab.press("Add todo")
    expect(tab.field("Due")).to_have_value(day(-1))
    tab.field("Due").fill(day(2))
    tab.field("Due").blur()
    tab.shows("overdue")
    due = datetime.fromisoformat(hippo.get("/api/todos")["items"][0]["due"]).astimezone()
    assert f"{due:%F %R}" == f"{day(2)} 17:00"


def test_a_double_click_deletes_one_todo_and_that_can_be_undone(tab, hippo):
    for text in ("Buy milk", "Buy clay"):
        hippo.call("POST", "/api/todos", {"text": text, "due": f"{day(-1)}T17:00"})
    tab.visit("memories/todos")
    tab.field("Done: Buy milk").check()
    tab.saved()
    tab.page.get_by_role("button", name="Delete").first.click()
    expect(tab.field("Todo")).to_have_count(1)
    tab.page.mouse.down(click_count=2)
    tab.page.mouse.up(click_count=2)
    tab.press("Undo")
    expect(tab.field("Done: Buy milk")).to_be_checked()
    expect(tab.field("Due time").last).to_have_value("17:00")
    assert hippo.get("/api/todos")["total"] == 2


def test_a_kind_and_triggers_are_edited_and_a_rule_shows_whether_it_is_briefed(tab, hippo):
    rules = [{"text": f"Rule {number}: {'be brief. ' * 60}", "kind": "rule"} for number in range(8)]
    hippo.call("POST", "/api/memories", rules)
    note = hippo.remember("Main ships to customers.", when={"paths": ["deploy/*"]})
    tab.visit(f"memories?q=m{note}")
    tab.press("Details")
    tab.field("Pause before these commands").fill("git push\ngh pr merge\n")
    tab.field("Kind").select_option("rule")
    tab.field("Kind").focus()
    tab.shows("Pauses before git push gh pr merge")
    assert tab.serious_findings() == []
    stored = hippo.get(f"/api/memories/{note}")
    assert (stored["kind"], stored["when"]["paths"]) == ("rule", ["deploy/*"])

    tab.follow("Rules")
    briefed = marks_in(context_of(hippo.hook("SessionStart", project=PROJECT, source="startup")))
    assert 0 < len(briefed) < 9
    expect(tab.page.get_by_text("in the briefing", exact=True)).to_have_count(len(briefed))
    expect(tab.page.get_by_text("no room in the briefing", exact=True)).to_have_count(9 - len(briefed))


def test_what_surfaces_most_can_be_quietened_and_one_of_a_clash_forgotten(tab, hippo):
    _, new = (hippo.remember(f"The staging database is on port {port}") for port in (5433, 6543))
    loud = hippo.remember("Sparkle is a grey cat.")
    for _ in range(2):
        hippo.prompt("Hey Memno, who is Sparkle?", project=PROJECT)
    tab.visit("memories")
    tab.shows("surfaced 2 times")
    tab.field("Surface most").check()
    expect(tab.field("Memory")).to_have_count(1)
    tab.press("Quieten")
    tab.shows("Let it surface")
    assert hippo.get(f"/api/memories/{loud}")["quiet"]

    tab.field("Clashing").check()
    tab.shows("1 pair may disagree")
    assert tab.serious_findings() == []
    tab.press("Forget")
    tab.shows("Restore")
    assert [it["id"] for it in hippo.get("/api/memories")["items"]] == [loud, new]


def test_a_search_finds_a_tag_a_word_without_its_accent_and_a_phrase(tab, hippo):
    hippo.remember("The café by the river", tags=["Raku", "raku"])
    for query in ("raku", "cafe", "%22by+the+river%22"):
        tab.visit(f"memories?q={query}")
        expect(tab.field("Memory")).to_have_value("The café by the river")
    expect(tab.page.get_by_text("#Raku", exact=True)).to_be_visible()
