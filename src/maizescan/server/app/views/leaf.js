// A plant's photos, and one of them large: with its marks, its own finding and its severity.

import { show, state } from "../state.js";
import { deletePhotos, picturesOf } from "../store.js";
import { scoreOf } from "../tally.js";
import { certainty, inWords, labelsOf, nameOf, percent, t } from "../text.js";
import { html, svg } from "../vendor/lit-html.js";
import { confirmDeleting } from "./dialog.js";
import { retakeHint } from "./finding.js";
import { icon } from "./icons.js";
import { badge, button, gauge } from "./parts.js";

/** @type {Record<string, TextKey>} */
const SEVERITY_REASONS = {
  not_validated: "severityNotValidated",
  no_leaf: "severityNoLeaf",
  lesions_not_found: "severityNoLesions",
};

/**
 * The addresses of the pictures of the last plant shown, by record.
 * @type {Map<string, string[]>}
 */
const addresses = new Map();

/**
 * @param {PhotoRecord[]} photos
 * @param {PhotoRecord} shown
 */
export async function leafCard(photos, shown) {
  await loadPictures(photos);
  const { result, position } = shown;
  const [photo, storedOverlay] = addresses.get(shown.id) ?? [];
  // A blurred or distant leaf measures as nearly unharmed, and an unsure one may not be maize at all.
  const isDiagnosed = result.status === "diagnosed";
  const overlay = isDiagnosed ? storedOverlay : undefined;
  const boxes = result.conditions.filter(({ box }) => box);
  const marks = html`
    ${overlay && html`<img class="marks" src=${overlay} alt="">`}
    <svg class="marks" aria-hidden="true">${boxes.map(outline)}</svg>`;
  const remove = async () => {
    if (!(await confirmDeleting(t("deletePhotoQuestion"), t("cannotUndo")))) return;
    await deletePhotos([shown]);
    show({ focus: "h1" });
  };
  return html`
    <section class="card leaf">
      ${photos.length > 1 ? thumbnails(photos, shown) : ""}
      ${photos.length > 1 ? ownFinding(result, photos.indexOf(shown) + 1) : ""}
      ${isDiagnosed ? severity(result) : ""}
      <div class="stage">
        <div class="photo"><img src=${photo} alt=${t("photoOfLeaf")}>${state.showsMarks ? marks : ""}</div>
      </div>
      ${overlay || boxes.length ? marksSwitch(Boolean(overlay), boxes) : ""}
      <div class="spread">
        <div class="small">
          <p>${shown.fileName}</p>
          ${position && html`<p class="signed">${icon("place")}${t("positionSaved", { metres: Math.ceil(position.accuracy) })}</p>`}
        </div>
        ${button("remove", t("deletePhoto"), remove, "square")}
      </div>
    </section>`;
}

/** @param {PhotoRecord[]} photos */
async function loadPictures(photos) {
  for (const [id, urls] of addresses) {
    if (photos.some((photo) => photo.id === id)) continue;
    urls.forEach(URL.revokeObjectURL);
    addresses.delete(id);
  }
  for (const { id } of photos) {
    const pictures = !addresses.has(id) && (await picturesOf(id));
    if (!pictures) continue;
    const urls = [URL.createObjectURL(new Blob([pictures.photo], { type: "image/jpeg" }))];
    if (pictures.overlay) urls.push(URL.createObjectURL(new Blob([pictures.overlay], { type: "image/png" })));
    addresses.set(id, urls);
  }
}

/**
 * @param {PhotoRecord[]} photos
 * @param {PhotoRecord} shown
 */
function thumbnails(photos, shown) {
  const buttons = photos.map(
    ({ id, result }, index) => html`
      <button
        type="button"
        aria-label="${t("leaf", { number: index + 1 })}: ${inWords(result)}"
        aria-pressed=${id === shown.id}
        @click=${() => show({ shownPhoto: id })}
      >
        <img src=${addresses.get(id)?.[0]} alt="">${badge(result)}
      </button>`,
  );
  return html`<div class="thumbnails">${buttons}</div>`;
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
 * @param {Result} result
 * @param {number} number
 */
function ownFinding(result, number) {
  const findings = labelsOf(result).map(
    (label) => html` <b>${nameOf(label)}.</b> ${t("thisSure", { share: certainty(scoreOf(label, result)) })}`,
  );
  const detail = findings.length ? findings : html` <b>${inWords(result)}.</b> ${retakeHint(result)}`;
  return html`<p aria-live="polite"><b>${t("leaf", { number })}:</b>${detail}</p>`;
}

/** @param {Result} result */
function severity({ severity_percent, severity_reason_code }) {
  if (severity_percent !== null) return gauge(t("severity"), percent(severity_percent / 100), severity_percent / 100);
  return html`<p class="small">${t(SEVERITY_REASONS[severity_reason_code ?? ""] ?? "severityNotMeasured")}</p>`;
}

/**
 * @param {boolean} lesions
 * @param {Condition[]} boxes
 */
function marksSwitch(lesions, boxes) {
  const legend = [
    lesions && t("legendLesions"),
    boxes.length > 0 && t("legendBoxes"),
    boxes.length > 1 && boxes.map(({ label }, index) => `${index + 1}\u00a0${nameOf(label)}`).join(" · "),
  ];
  return html`
    <label class="switch">
      <input type="checkbox" .checked=${state.showsMarks} @change=${() => show({ showsMarks: !state.showsMarks })}>
      <span>${t("showMarks")}${legend.map((line) => (line ? html`<small>${line}</small>` : ""))}</span>
    </label>`;
}
