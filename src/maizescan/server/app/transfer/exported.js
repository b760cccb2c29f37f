// Whether an export holds all of a visit. It is no part of the visit's record, which a full phone could not change.

import { recall, remember } from "../settings.js";

/**
 * @param {string} visit its id
 * @param {AnyPhoto[]} photos those in the export
 */
export function noteExported(visit, photos) {
  remember(`exported:${visit}`, markOf(photos));
}

/**
 * @param {string} visit its id
 * @param {AnyPhoto[]} photos all that it has now
 */
export function isExported(visit, photos) {
  return !photos.length || recall(`exported:${visit}`) === markOf(photos);
}

/** @param {AnyPhoto[]} photos */
function markOf(photos) {
  return `${photos.length} ${photos.reduce((last, { updated }) => Math.max(last, Date.parse(updated)), 0)}`;
}
