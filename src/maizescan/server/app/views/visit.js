// One visit: the counts so far, its plants, and earlier visits to the same field.

import { routes } from "../routes.js";
import { show } from "../state.js";
import { allVisits, deletePhotos, photosOf, putVisit } from "../store.js";
import { plantsOf, tally } from "../tally.js";
import { day, inWords, nameOf, percent, placeOf, t } from "../text.js";
import { exportVisits, shareText } from "../transfer.js";
import { html } from "../vendor/lit-html.js";
import { confirmDeleting } from "./dialog.js";
import { icon } from "./icons.js";
import { badge, button, gauge, goTo } from "./parts.js";
import { positionSwitch } from "./position-switch.js";
import { storageNotice, visitList } from "./visits.js";

/**
 * @param {string} id
 * @returns {Promise<Page | undefined>}
 */
export async function visitPage(id) {
  const visits = await allVisits();
  const visit = visits.find((candidate) => candidate.id === id);
  if (!visit) return undefined;
  const others = visits.filter((other) => other !== visit && placeOf(other) === placeOf(visit));
  const photos = await photosOf(id);
  const plants = plantsOf(photos);
  const { total, rows, remarks } = incidence(plants);
  const heading = `${day(visit.started)} · ${t("plantCount", { count: total })}`;
  const summary = [placeOf(visit), heading, ...rows.map(({ name, amount }) => `${name}: ${amount}`), ...remarks];

  /** @param {boolean} recordsPosition */
  const setPosition = (recordsPosition) => putVisit({ ...visit, recordsPosition }).then(() => show());
  const remove = async () => {
    if (!(await confirmDeleting(t("deleteVisitQuestion"), t("deleteVisitWarning", { count: photos.length })))) return;
    await deletePhotos(await photosOf(id), id);
    location.replace(routes.visits);
  };
  const content = html`
    <div class="columns">
      <div>
        <section class="card" id="incidence">
          <h2>${heading}</h2>
          ${rows.map(({ name, amount, share, tone }) => gauge(name, amount, share, tone))}
          ${remarks.map((remark) => html`<p class="small">${remark}</p>`)}
        </section>
        ${
          plants.length
            ? html`
              <div class="pair">
                ${button("share", t("share"), () => shareText(summary.join("\n")))}
                ${button("save", t("export"), () => exportVisits([visit], visit.field))}
              </div>
              ${plantList(id, plants)}`
            : ""
        }
      </div>
      <div>
        ${others.length ? html`<h2>${t("otherVisits")}</h2>${await visitList(others)}` : ""}
        <section class="card">${positionSwitch(visit.recordsPosition, setPosition)}</section>
        ${await storageNotice()}
        <div class="stack">
          ${button("add", t("visitAgain"), goTo(routes.newVisit(id)))} ${button("remove", t("deleteVisit"), remove, "danger")}
        </div>
      </div>
    </div>`;
  const number = (plants.at(-1)?.number ?? 0) + 1;
  const actions = button("camera", t("checkPlant", { number }), goTo(routes.plant(id, number)), "primary");
  return { title: placeOf(visit), back: { href: routes.visits, text: t("visitsTitle") }, content, actions };
}

/** @param {Plant[]} plants */
function incidence(plants) {
  const { total, conditions, healthy, unsure, leftOut } = tally(plants);
  const rows = [
    ...conditions.map(({ label, ...counts }) => ({ name: nameOf(label), ...counts, tone: "warning" })),
    { name: t("healthyPlants"), ...healthy, tone: "good" },
  ]
    .filter(({ count }) => count)
    .map(({ name, count, outOf, tone }) => {
      const share = count / outOf;
      return { name, tone, share, amount: t("countOf", { count, total: outOf, share: percent(share) }) };
    });
  const remarks = [
    ...(unsure ? [t("unsureApart", { count: unsure })] : []),
    ...(leftOut ? [t("leftOut", { count: leftOut })] : []),
    t(total ? "countCaveat" : "noPlants"),
  ];
  return { total, rows, remarks };
}

/**
 * @param {string} visit
 * @param {Plant[]} plants
 */
function plantList(visit, plants) {
  const rows = plants.map(
    ({ number, counted, correction, photos }) => html`
      <li>
        <a href=${routes.plant(visit, number)}>
          ${badge(counted)}
          <span>
            <b>${inWords(counted)}</b>
            <small>
              ${t("plant", { number })} · ${t("photoCount", { count: photos.length })}
              ${correction === null ? "" : `· ${t("correctedMark")}`}
            </small>
          </span>
          ${icon("next")}
        </a>
      </li>`,
  );
  return html`<ul class="card rows">${rows.reverse()}</ul>`;
}
