import { ApiError, checkToken, onSignInChange } from "./api.js";
import { notify } from "./controls/overlays.js";
import { Router } from "./router.js";
import { Drafts } from "./saving/drafts.js";
import { VIEWS } from "./views/index.js";

const TOKEN_CHECK_MS = 10_000;
const OTHER_VIEWS_MS = 100;

const drafts = new Drafts();
const router = new Router(drafts);

addEventListener("hashchange", () => router.show());
addEventListener("keydown", (event) => router.press(event));
document.addEventListener("visibilitychange", () => (document.hidden ? drafts.saveAll() : router.comeBack()));
addEventListener("focus", () => router.comeBack());
onSignInChange(() => router.show());
setInterval(() => document.hidden || checkToken(), TOKEN_CHECK_MS);

addEventListener("beforeunload", (event) => {
  // A tag that was typed and not yet entered is added when its field is left.
  document.activeElement?.blur();
  if (drafts.unsaved.length === 0) return;
  drafts.saveAll();
  event.preventDefault();
});

// Whatever a button asked of the daemon and did not get ends up here.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) event.preventDefault();
  if (event.reason.status === 401) return;
  notify(event.reason.message, { failure: true });
});

// The other views are fetched soon after, so that they still open while the daemon is away.
router.show().then(() => setTimeout(() => VIEWS.forEach((view) => view.load().catch(() => {})), OTHER_VIEWS_MS));
