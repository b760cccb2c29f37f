// Visits, photo records and pictures, in IndexedDB.

import { STORAGE_NAME } from "./settings.js";
import { timeAfter } from "./stamps.js";
import { openDB } from "./vendor/idb.js";

const FORMAT_VERSION = 1;
const LOW_SPACE_BYTES = 50e6;

/** The visit under which the photos of the quick check are kept. It is never listed or exported. */
export const QUICK_CHECK = "check";

/**
 * Pictures are buffers, since Safari refuses to store a Blob in a private window.
 * @type {import("idb").IDBPDatabase<{
 *   visits: {key: string, value: Visit},
 *   photos: {key: string, value: PhotoRecord, indexes: {visit: string}},
 *   pictures: {key: string, value: Pictures},
 * }>}
 */
let database;

/**
 * Photos for which there was no room. They are shown and exported like the others, until the page is closed.
 * @type {Map<string, {record: PhotoRecord, pictures: Pictures}>}
 */
export const unsaved = new Map();

export async function openStore() {
  database = await openDB(STORAGE_NAME, FORMAT_VERSION, {
    upgrade(empty) {
      empty.createObjectStore("visits", { keyPath: "id" });
      empty.createObjectStore("photos", { keyPath: "id" }).createIndex("visit", "visit");
      empty.createObjectStore("pictures");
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
 * Oldest first.
 * @param {string} visit
 * @param {number} [plant]
 */
export async function photosOf(visit, plant) {
  const waiting = [...unsaved.values()].map(({ record }) => record);
  const stored = await database.getAllFromIndex("photos", "visit", visit);
  return [...new Map([...waiting, ...stored].map((record) => [record.id, record])).values()]
    .filter((record) => record.visit === visit && record.plant === (plant ?? record.plant))
    .sort((a, b) => Date.parse(a.date) - Date.parse(b.date));
}

/** @param {string} id */
export async function getPhoto(id) {
  return unsaved.get(id)?.record ?? database.get("photos", id);
}

/** @param {string} id */
export async function picturesOf(id) {
  return unsaved.get(id)?.pictures ?? database.get("pictures", id);
}

/**
 * @param {PhotoRecord} record
 * @param {Pictures} pictures
 */
export async function putPhoto(record, pictures) {
  const transaction = database.transaction(["photos", "pictures"], "readwrite", { durability: "strict" });
  await Promise.all([
    transaction.done,
    transaction.objectStore("pictures").put(pictures, record.id),
    transaction.objectStore("photos").put(record),
  ]);
  unsaved.delete(record.id);
}

/**
 * Never fails: what cannot be stored stays in `unsaved`.
 * @param {PhotoRecord} record
 * @param {Pictures} pictures
 */
export async function addPhoto(record, pictures) {
  await putPhoto(record, pictures).catch(() => unsaved.set(record.id, { record, pictures }));
}

/** Try again to store the photos for which there was no room. */
export async function saveUnsaved() {
  for (const { record, pictures } of [...unsaved.values()]) await addPhoto(record, pictures);
}

/**
 * @param {string[]} ids
 * @param {Partial<PhotoRecord>} changes
 */
export async function changePhotos(ids, changes) {
  /** @param {PhotoRecord} record */
  const changed = (record) => ({ ...record, ...changes, updated: timeAfter(record.updated) });
  const transaction = database.transaction("photos", "readwrite");
  await Promise.all([
    transaction.done,
    ...ids.map(async (id) => {
      const waiting = unsaved.get(id);
      if (waiting) waiting.record = changed(waiting.record);
      const stored = await transaction.store.get(id);
      if (stored) await transaction.store.put(changed(stored));
    }),
  ]);
}

/**
 * @param {PhotoRecord[]} records
 * @param {string} [visit] to delete along with them
 */
export async function deletePhotos(records, visit) {
  const transaction = database.transaction(["visits", "photos", "pictures"], "readwrite");
  await Promise.all([
    transaction.done,
    visit && transaction.objectStore("visits").delete(visit),
    ...records.map(({ id }) => transaction.objectStore("photos").delete(id)),
    ...records.map(({ id }) => transaction.objectStore("pictures").delete(id)),
  ]);
  for (const { id } of records) unsaved.delete(id);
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
