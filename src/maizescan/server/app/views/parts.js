// Small pieces that several pages use.

import { state } from "../state.js";
import { t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";

/** @param {string} selector of something that is sure to be there */
export function element(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/**
 * @param {Parameters<typeof icon>[0]} symbol
 * @param {string} text
 * @param {() => unknown} run
 * @param {"" | "primary" | "danger" | "square"} kind a square one shows no text
 */
export function button(symbol, text, run, kind = "") {
  // Not `disabled`, which would throw the keyboard's focus away.
  return html`
    <button type="button" class="button ${kind}" aria-disabled=${Boolean(state.busy)} @click=${() => state.busy || run()}>
      ${icon(symbol)}<span>${text}</span>
    </button>`;
}

/** @param {string} href */
export function goTo(href) {
  return () => location.assign(href);
}

/** @param {Notice} notice */
export function noticeBox({ kind, key, values, subject, action }) {
  return html`
    <div class="notice ${kind}">
      ${icon(kind)}
      <div>
        ${subject && html`<strong>${subject}</strong>`}
        <p>${t(key, values)}</p>
        ${action && button("next", t(action.key), action.run)}
      </div>
    </div>`;
}

/**
 * A colour never stands alone: each tone has its own sign too.
 * @param {{status: Status, conditions: unknown[]}} finding
 */
export function toneOf({ status, conditions }) {
  if (status === "diagnosed") return conditions.length ? "warning" : "good";
  return status === "unsure" ? "unsure" : "other";
}

/** @param {Parameters<typeof toneOf>[0]} finding */
export function badge(finding) {
  return html`<span class="badge ${toneOf(finding)}">${icon(toneOf(finding))}</span>`;
}

/** @param {string[]} items */
export function list(items) {
  return items.map((item) => html`<li>${item}</li>`);
}
