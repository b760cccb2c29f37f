// From a visit's photos to its plants, and from plants to counts. Anything beyond a count is `maizescan survey`'s.

import { combinePhotos, isSick } from "./plant.js";
import { model } from "./settings.js";

/**
 * @param {PhotoRecord[]} photos
 * @returns {Plant[]} in the order of their numbers
 */
export function plantsOf(photos) {
  const numbers = [...new Set(photos.map(({ plant }) => plant))].sort((a, b) => a - b);
  return numbers.map((number) => plantOf(photos.filter(({ plant }) => plant === number)));
}

/**
 * @param {PhotoRecord[]} photos one or more
 * @returns {Plant}
 */
export function plantOf(photos) {
  const newest = photos.reduce((a, b) => (Date.parse(b.updated) >= Date.parse(a.updated) ? b : a));
  const results = photos.map(({ result }) => result);
  // The labels of the models that saw these photos: under today's, a retired label would pass for healthy.
  const labels = [...new Set(results.flatMap(({ probabilities }) => Object.keys(probabilities)))];
  const found = combinePhotos(results, { ...newest.result, labels });

  const { correction } = newest;
  if (correction === null) return { number: newest.plant, photos, correction, found, counted: found };
  const conditions = isSick(correction, newest.result) && isSick(correction, model) ? [correction] : [];
  /** @type {PlantFinding} */
  const counted = { status: "diagnosed", label: correction, confidence: null, conditions, suspected: [] };
  return { number: newest.plant, photos, correction, found, counted };
}

/**
 * How sure a photo is of a condition, or of being healthy. 0 if that is not among its findings.
 * @param {string} label
 * @param {Diagnosis} photo
 */
export function scoreOf(label, photo) {
  const condition = photo.conditions.find((found) => found.label === label);
  return condition?.score ?? (label === photo.label ? (photo.confidence ?? 0) : 0);
}

/**
 * `total` includes the unsure plants, and leaves out whatever is not maize. As in a survey, a count is `outOf` the
 * plants on which there is an answer.
 * @param {Plant[]} plants
 */
export function tally(plants) {
  const findings = plants.map(({ counted }) => counted);
  const diagnosed = findings.filter(({ status }) => status === "diagnosed");
  const unsure = findings.filter(({ status }) => status === "unsure").length;
  const labels = diagnosed.flatMap(({ conditions }) => conditions);
  return {
    total: diagnosed.length + unsure,
    conditions: [...new Set(labels)]
      .map((label) => ({
        label,
        count: labels.filter((other) => other === label).length,
        outOf: diagnosed.filter(({ suspected }) => !suspected.includes(label)).length,
      }))
      .sort((a, b) => b.count - a.count),
    healthy: { count: diagnosed.filter(({ conditions }) => !conditions.length).length, outOf: diagnosed.length },
    unsure,
    leftOut: findings.length - diagnosed.length - unsure,
  };
}
