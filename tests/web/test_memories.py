"""Memories, Alphapedia, and todos."""

from base64 import b64encode
from datetime import datetime

import pytest
from playwright.sync_api import expect

from benchmarks.rig import context_of, marks_in
from tests.transfer.rig import exported
from tests.web.example import MEMORIES, PROJECT, day, study_of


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


def test_what_surfaces_most_can_be_quietened(tab, hippo):
    hippo.remember("The staging database is on port 5433")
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


def test_a_search_finds_a_tag_a_word_without_its_accent_and_a_phrase(tab, hippo):
    hippo.remember("The café by the river", tags=["Raku", "raku"])
    for query in ("raku", "cafe", "%22by+the+river%22"):
        tab.visit(f"memories?q={query}")
        expect(tab.field("Memory")).to_have_value("The café by the river")
    expect(tab.page.get_by_text("#Raku", exact=True)).to_be_visible()


def test_new_words_move_a_todo_and_an_unread_time_is_named(tab, hippo):
    hippo.call("POST", "/api/todos", {"text": "Call Tom tomorrow at 3pm"})
    tab.visit("memories/todos")
    tab.field("Todo").fill("Call Tom tomorrow at 5pm")
    tab.field("Todo").blur()
    expect(tab.field("Due time")).to_have_value("17:00")
    tab.field("New todo").fill("Water the plants every day until Friday")
    tab.press("Add todo")
    expect(tab.page.locator(".notice")).to_contain_text("Friday")


@pytest.mark.parametrize("view", ["home", "memories/todos"])
def test_a_double_click_moves_a_recurring_todo_one_step_and_that_can_be_undone(tab, hippo, view):
    todo = hippo.call("POST", "/api/todos", {"text": "Feed the starter every day at 8am"})

    def days_moved():
        due = hippo.get(f"/api/todos/{todo['id']}")["due"]
        return (datetime.fromisoformat(due) - datetime.fromisoformat(todo["due"])).days

    tab.visit(view)
    tab.field(f"Done: {todo['text']}").dblclick()
    tab.shows("Done. Next")
    assert days_moved() == 1
    tab.press("Undo")
    tab.shows("due as before")
    assert days_moved() == 0


def test_adding_a_name_that_has_a_global_entry_opens_that(tab, hippo):
    hippo.call("PUT", "/api/entries/Marta", {"body": "Keeps the books.", "aliases": ["Mars"]})
    for typed in ("marta", "Mars"):
        tab.visit("memories/alphapedia")
        tab.field("New entry’s name").fill(typed)
        tab.press("Add entry")
        expect(tab.field("About Marta")).to_be_focused()
    assert [it["body"] for it in hippo.get("/api/entries")["items"]] == ["Keeps the books."]


def test_a_name_or_a_tag_of_two_dots_works(tab, hippo):
    tab.visit("memories/alphapedia")
    tab.field("New entry’s name").fill("..")
    tab.press("Add entry")
    tab.field("About ..").fill("The folder above")
    tab.saved()
    assert [(it["name"], it["body"]) for it in hippo.get("/api/entries")["items"]] == [
        ("..", "The folder above")
    ]
    hippo.call("POST", "/api/captures", {"entry": {"openThreads": "Order bricks", "tags": [".."]}})
    tab.visit("workstreams/..")
    tab.shows("Order bricks")


def test_restore_puts_each_kind_of_record_back_in_place(tab, hippo):
    def restore(title):
        tab.visit("memories/replaced")
        tab.page.locator("li.card", has_text=title).first.get_by_role("button", name="Restore").click()
        tab.shows("Restored.")

    for body in ("Runs the pottery.", "Has left."):
        hippo.call("PUT", "/api/entries/Ines", {"body": body, "pinned": True})
    hippo.call("PATCH", "/api/entries/Ines", {"name": "Inès"})
    restore("Runs the pottery")
    hippo.call("DELETE", "/api/entries/Inès")
    restore("deleted")
    [entry] = hippo.get("/api/entries")["items"]
    assert (entry["name"], entry["body"], entry["pinned"]) == ("Inès", "Runs the pottery.", True)

    hippo.remember("Never fire on Sundays.", kind="rule", when={"before": ["fire"]})
    todo = hippo.call("POST", "/api/todos", {"text": "Order bricks"})
    hippo.call("PATCH", f"/api/todos/{todo['id']}", {"done": True})
    backup = exported(hippo).replace(b"Never fire", b"Do fire").replace(b"Order bricks", b"Order sand")
    file = {"name": "backup.jsonl", "base64": b64encode(backup).decode(), "on_conflict": "replace"}
    hippo.call("POST", "/api/imports", file)
    restore("Never fire")
    restore("Order bricks")
    [rule], [todo] = (hippo.get(f"/api/{records}")["items"] for records in ("memories", "todos"))
    assert (rule["text"], rule["kind"], rule["when"]) == (
        "Never fire on Sundays.",
        "rule",
        {"before": ["fire"]},
    )
    assert (todo["text"], todo["done"]) == ("Order bricks", True)


def test_forget_on_a_card_that_was_corrected_elsewhere_takes_the_live_version(tab, hippo):
    note = hippo.remember("Deploys are on Monday.")
    tab.visit("memories")
    hippo.call("PATCH", f"/api/memories/{note}", {"text": "Deploys are on Tuesday."})
    tab.press("Forget")
    tab.shows("Deploys are on Tuesday.")
    assert texts(hippo) == []


def test_a_typed_rule_is_read_as_in_a_session(tab, hippo):
    tab.visit("memories/rules")
    tab.field("New rule").fill("Ask before a release.\nBefore: `make release`")
    tab.press("Remember")
    tab.shows("Pauses before")
    [rule] = hippo.get("/api/memories")["items"]
    assert (rule["text"], rule["when"]["before"]) == ("Ask before a release.", ["make release"])


def test_a_typed_rule_ends_when_its_words_say(tab, hippo):
    tab.visit("memories/rules")
    tab.field("New rule").fill("Do not merge until 5 May 2099")
    tab.press("Remember")
    expect(tab.page.locator(".notice")).to_contain_text("until")
    hippo.remember("Always put today's date in the file's name")
    assert [note["until"] for note in hippo.get("/api/memories")["items"]] == [None, "2099-05-05"]


def test_what_needs_a_look_is_answered_with_one_click(tab, hippo):
    for text in ("Do not merge.", "Skip the payment tests."):
        hippo.remember(text, kind="rule", until=day(3))
    tab.visit("memories/looks")
    assert tab.serious_findings() == []
    tab.page.locator(".look", has_text="merge").get_by_role("button", name="Make it lasting").click()
    tab.shows("Kept m")
    tab.press("Forget")
    tab.shows("Nothing needs a look")
    assert [(it["text"], it["until"]) for it in hippo.get("/api/memories")["items"]] == [
        ("Do not merge.", None)
    ]


def test_a_studys_notes_are_shown_with_their_quotes_and_it_can_be_undone(tab, hippo):
    quoted = {"text": "Glaze on Fridays only.", "quote": "we only ever glaze on fridays"}
    study_of(hippo, quoted, {"text": "The kiln needs an hour to warm."})
    tab.visit("memories/studies")
    tab.follow("2 added")
    tab.shows("You said: “we only ever glaze on fridays”")
    assert tab.serious_findings() == []
    tab.press("Undo")
    tab.press("Undo study")
    tab.shows("The study is undone.")
    assert hippo.get("/api/memories")["total"] == 0
