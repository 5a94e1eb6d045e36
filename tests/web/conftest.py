import os
import shutil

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
        options = launch_options()
        # The same engine without the browser's own windows takes half the CPU time.
        if shutil.which("chromium-headless-shell") and "HIPPO_TEST_CHROMIUM" not in os.environ:
            options["executable_path"] = shutil.which("chromium-headless-shell")
        chromium = playwright.chromium.launch(**options)
        yield chromium.new_context(viewport=WIDE, locale="en-GB", reduced_motion="reduce")


@pytest.fixture
def new_tab(browser, hippo):
    """Makes tabs of one browser. A console error, or a request to anything but the daemon, fails the test."""
    tabs, asked = [], []

    def make():
        tabs.append(Tab(browser.new_page(), hippo))
        tabs[-1].page.on("request", lambda request: asked.append(request.url))
        return tabs[-1]

    yield make
    for tab in tabs:
        tab.page.evaluate("localStorage.clear()")
        tab.page.close()
    browser.clear_permissions()
    assert [error for tab in tabs for error in tab.errors] == []
    assert [url for url in asked if not url.removeprefix("blob:").startswith((hippo.url, "data:"))] == []


@pytest.fixture
def tab(new_tab):
    """Signed in, on the first screen of the example project."""
    return new_tab().sign_in(PROJECT)
