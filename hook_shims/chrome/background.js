// Take a briefing from the Hippo page or the popup, open a new chat, and give it to that tab once.

import { trustedOrigin } from "./trust.js";

const NEW_CHAT = "https://claude.ai/new";
const MOST_CHARACTERS = 1_000_000;
const FRESH_MS = 120_000;

// One at a time: a tab cannot ask before its briefing is stored, nor ask twice before it is removed.
let queue = Promise.resolve();

function answer(respond, work) {
  queue = queue.then(work).then(respond, (error) => respond({ ok: false, cause: error.message }));
  return true;
}

chrome.runtime.onMessageExternal.addListener((message, sender, respond) =>
  answer(respond, async () => {
    if (sender.origin !== (await trustedOrigin())) {
      throw new Error(`The wake extension does not trust ${sender.origin}. Enter that address in its popup.`);
    }
    return message?.type === "ping" ? { ok: true } : wake(message?.text);
  }),
);

chrome.runtime.onMessage.addListener((message, sender, respond) =>
  answer(respond, () => (sender.origin === location.origin ? wake(message.text) : claim(sender.tab.id))),
);

async function wake(text) {
  if (typeof text !== "string" || !text.trim()) throw new Error("There is no briefing to send.");
  if (text.length > MOST_CHARACTERS) throw new Error("The briefing is over a million characters long.");
  const tab = await chrome.tabs.create({ url: NEW_CHAT });
  // Session storage outlives this worker, and is never written to disk.
  await chrome.storage.session.set({ [tab.id]: { text, at: Date.now() } });
  return { ok: true };
}

async function claim(tabId) {
  const key = String(tabId);
  const { [key]: waiting } = await chrome.storage.session.get(key);
  await chrome.storage.session.remove(key);
  return { text: waiting && Date.now() - waiting.at < FRESH_MS ? waiting.text : null };
}
