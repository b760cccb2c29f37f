/** @import { Tally } from "./types.js" */

import { html } from "../../app/vendor/lit-html.js";
import { colourOf } from "./words.js";

// Strokes on a grid of 24.
const PATHS = {
  check: "M5 12.5l4.5 4.5L19 7.5",
  close: "M6 6l12 12M18 6L6 18",
  back: "M14.5 5l-7 7 7 7",
  next: "M9.5 5l7 7-7 7",
  arrow: "M4 12h16M14 6l6 6-6 6",
  undo: "M9 14L4 9l5-5M4 9h10.5a5.5 5.5 0 010 11H11",
  redo: "M15 14l5-5-5-5M20 9H9.5a5.5 5.5 0 000 11H13",
  open: "M14 4h6v6M10 20H4v-6M20 4l-6.5 6.5M4 20l6.5-6.5",
  random: "M7 3h10a4 4 0 014 4v10a4 4 0 01-4 4H7a4 4 0 01-4-4V7a4 4 0 014-4M8 8h.1M12 12h.1M16 16h.1",
  spark: "M11 4l2 6 6 2-6 2-2 6-2-6-6-2 6-2zM19 2v4M17 4h4",
  alike: "M9 9h11v11H9zM15 5V4H4v11h1",
  layers: "M12 4l9 5-9 5-9-5zM3 14.5l9 5 9-5",
  sort: "M4 6h16M4 12h11M4 18h6",
  keys: "M3 6h18v12H3zM7 10h.1M12 10h.1M17 10h.1M8 14h8",
  add: "M12 5v14M5 12h14",
  less: "M5 12h14",
  warning: "M12 3l10 18H2zM12 10v4M12 17.5h.1",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}

/** @param {string} text */
export function key(text) {
  return html`<kbd aria-hidden="true">${text}</kbd>`;
}

/** @param {string} label */
export function dot(label) {
  return html`<span class="dot" .style=${`background: ${colourOf(label)}`}></span>`;
}

/** @param {Tally} tally */
export function tallyText({ right, wrong, unsure }) {
  return `${right} right, ${wrong} wrong, ${unsure} unsure`;
}

/** @param {Tally} tally */
export function tallyBar(tally) {
  const parts = /** @type {const} */ (["right", "unsure", "wrong"]).filter((part) => tally[part]);
  return html`<span class="tally" role="img" aria-label=${tallyText(tally)} title=${tallyText(tally)}>
    ${parts.map((part) => html`<span class=${part} .style=${`flex: ${tally[part]}`}></span>`)}
  </span>`;
}

/** @param {Partial<Tally>} [tally] */
export function legend(tally = {}) {
  const parts = /** @type {const} */ (["right", "unsure", "wrong"]);
  return html`<span class="legend">
    ${parts.map((part) => html`<span><span class="dot ${part}"></span>${tally[part]} ${part}</span>`)}
  </span>`;
}

/** @param {string} id */
export function element(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}
