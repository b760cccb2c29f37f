// The rows of sheet.csv, out and in. docs/app.md describes the columns.

import { Problem } from "./problem.js";
import { csvFormatRows, csvParseRows } from "./vendor/d3-dsv.js";

const FORMAT_VERSION = 1;
const BYTE_ORDER_MARK = "\ufeff"; // Without it, Excel misreads every letter outside ASCII.

// As in tables/write.py, whose \s also matches these four control characters.
// biome-ignore lint/suspicious/noControlCharactersInRegex: they are meant.
const FORMULA = /^'*(?:[\t\r]|[\p{White_Space}\x1c-\x1f]*[=+\-@])/u;
const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/;

/** @typedef {{visit: Visit, record: PhotoRecord, photo: string, overlay: string | null}} Row with paths in the zip */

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
};

/** @param {string | number | null | undefined} cell */
export function guarded(cell) {
  return typeof cell === "string" && FORMULA.test(cell) ? `'${cell}` : String(cell ?? "");
}

/** @param {string} cell */
export function unguarded(cell) {
  return cell.startsWith("'") && FORMULA.test(cell) ? cell.slice(1) : cell;
}

/** @param {Row[]} rows */
export function writeSheet(rows) {
  const cells = rows.map((row) => Object.values(COLUMNS).map((cellOf) => guarded(cellOf(row))));
  return `${BYTE_ORDER_MARK}${csvFormatRows([Object.keys(COLUMNS), ...cells])}\n`;
}

/**
 * @param {string} text with no byte order mark
 * @returns {Row[]}
 */
export function readSheet(text) {
  const [header = [], ...lines] = csvParseRows(text);
  if (!header.includes("format_version")) throw new Problem("notABackup");
  return lines.map((line, index) => {
    const cells = Object.fromEntries(header.map((column, place) => [column, unguarded(line[place] ?? "")]));
    if (Number(cells.format_version) > FORMAT_VERSION) throw new Problem("newerBackup");
    const column = firstFault(cells);
    if (column) throw new Problem("badRow", { row: index + 2, column });
    return rowFrom(cells);
  });
}

/** @param {Record<string, string>} cells */
function firstFault(cells) {
  /** @param {string} cell */
  const isTime = (cell) => /^\d{4}-\d\d-\d\dT/.test(cell) && !Number.isNaN(Date.parse(cell));
  /** @type {Record<string, (cell: string) => boolean>} */
  const checks = {
    record_id: (cell) => UUID.test(cell),
    visit: (cell) => UUID.test(cell),
    field: (cell) => cell.trim() !== "",
    plant: (cell) => /^[1-9]\d{0,4}$/.test(cell),
    date: isTime,
    updated: isTime,
    app_visit_started: isTime,
    latitude: (cell) => Math.abs(Number(cell)) <= 90,
    longitude: (cell) => Math.abs(Number(cell)) <= 180 && !cell === !cells.latitude,
    app_position_accuracy: (cell) => Number(cell) >= 0,
    app_result: isResult,
  };
  return Object.keys(COLUMNS).find((column) => !(column in cells) || checks[column]?.(cells[column]) === false);
}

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
 * @returns {Row}
 */
function rowFrom(cells) {
  const { farm, field, date, updated } = cells;
  const [latitude, longitude, accuracy] = [cells.latitude, cells.longitude, cells.app_position_accuracy].map(Number);
  return {
    // Consent to record positions is given on each phone anew.
    visit: { id: cells.visit, farm, field, started: cells.app_visit_started, recordsPosition: false },
    record: {
      id: cells.record_id,
      visit: cells.visit,
      plant: Number(cells.plant),
      fileName: cells.app_file_name,
      date,
      updated,
      position: cells.latitude ? { latitude, longitude, accuracy } : null,
      correction: cells.correction || null,
      result: JSON.parse(cells.app_result),
    },
    photo: cells.photo,
    overlay: cells.app_overlay || null,
  };
}
