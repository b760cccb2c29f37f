// The page's side of the worker, which decodes and diagnoses while the page stays responsive.

import { downloaded } from "./offline.js";
import { Problem } from "./problem.js";
import { model, recall, site } from "./settings.js";

const MAX_MEGABYTES = 80;
const MAX_MEGAPIXELS = 210;
const HEADER_BYTES = 2 ** 18; // Most photos give their size within this, which saves reading the rest.

/** @type {Worker | null} */
let worker = null;

/** Load the model while the user is still finding a leaf. A failure is reported with the first photo. */
export function warmUp() {
  return ask({}).catch(() => null);
}

/**
 * @param {Blob} file
 * @param {{signal?: AbortSignal}} options
 * @returns {Promise<Examined>}
 */
export async function examine(file, { signal } = {}) {
  if (file.size > MAX_MEGABYTES * 1e6) throw new Problem("tooManyBytes", { limit: MAX_MEGABYTES });
  const { width, height } = await uprightSize(file.slice(0, HEADER_BYTES, file.type)).catch(() => uprightSize(file));
  if (width * height > MAX_MEGAPIXELS * 1e6) throw new Problem("tooManyPixels", { limit: MAX_MEGAPIXELS });
  return ask({ photo: { file, width, height } }, [], signal);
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
 * @template [Answer=Examined] a frame of the viewfinder gets a Glance
 * @param {Partial<Job>} request
 * @param {Transferable[]} transfer
 * @param {AbortSignal} [signal]
 * @returns {Promise<Answer>}
 */
export async function ask(request, transfer = [], signal = undefined) {
  const { port1, port2 } = new MessageChannel();
  const answered = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const options = { signal: answered.signal };
      const cancel = () => {
        if (site.mode === "server") dropWorker(); // That ends the upload. On the device, the models stay loaded.
        reject(signal?.reason);
      };
      signal?.addEventListener("abort", cancel, options);
      /** @type {(key: TextKey, values?: TextValues) => void} */
      const fail = (key, values) => {
        if (key === "cannotStart") dropWorker(); // A module that failed to load is never tried again.
        reject(new Problem(key === "cannotStart" && site.mode === "server" ? "serverUnreachable" : key, values));
      };
      port1.onmessage = ({ data }) => (data.key ? fail(data.key, data.values) : resolve(data.examined));
      // Or the first visit would fetch the model twice.
      downloaded().then(() => {
        if (answered.signal.aborted) return;
        worker ??= new Worker(new URL("worker/main.js", import.meta.url), { type: "module" });
        worker.addEventListener("error", () => fail("cannotStart"), options);
        worker.postMessage({ mode: site.mode, model, token: recall("token"), ...request }, [port2, ...transfer]);
      });
    });
  } finally {
    answered.abort();
    port1.close();
  }
}

/** Whoever else waits for it is told that it failed. */
function dropWorker() {
  const dropped = worker;
  worker = null;
  dropped?.terminate();
  dropped?.dispatchEvent(new Event("error"));
}
