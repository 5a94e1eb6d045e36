// The daemon's public API, and signing in to it.

const TOKEN = "hippo.token";
const PATIENCE_MS = 15_000;
// These may take minutes. Anything else that hangs must be reported.
const SLOW = /^\/api\/(?:imports|export|backups)/;

let zone;

export class ApiError extends Error {
  /** `status` is 0 when the daemon did not answer. */
  constructor(status, cause) {
    super(cause);
    this.status = status;
  }
}

export const api = {
  get: (path, query) => json("GET", path, query),
  post: (path, body, query) => json("POST", path, query, body),
  put: (path, body, query) => json("PUT", path, query, body),
  patch: (path, body, query) => json("PATCH", path, query, body),
  delete: (path, query) => json("DELETE", path, query),
};

/** Tags a template, so that what is put into it stays within one segment of the path. */
export function path(literals, ...values) {
  // A browser would resolve "." and "..". The daemon ignores the space that stops it.
  const segments = values.map((value) => encodeURIComponent(/^\.\.?$/.test(value) ? ` ${value}` : value));
  return String.raw(literals, ...segments);
}

export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const pairs = given.flatMap(([name, value]) => [value].flat().map((it) => [name, it]));
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

export function isSignedIn() {
  return localStorage.getItem(TOKEN) !== null;
}

export async function signIn(code) {
  const response = await request("POST", "/api/sign-in", { token: code });
  localStorage.setItem(TOKEN, (await response.json()).token);
}

export function signOut() {
  localStorage.removeItem(TOKEN);
  dispatchEvent(new StorageEvent("storage", { key: TOKEN }));
}

/** Any request finds out that a token was revoked. This one costs the daemon next to nothing. */
export function checkToken() {
  if (isSignedIn()) api.get("/api/listeners").catch(() => {});
}

/** When this tab or another signs in or out, or finds its token revoked. */
export function onSignInChange(listen) {
  addEventListener("storage", ({ key }) => [TOKEN, null].includes(key) && listen());
}

export async function request(method, path, { query, body, token = localStorage.getItem(TOKEN) } = {}) {
  // Another tab may have signed out while this one still had something to send.
  if (token === null) throw signedOut(token);
  const headers = {
    Authorization: `Bearer ${token}`,
    "Content-Type": "application/json",
    "X-Hippo-Timezone": (zone ??= Intl.DateTimeFormat().resolvedOptions().timeZone),
  };
  const signal = SLOW.test(path) ? null : AbortSignal.timeout(PATIENCE_MS);
  const options = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
  const response = await fetch(path + queryString(query), options).catch(noAnswer);
  if (response.ok) return response;
  if (response.status === 401) throw signedOut(token);
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `Hippo answered ${response.status}.`);
}

async function json(method, path, query, body) {
  return (await request(method, path, { query, body })).json().catch(noAnswer);
}

function signedOut(token) {
  if (token === localStorage.getItem(TOKEN)) signOut();
  return new ApiError(401, "This browser is signed out. Run “hippo open”.");
}

function noAnswer() {
  throw new ApiError(0, "Hippo does not answer. Start it with “hippo start”.");
}
