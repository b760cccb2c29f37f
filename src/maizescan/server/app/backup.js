// The zip that `maizescan survey` reads, which is also the app's backup.

import { Problem } from "./problem.js";
import { readSheet, writeSheet } from "./sheet.js";
import { getPhoto, getVisit, photosOf, picturesOf, putPhoto, putVisit } from "./store.js";
import { BlobReader, BlobWriter, configure, TextReader, ZipReader, ZipWriter } from "./vendor/zip.js";

const SHEET = "sheet.csv";
const MAX_ENTRY_BYTES = 100e6;

configure({ useWebWorkers: false });

/**
 * @param {Visit[]} visits
 * @returns {Promise<Blob>}
 */
export async function exportZip(visits) {
  // A Blob can wait on disk, so memory holds one photo at a time. Photos are compressed already.
  const zip = new ZipWriter(new BlobWriter("application/zip"), { level: 0 });
  /** @type {import("./sheet.js").Row[]} */
  const rows = [];
  for (const visit of visits) {
    for (const record of await photosOf(visit.id)) {
      const pictures = await picturesOf(record.id);
      if (!pictures) continue; // Deleted meanwhile, in another tab.
      const [photo, overlay] = [`photos/${record.id}.jpg`, `overlays/${record.id}.png`];
      await zip.add(photo, new BlobReader(new Blob([pictures.photo])));
      if (pictures.overlay) await zip.add(overlay, new BlobReader(new Blob([pictures.overlay])));
      rows.push({ visit, record, photo, overlay: pictures.overlay && overlay });
    }
  }
  await zip.add(SHEET, new TextReader(writeSheet(rows)));
  return zip.close();
}

/**
 * Add what is new or newer than ours. Nothing is stored unless the whole sheet is sound.
 * @param {Blob} file
 * @returns {Promise<{added: number, known: number}>}
 */
export async function importZip(file) {
  const listed = await new ZipReader(new BlobReader(file), { checkSignature: true }).getEntries().catch(() => []);
  const entries = new Map(listed.flatMap((entry) => (entry.directory ? [] : [[entry.filename, entry]])));
  if (!entries.has(SHEET)) throw new Problem("notABackup");

  /** @param {string} name */
  const entryNamed = (name) => {
    const entry = entries.get(name);
    if (!entry || entry.uncompressedSize > MAX_ENTRY_BYTES) throw new Problem("badEntry", { name });
    return entry;
  };
  /** @param {string} name */
  const read = (name) =>
    entryNamed(name)
      .arrayBuffer()
      .catch(() => Promise.reject(new Problem("badEntry", { name })));

  const rows = readSheet(new TextDecoder().decode(await read(SHEET)));
  for (const { photo, overlay } of rows) [photo, overlay ?? photo].forEach(entryNamed);

  let added = 0;
  for (const { visit, record, photo, overlay } of rows) {
    const ours = await getPhoto(record.id);
    if (ours && Date.parse(ours.updated) >= Date.parse(record.updated)) continue;
    const pictures = { photo: await read(photo), overlay: overlay === null ? null : await read(overlay) };
    if (!(await getVisit(visit.id))) await putVisit(visit);
    await putPhoto(record, pictures);
    added += 1;
  }
  return { added, known: rows.length - added };
}
