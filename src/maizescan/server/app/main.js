// Start the app, and redraw the page whenever its address or the state changes.

import { addPhotos } from "./add-photos.js";
import { warmUp } from "./examine.js";
import { guidePage } from "./guide/pages.js";
import { prepareOffline } from "./offline.js";
import { Problem } from "./problem.js";
import { checkWaiting } from "./queue.js";
import { currentRoute, routes } from "./routes.js";
import { isOver } from "./scouting/filing.js";
import { loadModel, loadSite, model, recall, remember, site } from "./settings.js";
import { report, show, state } from "./state.js";
import { everyPhotoOf, getVisit, openStore, unsaved } from "./store.js";
import { loadLanguage, t } from "./text.js";
import { importBackup } from "./transfer/actions.js";
import { render } from "./vendor/lit-html.js";
import { aboutPage } from "./views/about.js";
import { frame } from "./views/frame.js";
import { element, noticeBox } from "./views/parts.js";
import { releasePictures } from "./views/pictures.js";
import { plantPage } from "./views/plant/page.js";
import { queueCard } from "./views/queue.js";
import { visitPage } from "./views/scouting/visit.js";
import { newVisitPage, renamePage } from "./views/scouting/visit-form.js";
import { visitsPage } from "./views/scouting/visits.js";
import { signInPage } from "./views/sign-in.js";

let redrawing = false;
let outOfDate = false;
/** @type {unknown} */
let failureAtStart = null;

/** @returns {Promise<Page>} */
async function currentPage() {
  const route = currentRoute();
  const { page, visit, labels } = route;
  if (failureAtStart) throw failureAtStart;
  if (!model) return signInPage();
  if (page === "about") return aboutPage();
  if (page === "guide") return guidePage(labels[0], labels[1]);
  if (page === "new") return newVisitPage(visit);
  if (page === "visits") return visitsPage();
  if (page === "visit") return (await visitPage(visit)) ?? visitsPage();
  return (await (page === "rename" ? renamePage(visit) : plantPage(route))) ?? visitsPage();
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
  return { title: "maizescan", tab: failureAtStart ? undefined : "check", content };
}

/** A page is read from storage, which takes a moment: one that is out of date by then is not drawn. */
async function redraw() {
  outOfDate = true;
  if (redrawing) return;
  redrawing = true;
  try {
    let page;
    let queue;
    do {
      outOfDate = false;
      page = await currentPage().catch(failedPage);
      queue = page.showsQueue ? await queueCard() : /** @type {const} */ ("");
    } while (outOfDate);
    draw(page, queue);
  } finally {
    redrawing = false;
  }
}

/**
 * @param {Page} page
 * @param {Html | ""} queue
 */
function draw(page, queue) {
  document.getElementById("splash")?.remove();
  document.title = `${page.title} · maizescan`;
  render(frame(page, queue), element("#app"));
  releasePictures();
  const progress = state.busy ?? state.checking;
  element("#announcer").textContent = progress && t(progress.key, progress.values);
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

/** A phone short of memory closes the app while the camera is in front, and opens it again at its start. */
async function goWhereTheScoutLeftOff() {
  history.replaceState(null, "", recall("route"));
  const { page, visit: id } = currentRoute();
  const visit = page === "plant" && (await getVisit(id));
  if (visit && isOver(visit, await everyPhotoOf(id))) history.replaceState(null, "", routes.visit(id));
}

async function start() {
  await Promise.all([loadSite(), openStore()]);
  await Promise.all([loadLanguage(), loadModel().catch((error) => (failureAtStart = error))]);
  if (!location.hash) await goWhereTheScoutLeftOff();
  remember("route", location.hash);
  history.scrollRestoration = "manual";

  addEventListener("redraw", redraw);
  addEventListener("hashchange", () => {
    remember("route", location.hash);
    show({ notices: [], shownPhoto: null, focus: "h1" });
  });
  addEventListener("unhandledrejection", ({ reason }) => report(reason));
  addEventListener("beforeunload", (event) => {
    if (state.busy || unsaved.size) event.preventDefault();
  });
  document.addEventListener("visibilitychange", redraw); // Another tab may have changed the records.
  addEventListener("online", () => model && checkWaiting());
  for (const source of /** @type {const} */ (["camera", "gallery"])) {
    onFiles(`#${source}`, (files) => currentRoute().plant && addPhotos(files, currentRoute(), source));
  }
  onFiles("#backup", ([file]) => importBackup(file));

  if (site.mode === "device") prepareOffline();
  await redraw();
  if (!model) return;
  warmUp();
  checkWaiting();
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
