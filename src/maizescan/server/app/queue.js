// Checks the stored photos that have no finding yet, oldest first. One that cannot be checked now stays stored.

import { examine } from "./examine.js";
import { Problem } from "./problem.js";
import { askWhereItBelongs } from "./scouting/filing.js";
import { report, show, state } from "./state.js";
import { deletePhotos, finishPhoto, picturesOf, saveUnsaved, waitingPhotos } from "./store.js";

/**
 * No second try would mend these.
 * @type {TextKey[]}
 */
const FAULTS_OF_THE_FILE = ["unreadable", "tooManyBytes", "tooManyPixels"];

/** @type {Promise<void> | null} */
let running = null;
let stopping = new AbortController();
/** @type {{id: string, outcome: Promise<Examined | Problem>} | null} */
let headStart = null;

/**
 * Begin on a photo while it is still being stored.
 * @param {string} id
 * @param {Blob} file
 */
export function giveHeadStart(id, file) {
  if (!running) headStart ??= { id, outcome: outcomeOf(file) };
}

/** Photos that are stored meanwhile join the same run. */
export function checkWaiting() {
  running ??= checkAll()
    .catch(report)
    .finally(() => {
      stopChecking(); // A head start may be left over.
      [running, headStart, stopping] = [null, null, new AbortController()];
      show({ checking: null });
    });
  return running;
}

export function stopChecking() {
  stopping.abort();
}

export function tryAgain() {
  show({ checking: state.checking ?? { key: "checking" }, notices: [] });
  return checkWaiting();
}

async function checkAll() {
  const [asked, tried] = [new Set(), new Set()];
  let checked = 0;
  while (!stopping.signal.aborted) {
    const waiting = await waitingPhotos();
    const doubtful = waiting.find(({ id, waiting }) => waiting === "answer" && !asked.has(id));
    if (doubtful) {
      show({ checking: null });
      for (const { id } of await askWhereItBelongs(doubtful)) asked.add(id);
      continue;
    }
    const left = waiting.filter(({ id, waiting }) => waiting === "check" && !tried.has(id));
    if (!left.length) return;
    const [photo] = left;
    const values = { number: tried.size + 1, total: tried.size + left.length };
    if (values.total > 1) show({ checking: { key: "checkingSome", values } });
    else if (!state.checking) show({ checking: { key: "checking" } });
    tried.add(photo.id);

    const outcome = await (headStart?.id === photo.id ? headStart.outcome : outcomeOf(await fileOf(photo)));
    if (!(outcome instanceof Problem)) {
      await finishPhoto(photo, outcome);
      await saveUnsaved();
      checked += 1;
      show({ shownPhoto: checked === 1 ? photo.id : null, focus: state.notices.length ? ".notices" : "#finding" });
    } else if (stopping.signal.aborted) {
      return;
    } else if (FAULTS_OF_THE_FILE.includes(outcome.key)) {
      await deletePhotos([photo]);
      report(outcome, { subject: photo.fileName });
    } else {
      const signIn = { key: /** @type {const} */ ("signIn"), run: () => location.reload() };
      report(outcome, outcome.key === "tokenChanged" ? { action: signIn } : {});
      if (outcome.key !== "failed") return; // The next photo would fare no better.
    }
  }
}

/** @param {AnyPhoto} photo */
async function fileOf({ id }) {
  const file = (await picturesOf(id))?.photo ?? new Blob(); // Another tab may have checked or deleted it.
  return file instanceof Blob ? file : new Blob([file]);
}

/** @param {Blob} file */
function outcomeOf(file) {
  return examine(file, { signal: stopping.signal }).catch(Problem.from);
}
