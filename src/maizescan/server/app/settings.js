// The site's own description, and the few things that the app remembers besides records.

/** Several copies of the app may share an origin, each under its own path. */
export const STORAGE_NAME = `maizescan:${new URL(".", import.meta.url).pathname}`;

/** @typedef {"autoShutter" | "language" | "route" | "token"} Preference */

/** @type {Site} */
export let site;
/**
 * Undefined until a server has accepted its token.
 * @type {ModelInfo}
 */
export let model;

/** @type {Partial<Record<Preference, string>>} */
const chosen = {};

export async function loadSite() {
  site = await (await fetch("site.json")).json();
}

/** @returns {Promise<boolean>} false if the server wants another token */
export async function loadModel() {
  const response = await (site.mode === "device"
    ? fetch("model.json")
    : fetch("v1/model", { headers: authorization(recall("token")) }));
  if (response.status === 401) return false;
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  model = await response.json();
  return true;
}

/**
 * @param {string | null} token
 * @returns {Record<string, string>}
 */
export function authorization(token) {
  return token ? { Authorization: `Bearer ${token}` } : {};
}

/** @param {Preference} name */
export function recall(name) {
  return chosen[name] ?? localStorage.getItem(`${STORAGE_NAME}:1:${name}`);
}

/**
 * @param {Preference} name
 * @param {string} value
 */
export function remember(name, value) {
  chosen[name] = value;
  try {
    localStorage.setItem(`${STORAGE_NAME}:1:${name}`, value);
  } catch {
    // With storage full, the choice lasts until the page is closed.
  }
}
