// The site's own description, and the few things that the app remembers besides records.

import { Problem } from "./problem.js";

const PATIENCE_MS = 20_000;

/** Several copies of the app may share an origin, each under its own path. */
export const STORAGE_NAME = `maizescan:${new URL(".", import.meta.url).pathname}`;

/** @typedef {"autoShutter" | "language" | "quickCheckPlant" | "route" | "token" | `exported:${string}`} Preference */

/** @type {Site} */
export let site;
/**
 * Null until a server has accepted its token.
 * @type {ModelInfo}
 */
export let model;

/** @type {Partial<Record<Preference, string>>} */
const chosen = {};

export async function loadSite() {
  site = await (await fetch("site.json")).json();
}

/**
 * Whatever comes in place of the file, be it silence or a proxy's page, means that the server does not answer.
 * @param {string} path
 * @param {Record<string, string>} headers
 * @returns {Promise<any>} null if the server wants another token
 */
export async function fetchJson(path, headers = {}) {
  try {
    const response = await fetch(path, { headers, signal: AbortSignal.timeout(PATIENCE_MS) });
    if (response.status === 401) return null;
    if (response.ok) return await response.json();
  } catch {
    // As below.
  }
  throw new Problem("serverUnreachable");
}

/** @returns {Promise<boolean>} false if the server wants another token */
export async function loadModel() {
  model = await (site.mode === "device"
    ? fetchJson("model.json")
    : fetchJson("v1/model", authorization(recall("token"))));
  return model !== null;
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
