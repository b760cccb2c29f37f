// Which visits are to the same field.

import { localTime, newId } from "../stamps.js";

/**
 * What stays the same when a name is typed again. The twin of `spelled_alike` in survey/inputs/names.py.
 * @param {string} name
 */
export function nameKey(name) {
  const plain = name.replace(/\.+$/, "").normalize("NFKC").trim();
  // By way of capitals, as Python's `casefold` makes "ß" match "ss".
  return plain
    .toUpperCase()
    .toLowerCase()
    .replace(/[\s_-]+/g, "_");
}

/** @param {Visit} visit */
function fieldKey({ farm, field }) {
  return JSON.stringify([nameKey(farm), nameKey(field)]);
}

/** @type {(a: Visit, b: Visit) => boolean} */
export const isSameField = (a, b) => fieldKey(a) === fieldKey(b);

/**
 * @param {Visit[]} visits
 * @returns {Visit[][]} each field's, in the same order
 */
export function byField(visits) {
  return groupBy(visits, fieldKey);
}

/**
 * `Map.groupBy`, which older phones lack.
 * @template Item
 * @param {Item[]} items
 * @param {(item: Item) => string} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<string, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)?.push(item);
  }
  return [...groups.values()];
}

/**
 * @param {Pick<Visit, "farm" | "field" | "recordsPosition">} like
 * @returns {Visit}
 */
export function newVisit({ farm, field, recordsPosition }, started = localTime()) {
  return { id: newId(), farm, field, recordsPosition, started, renamed: null, finished: null };
}
