// Visits, photo records, pictures and deletions, in IndexedDB.

import { photosFromFormat1, visitFromFormat1 } from "./migrate.js";
import { STORAGE_NAME } from "./settings.js";
import { timeAfter } from "./stamps.js";
import { openDB } from "./vendor/idb.js";

const FORMAT_VERSION = 2;
const LOW_SPACE_BYTES = 50e6;

/** The visit under which the photos of the quick check are kept. It is never listed or exported. */
export const QUICK_CHECK = "check";

/**
 * A checked photo's pictures are buffers, since Safari refuses to store a Blob in a private window. A waiting photo has
 * the file as it came.
 * @type {import("idb").IDBPDatabase<{
 *   visits: {key: string, value: Visit},
 *   photos: {key: string, value: AnyPhoto, indexes: {visit: string, waiting: string}},
 *   pictures: {key: string, value: StoredPictures},
 *   deletions: {key: string, value: Deletion},
 * }>}
 */
let database;

/**
 * Photos for which there was no room. They are shown and exported like the others, until the page is closed.
 * @type {Map<string, {record: AnyPhoto, pictures: StoredPictures}>}
 */
export const unsaved = new Map();

export async function openStore() {
  database = await openDB(STORAGE_NAME, FORMAT_VERSION, {
    async upgrade(opened, oldVersion, _, transaction) {
      if (oldVersion < 1) {
        opened.createObjectStore("visits", { keyPath: "id" });
        opened.createObjectStore("photos", { keyPath: "id" }).createIndex("visit", "visit");
        opened.createObjectStore("pictures");
      }
      const [visits, photos] = [transaction.objectStore("visits"), transaction.objectStore("photos")];
      if (oldVersion < 2) {
        opened.createObjectStore("deletions", { keyPath: "id" });
        photos.createIndex("waiting", "waiting");
        for (const visit of await visits.getAll()) visits.put(visitFromFormat1(visit));
        for (const photo of photosFromFormat1((await photos.getAll()).filter(isChecked))) photos.put(photo);
      }
    },
    blocking: () => location.reload(), // A newer app, in another tab, needs to upgrade the database.
    terminated: openStore, // Phones may cut the connection while the camera is in front.
  });
}

/** Newest first. */
export async function allVisits() {
  return (await database.getAll("visits")).sort((a, b) => Date.parse(b.started) - Date.parse(a.started));
}

/** @param {string} id */
export function getVisit(id) {
  return database.get("visits", id);
}

/** @param {Visit} visit */
export function putVisit(visit) {
  return database.put("visits", visit);
}

/**
 * @param {AnyPhoto} photo
 * @returns {photo is PhotoRecord}
 */
export function isChecked(photo) {
  return !photo.waiting;
}

/**
 * @param {AnyPhoto[]} stored
 * @returns {AnyPhoto[]} with every unsaved photo, in the order in which they were added
 */
function withUnsaved(stored) {
  const records = [...stored, ...[...unsaved.values()].map(({ record }) => record)];
  return [...new Map(records.map((record) => [record.id, record])).values()].sort(
    (a, b) => Date.parse(a.added) - Date.parse(b.added),
  );
}

/**
 * Checked or not.
 * @param {string} visit
 */
export async function everyPhotoOf(visit) {
  return withUnsaved(await database.getAllFromIndex("photos", "visit", visit)).filter((photo) => photo.visit === visit);
}

/** @param {string} visit */
export async function photosOf(visit) {
  return (await everyPhotoOf(visit)).filter(isChecked);
}

export async function waitingPhotos() {
  return withUnsaved(await database.getAllFromIndex("photos", "waiting")).filter((photo) => !isChecked(photo));
}

/** @param {string} id */
export async function getPhoto(id) {
  return unsaved.get(id)?.record ?? database.get("photos", id);
}

/**
 * Undefined for a photo that was damaged in the export that it came from.
 * @param {string} id
 */
export async function picturesOf(id) {
  return unsaved.get(id)?.pictures ?? database.get("pictures", id);
}

/**
 * Never fails: what cannot be stored stays in `unsaved`.
 * @param {AnyPhoto} record
 * @param {StoredPictures} pictures
 */
export async function addPhoto(record, pictures) {
  try {
    const transaction = database.transaction(["photos", "pictures"], "readwrite", { durability: "strict" });
    await Promise.all([
      transaction.done,
      transaction.objectStore("pictures").put(pictures, record.id),
      transaction.objectStore("photos").put(record),
    ]);
    unsaved.delete(record.id);
  } catch {
    unsaved.set(record.id, { record, pictures });
  }
}

/** Try again to store the photos for which there was no room. */
export async function saveUnsaved() {
  for (const { record, pictures } of [...unsaved.values()]) await addPhoto(record, pictures);
}

/**
 * Give a waiting photo its finding, and the reduced copy in place of its file. Like `addPhoto`, it never fails.
 * @param {AnyPhoto} photo
 * @param {Examined} examined
 */
export async function finishPhoto(photo, { result, pictures }) {
  /** @type {(latest: AnyPhoto) => PhotoRecord} */
  const checked = ({ waiting: _, ...latest }) => ({ ...latest, result, updated: timeAfter(latest.updated) });
  try {
    const transaction = database.transaction(["photos", "pictures"], "readwrite");
    const write = async () => {
      // It may have got its position meanwhile, or have been deleted or checked in another tab.
      const latest = unsaved.get(photo.id)?.record ?? (await transaction.objectStore("photos").get(photo.id));
      if (!latest?.waiting) return;
      await Promise.all([
        transaction.objectStore("pictures").put(pictures, photo.id),
        transaction.objectStore("photos").put(checked(latest)),
      ]);
    };
    await Promise.all([transaction.done, write()]);
    unsaved.delete(photo.id);
  } catch {
    unsaved.set(photo.id, { record: checked(unsaved.get(photo.id)?.record ?? photo), pictures });
  }
}

/**
 * @param {{id: string}[]} photos
 * @param {Partial<PhotoDetails & Pick<WaitingPhoto, "waiting">>} changes
 */
export async function changePhotos(photos, changes) {
  /** @param {AnyPhoto} record */
  const changed = (record) => /** @type {AnyPhoto} */ ({ ...record, ...changes, updated: timeAfter(record.updated) });
  const transaction = database.transaction("photos", "readwrite");
  await Promise.all([
    transaction.done,
    ...photos.map(async ({ id }) => {
      const held = unsaved.get(id);
      if (held) held.record = changed(held.record);
      const stored = await transaction.store.get(id);
      if (stored) await transaction.store.put(changed(stored));
    }),
  ]);
}

/**
 * Delete photos here, and wherever a later export is read.
 * @param {AnyPhoto[]} photos
 * @param {string[]} visits to remove along with them
 */
export function deletePhotos(photos, visits = []) {
  const deletions = photos
    .filter((photo) => isChecked(photo) && photo.visit !== QUICK_CHECK) // No other can be in an export.
    .map(({ id, visit, updated }) => ({ id, visit, updated: timeAfter(updated) }));
  return applyChanges({ deletions, removedPhotos: photos.map(({ id }) => id), removedVisits: visits });
}

export function allDeletions() {
  return database.getAll("deletions");
}

/**
 * Pictures show nowhere until their record is stored.
 * @param {string} id
 * @param {Pictures} pictures
 */
export function putPictures(id, pictures) {
  return database.put("pictures", pictures, id);
}

/**
 * All of them, or none.
 * @param {{
 *   visits?: Visit[], photos?: PhotoRecord[], deletions?: Deletion[], removedPhotos?: string[], removedVisits?: string[]
 * }} changes
 */
export async function applyChanges({
  visits = [],
  photos = [],
  deletions = [],
  removedPhotos = [],
  removedVisits = [],
}) {
  const stores = /** @type {const} */ (["visits", "photos", "pictures", "deletions"]);
  const transaction = database.transaction(stores, "readwrite", { durability: "strict" });
  await Promise.all([
    transaction.done,
    ...removedVisits.map((id) => transaction.objectStore("visits").delete(id)),
    ...removedPhotos.map((id) => transaction.objectStore("photos").delete(id)),
    ...removedPhotos.map((id) => transaction.objectStore("pictures").delete(id)),
    ...visits.map((visit) => transaction.objectStore("visits").put(visit)),
    ...photos.map((photo) => transaction.objectStore("photos").put(photo)),
    ...deletions.map((deletion) => transaction.objectStore("deletions").put(deletion)),
  ]);
  for (const id of removedPhotos) unsaved.delete(id);
  for (const photo of photos) {
    const held = unsaved.get(photo.id);
    if (held) held.record = photo;
  }
  await saveUnsaved();
}

/** Not awaited, since some browsers put the question to the user. */
export function askToKeepRecords() {
  navigator.storage?.persist?.().catch(() => false);
}

export async function storageHealth() {
  const { quota = Infinity, usage = 0 } = (await navigator.storage?.estimate?.().catch(() => null)) ?? {};
  return { low: quota - usage < LOW_SPACE_BYTES, kept: await navigator.storage?.persisted?.().catch(() => false) };
}
