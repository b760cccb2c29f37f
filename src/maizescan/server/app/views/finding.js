// What was found on a plant, and what to do about it.

import { site } from "../settings.js";
import { scoreOf } from "../tally.js";
import { certainty, inWords, language, nameOf, noteOn, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";
import { badge, element, gauge, list, toneOf } from "./parts.js";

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

/** @param {Diagnosis} photo one with no diagnosis */
export function retakeHint({ reason_code }) {
  return t(RETAKE_HINTS[reason_code ?? ""] ?? "lowConfidence");
}

/** @param {Plant} plant */
export function findingCard({ photos, correction, found, counted }) {
  const { status, suspected } = counted;
  const latest = photos[photos.length - 1].result;
  const isDamaged = photos.some(({ result }) => result.severity_reason_code === "not_healthy");
  const lines = [
    correction !== null && t("corrected", { finding: inWords(found) }),
    suspected.length > 0 &&
      t(status === "diagnosed" ? "alsoSigns" : "signs", { names: suspected.map(nameOf).join(", ") }),
    status !== "diagnosed" && (latest.status === "diagnosed" ? t("leavesDisagree") : retakeHint(latest)),
    isDamaged && correction === null && !counted.conditions.length && t("looksDamaged"),
  ];
  return html`
    <section id="finding" class="card finding ${toneOf(counted)}" tabindex="-1" aria-labelledby="finding-name">
      <div class="headline">
        ${badge(counted)}
        <div>
          <h2 id="finding-name">${inWords(counted)}</h2>
          ${photos.length > 1 ? html`<p>${t("fromLeaves", { count: photos.length })}</p>` : ""}
        </div>
      </div>
      ${lines.map((line) => (line ? html`<p>${line}</p>` : ""))}
      ${howSure(counted, photos)}
      ${noteOn(counted.label ?? "")?.what_to_do.length ? linkToAdvice() : ""}
    </section>`;
}

/**
 * Each condition has its own figure: a faint second one must not borrow the first one's.
 * @param {PlantFinding} finding
 * @param {PhotoRecord[]} photos
 */
function howSure({ confidence, conditions }, photos) {
  if (confidence === null) return "";
  if (conditions.length < 2) return gauge(t("howSure"), certainty(confidence), confidence);
  const gauges = conditions.map((label) => {
    const best = Math.max(...photos.map(({ result }) => scoreOf(label, result)));
    return gauge(nameOf(label), certainty(best), best);
  });
  return html`<h3>${t("howSure")}</h3>${gauges}`;
}

/** On a phone, the advice is out of sight below the photo. */
function linkToAdvice() {
  const jump = () => {
    element(".note").scrollIntoView();
    element(".note").focus({ preventScroll: true });
  };
  const { what_to_do } = site.languages[language].headings;
  return html`<button type="button" class="jump" @click=${jump}>${what_to_do}${icon("down")}</button>`;
}

/** @param {PlantFinding} finding */
export function advice({ status, label, conditions }) {
  if (status !== "diagnosed") {
    return html`
      <section class="card">
        <h2>${t("betterPhoto")}</h2>
        <ul class="ticks">${list([t("tipFrame"), t("tipLight"), t("tipStill"), t("tipSeveral")])}</ul>
        <p>${t("stillUnsure")}</p>
      </section>`;
  }
  const notes = (conditions.length ? conditions : [label ?? ""]).flatMap((name) => noteOn(name) ?? []);
  const caveats = notes.length ? new Set(notes.map(({ caveat }) => caveat)) : [t("noNote")];
  return html`${notes.map(noteCard)}${[...caveats].map((caveat) => html`<p class="small">${caveat}</p>`)}`;
}

/** @param {Note} note */
function noteCard(note) {
  const { headings } = site.languages[language];
  const reading = note.further_reading.join(", ");
  return html`
    <section class="card note" tabindex="-1">
      <h2>${note.name}</h2>
      ${note.cause && html`<p class="small"><i>${note.cause}</i></p>`}
      ${note.look_for && html`<h3>${headings.look_for}</h3><p>${note.look_for}</p>`}
      ${note.what_to_do.length ? html`<h3>${headings.what_to_do}</h3><ol>${list(note.what_to_do)}</ol>` : ""}
      ${note.look_alikes && html`<h3>${headings.look_alikes}</h3><p>${note.look_alikes}</p>`}
      ${reading && html`<h3>${headings.further_reading}</h3><p>${reading}</p>`}
    </section>`;
}
