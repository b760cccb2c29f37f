// Colour a mask, to lay over its photo: what is not leaf is dimmed, and lesions are outlined.

import { newContext } from "./decode.js";

const [LESION, RIM] = [2, 3];
// No leaf, soil or lesion is magenta. It is faint inside, so that the lesion can still be judged.
const RGBA = [
  [22, 24, 28, 150],
  [0, 0, 0, 0],
  [255, 0, 200, 60],
  [255, 0, 200, 255],
];
const COLOURS = new Uint32Array(Uint8Array.from(RGBA.flat()).buffer);

/**
 * @param {Pixels} mask
 * @returns {Promise<ArrayBuffer>} a PNG
 */
export async function overlayOf({ data, width, height }) {
  const image = new ImageData(width, height);
  const pixels = new Uint32Array(image.data.buffer);
  for (let at = 0; at < data.length; at++) {
    const onRim =
      data[at] === LESION &&
      (data[at - 1] < LESION || data[at + 1] < LESION || data[at - width] < LESION || data[at + width] < LESION);
    pixels[at] = COLOURS[onRim ? RIM : data[at]];
  }
  const context = newContext(width, height);
  context.putImageData(image, 0, 0);
  return (await context.canvas.convertToBlob()).arrayBuffer();
}
