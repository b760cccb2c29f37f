/** How labels and numbers are shown. */

import { LEAVE_OUT, state, UNSURE } from "./state.js";

/** One for each label, along the top two rows of the keyboard. */
export const LABEL_KEYS = "1234567890qwerty";
const COLOURS = "#db2777 #7c3aed #ca8a04 #0891b2 #be123c #2563eb #92400e #ea580c #0f766e #4338ca #a21caf".split(" ");

/** Healthy first. Added labels come last, so that no key changes its meaning. */
export function labelsInOrder() {
  return [...state.labels].sort((a, b) => Number(b === state.about.healthy) - Number(a === state.about.healthy));
}

/** @param {string} label */
export function nameOf(label) {
  if (label === UNSURE) return "Cannot tell";
  const plain = label.replaceAll("_", " ");
  const note = Object.hasOwn(state.about.notes, label) ? state.about.notes[label] : undefined;
  return note?.name ?? plain.charAt(0).toUpperCase() + plain.slice(1);
}

/** @param {string[]} labels */
export function namesOf(labels) {
  return labels.map(nameOf).join(" + ");
}

/** @param {string} label */
export function colourOf(label) {
  if (label === state.about.healthy) return "#16a34a";
  if ([state.about.notMaize, UNSURE, LEAVE_OUT].includes(label)) return "#8b938c";
  const conditions = state.labels.filter((each) => each !== state.about.healthy && each !== state.about.notMaize);
  return COLOURS[Math.max(0, conditions.indexOf(label)) % COLOURS.length];
}

/**
 * Rounded down, and never 100%: no model is certain.
 * @param {number} chance
 */
export function chanceText(chance) {
  return `${Math.min(99, Math.floor(100 * chance))}%`;
}

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en");
}

/** @param {number} count */
export function photosText(count) {
  return `${number(count)} photo${count === 1 ? "" : "s"}`;
}
