/** How right the model is here, and the filters. */

/** @import { Check, Filter } from "./types.js" */

import { html, nothing } from "../../app/vendor/lit-html.js";
import { showRandom } from "./actions.js";
import { dot, element, icon, legend, tallyBar } from "./parts.js";
import { answersOf, isLabelled, KINDS, LEAVE_OUT, passes, show, state, UNSURE } from "./state.js";
import { labelsInOrder, nameOf, number } from "./words.js";

/** @type {Record<Filter["show"], string>} */
const KIND_NAMES = {
  all: "All photos",
  open: "To label",
  labelled: "Labelled",
  corrected: "Model was wrong",
  random: "Random sample",
};
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

export function sidebar() {
  return html`${accuracy()}${places()}${kinds()}${answers()}`;
}

function accuracy() {
  const [first, adapted] = state.checks;
  const latest = adapted ?? first;
  const waiting = state.photos.filter((photo) => photo.isRandom && isLabelled(photo)).length - state.sampled;
  const invitation = adapted
    ? "Label more random photos to check the adapted model. Those that it was taught cannot judge it."
    : "Label the photos marked Random to find out. They also bring confident mistakes to your eye.";
  return html`<section class="accuracy">
    <h2>How right is it here?</h2>
    ${latest?.interval ? estimate(latest) : html`<p class="soft">${invitation}</p>`}
    ${adapted && first.interval ? html`<small class="earlier">Before adapting: ${inShort(first)}</small>` : nothing}
    ${waiting > 0 ? html`<p class="soft">${waiting} more will count once you label the random ones before.</p>` : nothing}
    ${
      state.sampled < state.photos.length
        ? html`<button class="link" @click=${showRandom}>${icon("random")}Label random photos</button>`
        : nothing
    }
  </section>`;
}

/** @param {Check} check */
function figures({ right, wrong, unsure, interval }) {
  const [count, [low, high]] = [right + wrong + unsure, interval ?? [0, 1]];
  const range = `${Math.floor(100 * low)}% to ${Math.ceil(100 * high)}%`;
  return { count, percent: Math.round((100 * right) / count), range };
}

/** @param {Check} check */
function inShort(check) {
  const { count, percent, range } = figures(check);
  return `${percent}% of ${count} (${range})`;
}

/** @param {Check} check */
function estimate(check) {
  const { count, percent, range } = figures(check);
  return html`<div class="estimate">
    <p><strong>${percent}%</strong> of ${count} drawn at random</p>
    ${tallyBar(check)}${legend(check)}
    <small>95% interval: ${range}</small>
    ${check.sick_called_healthy ? html`<small class="alarm">${check.sick_called_healthy} sick called healthy</small>` : nothing}
  </div>`;
}

function places() {
  const { field } = state.filter;
  const fields = new Set(state.photos.map((photo) => photo.field));
  const plots = new Set(state.photos.map((photo) => (!field || photo.field === field ? photo.plot : "")));
  return html`<div class="places">${choice("field", "Field", fields)}${choice("plot", "Plot", plots)}</div>`;
}

/**
 * @param {"field" | "plot"} name
 * @param {string} title
 * @param {Set<string>} values
 */
function choice(name, title, values) {
  if (values.size < 2 && !state.filter[name]) return nothing;
  const chosen = (/** @type {{ target: HTMLSelectElement }} */ { target }) => {
    show({ plot: "", [name]: target.value });
    element("scroller").focus(); // Or the next number key would choose another.
  };
  const options = ["", ...[...values].filter(Boolean).sort(inOrder)];
  return html`<select aria-label=${title} @change=${chosen}>
    ${options.map(
      (value) =>
        html`<option value=${value} .selected=${value === state.filter[name]}>${value || `All ${name}s`}</option>`,
    )}
  </select>`;
}

function kinds() {
  const others = { ...state.filter, show: /** @type {const} */ ("all") };
  const photos = state.photos.filter((photo) => passes(photo, others));
  const all = /** @type {Filter["show"][]} */ (Object.keys(KINDS));
  return html`<section>
    <h2>Show</h2>
    ${all.map((kind) => row(KIND_NAMES[kind], photos.filter(KINDS[kind]).length, state.filter.show === kind, { show: kind }))}
  </section>`;
}

function answers() {
  const [others, counts] = [{ ...state.filter, answer: "" }, /** @type {Map<string, number>} */ (new Map())];
  for (const photo of state.photos) {
    if (passes(photo, others)) for (const label of answersOf(photo)) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  const chosen = state.filter.answer;
  const labels = [UNSURE, ...labelsInOrder(), LEAVE_OUT].filter((label) => counts.has(label) || label === chosen);
  return html`<section>
    <h2>Answer</h2>
    ${labels.map((label) => {
      const name = html`${dot(label)}${label === UNSURE ? "Unsure" : nameOf(label)}`;
      return row(name, counts.get(label) ?? 0, label === chosen, { answer: label === chosen ? "" : label });
    })}
  </section>`;
}

/**
 * @param {unknown} name
 * @param {number} count
 * @param {boolean} isChosen
 * @param {Partial<Filter>} filter
 */
function row(name, count, isChosen, filter) {
  return html`<button class="row" aria-pressed=${isChosen} @click=${() => show(filter)}>
    <span>${name}</span><span class="count">${number(count)}</span>
  </button>`;
}
