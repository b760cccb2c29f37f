// Words, numbers and dates in the user's language.

import { recall, site } from "./settings.js";

export let language = "en";
/** @type {Record<TextKey, string>} */
let texts;

export async function loadLanguage() {
  const wishes = [recall("language"), ...navigator.languages.map((tag) => tag.split("-")[0])];
  const code = wishes.find((wish) => wish && wish in site.languages) ?? "en";
  texts = await (await fetch(`text/${code}.json`)).json();
  language = document.documentElement.lang = code;
}

/**
 * @param {TextKey} key
 * @param {TextValues} values what to put for each {name}
 */
export function t(key, values = {}) {
  return texts[key].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}

/**
 * @param {string} label
 * @returns {Note | undefined}
 */
export function noteOn(label) {
  const { notes } = site.languages[language];
  return Object.hasOwn(notes, label) ? notes[label] : undefined;
}

/** @param {string} label */
export function nameOf(label) {
  return noteOn(label)?.name ?? label.charAt(0).toUpperCase() + label.slice(1).replaceAll("_", " ");
}

/**
 * The main one first; none without a diagnosis.
 * @param {PlantFinding | Diagnosis} finding
 */
export function labelsOf({ label, conditions }) {
  const labels = conditions.map((condition) => (typeof condition === "string" ? condition : condition.label));
  return label === null ? [] : [...new Set([label, ...labels])];
}

/** @param {PlantFinding | Diagnosis} finding */
export function inWords(finding) {
  return labelsOf(finding).map(nameOf).join(" + ") || t(finding.status === "not_maize" ? "notMaize" : "unsure");
}

/** @param {number} share from 0 to 1 */
export function percent(share) {
  /** @param {number} value */
  const whole = (value) => value.toLocaleString(language, { style: "percent" });
  return share > 0 && share < 0.01 ? `< ${whole(0.01)}` : whole(share);
}

/**
 * Rounded down, and never 100%: no model is certain.
 * @param {number} confidence
 */
export function certainty(confidence) {
  return percent(Math.min(99, Math.floor(100 * confidence)) / 100);
}

/** @param {string} time ISO 8601 */
export function day(time) {
  return new Date(time).toLocaleDateString(language, { dateStyle: "medium" });
}

/** @param {Visit} visit */
export function placeOf({ farm, field }) {
  return farm ? `${field} · ${farm}` : field;
}
