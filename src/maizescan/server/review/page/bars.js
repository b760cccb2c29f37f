/** The bars around the photos: the title, the line above the grid, and the labels. */

import { html, nothing } from "../../app/vendor/lit-html.js";
import {
  accept,
  give,
  leaveAlike,
  moveTo,
  reverse,
  selectAll,
  showAlike,
  sortAgain,
  toggle,
  withdraw,
} from "./actions.js";
import { askForLabel, askForSeverity, runAdapt, showKeys } from "./dialogs.js";
import { dot, icon, key } from "./parts.js";
import { isLabelled, LEAVE_OUT, labelsOf, NO_FILTER, show, state, targets, UNSURE, update } from "./state.js";
import { LABEL_KEYS, labelsInOrder, nameOf, number, photosText } from "./words.js";

export function topBar() {
  const { about, photos } = state;
  const labelled = photos.filter(isLabelled).length;
  return html`
    <img src="icon.png" alt="" width="28" height="28" />
    <h1><span class="soft">maizescan review</span> ${about.folder}</h1>
    <p class="news" role="status" title="Labels are kept in ${about.store}">${state.news}</p>
    <p class="progress"><b>${number(labelled)}</b> of ${number(photos.length)} labelled</p>
    <button class="plain" aria-label="Undo" title="Undo (Z)" ?disabled=${!state.canUndo} @click=${() => reverse("undo")}>
      ${icon("undo")}
    </button>
    <button class="plain" aria-label="Redo" title="Redo (Shift+Z)" ?disabled=${!state.canRedo} @click=${() => reverse("redo")}>
      ${icon("redo")}
    </button>
    <button class="plain" aria-label="Keys" title="Keys (?)" @click=${showKeys}>${icon("keys")}</button>
    <button class="primary" title="Teach ${about.model} your labels" @click=${runAdapt}>${icon("spark")}Adapt</button>
    ${state.problem ? problem() : nothing}`;
}

export function problem() {
  return html`<p class="problem banner" role="alert">
    ${icon("warning")}<span>${state.problem}</span>
    <button class="plain" aria-label="Dismiss" @click=${() => update({ problem: "" })}>${icon("close")}</button>
  </p>`;
}

export function heading() {
  const { about, alike, selected, shown } = state;
  if (selected.size) {
    const labelled = [...selected].filter(isLabelled).length;
    return html`<h2>${photosText(selected.size)} selected</h2>
      <p class=${labelled ? "doubted" : "soft"}>
        A label goes to all of them${labelled ? `, and replaces yours on ${number(labelled)}` : ""}.
      </p>
      <button @click=${selectAll}>Select all ${number(shown.length)}</button>
      <button @click=${() => moveTo(state.cursor)}>Clear${key("Esc")}</button>`;
  }
  if (alike) {
    return html`<h2>Most like ${alike[0].name}</h2>
      <p class="soft">Shift-click the last that is the same, and label them together.</p>
      <button @click=${leaveAlike}>${icon("back")}Back${key("Esc")}</button>`;
  }
  const unreadable = about.unreadable ? ` ${photosText(about.unreadable)} could not be read.` : "";
  return html`<h2>${photosText(shown.length)}</h2>
    <p class="soft">Those that teach most come first.${unreadable}</p>
    ${about.hasFeatures ? html`<button @click=${showAlike}>${icon("alike")}More like this${key("M")}</button>` : nothing}
    <button title="Put first what teaches most now" @click=${sortAgain}>${icon("sort")}Sort again</button>`;
}

export function emptyNotice() {
  if (state.shown.length) return nothing;
  return html`<p>No photo fits these filters.</p><button @click=${() => show(NO_FILTER)}>Show all photos</button>`;
}

export function palette() {
  const photos = targets();
  /**
   * @param {string} label
   * @param {string | undefined} itsKey
   */
  const chip = (label, itsKey) =>
    html`<button
      class="chip"
      aria-pressed=${photos.length > 0 && photos.every((photo) => !photo.unsaved && labelsOf(photo).includes(label))}
      @click=${(/** @type {MouseEvent} */ event) => (event.shiftKey ? toggle : give)(label)}
    >
      ${itsKey ? key(itsKey.toUpperCase()) : nothing}${[UNSURE, LEAVE_OUT].includes(label) ? nothing : dot(label)}${nameOf(label)}
    </button>`;
  return html`<fieldset ?disabled=${!photos.length} aria-label="Label">
    <button class="accept" title="Agree with the model" @click=${accept}>${icon("check")}Accept${key("Enter")}</button>
    <div class="chips">${labelsInOrder().map((label, index) => chip(label, LABEL_KEYS[index]))}</div>
    <div class="chips others">
      ${chip(UNSURE, "C")}
      <button class="chip" @click=${askForLabel}>${key("L")}Other or new…</button>
      <button class="chip" @click=${withdraw}>${key("Del")}No label</button>
      ${chip(LEAVE_OUT, "X")}
      <button class="chip" @click=${askForSeverity}>${key("S")}Severity…</button>
      <span class="hint">${key("Shift")}adds a second</span>
    </div>
  </fieldset>`;
}
