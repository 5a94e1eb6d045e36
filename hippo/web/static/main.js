import { ApiError } from "./api.js";
import { notify } from "./controls/overlays.js";
import { Router } from "./router.js";
import { Drafts } from "./saving/drafts.js";

const drafts = new Drafts();
const router = new Router(drafts);

addEventListener("hashchange", () => router.show());
addEventListener("keydown", (event) => router.press(event));
document.addEventListener("visibilitychange", () => document.hidden && drafts.saveAll());

addEventListener("beforeunload", (event) => {
  if (drafts.unsaved.length === 0) return;
  drafts.saveAll();
  event.preventDefault();
});

// Whatever a button asked of the daemon and did not get ends up here.
addEventListener("unhandledrejection", (event) => {
  if (event.reason instanceof ApiError) event.preventDefault();
  notify(event.reason.message, { failure: true });
});

router.show();
