/** The grid. Only the rows in sight are in the page, so 20,000 photos scroll like 20. */

/** @import { Photo } from "./types.js" */

import { html, nothing, render } from "../../app/vendor/lit-html.js";
import { moveTo, view } from "./actions.js";
import { dot, element, icon } from "./parts.js";
import { isCorrected, isLabelled, LEAVE_OUT, labelsOf, state, UNSURE } from "./state.js";
import { chanceText, namesOf } from "./words.js";

const LEAST_WIDTH = 190;
const GAP = 14;
const CAPTION = 50;
const SPARE_ROWS = 1;
/** Photos that only fly past are never asked for. */
const SETTLE_MS = 70;

const scroller = element("scroller");
const surface = element("tiles");
/** Each photo keeps its element, so a picture never lingers under another photo's name. */
const tiles = /** @type {Map<string, HTMLElement>} */ (new Map());
const asked = /** @type {WeakSet<HTMLElement>} */ (new WeakSet());
let layout = { columns: 1, width: 0, height: 0 };
let drawn = { shown: state.shown, cursor: 0, top: 0 };
let settling = 0;

/** How many photos make a row, and a screen. */
export function steps() {
  const rows = Math.max(1, Math.floor(scroller.clientHeight / (layout.height + GAP)));
  return { row: layout.columns, screen: rows * layout.columns };
}

export function drawGrid() {
  const room = surface.clientWidth + GAP;
  const columns = Math.max(1, Math.floor(room / (LEAST_WIDTH + GAP)));
  const width = room / columns - GAP;
  const isMoved = drawn.shown !== state.shown || drawn.cursor !== state.cursor || columns !== layout.columns;
  layout = { columns, width, height: Math.round(0.8 * width) + CAPTION };
  const pitch = layout.height + GAP;
  surface.style.height = `${Math.ceil(state.shown.length / columns) * pitch}px`;
  if (isMoved) {
    const top = Math.floor(state.cursor / columns) * pitch;
    const bottom = top + pitch + GAP - scroller.clientHeight;
    scroller.scrollTop = Math.min(top, Math.max(bottom, scroller.scrollTop));
  }
  const { scrollTop, clientHeight } = scroller;
  const isFlying = !isMoved && Math.abs(scrollTop - drawn.top) > pitch;
  drawn = { shown: state.shown, cursor: state.cursor, top: scrollTop };

  const first = Math.max(0, Math.floor(scrollTop / pitch) - SPARE_ROWS) * columns;
  const end = (Math.ceil((scrollTop + clientHeight) / pitch) + SPARE_ROWS) * columns;
  const inSight = state.shown.slice(first, end);
  const ids = new Set(inSight.map((photo) => photo.id));
  for (const [id, tile] of tiles) {
    if (ids.has(id)) continue;
    tile.querySelector("img")?.removeAttribute("src"); // That ends its request.
    tile.remove();
    tiles.delete(id);
  }
  for (const [offset, photo] of inSight.entries()) drawTile(photo, first + offset, isFlying);
  const active = state.shown[state.cursor]?.id;
  if (ids.has(active)) scroller.setAttribute("aria-activedescendant", active);
  else scroller.removeAttribute("aria-activedescendant");
  clearTimeout(settling);
  if (isFlying) settling = setTimeout(drawGrid, SETTLE_MS);
}

/**
 * @param {Photo} photo
 * @param {number} index
 * @param {boolean} isFlying
 */
function drawTile(photo, index, isFlying) {
  const tile = tiles.get(photo.id) ?? surface.appendChild(document.createElement("div"));
  tiles.set(photo.id, tile);
  if (!isFlying) asked.add(tile);
  const { columns, width, height } = layout;
  const [x, y] = [(index % columns) * (width + GAP), Math.floor(index / columns) * (height + GAP)];
  tile.style.cssText = `width: ${width}px; height: ${height}px; translate: ${Math.round(x)}px ${y}px`;
  const classes = {
    tile: true,
    current: index === state.cursor,
    labelled: isLabelled(photo) && !photo.unsaved,
    faded: labelsOf(photo)[0] === LEAVE_OUT,
    "among-selected": state.selected.size > 0,
  };
  render(
    html`<div
      id=${photo.id}
      class=${Object.entries(classes)
        .flatMap(([name, holds]) => (holds ? [name] : []))
        .join(" ")}
      role="option"
      aria-selected=${state.selected.has(photo)}
      aria-posinset=${index + 1}
      aria-setsize=${state.shown.length}
      @click=${(/** @type {MouseEvent} */ event) => clicked(event, index)}
    >
      <div class="picture">
        <img alt="" draggable="false" src=${asked.has(tile) ? `photos/${photo.id}/small` : nothing} @error=${failed} />
        <span class="tick" title="Select">${icon("check")}</span>
        <span class="enlarge" title="Open">${icon("open")}</span>
        ${photo.isRandom ? html`<span class="random">${icon("random")}Random</span>` : nothing}
      </div>
      <div class="caption">${caption(photo)}</div>
    </div>`,
    tile,
  );
}

/** @param {{ target: Element }} event */
function failed({ target }) {
  target.classList.add("failed");
}

/** @param {Photo} photo */
function caption(photo) {
  const name = html`<small title=${photo.name}>${photo.name}</small>`;
  const severity = photo.said?.severity ?? null;
  const rated = severity === null ? nothing : html`<span class="rated" title="Your severity">${severity}%</span>`;
  if (photo.unsaved) return html`<p class="answer saving"><span class="spinner"></span>Saving…</p>${name}`;
  if (isLabelled(photo)) {
    const names = namesOf(labelsOf(photo));
    return html`<p class="answer">${icon("check")}<b title=${names}>${names}</b>${rated}</p>
      ${isCorrected(photo) ? html`<small title=${photo.name}>The model says ${namesOf(photo.guess)}</small>` : name}`;
  }
  const isUnsure = photo.status === UNSURE;
  return html`<p class="answer ${isUnsure ? "doubted" : ""}">
      ${dot(photo.guess[0])}<b title=${namesOf(photo.guess)}>${namesOf(photo.guess)}${isUnsure ? "?" : ""}</b>${rated}
      <span class="chance">${isUnsure ? "unsure" : chanceText(photo.confidence)}</span>
    </p>${name}`;
}

/**
 * @param {MouseEvent} event
 * @param {number} index
 */
function clicked(event, index) {
  const target = /** @type {Element} */ (event.target);
  if (event.shiftKey) return moveTo(index, "range");
  if (target.closest(".tick")) return moveTo(index, "toggle");
  if (event.ctrlKey || event.metaKey) {
    if (!state.selected.size && index !== state.cursor) moveTo(state.cursor, "toggle");
    return moveTo(index, "toggle");
  }
  const opens = Boolean(target.closest(".enlarge")) || (index === state.cursor && !state.selected.size);
  moveTo(index);
  if (opens) view(true);
}

export function watchGrid() {
  scroller.addEventListener("scroll", drawGrid, { passive: true });
  new ResizeObserver(() => requestAnimationFrame(drawGrid)).observe(scroller);
}
