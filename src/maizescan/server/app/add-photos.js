// From chosen files to stored records, which then wait in the queue for their findings.

import { Problem } from "./problem.js";
import { checkWaiting, giveHeadStart } from "./queue.js";
import { belongsWhereItIs, photosAt } from "./scouting/filing.js";
import { locateSoon } from "./scouting/position.js";
import { whenAndWhere } from "./scouting/taken.js";
import { localTime, newId, timeAfter } from "./stamps.js";
import { report, show, state } from "./state.js";
import { addPhoto, everyPhotoOf, getVisit } from "./store.js";

const MAX_PHOTOS_A_PLANT = 32;

/**
 * @param {File[]} files
 * @param {PlantAddress} address
 * @param {"camera" | "gallery"} source
 */
export async function addPhotos(files, address, source) {
  const ids = files.map(newId);
  giveHeadStart(ids[0], files[0]);
  show({ checking: state.checking ?? { key: "checking" }, notices: [] });
  await store(files, ids, address, source).catch(report);
  await checkWaiting();
}

/**
 * @param {File[]} files
 * @param {string[]} ids
 * @param {PlantAddress} address
 * @param {"camera" | "gallery"} source
 */
async function store(files, ids, address, source) {
  const [visit, inVisit] = await Promise.all([getVisit(address.visit), everyPhotoOf(address.visit)]);
  const earlier = photosAt(address, inVisit);
  if (earlier.length + files.length > MAX_PHOTOS_A_PLANT) {
    throw new Problem("tooManyPhotos", { limit: MAX_PHOTOS_A_PLANT });
  }
  const plant = {
    visit: address.visit,
    plant: address.plant,
    plantId: earlier[0]?.plantId ?? (address.plantId || ids[0]),
  };
  for (const [index, file] of files.entries()) {
    const { date, position } = source === "gallery" ? await whenAndWhere(file) : { date: localTime(), position: null };
    const added = timeAfter(inVisit.at(-1)?.added ?? new Date(0).toISOString()); // Also keeps a batch in order.
    /** @type {WaitingPhoto} */
    const photo = {
      ...{ id: ids[index], ...plant, fileName: file.name, date, added, updated: added },
      ...{ position: visit?.recordsPosition ? position : null, correction: null, waiting: "check" },
    };
    if (!(await belongsWhereItIs(photo, inVisit))) photo.waiting = "answer";
    await addPhoto(photo, { photo: file, overlay: null });
    inVisit.push(photo);
  }
  if (source === "camera" && visit?.recordsPosition) locateSoon(ids);
}
