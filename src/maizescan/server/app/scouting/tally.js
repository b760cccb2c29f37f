// From a visit's photos to its plants, and from plants to counts. Anything beyond a count is `maizescan survey`'s.

import { combinePhotos, isSick } from "../plant.js";
import { asCorrected, labelsIn } from "./correction.js";
import { groupBy } from "./fields.js";

/**
 * @param {PhotoRecord[]} photos
 * @returns {Plant[]} in the order of their numbers
 */
export function plantsOf(photos) {
  return groupBy(photos, ({ plantId }) => plantId)
    .map((own) => plantOf(own, photos))
    .sort((a, b) => a.number - b.number || a.name.localeCompare(b.name));
}

/**
 * @param {PhotoRecord[]} photos one or more
 * @param {AnyPhoto[]} inVisit
 * @returns {Plant}
 */
export function plantOf(photos, inVisit) {
  const byChange = [...photos].sort((a, b) => Date.parse(b.updated) - Date.parse(a.updated));
  const correction = labelsIn(byChange.find((photo) => photo.correction)?.correction ?? null);
  const { result: newest } = byChange[0];
  // The labels of the models that saw these photos: under today's, a retired label would pass for healthy.
  const labels = [...new Set([...photos.flatMap(({ result }) => Object.keys(result.probabilities)), ...correction])];
  /** @param {Result[]} results */
  const combined = (results) => combinePhotos(results, { ...newest, labels });

  const found = combined(photos.map(({ result }) => result));
  const counted = combined(
    photos.map((each) => (each.correction ? asCorrected(each.result, correction) : each.result)),
  );
  const said = correction.length ? combined([asCorrected(newest, correction)]) : null;
  const [{ plantId: id, plant: number }] = photos;
  const isDisputed = said !== null && gist(said) !== gist(counted);
  return { id, number, name: plantName(photos[0], inVisit), photos, found, said, counted, isDisputed };
}

/** @param {PlantFinding} finding */
function gist({ status, conditions, suspected }) {
  return JSON.stringify([status, [...conditions].sort(), suspected]);
}

/**
 * Two phones that go on with one visit each make a plant 4. They are 4a and 4b, as in survey/inputs/app_exports.py.
 * @param {AnyPhoto} photo
 * @param {AnyPhoto[]} inVisit
 */
export function plantName({ plant, plantId }, inVisit) {
  const ids = [...new Set(inVisit.filter((other) => other.plant === plant).map((other) => other.plantId))].sort();
  const place = ids.indexOf(plantId);
  return `${plant}${ids.length > 1 ? String.fromCharCode(97 + (place % 26)).repeat(1 + Math.floor(place / 26)) : ""}`;
}

/**
 * The highest `confidence` of a photo that has the plant's finding as its own: the SURE of `maizescan diagnose`.
 * @param {Plant} plant
 */
export function confidenceOf({ photos, said, counted: { label } }) {
  const agreeing = photos.filter(({ result }) => label !== null && result.label === label);
  return said || !agreeing.length ? null : Math.max(...agreeing.map(({ result }) => result.confidence ?? 0));
}

/**
 * The measured leaf with the largest sick part, if the plant has only conditions that can be measured.
 * @param {Plant} plant
 * @param {SeverityInfo} info
 */
export function worstLeafOf({ photos, counted: { conditions } }, { unmeasured_labels }) {
  if (!conditions.length || conditions.some((label) => unmeasured_labels.includes(label))) return undefined;
  return photos
    .filter(({ result }) => result.label !== null && isSick(result.label, result) && result.severity_percent !== null)
    .sort((a, b) => Number(b.result.severity_percent) - Number(a.result.severity_percent))[0];
}

/**
 * Each plant is `sick`, `healthy` or `unsure`, and those add up to `total`. What is not maize is no plant.
 * @param {Plant[]} plants
 * @returns {Tally}
 */
export function tally(plants) {
  const findings = plants.map(({ counted }) => counted);
  /** @param {(finding: PlantFinding) => unknown} test */
  const count = (test) => findings.filter(test).length;
  const sick = count(({ conditions }) => conditions.length);
  const healthy = count(({ status }) => status === "diagnosed") - sick;
  const unsure = count(({ status }) => status === "unsure");
  const labels = new Set(findings.flatMap(({ conditions, suspected }) => [...conditions, ...suspected]));
  const conditions = [...labels]
    .map((label) => ({
      label,
      have: count(({ conditions }) => conditions.includes(label)),
      mayHave: count(({ suspected }) => suspected.includes(label)),
    }))
    .sort((a, b) => b.have - a.have || b.mayHave - a.mayHave);
  const total = sick + healthy + unsure;
  return { total, sick, healthy, unsure, conditions, notMaize: findings.length - total };
}
