// On claude.ai: if this tab was opened with a briefing, put it in the composer and send it.

const COMPOSER = 'div.ProseMirror[contenteditable="true"]';
const SEND = 'button[aria-label="Send Message" i]:enabled:not([aria-disabled="true"])';
const PATIENCE_MS = 10_000;
const POLL_MS = 100;

chrome.runtime.sendMessage({ type: "claim" }).then(async ({ text }) => {
  if (text) await deliver(text).catch((error) => tell(error.message, text));
});

async function deliver(text) {
  const composer = await waitFor(COMPOSER, "Hippo could not find the composer.");
  if (composer.textContent.trim()) throw new Error("The composer holds a draft, so Hippo left it alone.");
  composer.focus();
  // Typed, not pasted: a long paste would become an attachment.
  document.execCommand("insertText", false, text);
  const send = await waitFor(SEND, "Hippo could not find the send button.");
  if (!composer.isConnected || squeezed(composer.textContent) !== squeezed(text)) {
    throw new Error("The composer did not take the whole briefing, so Hippo sent nothing.");
  }
  send.click();
}

async function waitFor(selector, otherwise) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    // Anywhere else is a sign-in page, or a chat that is already under way.
    if (location.pathname !== "/new") throw new Error("This is not a new chat. You may need to sign in.");
    const found = document.querySelector(selector);
    if (found) return found;
  }
  throw new Error(otherwise);
}

function squeezed(text) {
  return text.replace(/\s/g, "");
}

/** The page or popup copied the briefing while it had the user's click. This tab has had none. */
function tell(cause, text) {
  const notice = document.createElement("div");
  notice.role = "alert";
  notice.style.cssText = `position: fixed; inset: 16px 16px auto auto; z-index: 2147483647; max-width: 360px;
    padding: 16px; border: 1px solid #dcb263; border-radius: 10px; background: #1d1712; color: #eee4d2;
    font: 15px/1.45 Georgia, serif`;
  const words = document.createElement("p");
  words.textContent = `${cause} The briefing is on your clipboard: paste it to wake Claude.`;
  words.style.margin = "0 0 12px";
  notice.append(
    words,
    noticeButton("Copy it again", () => navigator.clipboard.writeText(text)),
    noticeButton("Dismiss", () => notice.remove()),
  );
  document.body.append(notice);
}

function noticeButton(label, action) {
  const button = document.createElement("button");
  button.textContent = label;
  button.style.cssText = `margin-right: 8px; padding: 6px 12px; border: 1px solid #6f5e45; border-radius: 6px;
    background: none; color: #dcb263; font: 12px monospace; cursor: pointer`;
  button.addEventListener("click", action);
  return button;
}
