// Every visit on this phone, and their backup.

import { routes } from "../routes.js";
import { allVisits, photosOf, storageHealth } from "../store.js";
import { plantsOf, tally } from "../tally.js";
import { day, nameOf, percent, placeOf, t } from "../text.js";
import { exportVisits } from "../transfer.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";
import { button, element, goTo, noticeBox } from "./parts.js";

/** @returns {Promise<Page>} */
export async function visitsPage() {
  const visits = await allVisits();
  const introduction = html`
    <section class="card empty">${icon("field")}<h2>${t("noVisits")}</h2><p>${t("visitsIntroduction")}</p></section>`;
  const content = html`
    ${visits.length ? await visitList(visits) : introduction}
    ${visits.length ? await storageNotice() : ""}
    <div class="stack">
      ${visits.length ? button("save", t("exportAll"), () => exportVisits(visits)) : ""}
      ${button("open", t("import"), () => element("#backup").click())}
    </div>`;
  const actions = button("add", t("newVisit"), goTo(routes.newVisit()), "primary");
  return { title: t("visitsTitle"), tab: "visits", content, actions };
}

/** @param {Visit[]} visits */
export async function visitList(visits) {
  const rows = visits.map(async (visit) => {
    const { total, conditions } = tally(plantsOf(await photosOf(visit.id)));
    const shares = conditions.map(({ label, count, outOf }) => `${nameOf(label)} ${percent(count / outOf)}`);
    return html`
      <li>
        <a href=${routes.visit(visit.id)}>
          <span>
            <b>${placeOf(visit)}</b>
            <small>${day(visit.started)} · ${t("plantCount", { count: total })}</small>
            <small>${shares.join(" · ")}</small>
          </span>
          ${icon("next")}
        </a>
      </li>`;
  });
  return html`<ul class="card rows">${await Promise.all(rows)}</ul>`;
}

export async function storageNotice() {
  const { low, kept } = await storageHealth();
  if (low) return noticeBox({ kind: "warning", key: "storageLow" });
  return kept ? "" : noticeBox({ kind: "info", key: "storageMayBeCleared" });
}
