/** What a key or a click does. */

/** @import { Adaptation, Labelling, Photo } from "./types.js" */

import { ask, inTurn } from "./server.js";
import {
  current,
  isCondition,
  isLabelled,
  labelsOf,
  NO_FILTER,
  show,
  state,
  takeEverything,
  takeLabelling,
  targets,
  update,
} from "./state.js";
import { namesOf, photosText } from "./words.js";

/** @param {Error} error */
export function complain(error) {
  update({ problem: error.message });
}

export async function load() {
  takeEverything(await ask("review"));
  renewChecks();
}

let checksAsked = 0;

async function renewChecks() {
  const number = ++checksAsked;
  const checks = await ask("checks").catch(complain);
  if (checks && number === checksAsked) update({ checks });
}

/**
 * The photos show as saved only once the answer has come, which is after the file is on disk.
 * @param {Photo[]} photos
 * @param {string} route
 * @param {() => object} body Called in its turn, so that it sees the changes before it.
 */
async function save(photos, route, body) {
  for (const photo of photos) photo.unsaved += 1;
  update();
  try {
    await inTurn(async () => takeLabelling(await ask(route, body())));
    const same = new Set(photos.map((photo) => namesOf(labelsOf(photo)) || "no label"));
    const what = photos.length === 1 ? photos[0].name : photosText(photos.length);
    state.news = same.size === 1 ? `Saved ${what}: ${[...same][0]}` : `Saved ${what}`;
    renewChecks();
  } finally {
    for (const photo of photos) photo.unsaved -= 1;
    update();
  }
}

/**
 * @param {Photo[]} photos
 * @param {(photo: Photo) => string[]} labelsFor
 */
function relabel(photos, labelsFor) {
  if (!photos.length) return;
  const texts = () => Object.fromEntries(photos.map((photo) => [photo.id, labelsFor(photo).join("|")]));
  const what = photos.length === 1 ? photos[0].name : photosText(photos.length);
  save(photos, "labels", () => ({ texts: texts() })).catch((error) => {
    update({ problem: `Not saved: ${what}. ${error.message}` });
  });
}

/** @param {string} label */
export function give(label) {
  relabel(targets(), () => [label]);
  advance();
}

/** The model's answer never replaces a person's. */
export function accept() {
  const open = targets().filter((photo) => !isLabelled(photo) && !photo.unsaved);
  relabel(open, (photo) => photo.guess);
  advance();
}

/**
 * Add a condition to those on the leaf, or take it off, and stay on the photo.
 * @param {string} label
 */
export function toggle(label) {
  const photos = targets();
  if (!isCondition(label)) return relabel(photos, () => [label]);
  let allHaveIt = /** @type {boolean | undefined} */ (undefined);
  relabel(photos, (photo) => {
    allHaveIt ??= photos.every((each) => labelsOf(each).includes(label));
    const had = labelsOf(photo).filter(isCondition);
    return allHaveIt ? had.filter((each) => each !== label) : [...new Set([...had, label])];
  });
}

export function withdraw() {
  const labelled = targets().filter((photo) => photo.said || photo.unsaved);
  relabel(labelled, () => []);
}

/**
 * Rejects, for the form to say why.
 * @param {string} text
 * @param {boolean} allowNew
 */
export async function giveTyped(text, allowNew) {
  const photos = targets();
  const texts = Object.fromEntries(photos.map((photo) => [photo.id, text]));
  await save(photos, "labels", () => ({ texts, allow_new: allowNew }));
  advance();
}

/** @param {number | null} percent */
export function rate(percent) {
  const photos = targets();
  return save(photos, "severity", () => ({ photos: photos.map((photo) => photo.id), percent }));
}

/** @param {"undo" | "redo"} way */
export function reverse(way) {
  inTurn(async () => {
    if (!(way === "undo" ? state.canUndo : state.canRedo)) return;
    const labelling = /** @type {Labelling} */ (await ask(way, {}));
    takeLabelling(labelling);
    const index = state.shown.findIndex((photo) => photo.id in labelling.said);
    const count = photosText(Object.keys(labelling.said).length);
    state.news = `${way === "undo" ? "Undid" : "Redid"} the change to ${count}`;
    moveTo(index < 0 ? state.cursor : index);
    renewChecks();
  }).catch(complain);
}

/** To the next photo that has no label. From one that had, simply to the next: the person is looking over their work. */
function advance() {
  const [photo, { shown, cursor }] = [current(), state];
  const isOpen = (/** @type {Photo} */ each) => !isLabelled(each) && !each.unsaved;
  const next = shown.findIndex((each, index) => index > cursor && isOpen(each));
  moveTo(next < 0 || (photo && isLabelled(photo)) ? cursor + 1 : next);
}

/**
 * @param {number} index
 * @param {"only" | "range" | "toggle"} [selecting]
 */
export function moveTo(index, selecting = "only") {
  const cursor = Math.max(0, Math.min(state.shown.length - 1, index));
  if (selecting === "range" && !state.isViewing) {
    const range = state.shown.slice(Math.min(state.anchor, cursor), Math.max(state.anchor, cursor) + 1);
    return update({ cursor, selected: new Set(range) });
  }
  const selected = new Set(selecting === "toggle" ? state.selected : []);
  if (selecting === "toggle" && !selected.delete(state.shown[cursor])) selected.add(state.shown[cursor]);
  update({ cursor, anchor: cursor, selected });
}

export function selectAll() {
  if (!state.isViewing) update({ selected: new Set(state.shown) });
}

/** @param {boolean} isViewing */
export function view(isViewing) {
  update({ isViewing: isViewing && Boolean(current()) });
}

/** Where the person was before "more like this". */
let before = { filter: NO_FILTER, photo: /** @type {Photo | undefined} */ (undefined) };

export async function showAlike() {
  const photo = current();
  const rows = /** @type {number[] | undefined} */ (photo && (await ask(`photos/${photo.id}/alike`).catch(complain)));
  if (!rows) return;
  if (!state.alike) before = { filter: state.filter, photo };
  state.alike = rows.map((row) => state.photos[row]);
  show(NO_FILTER);
}

export function leaveAlike() {
  state.alike = null;
  show(before.filter);
  moveTo(before.photo ? state.shown.indexOf(before.photo) : 0);
}

/** One step back, as Escape is everywhere. */
export function stepBack() {
  if (state.isViewing) view(false);
  else if (state.selected.size) moveTo(state.cursor);
  else if (state.alike) leaveAlike();
}

export function sortAgain() {
  inTurn(load).catch(complain);
}

/** The photos of the random sample that wait for a label. If none does, more are drawn. */
export async function showRandom() {
  if (!state.photos.some((photo) => photo.isRandom && !isLabelled(photo))) await inTurn(load).catch(complain);
  state.alike = null;
  show({ ...NO_FILTER, show: "random" });
  moveTo(state.shown.findIndex((photo) => !isLabelled(photo)));
}

/** @returns {Promise<Adaptation>} */
export function adapt() {
  return inTurn(async () => {
    const adaptation = await ask("adapt", {});
    state.filter = { ...state.filter, answer: "" };
    await load();
    return adaptation;
  });
}
