// Addresses for the stored pictures, which last as long as a page shows them.

import { picturesOf } from "../store.js";
import { t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";

/** @type {Map<string, {photo: string, overlay: string | null}>} */
const addresses = new Map();
const used = new Set();

/** @param {AnyPhoto} record */
export async function addressesOf({ id, waiting }) {
  const key = waiting ? `${id} waiting` : id; // Checking replaces the picture.
  used.add(key);
  const pictures = !addresses.has(key) && (await picturesOf(id));
  if (pictures && !addresses.has(key)) {
    const overlay = pictures.overlay && URL.createObjectURL(new Blob([pictures.overlay], { type: "image/png" }));
    addresses.set(key, { photo: URL.createObjectURL(new Blob([pictures.photo], { type: "image/jpeg" })), overlay });
  }
  return addresses.get(key);
}

/** @param {AnyPhoto} record */
export async function thumbnail(record) {
  const address = (await addressesOf(record))?.photo;
  return address
    ? html`<img class="thumbnail" src=${address} alt="" loading="lazy" decoding="async">`
    : html`<span class="thumbnail">${icon("pictures")}</span>`;
}

/**
 * @param {AnyPhoto} before
 * @param {AnyPhoto} now
 */
export async function beforeAndNow(before, now) {
  return html`
    <div class="pair before-and-now">
      <p>${await thumbnail(before)}${t("photoBefore")}</p>
      <p>${await thumbnail(now)}${t("photoNow")}</p>
    </div>`;
}

/** Free those that have not been asked for since the last call. */
export function releasePictures() {
  for (const [key, { photo, overlay }] of addresses) {
    if (used.has(key)) continue;
    for (const address of [photo, overlay ?? photo]) URL.revokeObjectURL(address);
    addresses.delete(key);
  }
  used.clear();
}
