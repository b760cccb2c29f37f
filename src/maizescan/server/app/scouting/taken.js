// When and where a photo from the gallery was taken.

import { localTime } from "../stamps.js";
import { parse } from "../vendor/exifr.js";

const FIRST_YEAR = 1990; // A clock that was reset starts in 1970 or 1980.

/**
 * By its EXIF. A photo with none has the date of its file, and no position.
 * @param {File} file
 * @returns {Promise<{date: string, position: Position | null}>}
 */
export async function whenAndWhere(file) {
  const tags = (await parse(file, { reviveValues: false }).catch(() => null)) ?? {};
  const { latitude, longitude } = tags;
  // A receiver with no fix writes zeros.
  const isOnEarth = Math.abs(latitude) <= 90 && Math.abs(longitude) <= 180 && (latitude || longitude);
  const times = [exifTime(tags), localTime(new Date(file.lastModified))];
  return {
    date: times.find((time) => new Date(time).getFullYear() >= FIRST_YEAR) ?? localTime(),
    position: isOnEarth ? { latitude, longitude, accuracy: null } : null,
  };
}

/**
 * Empty if there is none. With no offset, the camera's clock is taken for this phone's.
 * @param {Record<string, unknown>} tags
 */
function exifTime({ DateTimeOriginal, CreateDate, OffsetTimeOriginal }) {
  const clock = String(DateTimeOriginal ?? CreateDate).replace(
    /^(\d{4})\D(\d\d)\D(\d\d).(\d\d:\d\d:\d\d).*/,
    "$1-$2-$3T$4",
  );
  if (Number.isNaN(Date.parse(`${clock}Z`))) return "";
  return /^[+-]\d\d:\d\d$/.test(String(OffsetTimeOriginal))
    ? `${clock}${OffsetTimeOriginal}`
    : localTime(new Date(clock));
}
