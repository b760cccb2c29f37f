// Ids and times for records.

/** Not `crypto.randomUUID`, which a page on plain HTTP lacks. */
export function newId() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  bytes[6] = (bytes[6] & 0x0f) | 0x40;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return hex.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

/** ISO 8601 with the phone's offset, so that the date is the scout's own. */
export function localTime(moment = new Date()) {
  const offset = -moment.getTimezoneOffset() * 60_000;
  const clock = new Date(moment.getTime() + offset).toISOString().slice(0, -1);
  return `${clock}${offset < 0 ? "-" : "+"}${new Date(Math.abs(offset)).toISOString().slice(11, 16)}`;
}

/**
 * Now, or just after `time` if the phone's clock has been set back since: the newest change must win.
 * @param {string} time
 */
export function timeAfter(time) {
  return new Date(Math.max(Date.now(), Date.parse(time) + 1)).toISOString();
}
