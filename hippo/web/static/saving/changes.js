// Compare and merge versions of a record. A list counts as one value.

/** Each `{path, value}` in which `after` differs from `before`. */
export function changes(before, after, path = []) {
  if (!isRecord(after)) return same(before, after) ? [] : [{ path, value: after }];
  return Object.keys(after).flatMap((key) => changes(before?.[key], after[key], [...path, key]));
}

export function valueAt(record, path) {
  return path.reduce((inner, key) => inner?.[key], record);
}

export function withValue(record, [key, ...deeper], value) {
  return { ...record, [key]: deeper.length ? withValue(record?.[key], deeper, value) : value };
}

/** `theirs`, with whatever `mine` changed since `base` laid over it. */
export function merged(base, mine, theirs) {
  return changes(base, mine).reduce((record, { path, value }) => withValue(record, path, value), theirs);
}

function isRecord(value) {
  return value?.constructor === Object;
}

function same(one, other) {
  return (isBlank(one) && isBlank(other)) || JSON.stringify(one) === JSON.stringify(other);
}

function isBlank(value) {
  return value == null || value.length === 0;
}
