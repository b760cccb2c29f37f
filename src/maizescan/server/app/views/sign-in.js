// Shown until a server that was started with a token has been given it.

import { Problem } from "../problem.js";
import { checkWaiting } from "../queue.js";
import { loadModel, remember } from "../settings.js";
import { show, whileBusy } from "../state.js";
import { t } from "../text.js";
import { html } from "../vendor/lit-html.js";
import { element } from "./parts.js";

/** @returns {Page} */
export function signInPage() {
  const content = html`
    <form class="card" @submit=${signIn}>
      <p>${t("tokenNeeded")}</p>
      <label class="field">
        ${t("token")}
        <input name="token" type="password" autocomplete="current-password" autocapitalize="none" spellcheck="false" required>
      </label>
      <label class="switch"><input type="checkbox" @change=${showOrHide}>${t("showToken")}</label>
      <button class="button primary">${t("signIn")}</button>
    </form>`;
  return { title: t("signIn"), content };
}

/** @param {{target: HTMLInputElement}} event */
function showOrHide({ target }) {
  element("[name=token]").setAttribute("type", target.checked ? "text" : "password");
}

/** @param {SubmitEvent & {target: HTMLFormElement}} event */
function signIn(event) {
  event.preventDefault();
  const token = String(new FormData(event.target).get("token")).trim();
  whileBusy("connecting", async () => {
    if (!/^[!-~]+$/.test(token)) throw new Problem("wrongToken"); // No header could carry it.
    remember("token", token);
    if (!(await loadModel())) throw new Problem("wrongToken");
    checkWaiting();
    show({ focus: "h1" });
  });
}
