// Each page has an address, so that a reload or the back button finds it again.

import { recall } from "./settings.js";
import { QUICK_CHECK } from "./store.js";

export const routes = {
  check: "#/check",
  visits: "#/visits",
  about: "#/about",
  guide: (label = "", other = "") => `#/guide/${encodeURIComponent(label)}/${encodeURIComponent(other)}`,
  /** @param {string} like an earlier visit to the same field */
  newVisit: (like = "") => `#/new/${like}`,
  /** @param {string} id */
  visit: (id) => `#/visit/${id}`,
  /** @param {string} id */
  rename: (id) => `#/rename/${id}`,
  /**
   * @param {string} visit
   * @param {number} plant
   * @param {string} [plantId] which a plant has only from its first photo on
   */
  plant: (visit, plant, plantId) => `#/plant/${visit}/${plant}${plantId ? `/${plantId}` : ""}`,
};

/** @returns {PlantAddress & {page: string, labels: string[]}} with plant 0 on a page that is no plant's */
export function currentRoute() {
  const [, page, ...parts] = location.hash.split("/");
  const [visit = "", number = "", plantId = ""] = parts;
  const route = { page, visit, plant: 0, plantId: "", labels: [] };
  if (page === "plant" && /^[1-9]\d{0,5}$/.test(number)) return { ...route, plant: Number(number), plantId };
  if (page === "guide") return { ...route, labels: parts.map(decoded) };
  if (["visits", "about", "new", "visit", "rename"].includes(page)) return route;
  return { ...route, page: "check", visit: QUICK_CHECK, plant: Number(recall("quickCheckPlant") ?? 1) };
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return ""; // A link that was cut short.
  }
}
