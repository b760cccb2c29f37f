// Have `maizescan serve` diagnose a photo.

import { Problem } from "../problem.js";
import { authorization } from "../settings.js";
import { newContext } from "./decode.js";

const PATIENCE_MS = 120_000;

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
  const response = await fetch(new URL("../v1/diagnose?mask=true", import.meta.url), {
    method: "POST",
    body,
    headers: authorization(token),
    signal: AbortSignal.timeout(PATIENCE_MS),
  }).catch(() => Promise.reject(new Problem("serverUnreachable")));
  if (!response.ok) throw new Problem(REFUSALS[response.status] ?? "failed", { cause: `HTTP ${response.status}` });

  const [record] = await response.json();
  if (record.status === "error") throw new Problem("unreadable");
  const { status, label, confidence, probabilities, reason_code, conditions, severity_percent, model } = record;
  return {
    diagnosis: { status, label, confidence, probabilities, reason_code, conditions, severity_percent, model },
    mask: await maskFrom(record.mask, info.severity.input_side),
  };
}

/**
 * @param {string} dataUrl a grey PNG
 * @param {number} side
 */
async function maskFrom(dataUrl, side) {
  const png = Uint8Array.from(atob(dataUrl.split(",")[1]), (character) => character.charCodeAt(0));
  const image = await createImageBitmap(new Blob([png]));
  const context = newContext(side, side);
  context.imageSmoothingEnabled = false;
  context.drawImage(image, 0, 0, side, side);
  image.close();
  return new Uint8Array(context.getImageData(0, 0, side, side).data.filter((_, index) => index % 4 === 0));
}
