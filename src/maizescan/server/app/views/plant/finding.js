// What was found on a plant, how bad it is, how sure that is, and what to do.

import { adviceCards, LEVELS, levelOf } from "../../guide/advice.js";
import { likeliestTwo } from "../../guide/compare.js";
import { confidenceOf, worstLeafOf } from "../../scouting/tally.js";
import { model } from "../../settings.js";
import { certainty, inWords, labelsOf, nameOf, severityPercent, t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";
import { badge, list, toneOf } from "../parts.js";
import { askForCorrection } from "./correction.js";

/** @type {Record<string, TextKey>} */
const RETAKE_HINTS = {
  too_dark: "tooDark",
  no_detail: "noDetail",
  blurred: "blurred",
  too_far: "tooFar",
  poor_colour: "poorColour",
  washed_out: "washedOut",
  not_maize: "fillTheFrame",
};

/** @type {Record<string, TextKey>} */
const SEVERITY_REASONS = {
  not_validated: "severityNotValidated",
  no_leaf: "severityNoLeaf",
  lesions_not_found: "severityNoLesions",
};

/** @param {Diagnosis} photo one with no diagnosis */
export function retakeHint({ reason_code }) {
  return t(RETAKE_HINTS[reason_code ?? ""] ?? "lowConfidence");
}

/**
 * @param {Plant} plant
 * @param {Html} stage its photo
 */
export function findingCard(plant, stage) {
  const { counted, photos, said } = plant;
  const confidence = confidenceOf(plant);
  const unusable = photos.filter(({ result, correction }) => !correction && isUnusable(result));
  const retakes = unusable.map(
    (photo) => html`<li><b>${t("leaf", { number: photos.indexOf(photo) + 1 })}.</b> ${retakeHint(photo.result)}</li>`,
  );
  const facts = [
    confidence !== null && t("howSure", { share: certainty(confidence) }),
    said && !plant.isDisputed && t("corrected", { finding: inWords(plant.found) }),
    ...remarks(plant),
    photos.length > 1 && t("photosUsed", { count: photos.length - unusable.length, total: photos.length }),
  ];
  return html`
    <section id="finding" class="card finding ${toneOf(counted)}" tabindex="-1" aria-labelledby="finding-name">
      ${stage}
      <div class="headline">${badge(counted)}<h2 id="finding-name">${inWords(counted)}</h2></div>
      ${howBad(plant)}
      <div class="facts">
        <button type="button" class="link" @click=${() => askForCorrection(plant)}>${icon("edit")}${t("correct")}</button>
        ${facts.map((line) => (line ? html`<p>${line}</p>` : ""))}
      </div>
      ${photos.length > 1 && retakes.length ? html`<ul id="retakes" class="ticks">${retakes}</ul>` : ""}
    </section>`;
}

/**
 * A photo that was good, but left the model in doubt, still weighs in the plant's finding.
 * @param {Diagnosis} photo
 */
function isUnusable({ status, reason_code }) {
  return status !== "diagnosed" && reason_code !== "low_confidence";
}

/** @param {Plant} plant */
function remarks({ photos, said, isDisputed, counted: { status, conditions, suspected } }) {
  if (said && !isDisputed) return [];
  const usable = photos.filter(({ result }) => photos.length === 1 || !isUnusable(result));
  const latest = usable.at(-1)?.result;
  const isDamaged = photos.some(({ result }) => result.severity_reason_code === "not_healthy");
  const signs = t(status === "diagnosed" ? "alsoSigns" : "signs", { names: suspected.map(nameOf).join(", ") });
  if (said) return [html`<b>${t("disputed", { finding: inWords(said) })}</b>`, suspected.length > 0 && signs];
  return [
    suspected.length > 0 && signs,
    status !== "diagnosed" && latest && (latest.status === "diagnosed" ? t("leavesDisagree") : retakeHint(latest)),
    isDamaged && !conditions.length && t("looksDamaged"),
  ];
}

/** @param {Plant} plant */
function howBad(plant) {
  if (!plant.counted.conditions.length) return "";
  const percent = severityOf(plant);
  if (percent === null) {
    const codes = plant.photos.map(({ result }) => (result.conditions.length && result.severity_reason_code) || "");
    const reason = codes.map((code) => SEVERITY_REASONS[code]).find(Boolean);
    return html`<p id="how-bad" class="small">${t(reason ?? "severityNotMeasured")}</p>`;
  }
  const level = levelOf(percent);
  const steps = LEVELS.map((_, step) => html`<i class=${step <= LEVELS.indexOf(level) ? "reached" : ""}></i>`);
  return html`
    <p id="how-bad" class="level">
      <span class="steps" aria-hidden="true">${steps}</span>
      <span>
        <b>${t(level)}</b>
        <span>${t(plant.photos.length > 1 ? "ofWorstLeaf" : "ofLeaf", { share: severityPercent(percent) })}</span>
      </span>
    </p>`;
}

/** @param {Plant} plant */
function severityOf(plant) {
  return worstLeafOf(plant, model.severity)?.result.severity_percent ?? null;
}

/** @param {Plant} plant */
export function advice(plant) {
  if (plant.counted.status === "diagnosed") return adviceCards(labelsOf(plant.counted), severityOf(plant));
  return html`
    ${plant.counted.status === "unsure" ? likeliestTwo(plant.photos.map(({ result }) => result)) : ""}
    <section class="card">
      <h2>${t("betterPhoto")}</h2>
      <ul class="ticks">${list([t("tipFrame"), t("tipLight"), t("tipStill"), t("tipSeveral")])}</ul>
      <p>${t("stillUnsure")}</p>
    </section>`;
}
