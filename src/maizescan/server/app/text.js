// Words, numbers and dates in the user's language.

import { fetchJson, recall, remember, site } from "./settings.js";

export let language = "en";
/** @type {Record<TextKey, string>} */
let texts;

let lastAskedFor = "";

export function loadLanguage() {
  const wishes = [recall("language"), ...navigator.languages.flatMap((tag) => [tag, tag.split("-")[0]])];
  return use(wishes.find((wish) => wish && Object.hasOwn(site.languages, wish)) ?? "en");
}

/**
 * If its texts cannot be had, nothing changes.
 * @param {string} code
 */
export async function changeLanguage(code) {
  await use(code);
  remember("language", language);
}

/** @param {string} code */
async function use(code) {
  lastAskedFor = code;
  const loaded = await fetchJson(`text/${code}.json`);
  if (code !== lastAskedFor) return;
  [texts, language] = [loaded, code];
  Object.assign(document.documentElement, { lang: code, dir: site.languages[code].direction });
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
 * To a tenth, as `maizescan diagnose` prints it.
 * @param {number} severity from 0 to 100
 */
export function severityPercent(severity) {
  const style = /** @type {const} */ ({ style: "percent", minimumFractionDigits: 1 });
  const text = (Math.max(severity, 0.1) / 100).toLocaleString(language, style);
  return severity < 0.1 ? `< ${text}` : text;
}

/**
 * Rounded down, and never 100%: no model is certain.
 * @param {number} confidence
 */
export function certainty(confidence) {
  return percent(Math.min(99, Math.floor(100 * confidence)) / 100);
}

/**
 * The day where the time was noted, as in a survey, whatever this phone's time zone is.
 * @param {string} time ISO 8601
 * @param {Intl.DateTimeFormatOptions} style
 */
export function day(time, style = { dateStyle: "medium" }) {
  return new Date(time.slice(0, 10)).toLocaleDateString(language, { ...style, timeZone: "UTC" });
}

/** @param {Visit} visit */
export function placeOf({ farm, field }) {
  return farm ? `${field} · ${farm}` : field;
}
