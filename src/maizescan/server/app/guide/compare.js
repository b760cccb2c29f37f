// Two conditions side by side, with what tells them apart.

import { routes } from "../routes.js";
import { nameOf, noteOn, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { drawing } from "./drawing.js";

/**
 * For a plant with no diagnosis. A dark or blurred photo suggests nothing, so only those in plain doubt count.
 * @param {Result[]} results
 */
export function likeliestTwo(results) {
  /** @type {Map<string, number>} */
  const chances = new Map();
  for (const { reason_code, probabilities, not_maize_label } of results) {
    if (reason_code !== "low_confidence") continue;
    for (const [label, chance] of Object.entries(probabilities)) {
      // The user knows better than the model whether it is maize.
      if (label !== not_maize_label) chances.set(label, (chances.get(label) ?? 0) + chance);
    }
  }
  const labels = [...chances].sort(([, a], [, b]) => b - a).map(([label]) => label);
  const two = labels.slice(0, 2);
  if (two.length < 2 || !two.some(noteOn)) return "";
  return html`<section class="card likeliest"><h2>${t("whichOfTwo")}</h2>${sideBySide(two)}</section>`;
}

/** @param {string[]} labels */
export function sideBySide(labels) {
  const columns = labels.map((label) => {
    const note = noteOn(label);
    const name = html`${drawing(label)}<b>${nameOf(label)}</b>`;
    return html`
      <div>
        ${note ? html`<a href=${routes.guide(label)}>${name}</a>` : name}
        <p lang=${note?.language ?? ""}>${note?.telltale || note?.look_for}</p>
      </div>`;
  });
  return html`<div class="side-by-side">${columns}</div>`;
}

/** @param {Note} note */
export function lookAlikeLinks({ label, similar }) {
  const links = similar
    .filter(noteOn)
    .map((other) => html`<a href=${routes.guide(label, other)}>${drawing(other)}${nameOf(other)}</a>`);
  return links.length ? html`<h3>${t("compareWith")}</h3><div class="look-alikes">${links}</div>` : "";
}
