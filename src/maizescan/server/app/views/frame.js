// What surrounds every page: its heading, notices, and the buttons within reach of a thumb.

import { register } from "../offline.js";
import { stopChecking } from "../queue.js";
import { routes } from "../routes.js";
import { site } from "../settings.js";
import { report, show, state } from "../state.js";
import { unsaved } from "../store.js";
import { changeLanguage, language, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";
import { noticeBox } from "./parts.js";

const TABS = /** @type {const} */ ([
  ["check", "leaf"],
  ["visits", "field"],
  ["guide", "book"],
  ["about", "info"],
]);

/**
 * @param {Page} page
 * @param {Html | ""} queue
 */
export function frame({ title, besideTitle, hidesTitle, tab, back, content, actions }, queue) {
  const brand = html`<span class="brand"><img src="icon-192.png" alt="">maizescan</span>`;
  return html`
    <header>
      ${back ? html`<a class="back" href=${back.href}>${icon("back")}<span>${back.text}</span></a>` : brand}
      ${languageMenu()}
    </header>
    <main>
      <div class=${hidesTitle ? "unseen" : "spread"}><h1 tabindex="-1">${title}</h1>${besideTitle}</div>
      <div class="notices" tabindex="-1" role="status">${[...state.notices, ...standingNotices()].map(noticeBox)}</div>
      ${queue}
      ${content}
      ${language === "en" ? "" : html`<p class="small">${t("uncheckedTranslation")}</p>`}
    </main>
    <footer>
      ${progressBar()}
      ${actions && html`<div class="actions">${actions}</div>`}
      ${tab && tabs(tab)}
    </footer>`;
}

function progressBar() {
  const progress = state.busy ?? state.checking;
  if (!progress) return "";
  const [wayOut, run] = state.busy ? [t("skip"), progress.skip] : [t("cancel"), stopChecking];
  return html`
    <div class="busy">
      <p aria-hidden="true">${t(progress.key, progress.values)}</p>
      ${run && html`<button type="button" class="link" @click=${run}>${wayOut}</button>`}
    </div>`;
}

/** @returns {Notice[]} */
function standingNotices() {
  if (unsaved.size) return [{ kind: "warning", key: "unsaved", values: { count: unsaved.size } }];
  if (state.offline === "downloading") return [{ kind: "info", key: "downloading" }];
  if (state.offline === "failed") {
    return [{ kind: "warning", key: "downloadFailed", action: { key: "tryAgain", run: register } }];
  }
  return state.update ? [{ kind: "info", key: "updateReady", action: { key: "update", run: state.update } }] : [];
}

/** @param {Page["tab"]} current */
function tabs(current) {
  const links = TABS.map(
    ([tab, symbol]) =>
      html`<a href=${tab === "guide" ? routes.guide() : routes[tab]} aria-current=${tab === current ? "page" : "false"}>${icon(symbol)}${t(tab)}</a>`,
  );
  return html`<nav>${links}</nav>`;
}

function languageMenu() {
  /** @param {{target: HTMLSelectElement}} event */
  const choose = async ({ target }) => {
    const chosen = target.value;
    target.value = language; // The menu follows the page, also if the texts do not come.
    await changeLanguage(chosen).catch(report);
    target.value = language;
    show();
  };
  const options = Object.entries(site.languages).map(
    ([code, { name }]) => html`<option value=${code} lang=${code} .selected=${code === language}>${name}</option>`,
  );
  return html`
    <span class="language">
      <select id="language" aria-label=${t("language")} @change=${choose}>${options}</select>${icon("down")}
    </span>`;
}
