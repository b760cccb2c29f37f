// Colour a mask, to lay over its photo: what is not leaf is dimmed, and lesions are outlined.

import { newContext } from "./decode.js";

const LESION = 2;
// No leaf, soil or lesion is magenta. It is faint inside, so that the lesion can still be judged.
const COLOURS = [
  [22, 24, 28, 150],
  [0, 0, 0, 0],
  [255, 0, 200, 60],
];
const LESION_RIM = [255, 0, 200, 255];

/**
 * @param {Uint8Array} mask
 * @returns {Promise<ArrayBuffer>} a PNG
 */
export async function overlayOf(mask) {
  const side = Math.sqrt(mask.length);
  const image = new ImageData(side, side);
  mask.forEach((value, at) => {
    const onRim = value === LESION && [at - 1, at + 1, at - side, at + side].some((next) => mask[next] < LESION);
    image.data.set(onRim ? LESION_RIM : COLOURS[value], 4 * at);
  });
  const context = newContext(side, side);
  context.putImageData(image, 0, 0);
  return (await context.canvas.convertToBlob()).arrayBuffer();
}
