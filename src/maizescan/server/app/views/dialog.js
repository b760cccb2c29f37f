import { t } from "../text.js";
import { html, render } from "../vendor/lit-html.js";
import { element } from "./parts.js";

/**
 * @param {string} question
 * @param {string} consequence
 */
export async function confirmDeleting(question, consequence) {
  const answer = await ask(
    question,
    html`<p>${consequence}</p>`,
    html`<button class="button">${t("keep")}</button><button class="button danger" value="delete">${t("delete")}</button>`,
  );
  return answer === "delete";
}

/**
 * For a browser that cannot pass text on to another app.
 * @param {string} text
 */
export async function showText(text) {
  const answer = await ask(
    t("summary"),
    html`<textarea readonly rows="11" aria-labelledby="dialog-title" .value=${text}></textarea>`,
    html`
      <button class="button">${t("close")}</button>
      ${navigator.clipboard && html`<button class="button primary" value="copy">${t("copy")}</button>`}`,
  );
  if (answer === "copy") await navigator.clipboard.writeText(text);
}

/**
 * @param {string} title
 * @param {Html} content
 * @param {Html} buttons
 * @returns {Promise<string>} the value of the button that closed it
 */
function ask(title, content, buttons) {
  const dialog = /** @type {HTMLDialogElement} */ (element("#dialog"));
  const form = html`<form method="dialog" class="pair">${buttons}</form>`;
  render(html`<h2 id="dialog-title">${title}</h2>${content}${form}`, dialog);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue);
  });
}
