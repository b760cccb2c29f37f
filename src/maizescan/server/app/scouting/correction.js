// A scout's word on a plant. It covers the photos that the plant had then, and no later one.

import { isSick } from "../plant.js";
import { model } from "../settings.js";

/** What a scout may say in place of a label, as in datasets/vocabulary.py. */
export const UNSURE = "unsure";

/** @param {string | null} correction as it is stored and exported */
export function labelsIn(correction) {
  return correction?.split("|") ?? [];
}

/** @param {string[]} labels */
export function correctionOf(labels) {
  return labels.join("|") || null;
}

/**
 * A photo's result as the scout would have it: the twin of `corrected` in survey/corrections.py.
 * @param {Result} result
 * @param {string[]} labels
 * @returns {Result}
 */
export function asCorrected(result, labels) {
  const blank = { ...result, label: null, confidence: null, reason_code: null, conditions: [] };
  if (labels[0] === UNSURE) return { ...blank, status: "unsure" };
  if ([result, model].some((info) => info.not_maize_label === labels[0])) return { ...blank, status: "not_maize" };
  const conditions = labels
    .filter((label) => isSick(label, result) && isSick(label, model))
    .map((label) => ({ label, score: 1, box: null }));
  return { ...blank, status: "diagnosed", label: labels[0], confidence: 1, conditions };
}
