// The buttons that take records out of the app and bring them in.

import { pendingPositions } from "../scouting/position.js";
import { localTime } from "../stamps.js";
import { notify, show, whileBusy } from "../state.js";
import { askToKeepRecords, everyPhotoOf, photosOf } from "../store.js";
import { showText } from "../views/dialog.js";
// Not on demand: with the server down, that would fail just when the records most need saving.
import { exportZip, importZip } from "./backup.js";
import { noteExported } from "./exported.js";

const MOST_NAMES_SHOWN = 3;

/** @param {Visit[]} visits */
export function exportVisits(visits) {
  return whileBusy("exporting", async () => {
    if (pendingPositions.size) {
      await new Promise((resolve) => {
        show({ busy: { key: "awaitingPosition", skip: () => resolve(null) } });
        Promise.all(pendingPositions).then(resolve);
      });
      show({ busy: { key: "exporting" } });
    }
    const lacks = await whatIsLacking(visits);
    const held = await Promise.all(visits.map(({ id }) => photosOf(id)));
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await exportZip(visits));
    link.download = fileName(visits);
    link.click();
    for (const [index, { id }] of visits.entries()) noteExported(id, held[index]);
    setTimeout(() => URL.revokeObjectURL(link.href), 600_000); // Safari reads it only once the user has agreed.
    notify({ kind: "good", key: "exported", values: { name: link.download } });
    for (const [key, count] of lacks) if (count) notify({ kind: "warning", key, values: { count } });
  });
}

/**
 * @param {Visit[]} visits
 * @returns {Promise<[TextKey, number][]>}
 */
async function whatIsLacking(visits) {
  const photos = (await Promise.all(visits.map(({ id }) => everyPhotoOf(id)))).flat();
  const located = new Set(visits.filter(({ recordsPosition }) => recordsPosition).map(({ id }) => id));
  const unlocated = photos.filter(({ visit, waiting, position }) => located.has(visit) && !waiting && !position);
  return [
    ["exportLacksWaiting", photos.filter(({ waiting }) => waiting).length],
    ["exportLacksPositions", unlocated.length],
  ];
}

/**
 * The start of a visit's id keeps apart two scouts' files for one field and day.
 * @param {Visit[]} visits
 */
function fileName(visits) {
  const [only] = visits.length === 1 ? visits : [];
  const parts = only
    ? [only.farm, only.field, only.started.slice(0, 10), only.id.slice(0, 4)]
    : [localTime().slice(0, 19).replace("T", " ").replaceAll(":", "")];
  return `${["maizescan", ...parts].join(" ").replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.zip`;
}

/** @param {File} file */
export function importBackup(file) {
  return whileBusy("importing", async () => {
    askToKeepRecords();
    const { added, known, deleted, damaged } = await importZip(file);
    notify({ kind: "good", key: "imported", values: { added, known } });
    if (deleted) notify({ kind: "info", key: "importedDeletions", values: { count: deleted } });
    if (damaged.length) {
      const subject = damaged.slice(0, MOST_NAMES_SHOWN).join(", ");
      notify({ kind: "warning", key: "importedDamaged", values: { count: damaged.length }, subject });
    }
  });
}

/** @param {string} text */
export async function shareText(text) {
  try {
    await navigator.share({ text });
  } catch (error) {
    const userChangedTheirMind = error instanceof DOMException && error.name === "AbortError";
    if (!userChangedTheirMind) await showText(text);
  }
}
