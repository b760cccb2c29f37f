// The guide: every condition, one of them, or two side by side.

import { routes } from "../routes.js";
import { model, site } from "../settings.js";
import { language, nameOf, noteOn, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { guideCard } from "./advice.js";
import { sideBySide } from "./compare.js";
import { drawing } from "./drawing.js";

/** @returns {Page} */
export function guidePage(label = "", other = "") {
  const note = noteOn(label);
  if (!note) return { title: t("guideTitle"), tab: "guide", content: contents() };
  if (!noteOn(other)) {
    return {
      title: note.name,
      tab: "guide",
      back: { href: routes.guide(), text: t("guide") },
      content: guideCard(note),
    };
  }
  return {
    title: t("whichOfTwo"),
    tab: "guide",
    back: { href: routes.guide(label), text: note.name },
    content: html`<section class="card">${sideBySide([label, other])}</section><p class="small">${note.caveat}</p>`,
  };
}

/** In the order of the notes, which puts look-alikes together. */
function contents() {
  const labels = Object.keys(site.languages[language].notes).filter((label) => model.labels.includes(label));
  if (!labels.length) return html`<p>${t("noNote")}</p>`;
  const links = labels.map(
    (label) => html`<li><a href=${routes.guide(label)}>${drawing(label)}${nameOf(label)}</a></li>`,
  );
  return html`<ul class="guide">${links}</ul>`;
}
