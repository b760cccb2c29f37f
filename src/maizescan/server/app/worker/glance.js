// One quick look at a frame of the viewfinder. It guides the camera, and is never kept.

import { newContext } from "./decode.js";
import { decide } from "./record.js";
import { nearest, resized } from "./resize.js";

const THUMBNAIL = { width: 6, height: 6 };

/**
 * @param {ImageBitmap} frame
 * @param {ModelInfo} model
 * @param {Networks} networks
 * @returns {Promise<Glance>}
 */
export async function glance(frame, model, { classify }) {
  const { width, height } = frame;
  const context = newContext(width, height);
  context.drawImage(frame, 0, 0);
  frame.close();
  const image = context.getImageData(0, 0, width, height);
  const outputs = classify(resized(image, nearest(model.sizes, image)));
  const thumbnail = resized(image, THUMBNAIL).data;
  return { ...decide(await outputs, model), thumbnail };
}
