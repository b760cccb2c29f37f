/** One photo, large. The wheel zooms, and dragging moves it. */

import { element } from "./parts.js";

const MOST_ZOOM = 16;
/** From this zoom on, the photo is fetched with all its pixels. */
const FULL_FROM = 1.5;

const stage = element("stage");
const layers = stage.appendChild(document.createElement("div"));
let shown = "";
let full = "";
let [zoom, x, y] = [1, 0, 0];

/**
 * The small picture is at hand, and shows until a larger one covers it.
 * @param {string} id
 * @param {string} name
 * @param {boolean} withOverlay
 */
export function showOnStage(id, name, withOverlay) {
  const sizes = withOverlay ? ["overlay"] : ["small", "large"];
  if (shown === `${id} ${sizes}`) return;
  clearStage();
  shown = `${id} ${sizes}`;
  full = withOverlay ? "" : `photos/${id}/full`;
  // An overlay changes with the model, and a page keeps a picture that it has shown.
  const fresh = withOverlay ? `?${Date.now()}` : "";
  for (const size of sizes) addLayer(`photos/${id}/${size}${fresh}`, size === "small" ? "" : name);
}

export function clearStage() {
  for (const picture of layers.children) picture.removeAttribute("src");
  layers.replaceChildren();
  [shown, full] = ["", ""];
  place(1, 0, 0);
}

/**
 * @param {string} src
 * @param {string} alt
 */
function addLayer(src, alt) {
  layers.append(Object.assign(new Image(), { src, alt, draggable: false }));
}

/**
 * @param {number} factor
 * @param {MouseEvent} [around] It stays where it is. The default is the middle.
 */
export function zoomBy(factor, around) {
  const box = stage.getBoundingClientRect();
  const [across, down] = around ? [around.x - box.x - box.width / 2, around.y - box.y - box.height / 2] : [0, 0];
  const wanted = Math.max(1, Math.min(MOST_ZOOM, zoom * factor));
  place(wanted, across + ((x - across) * wanted) / zoom, down + ((y - down) * wanted) / zoom);
  if (zoom >= FULL_FROM && full) {
    addLayer(full, "");
    full = "";
  }
}

/**
 * The photo never leaves the stage.
 * @param {number} scale
 * @param {number} left
 * @param {number} top
 */
function place(scale, left, top) {
  const { clientWidth: width, clientHeight: height } = stage;
  const picture = layers.querySelector("img");
  const shape = picture?.naturalHeight ? picture.naturalWidth / picture.naturalHeight : 1;
  const within = (/** @type {number} */ shift, /** @type {number} */ length, /** @type {number} */ room) => {
    const most = Math.max(0, (Math.min(length, room) * scale - room) / 2);
    return Math.max(-most, Math.min(most, shift));
  };
  [zoom, x, y] = [scale, within(left, height * shape, width), within(top, width / shape, height)];
  layers.style.transform = `translate(${x}px, ${y}px) scale(${zoom})`;
  stage.classList.toggle("zoomed", zoom > 1);
}

export function watchStage() {
  let dragged = 0;
  stage.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), event); // A pinch comes with Ctrl, in small steps.
  });
  stage.addEventListener("pointerdown", (event) => {
    dragged = 0;
    stage.setPointerCapture(event.pointerId);
  });
  stage.addEventListener("pointermove", (event) => {
    if (!stage.hasPointerCapture(event.pointerId)) return;
    dragged += Math.hypot(event.movementX, event.movementY);
    place(zoom, x + event.movementX, y + event.movementY);
  });
  stage.addEventListener("click", (event) => {
    // The second half of the double click that opened the photo is no wish to zoom.
    if (dragged < 5 && event.detail === 1) zoomBy(zoom > 1 ? 0 : 3, event);
  });
}
