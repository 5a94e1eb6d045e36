// Hand a briefing to the wake extension.

/** The id that the key in the extension's manifest gives it, wherever it is unpacked. */
export const BUNDLED_EXTENSION = "abdjmnofnocellhgcjdccdjkkcanopcf";

/** `{ok}`, and `cause` when the extension is absent or refuses. */
export async function askExtension(id, message) {
  try {
    return await chrome.runtime.sendMessage(id?.trim() || BUNDLED_EXTENSION, message);
  } catch {
    return { ok: false, cause: "The wake extension was not found." };
  }
}
