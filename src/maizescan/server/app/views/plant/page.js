// One plant: how to photograph it, or what its photos show. The quick check is this page without a visit.

import { addPhotos } from "../../add-photos.js";
import { routes } from "../../routes.js";
import { leaveQuickCheck, nextNumber, photosAt } from "../../scouting/filing.js";
import { plantName, plantOf, plantsOf, tally } from "../../scouting/tally.js";
import { state } from "../../state.js";
import { everyPhotoOf, getVisit, isChecked, QUICK_CHECK } from "../../store.js";
import { placeOf, t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";
import { openViewfinder } from "../../viewfinder/viewfinder.js";
import { framingSketch, icon } from "../icons.js";
import { button, element, goTo, list } from "../parts.js";
import { countSigns } from "../scouting/counts.js";
import { plantList } from "../scouting/plant-list.js";
import { disputeButtons } from "./correction.js";
import { advice, findingCard } from "./finding.js";
import { clearestOf, detailsCard, stage } from "./leaf.js";

/**
 * @param {PlantAddress} address
 * @returns {Promise<Page | undefined>}
 */
export async function plantPage(address) {
  const [visit, inVisit] = await Promise.all([getVisit(address.visit), everyPhotoOf(address.visit)]);
  if (!visit && address.visit !== QUICK_CHECK) return undefined;
  const own = photosAt(address, inVisit);
  const photos = own.filter(isChecked);
  const plants = plantsOf(inVisit.filter(isChecked));
  /** @type {Omit<Page, "content">} */
  const heading = visit
    ? {
        title: t("plant", { number: own.length ? plantName(own[0], inVisit) : address.plant }),
        back: { href: routes.visit(visit.id), text: placeOf(visit) },
        besideTitle: html`<a id="running-count" href=${routes.visit(visit.id)}>${countSigns(tally(plants))}</a>`,
      }
    : { title: t("checkTitle"), tab: "check", hidesTitle: photos.length > 0 };

  const openGallery = () => element("#gallery").click();
  const openCamera = () =>
    openViewfinder({
      onPhoto: (file) => addPhotos([file], address, "camera"),
      usePicker: () => element("#camera").click(),
    });
  // Always a new plant: the one with the next number may be another scout's.
  const goOn = visit ? goTo(routes.plant(visit.id, nextNumber(inVisit))) : () => leaveQuickCheck(address.plant);
  // The quick check holds other plants only if their photos had to wait.
  const others = visit ? [] : plants.filter(({ id }) => id !== own[0]?.plantId);
  const earlier = others.length ? html`<h2>${t("earlierPlants")}</h2>${await plantList(others)}` : "";

  const plant = photos.length ? plantOf(photos, inVisit) : null;
  const needsPhoto = plant !== null && plant.counted.status !== "diagnosed";
  const actions = own.length
    ? html`
      ${button("pictures", t("pickMore"), openGallery, "square")}
      ${button("camera", t(needsPhoto ? "newPhoto" : "addLeaf"), openCamera, needsPhoto ? "primary" : "")}
      ${button("next", t("nextPlant"), goOn, needsPhoto ? "" : "primary")}`
    : html`${button("pictures", t("pick"), openGallery)} ${button("camera", t("takePhoto"), openCamera, "primary")}`;
  if (!plant) return { ...heading, showsQueue: true, content: html`${earlier}${framingHint()}`, actions };

  const shown = photos.find(({ id }) => id === state.shownPhoto) ?? clearestOf(plant);
  const content = html`
    <div class="columns">
      <div>${findingCard(plant, await stage(photos, shown))} ${earlier}</div>
      <div>
        ${advice(plant)} ${await detailsCard(photos, shown)}
        ${visit ? "" : html`<p class="small">${t("quickCheckNotKept")}</p>`}
      </div>
    </div>`;
  return { ...heading, showsQueue: true, content, actions: plant.isDisputed ? disputeButtons(plant) : actions };
}

function framingHint() {
  return html`
    <section class="card hint">
      ${framingSketch}
      <ul class="ticks">${list([t("tipFrame"), t("tipLight"), t("tipSeveral")])}</ul>
    </section>
    ${state.offline === "ready" ? html`<p class="small signed">${icon("good")}${t("readyOffline")}</p>` : ""}`;
}
