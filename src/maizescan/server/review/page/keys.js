import { accept, give, moveTo, reverse, selectAll, showAlike, stepBack, toggle, view, withdraw } from "./actions.js";
import { askForLabel, askForSeverity, showKeys } from "./dialogs.js";
import { steps } from "./grid.js";
import { zoomBy } from "./stage.js";
import { LEAVE_OUT, state, UNSURE } from "./state.js";
import { toggleOverlay } from "./viewer.js";
import { LABEL_KEYS, labelsInOrder } from "./words.js";

/** @type {Record<string, (() => void) | undefined>} */
const ACTIONS = {
  enter: accept,
  a: accept,
  c: () => give(UNSURE),
  x: () => give(LEAVE_OUT),
  l: askForLabel,
  s: askForSeverity,
  delete: withdraw,
  backspace: withdraw,
  m: showAlike,
  o: toggleOverlay,
  " ": () => view(!state.isViewing),
  "+": () => state.isViewing && zoomBy(2),
  "=": () => state.isViewing && zoomBy(2),
  "-": () => zoomBy(1 / 2),
  "?": showKeys,
  escape: stepBack,
};

/**
 * @param {string} name
 * @returns {number | undefined}
 */
function stepOf(name) {
  const { row, screen } = steps();
  const along = { arrowright: 1, arrowleft: -1, end: state.shown.length, home: -state.shown.length };
  const down = state.isViewing ? {} : { arrowdown: row, arrowup: -row, pagedown: screen, pageup: -screen };
  return /** @type {Record<string, number | undefined>} */ ({ ...along, ...down })[name];
}

/** @param {KeyboardEvent} event */
function actionFor(event) {
  // By its place, since Shift or a French keyboard gives a digit's key another sign.
  const isDigit = /^Digit\d$/.test(event.code) || (event.code.startsWith("Numpad") && /^\d$/.test(event.key));
  const name = isDigit ? event.code.slice(-1) : event.key.toLowerCase();
  const withControl = event.ctrlKey || event.metaKey;
  if (name === "z") return () => reverse(event.shiftKey ? "redo" : "undo");
  if (withControl) return { a: selectAll, y: () => reverse("redo") }[name];
  const step = stepOf(name);
  if (step !== undefined) return () => moveTo(state.cursor + step, event.shiftKey ? "range" : "only");
  if (event.repeat) return () => {}; // A key that is held would label photos that nobody saw.
  const label = name.length === 1 ? labelsInOrder()[LABEL_KEYS.indexOf(name)] : undefined;
  return label ? () => (event.shiftKey ? toggle : give)(label) : ACTIONS[name];
}

/** @param {KeyboardEvent} event */
export function pressed(event) {
  const target = /** @type {Element} */ (event.target);
  const isButtons = target.closest("button") && ["Enter", " "].includes(event.key);
  if (event.altKey || isButtons || target.closest("select") || document.querySelector("dialog[open]")) return;
  if (event.repeat && event.key === "Tab") return;
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
}
