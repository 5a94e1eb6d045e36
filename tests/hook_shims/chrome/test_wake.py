"""The unpacked extension in Chromium, with claude.ai's name mapped to a stand-in on loopback."""

import base64
import hashlib
import json
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import hippo.hook_shims
from benchmarks.page import launch_options
from tests.hook_shims.chrome import stand_in
from tests.rig.waiting import eventually
from tests.web.example import PROJECT, furnish
from tests.web.tab import Tab

EXTENSION = Path(hippo.hook_shims.__file__).parent / "chrome"
MANIFEST = json.loads((EXTENSION / "manifest.json").read_text())
DIGEST = hashlib.sha256(base64.b64decode(MANIFEST["key"])).hexdigest()
ID = "".join(chr(ord("a") + int(digit, 16)) for digit in DIGEST[:32])


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with stand_in.StandIn(tmp_path_factory.mktemp("stand-in")) as serving:
        yield serving
        serving.shutdown()


@pytest.fixture
def site(server):
    server.html, server.sent = stand_in.WITH_COMPOSER, []
    return server


# The daemon's set-up runs an event loop, so it must come before Playwright's.
@pytest.fixture(scope="module")
def chromium(shared_daemon, server, tmp_path_factory):
    options = launch_options(f"MAP claude.ai 127.0.0.1:{server.server_port}")
    options["args"] += [f"--load-extension={EXTENSION}", "--ignore-certificate-errors"]
    options["ignore_default_args"] = ["--disable-extensions"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"), **options
        ) as context,
    ):
        yield context


@pytest.fixture
def popup(chromium, hippo):
    tab = Tab(chromium.new_page(), hippo)
    tab.page.goto(f"chrome-extension://{ID}/popup.html")
    expect(tab.field("Your Hippo page’s address")).not_to_be_empty()
    yield tab
    for page in chromium.pages[1:]:
        page.close()


@pytest.fixture
def briefing(chromium, popup, hippo):
    """The Briefing view, at an address that the extension trusts."""
    furnish(hippo, ages=())
    trust(popup, hippo.url)
    tab = Tab(chromium.new_page(), hippo).sign_in(PROJECT)
    tab.visit("briefing")
    return tab


def trust(popup, address):
    popup.field("Your Hippo page’s address").fill(address)
    popup.press("Trust this address")
    popup.shows(f"Only {address} may wake Claude")


def wake(tab):
    with tab.page.context.expect_page() as opening:
        tab.press("Wake")
    opening.value.wait_for_url("https://claude.ai/**")
    return opening.value


def test_it_asks_for_storage_and_one_site_only():
    assert MANIFEST["permissions"] == ["storage"] and "host_permissions" not in MANIFEST
    assert [script["matches"] for script in MANIFEST["content_scripts"]] == [["https://claude.ai/*"]]


def test_wake_fills_the_composer_and_sends_once(briefing, site):
    chat = wake(briefing)
    assert chat.url == "https://claude.ai/new"
    assert eventually(lambda: site.sent) == [briefing.page.locator("pre").text_content()]

    chat.reload()
    expect(chat.locator(".ProseMirror")).to_be_empty()
    chat.wait_for_timeout(700)
    assert (len(site.sent), chat.locator(".ProseMirror").text_content()) == (1, "")
    assert briefing.errors == []


def test_a_page_at_another_address_is_refused(briefing, popup, chromium):
    trust(popup, "http://127.0.0.1:1")
    briefing.page.bring_to_front()
    briefing.press("Wake")
    briefing.shows("does not trust")
    assert "Partial refunds" in briefing.clipboard()
    assert not any("claude.ai" in page.url for page in chromium.pages)


def test_the_popup_wakes_by_hand_with_the_text_unchanged(popup, site):
    text = (
        "Good morning.\n\n  <b>Indented</b> & 🔴 marked\n\tTabbed,  twice spaced\n"
        + "A long line. " * 2000
        + "End"
    )
    assert popup.serious_findings() == []
    popup.field("Briefing").fill(text)
    wake(popup)
    assert eventually(lambda: site.sent) == [text]


def test_the_popup_says_how_to_trust_another_machine(popup):
    popup.field("Your Hippo page’s address").fill("pi.example:4477")
    popup.press("Trust this address")
    popup.shows('add "*://pi.example/*"')


@pytest.mark.parametrize(
    ("html", "cause"),
    [
        (stand_in.WITHOUT_COMPOSER, "could not find the composer"),
        (stand_in.WITH_DRAFT, "holds a draft"),
        (stand_in.SIGNED_OUT, "not a new chat"),
    ],
    ids=["no composer", "a draft", "signed out"],
)
def test_when_it_cannot_send_the_briefing_is_on_the_clipboard_and_it_says_so(briefing, site, html, cause):
    site.html = html
    notice = wake(briefing).get_by_role("alert")
    expect(notice).to_contain_text(cause)
    expect(notice).to_contain_text("on your clipboard")
    briefing.page.bring_to_front()
    assert briefing.clipboard() == briefing.page.locator("pre").text_content()
    assert site.sent == []
