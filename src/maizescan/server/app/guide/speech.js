// Advice read aloud, by a voice on the phone itself. Any other would need a signal, and send the finding away.

import { show } from "../state.js";
import { t } from "../text.js";
import { html } from "../vendor/lit-html.js";

const SPEAKER = "M3 9h4l5-5v16l-5-5H3z M16 9a4 4 0 010 6 M19 6a8 8 0 010 12";
const SQUARE = "M6 6h12v12H6z";

/** @type {SpeechSynthesis | undefined} */
const speech = globalThis.speechSynthesis;
/** @type {{text: string, last: SpeechSynthesisUtterance} | null} */
let reading = null;

speech?.addEventListener("voiceschanged", () => show()); // They load after the page.
for (const event of ["hashchange", "pagehide"]) addEventListener(event, stop);

/**
 * Nothing if the phone has no voice for the language.
 * @param {string[]} passages
 * @param {string} language
 */
export function readAloudButton(passages, language) {
  const voice = voiceFor(language);
  if (!voice) return "";
  const isReading = reading?.text === passages.join();
  return html`
    <button type="button" class="button read-aloud" @click=${() => (isReading ? stop() : read(passages, voice))}>
      <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=${isReading ? SQUARE : SPEAKER} /></svg>
      <span>${t(isReading ? "stopReading" : "readAloud")}</span>
    </button>`;
}

/**
 * That of the user's own country, if there is one.
 * @param {string} language
 */
function voiceFor(language) {
  // Android writes "id_ID" or, by an older code, "in_ID".
  const tagOf = (/** @type {SpeechSynthesisVoice} */ { lang }) => lang.replace("_", "-").replace(/^in\b/, "id");
  const voices = (speech?.getVoices() ?? []).filter(
    (voice) => voice.localService && tagOf(voice).split("-")[0] === language.split("-")[0],
  );
  const wished = [language, ...navigator.languages].flatMap((tag) => voices.filter((voice) => tagOf(voice) === tag));
  return wished[0] ?? voices.find((voice) => voice.default) ?? voices.at(0);
}

/**
 * One by one, which puts a pause between the steps.
 * @param {string[]} passages
 * @param {SpeechSynthesisVoice} voice
 */
function read(passages, voice) {
  stop();
  const all = passages.map((text) => Object.assign(new SpeechSynthesisUtterance(text), { voice, lang: voice.lang }));
  const last = all[all.length - 1];
  last.onend = last.onerror = () => reading?.last === last && stop();
  reading = { text: passages.join(), last };
  for (const utterance of all) speech?.speak(utterance);
  show();
}

function stop() {
  if (!reading) return;
  reading = null;
  speech?.cancel();
  show();
}
