"""One browser tab on the page, driven as a user would drive it."""

from urllib.parse import quote

from playwright.sync_api import expect

from benchmarks.page import WHEN_READY, sign_in_url
from tests.web.npm_tools import node_modules

WIDE = {"width": 1360, "height": 900}
NARROW = {"width": 360, "height": 760}
VIEWS = (
    "home",
    "journal",
    "save-state",
    "timeline",
    "workstreams",
    "workstreams/checkout",
    "briefing",
    "memories",
    "memories/rules",
    "memories/looks",
    "memories/studies",
    "memories/alphapedia",
    "memories/todos",
    "memories/replaced",
    "reflexes",
    "settings",
)
VISIT = """(hash) => {
  const ready = whenReady();
  if (location.hash === hash) dispatchEvent(new Event("hashchange"));
  else location.hash = hash;
  return ready;
}"""
SERIOUS_FINDINGS = """async () => (await axe.run({resultTypes: ["violations"], preload: false})).violations
  .filter((it) => ["serious", "critical"].includes(it.impact))
  .map((it) => `${it.id}: ${it.nodes.map((node) => node.html).join(" ")}`)"""

# The limit only keeps a broken test from hanging.
expect.set_options(timeout=15_000)


class Tab:
    def __init__(self, page, daemon):
        self.page = page
        self.daemon = daemon
        self.project = ""
        self.errors = []
        page.set_default_timeout(15_000)
        page.add_init_script(WHEN_READY)
        page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))

    def sign_in(self, project="", view=None):
        self.project = project
        self.page.goto(sign_in_url(self.daemon, project))
        self.page.evaluate("firstReady")
        if view:
            self.visit(view)
        return self

    def visit(self, view):
        project = (
            f"{'&' if '?' in view else '?'}project={quote(self.project, safe='')}" if self.project else ""
        )
        self.page.evaluate(VISIT, f"#/{view}{project}")

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def press(self, name):
        """The topmost button of that name: a dialog's, if one is open."""
        self.page.get_by_role("button", name=name, exact=True).last.click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def shows(self, text):
        expect(self.page.get_by_text(text).locator("visible=true").first).to_be_visible()

    def saved(self):
        expect(self.page.locator(".save-status")).to_have_text("Saved")

    def clipboard(self):
        self.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        return self.page.evaluate("navigator.clipboard.readText()")

    def refusals(self):
        """Takes the errors that Chromium logs for a request that fails, where a test makes one fail."""
        refused = [error for error in self.errors if error.startswith("Failed to load resource")]
        self.errors[:] = [error for error in self.errors if error not in refused]
        return refused

    def serious_findings(self):
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((node_modules() / "axe-core" / "axe.min.js").read_text())
        return self.page.evaluate(SERIOUS_FINDINGS)

    def scrolls_sideways(self):
        return self.page.evaluate("document.documentElement.scrollWidth > innerWidth")
