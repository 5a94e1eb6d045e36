import json
import re

from playwright.sync_api import expect

from tests.transfer.rig import exported
from tests.web.example import PROJECT, day, furnish


def choose_file(tab, name, text):
    tab.field("File to import").set_input_files(
        {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    )


def test_listeners_sources_and_the_extension_id_are_set(tab, hippo):
    furnish(hippo, ages=(1,))
    tab.visit("settings")
    expect(tab.page.get_by_role("row", name="Claude Code").get_by_role("cell")).to_contain_text(
        ["2", "2", "1"]
    )
    tab.field("Extension id, if not this one").fill("a" * 32)
    with tab.page.expect_response("**/api/listeners/nudger"):
        tab.field("nudger").uncheck()
    tab.field("New source").fill("Phone")
    tab.press("Add source")
    expect(tab.page.get_by_role("button", name="Remove Phone")).to_be_visible()
    tab.press("Copy the prompt")
    tab.shows("on your clipboard")

    settings = hippo.get("/api/journal-settings")
    assert (settings["extension_id"], settings["hibernate_prompt"]) == ("a" * 32, tab.clipboard())
    assert not next(it for it in hippo.get("/api/listeners")["items"] if it["name"] == "nudger")["enabled"]


def test_an_export_comes_back_with_its_conflicts_shown_first_and_can_be_undone(new_tab, hippo):
    tab = new_tab().sign_in()
    path = f"/api/journal/{day()}/default"
    hippo.call("PUT", f"{path}/entry", {"highlights": "As exported"})
    tab.visit("settings")
    with tab.page.expect_download() as saving:
        tab.press("Elle’s Journal")
    journal = saving.value.path().read_text()
    assert json.loads(journal)["entries"][f"{day()}:default"]["highlights"] == "As exported"

    hippo.call("PUT", f"{path}/entry", {"highlights": "Changed since"})
    choose_file(tab, saving.value.suggested_filename, journal)
    expect(tab.field("1 conflict")).to_contain_text(re.compile("Changed since.*As exported.*the stored one"))
    tab.field("Take the file’s").check()
    expect(tab.field("1 conflict")).to_contain_text("the file’s")
    assert tab.serious_findings() == []
    assert hippo.get(path)["entry"]["highlights"] == "Changed since"
    tab.press("Import")
    tab.shows("Imported")
    assert hippo.get(path)["entry"]["highlights"] == "As exported"
    tab.press("Undo")
    tab.press("Undo import")
    tab.shows("undone")
    assert hippo.get(path)["entry"]["highlights"] == "Changed since"


def test_an_import_goes_into_the_chosen_project_asks_about_dates_and_is_counted(tab, hippo):
    tab.visit("settings")
    choose_file(tab, "elle.json", json.dumps({"entries": {"03/04/2025:default": {"highlights": "Spring"}}}))
    tab.field("3 April").check()
    tab.shows("1 new")
    assert "--dates" not in tab.page.locator("main").inner_text()
    tab.press("Import")
    expect(tab.page.locator(".totals div", has_text="Journal")).to_have_text("Journal1")
    assert hippo.get("/api/journal/2025-04-03/default", project=PROJECT)["entry"]["highlights"] == "Spring"
    tab.refusals()


def test_a_file_that_cannot_be_read_says_why(tab):
    tab.visit("settings")
    choose_file(tab, "cut.json", '{"entries": {"2025-')
    expect(tab.page.locator("p.warning")).to_contain_text("JSON")
    assert tab.refusals()


def test_a_failed_backup_is_warned_of_until_one_succeeds(tab, hippo):
    stats = hippo.get("/api/stats") | {"backup": {"last_at": None, "warning": "The disk was full."}}
    tab.page.route("**/api/stats", lambda it: it.fulfill(json=stats), times=1)
    tab.visit("settings")
    tab.shows("The disk was full.")
    tab.press("Back up now")
    tab.shows("The last was made on")


def test_a_conflict_with_a_forgotten_note_says_so(new_tab, hippo):
    note = hippo.remember("Deploys are on Monday.")
    backup = exported(hippo).decode()
    hippo.call("DELETE", f"/api/memories/{note}")
    tab = new_tab().sign_in(view="settings")
    choose_file(tab, "backup.jsonl", backup)
    expect(tab.field("1 conflict")).to_contain_text("forgotten")
