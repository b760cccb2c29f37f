// Have `maizescan serve` diagnose a photo.

import { Problem } from "../problem.js";
import { authorization } from "../settings.js";
import { newContext } from "./decode.js";
import { nearest } from "./resize.js";

const PATIENCE_MS = 60_000;

/** @type {Record<number, TextKey>} */
const REFUSALS = { 401: "tokenChanged", 503: "serverBusy" };

/**
 * @param {Blob} photo
 * @param {ModelInfo} info
 * @param {string | null} token
 * @returns {Promise<Answer>}
 */
export async function diagnoseOnServer(photo, info, token) {
  const body = new FormData();
  body.append("files", photo, "leaf");
  const record = await send(body, token).catch((error) => {
    // No connection, no answer in time, an answer cut short, or a proxy's page in place of one.
    throw error instanceof Problem ? error : new Problem("serverUnreachable");
  });
  if (record.status === "error") throw new Problem("unreadable");
  const { status, label, confidence, probabilities, reason_code, conditions, severity_percent, model } = record;
  const diagnosis = { status, label, confidence, probabilities, reason_code, conditions, severity_percent, model };
  const { reasons, sizes } = info.severity;
  const code = Object.keys(reasons).find((key) => reasons[key] === record.severity_reason) ?? null;
  return { diagnosis: { ...diagnosis, severity_reason_code: code }, mask: await maskFrom(record.mask, sizes) };
}

/**
 * @param {FormData} body
 * @param {string | null} token
 */
async function send(body, token) {
  const response = await fetch(new URL("../v1/diagnose?mask=true", import.meta.url), {
    method: "POST",
    body,
    headers: authorization(token),
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (!response.ok) throw new Problem(REFUSALS[response.status] ?? "serverUnreachable");
  const [record] = await response.json();
  if (!record.status) throw new Problem("serverUnreachable");
  return record;
}

/**
 * @param {string} dataUrl a grey PNG
 * @param {number[][]} sizes
 */
async function maskFrom(dataUrl, sizes) {
  const png = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
  const image = await createImageBitmap(new Blob([png]));
  const { width, height } = nearest(sizes, image);
  const context = newContext(width, height);
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, width, height);
  image.close();
  const { data } = context.getImageData(0, 0, width, height);
  return { width, height, data: new Uint8Array(data.filter((_, index) => index % 4 === 0)) };
}
