// What to do about a finding, and how to be sure of it.

import { site } from "../settings.js";
import { language, noteOn, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { lookAlikeLinks } from "./compare.js";
import { drawing } from "./drawing.js";
import { readAloudButton } from "./speech.js";

export const LEVELS = /** @type {const} */ (["slight", "moderate", "severe"]);

/**
 * By the percent that the user sees, so that one number never has two words.
 * @param {number} percent of the leaf
 */
export function levelOf(percent) {
  return LEVELS[site.severity_limits.filter((limit) => Number(percent.toFixed(1)) > limit).length];
}

/**
 * @param {string[]} labels the main one first
 * @param {number | null} percent of the leaf that is sick, if that was measured
 */
export function adviceCards(labels, percent) {
  const notes = labels.flatMap((label) => noteOn(label) ?? []);
  // The percent is of all the lesions together, so only one note speaks of it.
  const graded = percent === null ? undefined : notes.find((note) => note.by_severity.length);
  const firstStep = graded?.by_severity[LEVELS.indexOf(levelOf(percent ?? 0))];
  const cards = notes.map((note) => {
    const steps = note === graded && firstStep ? [firstStep, ...note.what_to_do] : note.what_to_do;
    return html`
      <section class="card note" tabindex="-1">
        ${heading(note)}${whatToDo(note, steps)}${whatToLookFor(note, drawing(note.label))}${readMore(note)}
      </section>`;
  });
  const caveats = notes.length ? new Set(notes.map(({ caveat }) => caveat)) : [t("noNote")];
  return html`${cards}${[...caveats].map((caveat) => html`<p class="small">${caveat}</p>`)}`;
}

/**
 * A note as the guide shows it, to someone who is still looking at the leaf.
 * @param {Note} note
 */
export function guideCard(note) {
  return html`
    <section class="card note">
      <h2 class="unseen">${t("guideTitle")}</h2>
      ${drawing(note.label)}${causeOf(note)}${whatToLookFor(note, "")}${whatToDo(note, note.what_to_do)}${readMore(note)}
    </section>
    <p class="small">${note.caveat}</p>`;
}

/** @param {Note} note */
const heading = (note) => html`<h2>${note.name}</h2>${causeOf(note)}`;

/** @param {Note} note */
const causeOf = ({ cause }) => (cause ? html`<p class="small"><i>${cause}</i></p>` : "");

/** @param {keyof Note} field */
const titleOf = (field) => site.languages[language].headings[field];

/**
 * @param {Note} note
 * @param {string[]} steps
 */
function whatToDo(note, steps) {
  if (!steps.length) return "";
  return html`
    <h3>${titleOf("what_to_do")}</h3>
    ${readAloudButton([note.name, ...steps, note.look_for, note.caveat].filter(Boolean), note.language)}
    <ol lang=${note.language}>${steps.map((step) => html`<li>${step}</li>`)}</ol>`;
}

/**
 * @param {Note} note
 * @param {Html | ""} picture
 */
function whatToLookFor(note, picture) {
  if (!note.look_for) return picture;
  return html`<h3>${titleOf("look_for")}</h3>${picture}<p lang=${note.language}>${note.look_for}</p>`;
}

/** @param {Note} note */
function readMore(note) {
  const reading = note.further_reading.join(", ");
  return html`
    ${note.look_alikes && html`<h3>${titleOf("look_alikes")}</h3><p lang=${note.language}>${note.look_alikes}</p>`}
    ${lookAlikeLinks(note)}
    ${reading && html`<h3>${titleOf("further_reading")}</h3><p>${reading}</p>`}`;
}
