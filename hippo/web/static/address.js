// The page's URLs: `#/view/part/part?project=…&other=…`.

import { queryString } from "./api.js";

export function parseAddress(hash) {
  const [, path, query] = hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  const [view = "", ...parts] = path.split("/").filter(Boolean).map(decoded);
  return { view, parts, query: Object.fromEntries(new URLSearchParams(query)) };
}

export function formatAddress(segments, query) {
  return `#/${segments.filter(Boolean).map(encodeURIComponent).join("/")}${queryString(query)}`;
}

function decoded(segment) {
  try {
    return decodeURIComponent(segment);
  } catch {
    return segment;
  }
}
