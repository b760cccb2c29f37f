/** One photo, with what the model makes of it and how to tell its likeliest labels apart. */

/** @import { Photo, PhotoRecord } from "./types.js" */

import { html, nothing, render } from "../../app/vendor/lit-html.js";
import { moveTo, view } from "./actions.js";
import { dot, element, icon, key } from "./parts.js";
import { ask } from "./server.js";
import { clearStage, showOnStage, zoomBy } from "./stage.js";
import { current, isLabelled, labelsOf, state, UNSURE, update } from "./state.js";
import { chanceText, colourOf, LABEL_KEYS, labelsInOrder, nameOf, namesOf, number } from "./words.js";

const LIKELIEST = 3;
/** Photos that are only stepped over are not measured. */
const SETTLE_MS = 100;

const viewer = element("viewer");
/** A `Photo` is made anew when the model changes, and so is its record. A text says why there is none. */
const records = /** @type {WeakMap<Photo, PhotoRecord | string>} */ (new WeakMap());
let viewed = /** @type {Photo | undefined} */ (undefined);

export function drawViewer() {
  const photo = state.isViewing ? current() : undefined;
  viewer.hidden = !photo;
  for (const covered of document.querySelectorAll("main, aside")) covered.toggleAttribute("inert", Boolean(photo));
  if (Boolean(photo) !== Boolean(viewed)) (photo ? viewer : element("scroller")).focus();
  if (photo && photo !== viewed) setTimeout(fetchFor, SETTLE_MS, photo);
  viewed = photo;
  if (!photo) return clearStage();
  showOnStage(photo.id, photo.name, state.showsOverlay);
  render(tools(), element("tools"));
  render(details(photo, records.get(photo)), element("details"));
}

/** @param {Photo} photo */
async function fetchFor(photo) {
  if (photo !== viewed) return;
  if (!records.has(photo)) records.set(photo, await ask(`photos/${photo.id}`).catch((error) => error.message));
  update();
  const next = state.shown[state.cursor + 1];
  if (next) new Image().src = `photos/${next.id}/large`;
}

export function toggleOverlay() {
  update({ showsOverlay: !(state.showsOverlay && state.isViewing) });
  view(true);
}

function tools() {
  const { cursor, shown } = state;
  return html`
    <button @click=${() => view(false)}>${icon("close")}Close${key("Esc")}</button>
    <span class="group">
      <button aria-label="Previous photo" ?disabled=${!cursor} @click=${() => moveTo(cursor - 1)}>${icon("back")}</button>
      <span class="place">${number(cursor + 1)} of ${number(shown.length)}</span>
      <button aria-label="Next photo" ?disabled=${cursor + 1 === shown.length} @click=${() => moveTo(cursor + 1)}>
        ${icon("next")}
      </button>
    </span>
    <span class="group">
      <button aria-label="Zoom out" @click=${() => zoomBy(1 / 2)}>${icon("less")}</button>
      <button aria-label="Zoom in" @click=${() => zoomBy(2)}>${icon("add")}</button>
      <button aria-pressed=${state.showsOverlay} @click=${toggleOverlay}>${icon("layers")}Overlay${key("O")}</button>
    </span>`;
}

/**
 * @param {Photo} photo
 * @param {PhotoRecord | string | undefined} record
 */
function details(photo, record) {
  const place = [photo.field, photo.plot && `plot ${photo.plot}`].filter(Boolean).join(", ");
  const isUnsure = photo.status === UNSURE;
  return html`
    <h2 class="name">${photo.name}</h2>
    ${place ? html`<small>${place}</small>` : nothing}
    ${photo.isRandom ? html`<p class="random">${icon("random")}In the random sample</p>` : nothing}
    ${yours(photo)}
    <h3>The model says</h3>
    <p class="verdict ${isUnsure ? "doubted" : ""}">
      ${isUnsure ? `Unsure, perhaps ${namesOf(photo.guess).toLowerCase()}` : namesOf(photo.guess)}
    </p>
    ${typeof record === "string" ? html`<p class="problem">${record}</p>` : record ? findings(record) : nothing}`;
}

/** @param {Photo} photo */
function yours(photo) {
  const { plant = [], severity = null } = photo.said ?? {};
  const parts = [isLabelled(photo) && namesOf(labelsOf(photo)), severity !== null && `severity ${severity}%`];
  const said = parts.filter(Boolean).join(", ");
  return html`
    ${said && !photo.unsaved ? html`<p class="yours">${icon("check")}<span>Your label: <b>${said}</b></span></p>` : nothing}
    ${plant.length ? html`<small>Its plant is labelled ${namesOf(plant)}. This leaf may not show it.</small>` : nothing}`;
}

/** @param {PhotoRecord} record */
function findings({ probabilities, reason, severity_percent: percent, severity_reason }) {
  const likeliest = Object.entries(probabilities)
    .sort((a, b) => b[1] - a[1])
    .slice(0, LIKELIEST);
  const notes = likeliest.flatMap(([label]) => {
    const note = state.about.notes[label];
    return note?.look_for ? [{ label, ...note }] : [];
  });
  return html`
    ${reason ? html`<small>${reason}</small>` : nothing}
    <ul class="chances">${likeliest.map(([label, chance]) => chanceRow(label, chance))}</ul>
    <small>${percent === null ? severity_reason : `Lesions cover ${percent.toFixed(1)}% of the visible leaf.`}</small>
    ${notes.length ? html`<h3>How to tell</h3>` : nothing}
    ${notes.map(
      (note) => html`<article>
        <h4>${dot(note.label)}${note.name}</h4>
        <p>${note.look_for}</p>
        ${note.look_alikes ? html`<p class="soft">Look-alikes: ${note.look_alikes}</p>` : nothing}
      </article>`,
    )}
    ${[...new Set(notes.map((note) => note.caveat))].map((caveat) => html`<small>${caveat}</small>`)}`;
}

/**
 * @param {string} label
 * @param {number} chance
 */
function chanceRow(label, chance) {
  const itsKey = LABEL_KEYS[labelsInOrder().indexOf(label)];
  return html`<li>
    ${itsKey ? key(itsKey.toUpperCase()) : html`<span></span>`}<span>${nameOf(label)}</span><b>${chanceText(chance)}</b>
    <span class="meter"><span .style=${`width: ${100 * chance}%; background: ${colourOf(label)}`}></span></span>
  </li>`;
}
