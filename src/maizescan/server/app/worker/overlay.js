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
 * @param {Pixels} mask
 * @returns {Promise<ArrayBuffer>} a PNG
 */
export async function overlayOf({ data, width, height }) {
  const image = new ImageData(width, height);
  data.forEach((value, at) => {
    const onRim = value === LESION && [at - 1, at + 1, at - width, at + width].some((next) => data[next] < LESION);
    image.data.set(onRim ? LESION_RIM : COLOURS[value], 4 * at);
  });
  const context = newContext(width, height);
  context.putImageData(image, 0, 0);
  return (await context.canvas.convertToBlob()).arrayBuffer();
}
