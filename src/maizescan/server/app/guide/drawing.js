// docs/pictures/guide.py makes the files.

import { site } from "../settings.js";
import { nameOf, t } from "../text.js";
import { html } from "../vendor/lit-html.js";

/** @param {string} label */
export function drawing(label) {
  if (!Object.hasOwn(site.drawings, label)) return "";
  const words = t("drawingOf", { name: nameOf(label) });
  return html`<img class="drawing" src=${site.drawings[label]} alt=${words} width="360" height="270">`;
}
