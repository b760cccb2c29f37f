// The buttons that take records out of the app and bring them in.

import { localTime } from "./stamps.js";
import { notify, whileBusy } from "./state.js";
import { askToKeepRecords } from "./store.js";
import { showText } from "./views/dialog.js";

/**
 * @param {Visit[]} visits
 * @param {string} about a word or two for the file's name
 */
export function exportVisits(visits, about = "") {
  return whileBusy("exporting", async () => {
    const { exportZip } = await import("./backup.js"); // The zip library is larger than the rest of the app.
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await exportZip(visits));
    link.download = `${`maizescan ${about} ${localTime().slice(0, 10)}`.replace(/[^\p{L}\p{M}\p{N}]+/gu, "-")}.zip`;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 600_000); // Safari reads it only once the user has agreed.
    notify({ kind: "good", key: "exported", values: { name: link.download } });
  });
}

/** @param {File} file */
export function importBackup(file) {
  return whileBusy("importing", async () => {
    const { importZip } = await import("./backup.js");
    askToKeepRecords();
    notify({ kind: "good", key: "imported", values: await importZip(file) });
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
