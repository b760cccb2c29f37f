// Start the app, and redraw the page whenever its address or the state changes.

import { addPhotos } from "./add-photos.js";
import { warmUp } from "./examine.js";
import { prepareOffline } from "./offline.js";
import { Problem } from "./problem.js";
import { currentRoute } from "./routes.js";
import { loadModel, loadSite, model, recall, remember, site } from "./settings.js";
import { report, show, state } from "./state.js";
import { openStore, unsaved } from "./store.js";
import { loadLanguage, t } from "./text.js";
import { importBackup } from "./transfer.js";
import { render } from "./vendor/lit-html.js";
import { aboutPage } from "./views/about.js";
import { frame } from "./views/frame.js";
import { newVisitPage } from "./views/new-visit.js";
import { element, noticeBox } from "./views/parts.js";
import { plantPage } from "./views/plant.js";
import { signInPage } from "./views/sign-in.js";
import { visitPage } from "./views/visit.js";
import { visitsPage } from "./views/visits.js";

let redrawing = false;
let outOfDate = false;

/** @returns {Promise<Page>} */
async function currentPage() {
  const { page, visit, plant } = currentRoute();
  if (!model) return signInPage();
  if (page === "about") return aboutPage();
  if (page === "new") return newVisitPage(visit);
  if (page === "visits") return visitsPage();
  return (await (page === "visit" ? visitPage(visit) : plantPage(visit, plant))) ?? visitsPage();
}

/**
 * @param {unknown} error
 * @returns {Page}
 */
function failedPage(error) {
  const { key, values } = Problem.from(error);
  const content = noticeBox({
    kind: "warning",
    key,
    values,
    action: { key: "tryAgain", run: () => location.reload() },
  });
  return { title: "maizescan", tab: "check", content };
}

/** A page is read from storage, which takes a moment: one that is out of date by then is not drawn. */
async function redraw() {
  outOfDate = true;
  if (redrawing) return;
  redrawing = true;
  try {
    let page;
    do {
      outOfDate = false;
      page = await currentPage().catch(failedPage);
    } while (outOfDate);
    draw(page);
  } finally {
    redrawing = false;
  }
}

/** @param {Page} page */
function draw(page) {
  document.getElementById("splash")?.remove();
  document.title = `${page.title} · maizescan`;
  render(frame(page), element("#app"));
  element("#announcer").textContent = state.busy && t(state.busy.key, state.busy.values);
  const target = state.focus && document.querySelector(state.focus);
  if (target instanceof HTMLElement) {
    scrollTo(0, 0); // All that takes the focus is at the top.
    target.focus({ preventScroll: true });
  }
  state.focus = "";
}

/**
 * @param {string} selector
 * @param {(files: File[]) => unknown} use
 */
function onFiles(selector, use) {
  const input = /** @type {HTMLInputElement} */ (element(selector));
  input.onchange = () => {
    const files = [...(input.files ?? [])];
    input.value = ""; // Or choosing the same file again would go unnoticed.
    if (files.length) use(files);
  };
}

async function start() {
  await Promise.all([loadSite(), openStore()]);
  await Promise.all([loadLanguage(), loadModel()]);
  // A phone short of memory closes the app while the camera is in front, and opens it again at its start.
  if (!location.hash) history.replaceState(null, "", recall("route"));
  remember("route", location.hash);
  history.scrollRestoration = "manual";

  addEventListener("redraw", redraw);
  addEventListener("hashchange", () => {
    remember("route", location.hash);
    // A notice with an action holds a photo that is still to be checked.
    show({ notices: state.notices.filter(({ action }) => action), shownPhoto: null, focus: "h1" });
  });
  addEventListener("unhandledrejection", ({ reason }) => report(reason));
  addEventListener("beforeunload", (event) => {
    if (state.busy || unsaved.size) event.preventDefault();
  });
  document.addEventListener("visibilitychange", redraw); // Another tab may have changed the records.
  for (const selector of ["#camera", "#gallery"]) {
    onFiles(selector, (files) => {
      const { visit, plant } = currentRoute();
      return plant && addPhotos(files, visit, plant);
    });
  }
  onFiles("#backup", ([file]) => importBackup(file));

  if (site.mode === "device") prepareOffline();
  await redraw();
  if (model) warmUp();
}

addEventListener("beforeinstallprompt", (event) => {
  event.preventDefault();
  const offer = /** @type {Event & {prompt: () => void}} */ (event);
  const install = () => {
    offer.prompt();
    show({ install: null });
  };
  show({ install });
});

start();
