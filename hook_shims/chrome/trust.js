// Which page may wake Claude. The manifest cannot tell Hippo from any other local server, so this does.

const DEFAULT_ORIGIN = "http://127.0.0.1:4477";

export async function trustedOrigin() {
  return (await chrome.storage.local.get({ origin: DEFAULT_ORIGIN })).origin;
}

/** Returns the origin now trusted. Throws, saying why, if no page at `address` could reach the extension. */
export async function trust(address) {
  const typed = address.trim() || DEFAULT_ORIGIN;
  const spelled = typed.includes("://") ? typed : `http://${typed}`;
  if (!URL.canParse(spelled) || !/^https?:/i.test(spelled)) {
    throw new Error(`That is not an address like ${DEFAULT_ORIGIN}.`);
  }
  const { origin, hostname } = new URL(spelled);
  const pattern = `*://${hostname}/*`;
  if (!chrome.runtime.getManifest().externally_connectable.matches.includes(pattern)) {
    throw new Error(`First add "${pattern}" to externally_connectable in manifest.json, and reload the extension.`);
  }
  await chrome.storage.local.set({ origin });
  return origin;
}
