// Each page has an address, so that a reload or the back button finds it again.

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
  /**
   * @param {string} visit
   * @param {number} plant
   */
  plant: (visit, plant) => `#/plant/${visit}/${plant}`,
};

export function currentRoute() {
  const [, page, visit = "", number] = location.hash.split("/");
  if (page === "plant" && /^[1-9]\d{0,5}$/.test(number)) return { page, visit, plant: Number(number) };
  if (["visits", "about", "new", "visit"].includes(page)) return { page, visit, plant: 0 };
  return { page: "check", visit: QUICK_CHECK, plant: 1 };
}
