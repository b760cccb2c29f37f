// Examines one photo at a time, away from the page: decodes it, has it diagnosed, and makes the pictures to keep.

import { Problem } from "../problem.js";
import { decode } from "./decode.js";
import { overlayOf } from "./overlay.js";

const JPEG_QUALITY = 0.9;

let lastJob = Promise.resolve();

self.onmessage = ({ data, ports: [port] }) => {
  lastJob = lastJob.then(async () => {
    try {
      port.postMessage({ examined: await examine(data) });
    } catch (error) {
      const { key, values } = Problem.from(error);
      port.postMessage({ key, values });
    }
  });
};

/**
 * @param {Job} job
 * @returns {Promise<Examined | null>}
 */
async function examine({ mode, model, token, photo }) {
  const diagnoseHere = mode === "device" ? await startRuntime(model) : null;
  if (!photo) return null;

  const context = await decode(photo);
  const { canvas } = context;
  // Drawn anew, so it holds nothing of the camera's metadata, such as its position.
  const copy = await canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  /** @type {Answer} */
  let answer;
  if (diagnoseHere) {
    answer = await diagnoseHere(context, photo);
  } else {
    const { diagnoseOnServer } = await import("./on-server.js");
    // A small photo goes as a PNG: a second lossy compression would change the very pixels that the model sees.
    const upload = canvas.width === photo.width ? await canvas.convertToBlob() : copy;
    answer = await diagnoseOnServer(upload, model, token);
  }

  const { diagnosis, mask } = answer;
  // Damage on a leaf that was called healthy gets no number, but the user must see where it is.
  const hasMarks = mask && (diagnosis.severity_percent !== null || diagnosis.severity_reason_code === "not_healthy");
  return {
    result: { ...diagnosis, healthy_label: model.healthy_label, not_maize_label: model.not_maize_label },
    pictures: { photo: await copy.arrayBuffer(), overlay: hasMarks ? await overlayOf(mask) : null },
  };
}

/** @param {ModelInfo} model */
async function startRuntime(model) {
  try {
    const { load } = await import("./on-device.js");
    return await load(model);
  } catch {
    throw new Problem("cannotStart");
  }
}
