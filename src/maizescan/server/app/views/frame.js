// What surrounds every page: its heading, notices, and the buttons within reach of a thumb.

import { register } from "../offline.js";
import { routes } from "../routes.js";
import { remember, site } from "../settings.js";
import { show, state } from "../state.js";
import { unsaved } from "../store.js";
import { language, loadLanguage, t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { icon } from "./icons.js";
import { noticeBox } from "./parts.js";

const TABS = /** @type {const} */ ([
  ["check", "leaf"],
  ["visits", "field"],
  ["about", "info"],
]);

/** @param {Page} page */
export function frame({ title, tab, back, content, actions }) {
  const brand = html`<span class="brand"><img src="icon-192.png" alt="">maizescan</span>`;
  return html`
    <header>
      ${back ? html`<a class="back" href=${back.href}>${icon("back")}<span>${back.text}</span></a>` : brand}
      ${languageMenu()}
    </header>
    <main>
      <h1 tabindex="-1">${title}</h1>
      <div class="notices" tabindex="-1" role="status">${[...state.notices, ...standingNotices()].map(noticeBox)}</div>
      ${content}
      ${language === "en" ? "" : html`<p class="small">${t("uncheckedTranslation")}</p>`}
    </main>
    <footer>
      ${state.busy && html`<p class="busy" aria-hidden="true">${t(state.busy.key, state.busy.values)}</p>`}
      ${actions && html`<div class="actions">${actions}</div>`}
      ${tab && tabs(tab)}
    </footer>`;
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
      html`<a href=${routes[tab]} aria-current=${tab === current ? "page" : "false"}>${icon(symbol)}${t(tab)}</a>`,
  );
  return html`<nav>${links}</nav>`;
}

function languageMenu() {
  /** @param {{target: HTMLSelectElement}} event */
  const choose = async ({ target }) => {
    remember("language", target.value);
    await loadLanguage();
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
