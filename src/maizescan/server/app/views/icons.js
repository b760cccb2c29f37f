import { html } from "../vendor/lit-html.js";

// Strokes on a grid of 24.
const PATHS = {
  back: "M15 4l-8 8 8 8",
  next: "M9 4l8 8-8 8",
  down: "M4 9l8 8 8-8",
  camera: "M3 7h4l2-3h6l2 3h4v13H3z M12 9a4 4 0 100 8 4 4 0 000-8",
  pictures: "M3 4h18v16H3z M3 17l6-6 5 5 2-2 5 4 M16 8.5h.1",
  leaf: "M5 19C4 10 10 4 20 4c0 10-6 16-15 15z M3 21L14 10",
  field: "M3 20h18 M7 20v-7L4 10 M7 15l3-3 M16 20V4 M16 11l-4-4 M16 14l4-4",
  info: "M12 2a10 10 0 100 20 10 10 0 000-20 M12 11v6 M12 7h.1",
  good: "M4 13l5 5L20 6",
  warning: "M12 3l10 18H2z M12 10v4 M12 17.5h.1",
  unsure: "M7.5 8a4.5 4.5 0 116.5 4c-1.3.7-2 1.5-2 3 M12 20h.1",
  other: "M12 2a10 10 0 100 20 10 10 0 000-20 M5 5l14 14",
  add: "M12 4v16 M4 12h16",
  remove: "M4 7h16 M9 7V3h6v4 M6 7l1 14h10l1-14",
  share: "M4 4h16v12H10l-5 4v-4H4z M8 8.5h8 M8 12h5",
  save: "M12 3v12 M7 10l5 5 5-5 M4 20h16",
  open: "M12 16V4 M7 9l5-5 5 5 M4 20h16",
  edit: "M4 20l1-5L16 4l4 4L9 19z M13 7l4 4",
  eye: "M2 12c5-9 15-9 20 0-5 9-15 9-20 0z M12 9.5a2.5 2.5 0 100 5 2.5 2.5 0 000-5",
  flag: "M5 21V4h14l-3 4.5 3 4.5H5",
  again: "M20 12a8 8 0 11-3-6.2 M18 2v5h-5",
  book: "M12 6C9 4 6 4 3 5v14c3-1 6-1 9 1 3-2 6-2 9-1V5c-3-1-6-1-9 1v14",
  place: "M12 22c-5-6-7-9-7-13a7 7 0 0114 0c0 4-2 7-7 13z M12 7a2 2 0 100 4 2 2 0 000-4",
};

/** @param {keyof typeof PATHS} name */
export function icon(name) {
  return html`<svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${PATHS[name]} /></svg>`;
}

/** One leaf, across the whole frame. */
export const framingSketch = html`
  <svg class="sketch" viewBox="0 0 320 160" aria-hidden="true">
    <path class="blade" d="M0 62C90 14 220 4 320 20v86C230 104 110 122 0 160z" />
    <path class="veins" d="M0 78C95 34 220 22 320 35M0 94C98 53 222 38 320 49M0 128C105 88 226 73 320 78M0 144C108 105 228 89 320 92" />
    <path class="midrib" d="M0 111C100 70 224 55 320 63" />
    <path class="lesion" d="M112 60c20-14 50-19 76-16-20 13-48 19-76 16zM150 99c16-11 40-15 60-12-16 10-38 14-60 12z" />
    <path class="finder" d="M56 42V16h26M238 16h26v26M264 118v26h-26M82 144H56v-26" />
  </svg>`;
