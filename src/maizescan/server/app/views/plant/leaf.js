// A plant's photos, and one of them large, with its marks and what is known about it alone.

import { worstLeafOf } from "../../scouting/tally.js";
import { model } from "../../settings.js";
import { show, state } from "../../state.js";
import { certainty, day, inWords, nameOf, severityPercent, t } from "../../text.js";
import { html, svg } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";
import { badge, button } from "../parts.js";
import { addressesOf, thumbnail } from "../pictures.js";
import { deleteIfConfirmed } from "../queue.js";
import { retakeHint } from "./finding.js";

/**
 * The worst leaf, or else the one that shows the plant's finding best, or else the latest.
 * @param {Plant} plant
 */
export function clearestOf(plant) {
  const { label } = plant.counted;
  /** @param {PhotoRecord} photo */
  const score = ({ result }) =>
    result.conditions.find((found) => found.label === label)?.score ??
    (label !== null && result.label === label ? Number(result.confidence) : 0);
  return worstLeafOf(plant, model.severity) ?? plant.photos.reduce((a, b) => (score(b) >= score(a) ? b : a));
}

/**
 * @param {PhotoRecord[]} photos
 * @param {PhotoRecord} shown
 */
export async function stage(photos, shown) {
  const { photo, overlay, boxes } = await layersOf(shown);
  const marks = html`
    ${overlay && html`<img class="marks" src=${overlay} alt="">`}
    <svg class="marks" aria-hidden="true">${boxes.map(outline)}</svg>`;
  const toggle = html`
    <button type="button" aria-label=${t("showMarks")} aria-pressed=${state.showsMarks} @click=${() => show({ showsMarks: !state.showsMarks })}>
      ${icon("eye")}
    </button>`;
  return html`
    <div class="stage">
      ${photos.length > 1 ? await thumbnails(photos, shown) : ""}
      ${
        photo
          ? html`<div class="photo"><img src=${photo} alt=${t("photoOfLeaf")}>${state.showsMarks ? marks : ""}</div>`
          : html`<p>${t("photoMissing")}</p>`
      }
      ${overlay || boxes.length ? toggle : ""}
    </div>`;
}

/** @param {PhotoRecord} record */
async function layersOf(record) {
  const { photo, overlay } = (await addressesOf(record)) ?? {};
  const { status, conditions } = record.result;
  // A blurred or distant leaf measures as nearly unharmed, and an unsure one may not be maize at all.
  return {
    photo,
    overlay: status === "diagnosed" ? overlay : null,
    boxes: conditions.filter(({ box }) => photo && box),
  };
}

/**
 * @param {PhotoRecord[]} photos
 * @param {PhotoRecord} shown
 */
async function thumbnails(photos, shown) {
  const buttons = photos.map(
    async (photo, index) => html`
      <button
        type="button"
        aria-label="${t("leaf", { number: index + 1 })}: ${inWords(photo.result)}"
        aria-pressed=${photo === shown}
        @click=${() => show({ shownPhoto: photo.id })}
      >
        ${await thumbnail(photo)}<b>${index + 1}</b>${badge(photo.result)}
      </button>`,
  );
  return html`<div class="thumbnails">${await Promise.all(buttons)}</div>`;
}

/**
 * Several boxes are numbered, each in another of its corners, since they may share one.
 * @param {Condition} condition
 * @param {number} index
 * @param {Condition[]} all
 */
function outline({ box }, index, all) {
  const [left, top, right, bottom] = (box ?? []).map((share) => 100 * share);
  const [x, dx] = index % 2 ? ["100%", -18] : ["0", 7];
  const [y, dy] = [1, 2].includes(index % 4) ? ["100%", -7] : ["0", 20];
  return svg`
    <svg x="${left}%" y="${top}%" width="${right - left}%" height="${bottom - top}%">
      <rect class="dark" width="100%" height="100%" /><rect width="100%" height="100%" />
      <text x=${x} dx=${dx} y=${y} dy=${dy}>${all.length > 1 ? index + 1 : ""}</text>
    </svg>`;
}

/**
 * @param {PhotoRecord[]} photos
 * @param {PhotoRecord} shown
 */
export async function detailsCard(photos, shown) {
  const { overlay, boxes } = await layersOf(shown);
  const legend = [
    overlay && t("legendLesions"),
    boxes.length > 0 && t("legendBoxes"),
    boxes.length > 1 && boxes.map(({ label }, index) => `${index + 1}\u00a0${nameOf(label)}`).join(" · "),
  ];
  return html`
    <section class="card leaf">
      <h2>${photos.length > 1 ? t("leaf", { number: photos.indexOf(shown) + 1 }) : t("photoOfLeaf")}</h2>
      ${photos.length > 1 ? ownFinding(shown.result) : ""}
      <div class="spread">
        <div class="small">
          ${legend.map((line) => (line ? html`<p>${line}</p>` : ""))}
          <p>${day(shown.date)} · ${shown.fileName}</p>
          ${shown.position && positionLine(shown.position)}
        </div>
        ${button("remove", t("deletePhoto"), () => deleteIfConfirmed(shown), "square")}
      </div>
    </section>`;
}

/** @param {Result} result */
function ownFinding(result) {
  const { status, confidence, conditions, severity_percent } = result;
  const details = [
    conditions.length && severity_percent !== null && t("ofLeaf", { share: severityPercent(severity_percent) }),
    status === "diagnosed" ? t("howSure", { share: certainty(confidence ?? 0) }) : retakeHint(result),
  ];
  return html`<p aria-live="polite"><b>${inWords(result)}</b> · ${details.filter(Boolean).join(" · ")}</p>`;
}

/** @param {Position} position */
function positionLine({ accuracy }) {
  const text = accuracy === null ? t("positionFromPhoto") : t("positionSaved", { metres: Math.ceil(accuracy) });
  return html`<p class="signed">${icon("place")}${text}</p>`;
}
