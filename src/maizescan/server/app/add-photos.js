// From chosen files to stored records.

import { examine } from "./examine.js";
import { currentPosition } from "./position.js";
import { Problem } from "./problem.js";
import { localTime, newId, timeAfter } from "./stamps.js";
import { notify, report, show, state, whileBusy } from "./state.js";
import { addPhoto, changePhotos, getVisit, photosOf, saveUnsaved } from "./store.js";
import { plantOf } from "./tally.js";

const MAX_PHOTOS_A_PLANT = 32;

/**
 * No second try would mend these.
 * @type {TextKey[]}
 */
const FAULTS_OF_THE_FILE = ["unreadable", "tooManyBytes", "tooManyPixels"];

/**
 * @param {File[]} files
 * @param {string} visit
 * @param {number} plant
 */
export function addPhotos(files, visit, plant) {
  return whileBusy("checking", async () => {
    if ((await photosOf(visit, plant)).length + files.length > MAX_PHOTOS_A_PLANT) {
      throw new Problem("tooManyPhotos", { limit: MAX_PHOTOS_A_PLANT });
    }
    // Asked for now and added when it comes, so that the finding does not wait for satellites.
    const position = (await getVisit(visit))?.recordsPosition ? currentPosition().catch(Problem.from) : null;

    /** @type {string[]} */
    const added = [];
    for (const [index, file] of files.entries()) {
      if (files.length > 1) show({ busy: { key: "checkingSome", values: { number: index + 1, total: files.length } } });
      try {
        const [id, date] = [newId(), localTime()];
        const { result, pictures } = await examine(file);
        const earlier = await photosOf(visit, plant); // Only now: the scout may have corrected the plant meanwhile.
        const correction = earlier.length ? plantOf(earlier).correction : null;
        const updated = timeAfter(date);
        await addPhoto(
          { id, visit, plant, fileName: file.name, date, updated, position: null, correction, result },
          pictures,
        );
        added.push(id);
      } catch (error) {
        if (FAULTS_OF_THE_FILE.includes(Problem.from(error).key)) {
          report(error, { subject: file.name });
          continue;
        }
        // The camera keeps no copy of its photo, so hold on to it.
        report(error, { action: { key: "tryAgain", run: () => addPhotos(files.slice(index), visit, plant) } });
        break;
      }
    }
    if (!added.length) return;
    await saveUnsaved();
    show({ shownPhoto: added.length === 1 ? added[0] : null, focus: state.notices.length ? ".notices" : "#finding" });
    position?.then((fix) => addPosition(added, fix));
  });
}

/**
 * @param {string[]} ids
 * @param {Position | Problem} position
 */
async function addPosition(ids, position) {
  if (position instanceof Problem) {
    notify({ kind: "info", key: position.key }, { interrupt: false }); // It may come long after the photo.
  } else {
    await changePhotos(ids, { position });
    show();
  }
}
