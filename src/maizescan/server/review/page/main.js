/** The review page. Everything is drawn from `state`, whenever that changes. */

import { render } from "../../app/vendor/lit-html.js";
import { load } from "./actions.js";
import { emptyNotice, heading, palette, problem, topBar } from "./bars.js";
import { drawGrid, watchGrid } from "./grid.js";
import { pressed } from "./keys.js";
import { element } from "./parts.js";
import { sidebar } from "./sidebar.js";
import { watchStage } from "./stage.js";
import { changes, state } from "./state.js";
import { drawViewer } from "./viewer.js";

const PARTS = { top: topBar, side: sidebar, heading, empty: emptyNotice, palette };

function draw() {
  document.title = `${state.about.folder} - maizescan review`;
  for (const [id, part] of Object.entries(PARTS)) render(part(), element(id));
  drawGrid();
  drawViewer();
}

changes.addEventListener("change", draw);
try {
  await load();
  watchGrid();
  watchStage();
  element("scroller").focus();
  addEventListener("keydown", pressed);
  // A button that kept the focus after a click would take the next Enter for itself.
  addEventListener("mousedown", (event) => {
    if (/** @type {Element} */ (event.target).closest("button:not(dialog *)")) event.preventDefault();
  });
} catch (error) {
  state.problem = /** @type {Error} */ (error).message;
  render(problem(), element("top"));
}
