// Every field on this phone with its visits, and their backup.

import { routes } from "../../routes.js";
import { byField } from "../../scouting/fields.js";
import { plantsOf, tally } from "../../scouting/tally.js";
import { allVisits, photosOf, storageHealth } from "../../store.js";
import { day, nameOf, placeOf, t } from "../../text.js";
import { exportVisits } from "../../transfer/actions.js";
import { html } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";
import { button, element, goTo, noticeBox } from "../parts.js";
import { thumbnail } from "../pictures.js";
import { clearestOf } from "../plant/leaf.js";
import { countSigns, trend } from "./counts.js";

/** @returns {Promise<Page>} */
export async function visitsPage() {
  const visits = await allVisits();
  const fields = await Promise.all(byField(visits).map((own) => fieldCard(placeOf(own[own.length - 1]), own)));
  const introduction = html`
    <section class="card empty">${icon("field")}<h2>${t("noVisits")}</h2><p>${t("visitsIntroduction")}</p></section>`;
  const content = html`
    ${visits.length ? html`${fields}${await storageNotice()}` : introduction}
    <div class="stack">
      ${visits.length ? button("save", t("exportAll"), () => exportVisits(visits)) : ""}
      ${button("open", t("import"), () => element("#backup").click())}
    </div>`;
  const actions = button("add", t("newVisit"), goTo(routes.newVisit()), "primary");
  return { title: t("visitsTitle"), tab: "visits", showsQueue: true, content, actions };
}

/**
 * @param {string} title
 * @param {Visit[]} visits to one field, newest first
 * @param {Visit} [shown] one that is in the trend, but needs no link
 */
export async function fieldCard(title, visits, shown) {
  const counted = await Promise.all(
    visits.map(async (visit) => {
      const plants = plantsOf(await photosOf(visit.id));
      return { visit, plants, counts: tally(plants) };
    }),
  );
  const rows = await Promise.all(counted.filter(({ visit }) => visit !== shown).map(visitRow));
  return html`<section class="card place"><h2>${title}</h2>${trend(counted)}<ul class="rows">${rows}</ul></section>`;
}

/** @param {{visit: Visit, plants: Plant[], counts: Tally}} counted */
async function visitRow({ visit, plants, counts }) {
  const found = counts.conditions.filter(({ have }) => have);
  const names = found.map(({ label, have }) => `${nameOf(label)}\u00a0(${have})`);
  const typical = plants.find(({ counted }) => counted.label === found[0]?.label) ?? plants[0];
  return html`
    <li>
      <a href=${routes.visit(visit.id)}>
        ${typical ? await thumbnail(clearestOf(typical)) : html`<span class="thumbnail">${icon("field")}</span>`}
        <span>
          <b>${day(visit.started)}</b>
          ${countSigns(counts)}
          <small>${[t("plantCount", { count: counts.total }), ...names].join(" · ")}</small>
        </span>
        ${icon("next")}
      </a>
    </li>`;
}

export async function storageNotice() {
  const { low, kept } = await storageHealth();
  if (low) return noticeBox({ kind: "warning", key: "storageLow" });
  return kept ? "" : noticeBox({ kind: "info", key: "storageMayBeCleared" });
}
