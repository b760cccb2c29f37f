// One plant: how to photograph it, or what its photos show. The quick check is this page without a visit.

import { routes } from "../routes.js";
import { model } from "../settings.js";
import { show, state } from "../state.js";
import { changePhotos, deletePhotos, getVisit, photosOf, QUICK_CHECK } from "../store.js";
import { plantOf, scoreOf } from "../tally.js";
import { nameOf, placeOf, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { advice, findingCard } from "./finding.js";
import { framingSketch, icon } from "./icons.js";
import { leafCard } from "./leaf.js";
import { button, element, goTo, list } from "./parts.js";

/**
 * @param {string} visitId
 * @param {number} number
 * @returns {Promise<Page | undefined>}
 */
export async function plantPage(visitId, number) {
  const visit = await getVisit(visitId);
  if (!visit && visitId !== QUICK_CHECK) return undefined;
  const photos = await photosOf(visitId, number);
  /** @type {Omit<Page, "content">} */
  const heading = visit
    ? { title: t("plant", { number }), back: { href: routes.visit(visit.id), text: placeOf(visit) } }
    : { title: t("checkTitle"), tab: "check" };
  const openCamera = () => element("#camera").click();
  const openGallery = () => element("#gallery").click();

  if (!photos.length) {
    const actions = html`
      ${button("pictures", t("pick"), openGallery)} ${button("camera", t("takePhoto"), openCamera, "primary")}`;
    return { ...heading, content: framingHint(), actions };
  }

  const plant = plantOf(photos);
  const shown = photos.find(({ id }) => id === state.shownPhoto) ?? clearestOf(plant);
  const content = html`
    <div class="columns">
      <div>${findingCard(plant)} ${await leafCard(photos, shown)}</div>
      <div>
        ${visit && correctionMenu(plant)} ${advice(plant.counted)}
        ${visit ? "" : html`<p class="small">${t("quickCheckNotKept")}</p>`}
      </div>
    </div>`;
  const startOver = async () => {
    await deletePhotos(photos);
    show({ notices: [], focus: "h1" });
  };
  const goOn = visit ? goTo(routes.plant(visit.id, number + 1)) : startOver;
  const answered = plant.counted.status === "diagnosed";
  const actions = html`
    ${button("pictures", t("pickMore"), openGallery, "square")}
    ${button("camera", t(answered ? "addLeaf" : "newPhoto"), openCamera, answered ? "" : "primary")}
    ${button("next", t("nextPlant"), goOn, answered ? "primary" : "")}`;
  return { ...heading, content, actions };
}

/**
 * The photo that shows the plant's finding best, or else the latest.
 * @param {Plant} plant
 */
function clearestOf({ photos, found: { label } }) {
  if (label === null) return photos[photos.length - 1];
  return photos.reduce((a, b) => (scoreOf(label, b.result) > scoreOf(label, a.result) ? b : a));
}

function framingHint() {
  return html`
    <section class="card hint">
      ${framingSketch}
      <ul class="ticks">${list([t("tipFrame"), t("tipLight"), t("tipSeveral")])}</ul>
    </section>
    ${state.offline === "ready" ? html`<p class="small signed">${icon("good")}${t("readyOffline")}</p>` : ""}`;
}

/** @param {Plant} plant */
function correctionMenu({ photos, correction }) {
  const labels = new Set([...model.labels.filter((label) => label !== model.not_maize_label), correction ?? ""]);
  labels.delete("");
  /** @param {{target: HTMLSelectElement}} event */
  const correct = async ({ target }) => {
    const chosen = target.value || null;
    target.value = correction ?? ""; // The menu shows what is stored, also if storing fails.
    await changePhotos(
      photos.map(({ id }) => id),
      { correction: chosen },
    );
    show();
  };
  return html`
    <section class="card">
      <label class="field">
        ${t("correct")}
        <select @change=${correct}>
          <option value="" .selected=${correction === null}>${t("noCorrection")}</option>
          ${[...labels].map((label) => html`<option value=${label} .selected=${label === correction}>${nameOf(label)}</option>`)}
        </select>
      </label>
    </section>`;
}
