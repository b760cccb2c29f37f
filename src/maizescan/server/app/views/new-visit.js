// Name the farm and field of a new visit.

import { routes } from "../routes.js";
import { localTime, newId } from "../stamps.js";
import { state, whileBusy } from "../state.js";
import { allVisits, askToKeepRecords, putVisit } from "../store.js";
import { t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";
import { positionSwitch } from "./position-switch.js";

/**
 * @param {string} like the id of an earlier visit whose names to start from, or nothing
 * @returns {Promise<Page>}
 */
export async function newVisitPage(like) {
  const visits = await allVisits();
  const earlier = visits.find(({ id }) => id === like);
  // Earlier names are offered because another spelling would be another field in a survey.
  /** @param {"farm" | "field"} part */
  const nameField = (part) => html`
    <label class="field">
      ${t(part)}
      <input
        name=${part}
        value=${earlier?.[part] ?? ""}
        list="${part}s"
        maxlength="80"
        autocomplete="off"
        ?required=${part === "field"}
        pattern=${part === "field" ? ".*\\S.*" : ".*"}
      >
    </label>
    <datalist id="${part}s">
      ${[...new Set(visits.map((visit) => visit[part]))].map((name) => html`<option value=${name}></option>`)}
    </datalist>`;
  const content = html`
    <form id="new-visit" class="card" @submit=${start}>
      ${nameField("farm")} ${nameField("field")} ${positionSwitch(false, () => {})}
    </form>
    <section class="card">
      <h2>${t("howToWalk")}</h2>
      <p>${t("walkAdvice")}</p>
    </section>`;
  const actions = html`<button class="button primary" form="new-visit">${icon("next")}<span>${t("start")}</span></button>`;
  return { title: t("newVisit"), back: { href: routes.visits, text: t("visitsTitle") }, content, actions };
}

/** @param {SubmitEvent & {target: HTMLFormElement}} event */
function start(event) {
  event.preventDefault();
  if (state.busy) return;
  const form = new FormData(event.target);
  const [farm, field] = ["farm", "field"].map((part) => String(form.get(part)).trim());
  const visit = { id: newId(), farm, field, started: localTime(), recordsPosition: form.has("position") };
  askToKeepRecords();
  whileBusy("saving", async () => {
    await putVisit(visit);
    // So that the back button leads to the visit, and not to a form that would start another.
    history.replaceState(null, "", routes.visit(visit.id));
    location.assign(routes.plant(visit.id, 1));
  });
}
