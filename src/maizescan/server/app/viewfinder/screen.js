// The viewfinder's screen: the live picture with its marks, one hint, and the shutter.

import { nameOf, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "../views/icons.js";
import { hasTorch } from "./camera.js";

/** @param {string} path strokes on a grid of 24 */
const sign = (path) => html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${path} /></svg>`;
const CROSS = sign("M5 5l14 14M19 5L5 19");
const BOLT = sign("M13 2L5 14h6l-1 8 9-13h-6z");
const TIMER = sign("M12 6a8 8 0 100 16 8 8 0 000-16M12 10v4l2 2M9 2h6");

/**
 * @param {Finder} finder
 * @param {HTMLVideoElement} video
 * @param {FinderActions} actions
 */
export function screen({ stream, failed, size, aim, conditions, automatic, torch }, video, actions) {
  const hint = failed ? "cameraUnavailable" : size ? aim.hint : "cameraStarting";
  const ring = automatic ? Math.round(100 * aim.progress) : 0;
  const light = html`
    <button type="button" aria-label=${t("torch")} aria-pressed=${torch} @click=${actions.toggleTorch}>${BOLT}</button>`;
  return html`
    <div class="finder-top">
      <button type="button" aria-label=${t("close")} @click=${actions.close}>${CROSS}</button>
      <p role="status" data-hint=${hint}>${t(hint)}</p>
      ${hasTorch(stream) ? light : ""}
    </div>
    <div class="finder-stage">
      <div class="finder-picture" ?hidden=${!size} .style=${size ? `--shape: ${size.width / size.height}` : ""}>
        ${video}${conditions.map(mark)}
      </div>
    </div>
    <div class="finder-controls">
      <button type="button" class="finder-picker" @click=${actions.usePicker}>${icon("camera")}${t("phoneCamera")}</button>
      <button type="button" class="finder-shutter" aria-label=${t("takePhoto")} aria-disabled=${!size} autofocus
        @click=${actions.shoot}>
        <svg viewBox="0 0 80 80" aria-hidden="true">
          <circle cx="40" cy="40" r="27" /><circle cx="40" cy="40" r="35" />
          <circle cx="40" cy="40" r="35" pathLength="100" stroke-dasharray="${ring} 100" />
        </svg>
      </button>
      <button type="button" aria-pressed=${automatic} @click=${actions.toggleAutomatic}>${TIMER}${t("autoShutter")}</button>
    </div>`;
}

/**
 * Only symptoms are marked. A frame is too small to show that a leaf is healthy.
 * @param {Condition} condition
 */
function mark({ label, box }) {
  const [left, top, right, bottom] = (box ?? [0, 0, 1, 1]).map((share) => 100 * share);
  const place = `inset: ${top}% ${100 - right}% ${100 - bottom}% ${left}%`;
  return html`<div class="finder-mark ${left + right > 100 ? "from-right" : ""}" .style=${place}><b>${nameOf(label)}</b></div>`;
}
