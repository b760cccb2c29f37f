import { t } from "../text.js";
import { html, nothing, render } from "../vendor/lit-html.js";
import { element } from "./parts.js";

/**
 * @param {string} question
 * @param {string} consequence
 */
export async function confirmDeleting(question, consequence) {
  const buttons = html`
    <div class="pair">
      <button class="button">${t("keep")}</button><button class="button danger" value="delete">${t("delete")}</button>
    </div>`;
  return (await ask(question, html`<p>${consequence}</p>${buttons}`)) === "delete";
}

/**
 * @template {string} Answer
 * @param {string} question
 * @param {string} explanation
 * @param {Record<Answer, string>} answers each one's text, the safest first
 * @param {Html | ""} picture
 * @returns {Promise<Answer | "">} empty if the dialog was dismissed
 */
export async function choose(question, explanation, answers, picture = "") {
  const buttons = Object.entries(answers).map(
    ([value, text], index) => html`<button class="button ${index ? "" : "primary"}" value=${value}>${text}</button>`,
  );
  return /** @type {Answer | ""} */ (await ask(question, html`${picture}<p>${explanation}</p>${buttons}`));
}

/**
 * For a browser that cannot pass text on to another app.
 * @param {string} text
 */
export async function showText(text) {
  const content = html`
    <textarea readonly rows="11" aria-labelledby="dialog-title" .value=${text}></textarea>
    <div class="pair">
      <button class="button">${t("close")}</button>
      ${navigator.clipboard && html`<button class="button primary" value="copy">${t("copy")}</button>`}
    </div>`;
  if ((await ask(t("summary"), content)) === "copy") await navigator.clipboard.writeText(text);
}

/** @type {Promise<unknown>} */
let lastQuestion = Promise.resolve();

/**
 * Questions take turns, since the queue may have one while another is open.
 * @param {string} title
 * @param {Html} content with the buttons
 * @returns {Promise<string>} the value of the button that closed it
 */
export function ask(title, content) {
  const answer = lastQuestion.then(() => {
    const dialog = /** @type {HTMLDialogElement} */ (element("#dialog"));
    render(nothing, dialog); // Or boxes that were ticked last time would stay so.
    render(html`<h2 id="dialog-title">${title}</h2><form method="dialog" class="stack">${content}</form>`, dialog);
    dialog.returnValue = "";
    dialog.showModal();
    return new Promise((resolve) => {
      dialog.onclose = () => resolve(dialog.returnValue);
    });
  });
  lastQuestion = answer;
  return answer;
}
