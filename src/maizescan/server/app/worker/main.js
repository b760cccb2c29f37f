// Examines one photo at a time, away from the page: decodes it, has it diagnosed, and makes the pictures to keep.

import { decode } from "./decode.js";
import { glance } from "./glance.js";
import { diagnoseOnDevice, load } from "./on-device.js";
import { diagnoseOnServer } from "./on-server.js";
import { overlayOf } from "./overlay.js";
import { replyWith } from "./reply.js";

const JPEG_QUALITY = 0.9;

replyWith(async (/** @type {Job} */ job) => {
  const networks = job.mode === "device" ? await load(job.model) : null;
  if (job.frame && networks) return glance(job.frame, job.model, networks);
  return job.photo ? examine(job.photo, job, networks) : null;
});

/**
 * @param {Photo} photo
 * @param {Job} job
 * @param {Networks | null} networks
 * @returns {Promise<Examined>}
 */
async function examine(photo, { model, token }, networks) {
  const context = await decode(photo);
  const { canvas } = context;
  // Drawn anew, so it holds nothing of the camera's metadata, such as its position.
  const encode = () => canvas.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  /** @type {[Answer, Blob]} */
  let made;
  if (networks) {
    made = await Promise.all([diagnoseOnDevice(context, photo, model, networks), encode()]);
  } else {
    const copy = await encode();
    // A small photo goes as a PNG: a second lossy compression would change the very pixels that the model sees.
    const upload = canvas.width === photo.width ? await canvas.convertToBlob() : copy;
    made = [await diagnoseOnServer(upload, model, token), copy];
  }

  const [{ diagnosis, mask }, copy] = made;
  // Damage on a leaf that was called healthy gets no number, but the user must see where it is.
  const hasMarks = diagnosis.severity_percent !== null || diagnosis.severity_reason_code === "not_healthy";
  const [kept, overlay] = await Promise.all([copy.arrayBuffer(), mask && hasMarks ? overlayOf(mask) : null]);
  return {
    result: { ...diagnosis, healthy_label: model.healthy_label, not_maize_label: model.not_maize_label },
    pictures: { photo: kept, overlay },
  };
}
