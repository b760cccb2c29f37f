// The rows of sheet.csv, out and in. docs/app.md describes the columns.

import { photosFromFormat1 } from "../migrate.js";
import { Problem } from "../problem.js";
import { csvFormatRows, csvParseRows } from "../vendor/d3-dsv.js";

const FORMAT_VERSION = 2;
const NEW_IN_FORMAT_2 = ["plant_id", "renamed", "deleted", "app_added", "app_visit_finished"];
const DELETED = "yes";
const BYTE_ORDER_MARK = "\ufeff"; // Without it, Excel misreads every letter outside ASCII.

// As in tables/write.py, whose \s also matches these four control characters.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are meant.
const FORMULA = /^'*(?:[\t\r]|[\p{White_Space}\x1c-\x1f]*[=+\-@])/u;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** @typedef {{visit: Visit, record: PhotoRecord, photo: string | null, overlay: string | null}} Row with paths in the zip */
/** @typedef {{rows: Row[], deletions: Deletion[]}} Sheet */

/** @type {Record<string, (row: Row) => string | number | null | undefined>} */
const COLUMNS = {
  format_version: () => FORMAT_VERSION,
  record_id: ({ record }) => record.id,
  photo: ({ photo }) => photo,
  farm: ({ visit }) => visit.farm,
  field: ({ visit }) => visit.field,
  visit: ({ visit }) => visit.id,
  plant: ({ record }) => record.plant,
  date: ({ record }) => record.date,
  latitude: ({ record }) => record.position?.latitude,
  longitude: ({ record }) => record.position?.longitude,
  correction: ({ record }) => record.correction,
  updated: ({ record }) => record.updated,
  app_status: ({ record }) => record.result.status,
  app_label: ({ record }) => record.result.label,
  app_confidence: ({ record }) => record.result.confidence,
  app_severity_percent: ({ record }) => record.result.severity_percent,
  app_model: ({ record }) => record.result.model,
  app_position_accuracy: ({ record }) => record.position?.accuracy,
  app_file_name: ({ record }) => record.fileName,
  app_visit_started: ({ visit }) => visit.started,
  app_overlay: ({ overlay }) => overlay,
  app_result: ({ record }) => JSON.stringify(record.result),
  plant_id: ({ record }) => record.plantId,
  renamed: ({ visit }) => visit.renamed,
  deleted: () => null,
  app_added: ({ record }) => record.added,
  app_visit_finished: ({ visit }) => visit.finished,
};

/** @param {string | number | null | undefined} cell */
export function guarded(cell) {
  return typeof cell === "string" && FORMULA.test(cell) ? `'${cell}` : String(cell ?? "");
}

/** @param {string} cell */
export function unguarded(cell) {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

/** @param {Sheet} sheet */
export function writeSheet({ rows, deletions }) {
  const header = Object.keys(COLUMNS);
  const ofPhotos = rows.map((row) => Object.values(COLUMNS).map((cellOf) => guarded(cellOf(row))));
  const ofDeletions = deletions.map(({ id, visit, updated }) => {
    /** @type {Record<string, string | number>} */
    const cells = { format_version: FORMAT_VERSION, record_id: id, visit, updated, deleted: DELETED };
    return header.map((column) => guarded(cells[column]));
  });
  return `${BYTE_ORDER_MARK}${csvFormatRows([header, ...ofPhotos, ...ofDeletions])}\n`;
}

/**
 * @param {string} text with no byte order mark
 * @param {string} folder where the sheet is in the zip: empty, or with its last slash
 * @returns {Sheet}
 */
export function readSheet(text, folder) {
  const [header = [], ...lines] = csvParseRows(text);
  if (!header.includes("format_version")) throw new Problem("notABackup");
  const all = lines.map((line, index) => {
    const cells = Object.fromEntries(header.map((column, place) => [column, unguarded(line[place] ?? "")]));
    if (Number(cells.format_version) > FORMAT_VERSION) throw new Problem("newerBackup");
    const column = columnsNeeded(cells).find(
      (name) => !(name in cells) || CHECKS[name]?.(cells[name], cells) === false,
    );
    if (column) throw new Problem("badRow", { row: index + 2, column });
    return cells;
  });
  const rows = all.filter(({ deleted }) => !deleted).map((cells) => rowFrom(cells, folder));
  const old = rows.filter(({ record }) => !record.plantId);
  for (const [index, record] of photosFromFormat1(old.map((row) => row.record)).entries()) old[index].record = record;
  const deletions = all
    .filter(({ deleted }) => deleted)
    .map(({ record_id: id, visit, updated }) => ({ id, visit, updated }));
  return { rows, deletions };
}

/** @param {Record<string, string>} cells */
function columnsNeeded({ format_version, deleted }) {
  if (deleted) return ["record_id", "visit", "updated", "deleted"];
  return Object.keys(COLUMNS).filter((column) => format_version !== "1" || !NEW_IN_FORMAT_2.includes(column));
}

/** @param {string} cell */
function isTime(cell) {
  return /^\d{4}-\d\d-\d\dT/.test(cell) && !Number.isNaN(Date.parse(cell));
}

/** @type {Record<string, (cell: string, cells: Record<string, string>) => boolean>} */
const CHECKS = {
  record_id: (cell) => UUID.test(cell),
  visit: (cell) => UUID.test(cell),
  field: (cell) => cell.trim() !== "",
  plant: (cell) => /^[1-9]\d{0,4}$/.test(cell),
  plant_id: (cell) => UUID.test(cell),
  date: isTime,
  updated: isTime,
  renamed: (cell) => !cell || isTime(cell),
  deleted: (cell) => !cell || cell === DELETED,
  latitude: (cell) => Math.abs(Number(cell)) <= 90,
  longitude: (cell, { latitude }) => Math.abs(Number(cell)) <= 180 && !cell === !latitude,
  app_position_accuracy: (cell) => Number(cell) >= 0,
  app_added: isTime,
  app_visit_started: isTime,
  app_visit_finished: (cell) => !cell || isTime(cell),
  app_result: isResult,
};

/**
 * A stored record of the wrong shape would break every page that lists it.
 * @param {string} json
 */
function isResult(json) {
  try {
    /** @type {Result} */
    const result = JSON.parse(json);
    const names = [result.label, result.reason_code, result.healthy_label, result.not_maize_label];
    const numbers = [result.confidence, result.severity_percent, ...Object.values(result.probabilities)];
    return (
      ["diagnosed", "unsure", "not_maize"].includes(result.status) &&
      names.every((name) => name === null || typeof name === "string") &&
      numbers.every((number) => number === null || Number.isFinite(number)) &&
      result.conditions.every(
        ({ label, score, box }) =>
          typeof label === "string" && label in result.probabilities && [score, ...(box ?? [])].every(Number.isFinite),
      )
    );
  } catch {
    return false;
  }
}

/**
 * @param {Record<string, string>} cells
 * @param {string} folder
 * @returns {Row}
 */
function rowFrom(cells, folder) {
  const { farm, field, date, updated } = cells;
  const [latitude, longitude] = [cells.latitude, cells.longitude].map(Number);
  const accuracy = cells.app_position_accuracy ? Number(cells.app_position_accuracy) : null;
  return {
    visit: {
      id: cells.visit,
      farm,
      field,
      started: cells.app_visit_started,
      renamed: cells.renamed || null,
      finished: cells.app_visit_finished || null,
      recordsPosition: false, // Consent is given on each phone anew.
    },
    record: {
      id: cells.record_id,
      visit: cells.visit,
      plant: Number(cells.plant),
      plantId: cells.plant_id,
      fileName: cells.app_file_name,
      date,
      added: cells.app_added,
      updated,
      position: cells.latitude ? { latitude, longitude, accuracy } : null,
      correction: cells.correction || null,
      result: JSON.parse(cells.app_result),
    },
    photo: cells.photo ? folder + cells.photo : null,
    overlay: cells.app_overlay ? folder + cells.app_overlay : null,
  };
}
