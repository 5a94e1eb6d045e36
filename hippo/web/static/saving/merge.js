// Merge two edits of one record: field by field, lists item by item, and texts line by line.

import { isBlank, isRecord, same } from "./changes.js";

const REWORDED_SHARE = 0.7;
// These hold one value, so two edits cannot both stand.
const SINGLE = /^(?:metrics\..*|kind|until|branch|day|time|repeat|extension_id|decisions\.\d+\.(?:date|workstream|reversibility|confidence))$/;

/** `{value, clashes}`. A clash is a field that both changed: `{path, mine, theirs, both}`. */
export function merge(base, mine, theirs) {
  const clashes = [];
  const value = mergeWith(base, mine, theirs, [], (path, was, own, other) => {
    if (isBlank(own) || isBlank(other)) return isBlank(own) ? other : own;
    const isText = typeof own === "string" && typeof other === "string" && !SINGLE.test(path.join("."));
    const both = isText ? bothTexts(String(was ?? ""), own, other) : null;
    clashes.push({ path, mine: own, theirs: other, both });
    return both ?? own;
  });
  return { value, clashes };
}

/** A clash whose field has since become `now`, through typing elsewhere. */
export function renewed({ path, mine, theirs, both }, now) {
  if (both === null || typeof now !== "string") return { path, mine: now, theirs, both: null };
  const theirLines = theirs.split("\n");
  const onlyMine = mine.split("\n").filter((line) => !theirLines.includes(line));
  return { path, mine, theirs: now.split("\n").filter((line) => !onlyMine.includes(line)).join("\n"), both: now };
}

/** `stored` is how the daemon kept `sent`: redacted, say. It replaces whatever was not typed over since. */
export function asStored(sent, typed, stored) {
  return mergeWith(sent, typed, stored, [], (path, was, own) => own);
}

function mergeWith(base, mine, theirs, path, settle) {
  if (same(mine, theirs) || same(base, theirs)) return mine;
  if (isRecord(mine) && isRecord(theirs)) {
    const field = (key) => [key, mergeWith(base?.[key], mine[key], theirs[key], [...path, key], settle)];
    return Object.fromEntries(Object.keys({ ...theirs, ...mine }).map(field));
  }
  if (same(base, mine)) return theirs;
  if (Array.isArray(mine) || Array.isArray(theirs)) return mergeLists(base ?? [], mine ?? [], theirs ?? [], path, settle);
  return settle(path, base, mine, theirs);
}

function bothTexts(base, mine, theirs) {
  const lines = (text) => (text.trim() ? text.trim().split("\n") : []);
  return mergeLists(lines(base), lines(mine), lines(theirs), []).join("\n") + mine.match(/\s*$/)[0];
}

/** An item that one side removed stays only if the other changed it. */
function mergeLists(base, mine, theirs, path, settle) {
  const [mineFrom, theirsFrom] = [origins(base, mine), origins(base, theirs)];
  const rows = theirs
    .map((item, at) => ({ was: base[theirsFrom[at]], from: theirsFrom[at], theirs: item }))
    .filter((row) => row.from < 0 || mineFrom.includes(row.from) || !same(row.was, row.theirs));
  let next = 0;
  mine.forEach((item, at) => {
    const from = mineFrom[at];
    const isTwin = (row) => row.from === from && !("mine" in row) && (from >= 0 || same(row.theirs, item));
    const twin = rows.findIndex(isTwin);
    if (twin >= 0) {
      rows[twin].mine = item;
      next = twin + 1;
    } else if (from < 0 || !same(base[from], item)) {
      while (rows[next]?.from < 0) next += 1;
      rows.splice(next++, 0, { mine: item });
    }
  });
  return rows.map((row, at) =>
    "mine" in row && "theirs" in row ? mergeWith(row.was, row.mine, row.theirs, [...path, at], settle) : row.mine ?? row.theirs,
  );
}

/** For each item, its place in `base`, or -1 if it is new. Items have no ids, so the most alike are paired. */
function origins(base, items) {
  const found = items.map(() => -1);
  const free = new Set(base.keys());
  const areRecords = (was, it) => isRecord(was) && isRecord(it);
  const isSameDecision = (was, it) => areRecords(was, it) && !isBlank(was.decision) && same(was.decision, it.decision);
  const isReworded = (was, it) => areRecords(was, it) && sharesMostWords(was.decision, it.decision);
  // A decision in other words is another decision, and must not be given the old one's rationale.
  const isFilledIn = (was, it, from, at) => areRecords(was, it) && isBlank(was.decision) && from === at;
  for (const isLike of [same, isSameDecision, isReworded, isFilledIn]) {
    items.forEach((item, at) => {
      if (found[at] >= 0) return;
      found[at] = [...free].find((from) => isLike(base[from], item, from, at)) ?? -1;
      free.delete(found[at]);
    });
  }
  return found;
}

function sharesMostWords(was, now) {
  const [before, after] = [was, now].map((text) => String(text ?? "").trim().toLowerCase());
  if (!before || !after) return false;
  const [old, fresh] = [before, after].map((text) => text.split(/\s+/));
  const kept = old.filter((word) => fresh.includes(word)).length;
  return after.includes(before) || before.includes(after) || kept >= REWORDED_SHARE * old.length;
}
