import { routes } from "../../routes.js";
import { inWords, nameOf, t } from "../../text.js";
import { html } from "../../vendor/lit-html.js";
import { icon } from "../icons.js";
import { badge } from "../parts.js";
import { thumbnail } from "../pictures.js";
import { clearestOf } from "../plant/leaf.js";

/**
 * The last plant first.
 * @param {Plant[]} plants
 */
export async function plantList(plants) {
  return html`<ul id="plants" class="card rows">${(await Promise.all(plants.map(row))).reverse()}</ul>`;
}

/** @param {Plant} plant */
async function row(plant) {
  const { id, number, name, photos, said, counted, isDisputed } = plant;
  const facts = [
    t("plant", { number: name }),
    t("photoCount", { count: photos.length }),
    said && t(isDisputed ? "disputedMark" : "correctedMark"),
  ];
  const names = counted.suspected.map(nameOf).join(", ");
  return html`
    <li>
      <a href=${routes.plant(photos[0].visit, number, id)}>
        <span class="marked">${await thumbnail(clearestOf(plant))}${badge(counted)}</span>
        <span>
          <b>${inWords(counted)}</b>
          ${names && html`<small>${t(counted.conditions.length ? "alsoSigns" : "signs", { names })}</small>`}
          <small>${facts.filter(Boolean).join(" · ")}</small>
        </span>
        ${icon("next")}
      </a>
    </li>`;
}
