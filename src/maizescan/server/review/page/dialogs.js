/** @import { Adaptation, Change } from "./types.js" */

import { html, nothing, render } from "../../app/vendor/lit-html.js";
import { adapt, giveTyped, rate } from "./actions.js";
import { dot, element, icon, legend, tallyBar } from "./parts.js";
import { Refusal } from "./server.js";
import { targets } from "./state.js";
import { labelsInOrder, nameOf, photosText } from "./words.js";

const dialog = /** @type {HTMLDialogElement} */ (element("dialog"));
const close = () => dialog.close();

const KEYS = [
  ["Enter or A", "Accept the model's answer, and go on"],
  ["1 to 0, then Q to Y", "Give that label, and go on"],
  ["Shift and a label's key", "Add a second condition, or take it off"],
  ["L", "Type a label, several, or a new one"],
  ["C", "Cannot tell"],
  ["X", "Leave out"],
  ["S", "Type a severity"],
  ["Delete", "Withdraw the label"],
  ["Z, Shift+Z", "Undo, redo"],
  ["Arrows", "Move. With Shift, select a range"],
  ["Ctrl+click, Ctrl+A", "Select one more, or all that are shown"],
  ["Space", "Open or close the photo"],
  ["+ and -", "Zoom. So do the wheel and a click"],
  ["O", "Show the overlay"],
  ["M", "More like this one"],
  ["Esc", "Go back"],
];

/**
 * @param {string} title
 * @param {unknown} content
 */
function open(title, content) {
  if (!dialog.open) render(nothing, dialog); // So that a form begins empty.
  render(html`<h2 id="dialog-title">${title}</h2>${content}`, dialog);
  if (!dialog.open) dialog.showModal();
}

/** @param {string} name */
function closer(name) {
  return html`<div class="buttons"><button class="primary" @click=${close}>${name}</button></div>`;
}

export function showKeys() {
  const rows = KEYS.map(([keys, meaning]) => html`<dt>${keys}</dt><dd>${meaning}</dd>`);
  open("Keys", html`<dl>${rows}</dl>${closer("Close")}`);
}

/**
 * One question about the chosen photos. It stays open, with the reason, until the answer is saved.
 * @param {string} title
 * @param {unknown} field It has the input.
 * @param {(text: string, isNew: boolean) => Promise<void>} save
 * @param {Error} [refusal]
 */
function form(title, field, save, refusal) {
  const photos = targets();
  if (!photos.length) return;
  const submitted = (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    const text = dialog.querySelector("input")?.value.trim() ?? "";
    save(text, event.submitter?.id === "add").then(close, (error) => form(title, field, save, error));
  };
  const mayAdd = refusal instanceof Refusal && refusal.isUnknown;
  open(
    `${title} ${photos.length === 1 ? photos[0].name : photosText(photos.length)}`,
    html`<form @submit=${submitted}>
      ${field} ${refusal ? html`<p class="problem" role="alert">${refusal.message}</p>` : nothing}
      <div class="buttons">
        <button type="button" @click=${close}>Cancel</button>
        <button class="primary">Save</button>
        ${mayAdd ? html`<button id="add" class="first">${icon("add")}Add it as a new label</button>` : nothing}
      </div>
    </form>`,
  );
}

export function askForLabel() {
  const field = html`<label>
      A name as you would say it, several joined by +, or a new one
      <input list="known" required autocomplete="off" spellcheck="false" placeholder="NCLB + rust" />
    </label>
    <datalist id="known">${labelsInOrder().map((label) => html`<option value=${label.replaceAll("_", " ")}></option>`)}</datalist>`;
  form("Label", field, giveTyped);
}

export function askForSeverity() {
  const had = targets().length === 1 ? targets()[0].said?.severity : null;
  const field = html`<label>
    Percent of the leaf that lesions cover. Leave it empty to withdraw yours.
    <input inputmode="decimal" autocomplete="off" value=${had ?? ""} />
  </label>`;
  form("Severity of", field, async (text) => {
    const digits = /^(\d*[.,]?\d+)\s*%?$/.exec(text)?.[1];
    if (text && !digits) throw new Refusal(`A severity is a percent from 0 to 100, not '${text}'.`);
    await rate(digits ? Number(digits.replace(",", ".")) : null);
  });
  dialog.querySelector("input")?.select();
}

export async function runAdapt() {
  const note = "It learns from your labels, checks itself, and answers again for all your photos.";
  open(
    "Adapting…",
    html`<p class="soft">${note}</p><div class="working" role="progressbar" aria-label="Adapting"></div>`,
  );
  try {
    open("Adapted to your photos", outcome(await adapt()));
  } catch (error) {
    open("It could not adapt", html`<p class="problem">${/** @type {Error} */ (error).message}</p>${closer("Close")}`);
  }
  dialog.querySelector("button")?.focus({ preventScroll: true });
}

/** @param {Adaptation} adaptation */
function outcome({ option, added, leftOut, report }) {
  const { overall, remembered, by_label: byLabel, advice } = report;
  const named = advice.map((each) => each.replace(/\w+_\w+/g, (label) => nameOf(label).toLowerCase()));
  const cautions = [...named, ...leftOut.map((each) => `Left out ${each}`)];
  const figure = (/** @type {string} */ name, /** @type {number} */ right) =>
    html`<p><small>${name}</small><strong>${right}</strong> of ${overall.photos} right</p>`;
  return html`
    <div class="change">${figure("Before", overall.before.right)}${icon("arrow")}${figure("After", overall.after.right)}</div>
    <p class="soft">
      Each photo is judged by a model that did not learn from its leaf. Most were chosen for being hard, so use the random
      sample to see how right it is on all your photos. ${added.length ? `New labels: ${added.map(nameOf).join(", ")}.` : ""}
    </p>
    <table>
      <thead><tr><td>${legend()}</td><th>Photos</th><th>Before</th><th>After</th></tr></thead>
      <tbody>
        ${Object.entries(byLabel).map(([label, change]) => changeRow(html`${dot(label)}${nameOf(label)}`, change))}
        ${remembered.photos ? changeRow("What it knew", remembered) : nothing}
      </tbody>
    </table>
    ${cautions.length ? html`<ul class="advice">${cautions.map((each) => html`<li>${each}</li>`)}</ul>` : nothing}
    <p>The new model is saved. To use it, add this to any maizescan command:</p>
    <p class="command">
      <code>${option}</code>
    </p>
    ${closer("Go on labelling")}`;
}

/**
 * @param {unknown} name
 * @param {Change} change
 */
function changeRow(name, { photos, before, after }) {
  const cells = [before, after].map((tally) => html`<td><div>${tallyBar(tally)}<span>${tally.right}</span></div></td>`);
  return html`<tr><th scope="row">${name}</th><td>${photos}</td>${cells}</tr>`;
}
