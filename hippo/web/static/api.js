// The daemon's public API, and signing in to it.

const TOKEN = "hippo.token";
const SAVE_PATIENCE_MS = 15_000;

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
  return String.raw(literals, ...values.map(encodeURIComponent));
}

export function queryString(query = {}) {
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  return given.length ? `?${new URLSearchParams(given)}` : "";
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
}

export async function request(method, path, { query, body, token = localStorage.getItem(TOKEN) } = {}) {
  const headers = {
    Authorization: `Bearer ${token}`,
    "Content-Type": "application/json",
    "X-Hippo-Timezone": Intl.DateTimeFormat().resolvedOptions().timeZone,
  };
  // An import or an export may take minutes. A save that hangs must be reported.
  const signal = ["PUT", "PATCH"].includes(method) ? AbortSignal.timeout(SAVE_PATIENCE_MS) : null;
  const options = { method, headers, signal, body: JSON.stringify(body), cache: "no-store" };
  const response = await fetch(path + queryString(query), options).catch(() => {
    throw new ApiError(0, "Hippo does not answer. Start it with “hippo start”.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new ApiError(401, "This browser is signed out. Run “hippo open”.");
  const { detail } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, detail ?? `Hippo answered ${response.status}.`);
}

async function json(method, path, query, body) {
  return (await request(method, path, { query, body })).json();
}
