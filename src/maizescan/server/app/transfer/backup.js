// The zip that `maizescan survey` reads, which is also the app's backup.

import { Problem } from "../problem.js";
import { groupBy } from "../scouting/fields.js";
import {
  allDeletions,
  allVisits,
  applyChanges,
  everyPhotoOf,
  getPhoto,
  getVisit,
  photosOf,
  picturesOf,
  putPictures,
} from "../store.js";
import { BlobReader, BlobWriter, configure, TextReader, ZipReader, ZipWriter } from "../vendor/zip.js";
import { readSheet, writeSheet } from "./sheet.js";

const SHEET = "sheet.csv";
const MAX_ENTRY_BYTES = 100e6;

/** @typedef {import("./sheet.js").Row} Row */
/** @typedef {(path: string) => Promise<ArrayBuffer | null>} Reader null for what is missing, damaged or too large */

configure({ useWebWorkers: false });

/**
 * @param {Visit[]} visits
 * @returns {Promise<Blob>}
 */
export async function exportZip(visits) {
  // A Blob can wait on disk, so memory holds one photo at a time. Photos are compressed already.
  const zip = new ZipWriter(new BlobWriter("application/zip"), { level: 0 });
  /** @type {(path: string, content: BlobPart | null | undefined) => Promise<string | null>} */
  const add = async (path, content) =>
    content ? zip.add(path, new BlobReader(new Blob([content]))).then(() => path) : null;
  /** @type {Row[]} */
  const rows = [];
  for (const visit of visits) {
    for (const record of await photosOf(visit.id)) {
      const pictures = await picturesOf(record.id);
      const photo = await add(`photos/${record.id}.jpg`, pictures?.photo);
      rows.push({ visit, record, photo, overlay: await add(`overlays/${record.id}.png`, pictures?.overlay) });
    }
  }
  // A deleted visit has no export of its own any more, so its deletions go with every other.
  const others = (await allVisits()).filter(({ id }) => !visits.some((visit) => visit.id === id));
  const deletions = (await allDeletions()).filter(({ visit }) => !others.some(({ id }) => id === visit));
  await zip.add(SHEET, new TextReader(writeSheet({ rows, deletions })));
  return zip.close();
}

/**
 * Take over what is new, newer than ours, or deleted. All the records are stored or none, and one whose photo is
 * damaged is stored without it, so that the counts are right.
 * @param {Blob} file
 * @returns {Promise<{added: number, known: number, deleted: number, damaged: string[]}>}
 */
export async function importZip(file) {
  const { rows: listed, deletions, read } = await openZip(file);
  const deleted = new Set([...(await allDeletions()), ...deletions].map(({ id }) => id));
  const rows = listed.filter(({ record }) => !deleted.has(record.id));
  const removed = (await Promise.all(deletions.map(({ id }) => getPhoto(id)))).flatMap((photo) => photo ?? []);

  /** @type {PhotoRecord[]} */
  const photos = [];
  const [damaged, written] = [/** @type {string[]} */ ([]), /** @type {string[]} */ ([])];
  try {
    for (const plant of groupBy(listed, ({ record }) => record.plantId)) {
      const known = await Promise.all(plant.map(({ record }) => getPhoto(record.id)));
      // Format 1 had no plant ids, so a plant that we hold may come under another.
      const plantId = known.find(Boolean)?.plantId ?? plant[0].record.plantId;
      for (const [index, row] of plant.entries()) {
        const [{ record }, ours] = [row, known[index]];
        if (deleted.has(record.id)) continue;
        if (!ours || Date.parse(record.updated) > Date.parse(ours.updated)) photos.push({ ...record, plantId });
        if (ours && (await picturesOf(record.id))) continue;
        const pictures = await soundPictures(row, read);
        if (pictures) await putPictures(record.id, pictures);
        else damaged.push(row.photo ?? record.fileName);
        if (!ours) written.push(record.id);
      }
    }
    const removedVisits = await emptiedVisits(removed, rows);
    const removedPhotos = removed.map(({ id }) => id);
    await applyChanges({ visits: await mergedVisits(rows), photos, deletions, removedPhotos, removedVisits });
  } catch (error) {
    await applyChanges({ removedPhotos: written });
    throw error;
  }
  const stayDeleted = listed.length - rows.length;
  return { added: photos.length, known: rows.length - photos.length, deleted: removed.length + stayDeleted, damaged };
}

/**
 * An export that was unzipped and zipped again is inside a folder, perhaps beside others.
 * @param {Blob} file
 */
async function openZip(file) {
  const listed = await new ZipReader(new BlobReader(file), { checkSignature: true }).getEntries().catch(() => []);
  const entries = new Map(
    listed.flatMap((entry) => (entry.directory ? [] : [[entry.filename.replaceAll("\\", "/"), entry]])),
  );
  /** @type {Reader} */
  const read = async (path) => {
    const entry = entries.get(path);
    return entry && entry.uncompressedSize <= MAX_ENTRY_BYTES ? entry.arrayBuffer().catch(() => null) : null;
  };
  const paths = [...entries.keys()].filter((path) => path.split("/").at(-1) === SHEET);
  if (!paths.length) throw new Problem("notABackup");

  const sheets = [];
  for (const path of paths) {
    const text = await read(path);
    if (!text) throw new Problem("notABackup");
    sheets.push(readSheet(new TextDecoder().decode(text), path.slice(0, -SHEET.length)));
  }
  const rows = groupBy(
    sheets.flatMap((sheet) => sheet.rows),
    ({ record }) => record.id,
  ).map((copies) => copies.reduce((a, b) => (Date.parse(b.record.updated) > Date.parse(a.record.updated) ? b : a)));
  return { rows, deletions: sheets.flatMap((sheet) => sheet.deletions), read };
}

/**
 * @param {Row} row
 * @param {Reader} read
 * @returns {Promise<Pictures | null>}
 */
async function soundPictures(row, read) {
  /** @param {string | null} path */
  const picture = async (path) => {
    const content = path === null ? null : await read(path);
    const decoded = content && (await createImageBitmap(new Blob([content])).catch(() => null));
    decoded?.close();
    return decoded && content;
  };
  const photo = await picture(row.photo);
  return photo && { photo, overlay: await picture(row.overlay) };
}

/**
 * Our own visit stays as it is, but for names that were changed later.
 * @param {Row[]} rows
 */
async function mergedVisits(rows) {
  /** @param {Visit} visit */
  const renamedAt = ({ renamed }) => (renamed ? Date.parse(renamed) : 0);
  const merged = groupBy(rows, ({ visit }) => visit.id).map(async (own) => {
    const copies = own.map(({ visit }) => visit);
    const ours = (await getVisit(copies[0].id)) ?? copies[0];
    const { farm, field, renamed } = copies.reduce((a, b) => (renamedAt(b) > renamedAt(a) ? b : a), ours);
    return { ...ours, farm, field, renamed };
  });
  return Promise.all(merged);
}

/**
 * @param {AnyPhoto[]} removed
 * @param {Row[]} rows
 */
async function emptiedVisits(removed, rows) {
  const emptied = [];
  for (const own of groupBy(removed, ({ visit }) => visit)) {
    const [{ visit }] = own;
    const isEmptied = (await everyPhotoOf(visit)).every(({ id }) => own.some((photo) => photo.id === id));
    if (isEmptied && !rows.some((row) => row.visit.id === visit)) emptied.push(visit);
  }
  return emptied;
}
