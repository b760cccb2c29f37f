// Name the farm and field of a new visit, or mend those of an old one.

import { routes } from "../../routes.js";
import { groupBy, isSameField, nameKey, newVisit } from "../../scouting/fields.js";
import { timeAfter } from "../../stamps.js";
import { state, whileBusy } from "../../state.js";
import { allVisits, applyChanges, askToKeepRecords, putVisit } from "../../store.js";
import { placeOf, t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";
import { positionSwitch } from "./position-switch.js";

/** @typedef {Pick<Visit, "farm" | "field">} Names */

/**
 * @param {string} like the id of an earlier visit whose names to start from, or nothing
 * @returns {Promise<Page>}
 */
export async function newVisitPage(like) {
  const visits = await allVisits();
  const earlier = visits.find(({ id }) => id === like);
  const start = submitted(async (names, form) => {
    const visit = newVisit({ ...names, recordsPosition: form.has("position") });
    askToKeepRecords();
    await putVisit(visit);
    // So that the back button leads to the visit, and not to a form that would start another.
    history.replaceState(null, "", routes.visit(visit.id));
    location.assign(routes.plant(visit.id, 1));
  });
  const content = html`
    <form id="names" class="card" @submit=${start}>
      ${nameFields(visits, earlier)} ${positionSwitch((earlier ?? visits[0])?.recordsPosition ?? false, () => {})}
    </form>
    <section class="card">
      <h2>${t("howToWalk")}</h2>
      <p>${t("walkAdvice")}</p>
    </section>`;
  const actions = html`<button class="button primary" form="names">${icon("next")}<span>${t("start")}</span></button>`;
  return { title: t("newVisit"), back: { href: routes.visits, text: t("visitsTitle") }, content, actions };
}

/**
 * @param {string} id
 * @returns {Promise<Page | undefined>}
 */
export async function renamePage(id) {
  const visits = await allVisits();
  const visit = visits.find((candidate) => candidate.id === id);
  if (!visit) return undefined;
  const toField = visits.filter((other) => isSameField(other, visit));
  const save = submitted(async (names, form) => {
    const chosen = form.has("all") ? toField : [visit];
    await applyChanges({
      visits: chosen.map((each) => ({ ...each, ...names, renamed: timeAfter(each.renamed ?? each.started) })),
    });
    location.replace(routes.visit(id));
  });
  const forAll = html`
    <label class="switch"><input type="checkbox" name="all">${t("renameAll", { count: toField.length - 1 })}</label>`;
  const content = html`
    <form id="names" class="card" @submit=${save}>${nameFields(visits, visit)} ${toField.length > 1 ? forAll : ""}</form>`;
  const actions = html`<button class="button primary" form="names">${icon("good")}<span>${t("save")}</span></button>`;
  return { title: t("rename"), back: { href: routes.visit(id), text: placeOf(visit) }, content, actions };
}

/**
 * Earlier names are offered, because a slip of the finger would make another field.
 * @param {Visit[]} visits
 * @param {Names} [names] to start from
 */
function nameFields(visits, names) {
  return /** @type {const} */ (["farm", "field"]).map((part) => {
    const known = groupBy(visits, (visit) => nameKey(visit[part])).map(([visit]) => visit[part]);
    return html`
      <label class="field">
        ${t(part)}
        <input
          name=${part}
          value=${names?.[part] ?? ""}
          list="${part}s"
          maxlength="80"
          autocomplete="off"
          ?required=${part === "field"}
          pattern=${part === "field" ? ".*\\S.*" : ".*"}
        >
      </label>
      <datalist id="${part}s">${known.map((name) => html`<option value=${name}></option>`)}</datalist>`;
  });
}

/**
 * @param {(names: Names, form: FormData) => Promise<void>} save
 * @returns {(event: SubmitEvent & {target: HTMLFormElement}) => void}
 */
function submitted(save) {
  return (event) => {
    event.preventDefault();
    const form = new FormData(event.target);
    const [farm, field] = ["farm", "field"].map((part) => String(form.get(part)).trim());
    if (!state.busy) whileBusy("saving", () => save({ farm, field }, form));
  };
}
