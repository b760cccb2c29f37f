// The scout says what a plant really has.

import { isSick } from "../../plant.js";
import { correctionOf, UNSURE } from "../../scouting/correction.js";
import { model } from "../../settings.js";
import { show } from "../../state.js";
import { changePhotos } from "../../store.js";
import { labelsOf, nameOf, t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";
import { ask } from "../dialog.js";
import { button } from "../parts.js";

/** @param {Plant} plant */
export async function askForCorrection(plant) {
  // The app's own finding is not ticked, or a tap on the right condition would add to the wrong one.
  let chosen = plant.said ? asLabels(plant.said) : [];
  const conditions = [...new Set([...model.labels, ...chosen])].filter((label) => isCondition(label));
  /** @type {[string | null, string][]} */
  const options = [
    [model.healthy_label, nameOf(model.healthy_label ?? "")],
    ...conditions.map((label) => /** @type {[string, string]} */ ([label, nameOf(label)])),
    [UNSURE, t("unsure")],
    [model.not_maize_label, t("notMaize")],
  ];
  /** @param {{target: HTMLInputElement, currentTarget: HTMLElement}} event */
  const tick = ({ target: { value, checked }, currentTarget }) => {
    const others = chosen.filter((label) => label !== value);
    // Only conditions go together.
    chosen = checked ? [...others.filter((label) => isCondition(label) && isCondition(value)), value] : others;
    for (const box of currentTarget.querySelectorAll("input")) box.checked = chosen.includes(box.value);
  };
  const boxes = options.map(([label, name]) =>
    label
      ? html`<label class="switch"><input type="checkbox" value=${label} .checked=${chosen.includes(label)}>${name}</label>`
      : "",
  );
  const answer = await ask(
    t("correctQuestion"),
    html`
      <div class="choices" @change=${tick}>${boxes}</div>
      <div class="pair">
        <button class="button">${t("cancel")}</button><button class="button primary" value="save">${t("save")}</button>
      </div>
      ${plant.said && html`<button class="button" value="undo">${t("noCorrection")}</button>`}`,
  );
  if (answer) await correct(plant, answer === "save" ? chosen : []);
}

/**
 * In place of the way to the next plant, until the scout has answered.
 * @param {Plant} plant
 */
export function disputeButtons(plant) {
  return html`
    ${button("edit", t("keepCorrection"), () => correct(plant, asLabels(plant.said ?? plant.found)))}
    ${button("leaf", t("dropCorrection"), () => correct(plant, []))}`;
}

/**
 * @param {Plant} plant
 * @param {string[]} labels none to go back to the app's finding
 */
async function correct({ photos }, labels) {
  await changePhotos(photos, { correction: correctionOf(labels) });
  show({ focus: "#finding" });
}

/** @param {PlantFinding} finding */
function asLabels(finding) {
  if (finding.status === "diagnosed") return labelsOf(finding);
  return [(finding.status === "not_maize" && model.not_maize_label) || UNSURE];
}

/** @param {string} label */
function isCondition(label) {
  return label !== UNSURE && isSick(label, model);
}
