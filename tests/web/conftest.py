import pytest
from playwright.sync_api import sync_playwright

from benchmarks.page import launch_options
from tests.web.example import PROJECT
from tests.web.tab import WIDE, Tab


# Playwright keeps an event loop running until it stops, so it must not outlive a module, and the
# daemon, whose set-up runs a loop of its own, must come first.
@pytest.fixture(scope="module")
def browser(shared_daemon):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(**launch_options())


@pytest.fixture
def new_tab(browser, hippo):
    """Makes tabs of one browser. A console error, or a request to anything but the daemon, fails the test."""
    tabs, asked = [], []
    with browser.new_context(viewport=WIDE, locale="en-GB", reduced_motion="reduce") as context:
        context.on("request", lambda request: asked.append(request.url))

        def make():
            tabs.append(Tab(context.new_page(), hippo))
            return tabs[-1]

        yield make
    assert [error for tab in tabs for error in tab.errors] == []
    assert [url for url in asked if not url.removeprefix("blob:").startswith((hippo.url, "data:"))] == []


@pytest.fixture
def tab(new_tab):
    """Signed in, on today's journal in the example project."""
    return new_tab().sign_in(PROJECT)
