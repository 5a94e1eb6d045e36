"""Memories, Alphapedia, todos and Reflexes."""

from playwright.sync_api import expect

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
    tab.press("History")
    expect(tab.page.get_by_role("dialog").get_by_role("definition")).to_have_count(2)
    tab.press("Close")
    tab.press("Purge")
    tab.press("Cancel")
    assert len(texts(hippo, "all")) == 2
    tab.press("Purge")
    tab.press("Purge for good")
    tab.shows("The Pond is still")
    assert texts(hippo, "all") == []


def test_memories_are_found_by_meaning_and_by_mark(tab, hippo):
    ids = [hippo.remember(text) for text in MEMORIES]
    tab.visit("memories")
    tab.field("Search memories").fill("when is staging wiped?")
    expect(tab.field("Memory").first).to_have_value(MEMORIES[0])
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
    tab.press("Delete")
    tab.press("Delete entry")
    tab.shows("No entry matches")


def test_a_todo_is_added_ticked_deleted_and_brought_back(tab, hippo):
    tab.visit("memories/todos")
    tab.field("New todo").fill("Renew the certificate")
    tab.field("New todo’s due date").fill(day(2))
    tab.press("Add todo")
    tab.shows("overdue")
    tab.field("Done: Renew the certificate").check()
    tab.saved()
    assert hippo.get("/api/todos")["items"][0]["done"]
    tab.press("Delete")
    tab.press("Undo")
    expect(tab.field("Due")).to_have_value(day(2))
    expect(tab.field("Done: Renew the certificate")).to_be_checked()


def test_reflexes_show_what_surfaced_and_try_a_prompt_without_a_trace(tab, hippo):
    hippo.only("dispatcher")
    memory = hippo.remember(MEMORIES[0])
    question = "Hey Memno, what do we know about the staging database?"
    for prompt in (question, "Run the tests."):
        hippo.prompt(prompt, "one", project=PROJECT)
    tab.visit("reflexes")
    hooks = tab.page.locator(".hook")
    expect(hooks).to_contain_text(["kept silent", "surfaced"])
    expect(hooks.last.get_by_role("link")).to_have_text(f"m{memory}")

    tab.field("Prompt to try").fill(question)
    tab.press("Try it")
    expect(tab.page.locator("pre")).to_contain_text(MEMORIES[0])
    assert hippo.get("/api/sessions")["total"] == 1


def test_a_long_trace_is_paged_by_whole_hooks(tab, hippo):
    for number in range(65):
        hippo.prompt(f"Step {number}", "long")
    tab.visit("reflexes")
    heard, more = tab.page.locator(".heard"), tab.page.get_by_role("button", name="Show more")
    while more.count():
        shown = heard.count()
        more.click()
        expect(heard).not_to_have_count(shown)
    assert heard.all_inner_texts() == [f"Step {number}" for number in reversed(range(65))]
