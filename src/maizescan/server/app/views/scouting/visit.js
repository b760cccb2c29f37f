// One visit: the counts so far, its plants, and other visits to the same field.

import { routes } from "../../routes.js";
import { isSameField } from "../../scouting/fields.js";
import { isOver, nextNumber } from "../../scouting/filing.js";
import { plantsOf, tally } from "../../scouting/tally.js";
import { localTime } from "../../stamps.js";
import { show } from "../../state.js";
import { allVisits, applyChanges, deletePhotos, everyPhotoOf, isChecked, putVisit } from "../../store.js";
import { day, placeOf, t } from "../../text.js";
import { exportVisits, shareText } from "../../transfer/actions.js";
import { isExported } from "../../transfer/exported.js";
import { html } from "../../vendor/lit-html.js";
import { choose } from "../dialog.js";
import { icon } from "../icons.js";
import { button, goTo, noticeBox } from "../parts.js";
import { countsCard, summaryOf } from "./counts.js";
import { plantList } from "./plant-list.js";
import { positionSwitch } from "./position-switch.js";
import { fieldCard, storageNotice } from "./visits.js";

/**
 * @param {string} id
 * @returns {Promise<Page | undefined>}
 */
export async function visitPage(id) {
  const visits = await allVisits();
  const visit = visits.find((candidate) => candidate.id === id);
  if (!visit) return undefined;
  const toField = visits.filter((other) => isSameField(other, visit));
  const photos = await everyPhotoOf(id);
  const plants = plantsOf(photos.filter(isChecked));
  const [counts, waiting] = [tally(plants), photos.filter((photo) => photo.waiting).length];
  const over = isOver(visit, photos);

  /** @param {Partial<Visit>} changes */
  const change = (changes, focus = "") => putVisit({ ...visit, ...changes }).then(() => show({ focus }));
  const number = nextNumber(photos);
  const [goOn, visitAgain] = /** @type {((kind?: "primary") => Html)[]} */ ([
    (kind) => button("camera", t("checkPlant", { number }), goTo(routes.plant(id, number)), kind),
    (kind) => button("add", t("visitAgain"), goTo(routes.newVisit(id)), kind),
  ]);
  const finish = photos.length ? button("flag", t("finishVisit"), () => change({ finished: localTime() }, "h1")) : "";
  const passOn = html`
    <div class="pair">
      ${button("share", t("share"), () => shareText(summaryOf(visit, counts, waiting)))}
      ${button("save", t("export"), () => exportVisits([visit]))}
    </div>`;
  const content = html`
    <div class="columns">
      <div>
        ${visit.finished && noticeBox({ kind: "good", key: "visitFinished" })}
        ${over && !visit.finished ? noticeBox({ kind: "info", key: "visitIsOld", values: { date: day(visit.started) } }) : ""}
        ${countsCard(visit, counts, waiting)}
        ${plants.length ? html`${passOn}${await plantList(plants)}` : ""}
      </div>
      <div>
        ${toField.length > 1 ? await fieldCard(t("otherVisits"), toField, visit) : ""}
        <section class="card">${positionSwitch(visit.recordsPosition, (isOn) => change({ recordsPosition: isOn }))}</section>
        ${await storageNotice()}
        <div class="stack">
          ${over ? goOn() : visitAgain()} ${button("remove", t("deleteVisit"), () => askToDelete(visit), "danger")}
        </div>
      </div>
    </div>`;
  return {
    title: placeOf(visit),
    besideTitle: html`<a class="link" href=${routes.rename(id)} aria-label=${t("rename")}>${icon("edit")}</a>`,
    back: { href: routes.visits, text: t("visitsTitle") },
    showsQueue: true,
    content,
    actions: over ? visitAgain("primary") : html`${finish}${goOn("primary")}`,
  };
}

/**
 * Making room on the phone must not take a good visit out of a survey, so the scout says which they mean.
 * Nor may it lose photos, so it is offered only once they are exported.
 * @param {Visit} visit
 */
async function askToDelete(visit) {
  const { id } = visit;
  const asked = await everyPhotoOf(id);
  const [question, keep, everywhere] = [t("deleteVisitQuestion"), t("keep"), t("deleteEverywhere")];
  const warning = t("deleteVisitWarning", { count: asked.length });
  const answer = await (isExported(id, asked)
    ? choose(question, warning, { keep, here: t("deleteHere"), everywhere })
    : choose(question, `${t("notExported")} ${warning}`, { keep, export: t("export"), everywhere }));
  if (answer === "export") return exportVisits([visit]);
  const photos = await everyPhotoOf(id);
  if (answer === "here") await applyChanges({ removedVisits: [id], removedPhotos: photos.map((photo) => photo.id) });
  else if (answer === "everywhere") await deletePhotos(photos, [id]);
  else return;
  location.replace(routes.visits);
}
