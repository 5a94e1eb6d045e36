"""What holds for every view: serving, signing in, access and safety."""

import os
import re
import shutil

import httpx
import pytest
from playwright.sync_api import expect

from benchmarks.page import sign_in_url
from hippo.http import page
from tests.web.example import PROJECT, day, furnish, study_of
from tests.web.tab import NARROW, VIEWS, WIDE

MARKUP = '<img src=x onerror="alert(1)"><b>#?%&'
CONTENT = "main :is(.card, .empty, .todo)"
# On a phone: a control under 44 px, a table that is cut off, or text under 14 px. Links in a line are exempt.
HARD_TO_USE = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)].filter((it) => it.checkVisibility());
  const box = (it) => (it.closest("label.tick, label.toggle, label.chip") ?? it).getBoundingClientRect();
  return [
    ...all("button:not(.skip), input, select, textarea, summary, nav a, a.button, a.tag")
      .filter((it) => Math.min(box(it).width, box(it).height) < 43.5),
    ...all(".scrolls").filter((it) => it.scrollWidth > it.clientWidth),
    ...all(".label, .meta, .button").filter((it) => parseFloat(getComputedStyle(it).fontSize) < 14),
  ].map((it) => it.outerHTML.slice(0, 120));
}"""


def test_the_files_need_no_token_and_carry_the_policy(hippo):
    for path in ("/", "/static/main.js", "/static/@any/views/home.js"):
        response = httpx.get(hippo.url + path, trust_env=False)
        policy = response.headers["content-security-policy"]
        assert response.status_code == 200
        assert "default-src 'none'" in policy and "unsafe" not in policy


@pytest.mark.parametrize("name", ["missing.js", "views", "%2e%2e/__init__.py", "a%00.js", "a" * 5000])
def test_only_the_static_files_are_served(hippo, name):
    assert httpx.get(f"{hippo.url}/static/{name}", trust_env=False).status_code == 404


def test_a_changed_file_changes_the_links_that_browsers_cache(tmp_path, monkeypatch):
    def script():
        return re.search(r'src="(.+?)"', page.page().body.decode())[1]

    monkeypatch.setattr(page, "STATIC", shutil.copytree(page.STATIC, tmp_path / "static"))
    before = script()
    assert script() == before
    os.utime(page.STATIC / "views" / "journal.js", (0, 0))
    assert script() != before


def test_a_code_signs_in_once_and_leaves_the_url(new_tab, hippo):
    tab, url = new_tab(), sign_in_url(hippo, PROJECT)
    tab.page.goto(url)
    expect(tab.field("Project")).to_have_value(PROJECT)
    assert "code" not in tab.page.url

    other = new_tab().sign_in(PROJECT)
    tab.visit("settings")
    tab.press("Sign out")
    tab.shows("To sign in")
    other.shows("To sign in")
    tab.page.goto(url)
    tab.shows("That link was already used")
    assert len(tab.refusals()) == 1
    assert tab.serious_findings() == []


def test_a_device_signs_in_with_its_token_until_it_is_revoked(new_tab, hippo):
    tab, phone = new_tab(), {"name": "phone", "limited": True}
    tab.page.goto(f"{hippo.url}/#/memories")
    tab.page.get_by_text("No terminal on this device?").click()
    tab.field("A device’s token").fill(hippo.call("POST", "/api/devices", phone)["token"])
    tab.press("Sign in")
    tab.shows("The Pond is still")
    for view, words in (("home", "knows nothing here"), ("settings", "limited to everyday use")):
        tab.visit(view)
        tab.shows(words)
    hippo.call("DELETE", "/api/devices/phone")
    tab.page.evaluate("dispatchEvent(new Event('focus'))")
    tab.shows("To sign in")
    assert tab.refusals()


def test_a_page_that_was_signed_out_sends_nothing_more(tab):
    tab.visit("memories")
    tab.page.evaluate("localStorage.clear()")
    tab.field("Search memories").fill("kiln")
    tab.shows("To sign in")
    assert tab.refusals() == []


@pytest.mark.parametrize("full", [False, True], ids=["empty", "full"])
def test_every_view_is_accessible_and_fits_a_phone(tab, hippo, full):
    if full:
        furnish(hippo)
    for view in VIEWS:
        tab.page.set_viewport_size(WIDE)
        tab.visit(view)
        assert tab.page.get_by_text("This could not be loaded").count() == 0, view
        assert tab.serious_findings() == [], view
        tab.page.set_viewport_size(NARROW)
        assert not tab.scrolls_sideways(), view
        assert tab.page.evaluate(HARD_TO_USE) == [], view
        tab.page.evaluate("scrollTo(0, 0)")
        assert tab.page.locator(CONTENT).first.bounding_box()["y"] < NARROW["height"] / 2, view


def test_stored_markup_is_shown_as_text_in_every_view(tab, hippo):
    long_word, scope = MARKUP + "w" * 150, {"project": PROJECT}
    state = {"hotCache": MARKUP, "decisions": [{"decision": long_word}], "tags": ["checkout", long_word]}
    hippo.call("PUT", f"/api/journal/{day()}/default/save_state", state, **scope)
    hippo.call("POST", "/api/diaries", {"diary": long_word}, **scope)
    hippo.call("POST", "/api/sources", {"label": long_word})
    hippo.call("PUT", "/api/entries/<b>", {"body": f"Replaced {long_word}"})
    hippo.call("PUT", "/api/entries/<b>", {"body": MARKUP, "aliases": [long_word]})
    hippo.call("POST", "/api/todos", {"text": MARKUP})
    hippo.remember(MARKUP, tags=[long_word], kind="rule", when={"paths": [long_word]})
    hippo.remember(f"{MARKUP} lapsed", until=day(3))
    study_of(hippo, {"text": f"{MARKUP} learnt", "quote": long_word})
    hippo.prompt(long_word, project=PROJECT)
    tab.page.set_viewport_size(NARROW)
    for view in VIEWS:
        tab.visit(view)
        if view == "memories/studies":
            tab.follow("1 added")
            tab.shows("You said")
        typed = tab.page.locator("textarea").evaluate_all("all => all.map(it => it.value).join()")
        assert MARKUP in tab.page.locator("main").inner_text() + typed, view
        assert tab.page.locator("[onerror]").count() == 0, view
        assert not tab.scrolls_sideways(), view


def test_the_keyboard_reaches_a_view_and_lands_on_its_heading(tab):
    link = tab.page.get_by_role("link", name="Reflexes")
    for _ in range(5):
        tab.page.keyboard.press("Tab")
    expect(link).to_be_focused()
    tab.page.keyboard.press("Enter")
    expect(tab.page.get_by_role("heading", name="Reflexes")).to_be_focused()
    tab.page.go_back()
    tab.shows("Hippo knows nothing here yet")


def test_the_chosen_project_decides_what_is_shown(new_tab, hippo):
    furnish(hippo, ages=())
    tab = new_tab().sign_in(view="journal")
    expect(tab.field("Highlights")).to_be_empty()
    tab.shows("Also written this day in")
    tab.field("Project").select_option(PROJECT)
    expect(tab.field("Vibe Check")).to_have_value("Calm and quick. A good day to stop early.")
    hippo.remember("A first note", project="/new")
    tab.follow("Timeline")
    expect(tab.field("Project").get_by_role("option")).to_have_text(["Global", "new", "example-shop"])


def test_a_url_that_makes_no_sense_still_leads_somewhere(tab):
    tab.visit("nowhere/%E0%A4%A")
    tab.shows("There is no such view")
    tab.visit("journal/2025-02-31")
    expect(tab.field("Go to a date")).to_have_value(day())
