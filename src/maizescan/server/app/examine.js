// The page's side of the worker, which decodes and diagnoses while the page stays responsive.

import { downloaded } from "./offline.js";
import { Problem } from "./problem.js";
import { model, recall, site } from "./settings.js";

const MAX_MEGABYTES = 80;
const MAX_MEGAPIXELS = 210;

/** @type {Worker | null} */
let worker = null;

/** Load the model while the user is still finding a leaf. A failure is reported with the first photo. */
export function warmUp() {
  return ask().catch(() => null);
}

/**
 * @param {Blob} file
 * @returns {Promise<Examined>}
 */
export async function examine(file) {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Problem("tooManyBytes", { limit: MAX_MEGABYTES });
  const { width, height } = await uprightSize(file);
  if (width * height > MAX_MEGAPIXELS * 1e6) throw new Problem("tooManyPixels", { limit: MAX_MEGAPIXELS });
  return ask({ file, width, height });
}

/**
 * An image that is never shown is not decoded, so this reads only the header.
 * @param {Blob} file
 * @returns {Promise<Size>}
 */
function uprightSize(file) {
  const image = new Image();
  image.src = URL.createObjectURL(file);
  return new Promise((resolve, reject) => {
    image.onload = () => resolve({ width: image.naturalWidth, height: image.naturalHeight });
    image.onerror = () => reject(new Problem("unreadable"));
  }).finally(() => URL.revokeObjectURL(image.src));
}

/**
 * @param {Job["photo"]} [photo]
 * @returns {Promise<Examined>}
 */
async function ask(photo) {
  await downloaded(); // Or the first visit would fetch the model twice.
  worker ??= new Worker(new URL("worker/main.js", import.meta.url), { type: "module" });
  const asked = worker;
  const { port1, port2 } = new MessageChannel();
  const answered = new AbortController();
  /** @type {Job} */
  const job = { mode: site.mode, model, token: recall("token"), photo };
  asked.postMessage(job, [port2]);

  const { examined, key, values } = await new Promise((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    asked.addEventListener("error", () => resolve({ key: "cannotStart" }), { signal: answered.signal });
  });
  answered.abort();
  port1.close();
  if (key === "cannotStart" && worker === asked) worker = null; // A module that failed to load is never tried again.
  if (key) throw new Problem(key, values);
  return examined;
}
