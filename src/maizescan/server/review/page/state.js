/** @import { About, Check, Everything, Filter, Labelling, Photo } from "./types.js" */

export const UNSURE = "unsure";
export const LEAVE_OUT = "leave_out";
const ANY_SICK = "damaged";
/** @type {Filter} */
export const NO_FILTER = { show: "all", answer: "", field: "", plot: "" };

export const state = {
  about: /** @type {About} */ ({}),
  labels: /** @type {string[]} */ ([]),
  photos: /** @type {Photo[]} */ ([]),
  byId: /** @type {Map<string, Photo>} */ (new Map()),
  order: /** @type {Photo[]} */ ([]),
  /** While "more like this" is on, all photos by their likeness to the first. */
  alike: /** @type {Photo[] | null} */ (null),
  filter: NO_FILTER,
  /** It changes with the filter or the order, never with a label, so that nothing moves under the hand. */
  shown: /** @type {Photo[]} */ ([]),
  cursor: 0,
  /** Where a range begins. */
  anchor: 0,
  selected: /** @type {Set<Photo>} */ (new Set()),
  isViewing: false,
  showsOverlay: false,
  /** Of the first model, then of the adapted one. */
  checks: /** @type {Check[]} */ ([]),
  sampled: 0,
  canUndo: false,
  canRedo: false,
  news: "",
  /** It stays until it is dismissed: a later label that is saved does not make up for one that was not. */
  problem: "",
};

export const changes = new EventTarget();

/** @param {Partial<typeof state>} [values] */
export function update(values) {
  Object.assign(state, values);
  changes.dispatchEvent(new Event("change"));
}

/** @param {Everything} everything */
export function takeEverything({ about, photos: rows, order, drawn, ...labelling }) {
  const photos = rows.map(([id, name, field, plot, status, guess, confidence]) => {
    return { id, name, field, plot, status, guess, confidence, said: null, isRandom: false, unsaved: 0 };
  });
  for (const row of drawn) photos[row].isRandom = true;
  const byId = new Map(photos.map((photo) => [photo.id, photo]));
  Object.assign(state, { about, photos, byId, order: order.map((row) => photos[row]), alike: null });
  takeLabelling(labelling);
  show();
}

/** @param {Labelling} labelling */
export function takeLabelling({ said, ...rest }) {
  for (const [id, each] of Object.entries(said)) {
    const photo = state.byId.get(id);
    if (photo) photo.said = each;
  }
  Object.assign(state, rest);
}

/**
 * Begin at the top of another list of photos.
 * @param {Partial<Filter>} [filter]
 */
export function show(filter) {
  state.filter = { ...state.filter, ...filter };
  const shown = (state.alike ?? state.order).filter((photo) => passes(photo, state.filter));
  update({ shown, cursor: 0, anchor: 0, selected: new Set(), isViewing: false });
}

/** @type {Record<Filter["show"], (photo: Photo) => boolean>} */
export const KINDS = {
  all: () => true,
  open: (photo) => !isLabelled(photo),
  labelled: isLabelled,
  corrected: isCorrected,
  random: (photo) => photo.isRandom,
};

/**
 * @param {Photo} photo
 * @param {Filter} filter
 */
export function passes(photo, { show, answer, field, plot }) {
  const isThere = (!field || photo.field === field) && (!plot || photo.plot === plot);
  return isThere && KINDS[show](photo) && (!answer || answersOf(photo).includes(answer));
}

/** @param {Photo} photo */
export function labelsOf(photo) {
  return photo.said?.labels ?? [];
}

/** @param {Photo} photo */
export function isLabelled(photo) {
  return labelsOf(photo).length > 0;
}

/** @param {Photo} photo */
export function isCorrected(photo) {
  const isJudged = isLabelled(photo) && ![UNSURE, LEAVE_OUT].includes(labelsOf(photo)[0]);
  if (labelsOf(photo)[0] === ANY_SICK && isCondition(photo.guess[0])) return false;
  return isJudged && photo.status !== UNSURE && !labelsOf(photo).includes(photo.guess[0]);
}

/**
 * The person's word, or else the model's.
 * @param {Photo} photo
 */
export function answersOf(photo) {
  if (isLabelled(photo)) return labelsOf(photo);
  return photo.status === UNSURE ? [UNSURE] : photo.guess;
}

/** @param {string} label */
export function isCondition(label) {
  return ![state.about.healthy, state.about.notMaize, UNSURE, LEAVE_OUT].includes(label);
}

/** @returns {Photo | undefined} */
export function current() {
  return state.shown[state.cursor];
}

/** The photos that a label would go to. */
export function targets() {
  const photo = current();
  if (state.selected.size && !state.isViewing) return [...state.selected];
  return photo ? [photo] : [];
}
