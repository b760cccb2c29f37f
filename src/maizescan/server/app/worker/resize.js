// The size at which a file sees a photo, as in photos/sizes.py, and the way there.

/**
 * The size that distorts the photo least. Of two that do alike, the first.
 * @param {number[][]} sizes
 * @param {Size} photo
 * @returns {Size}
 */
export function nearest(sizes, photo) {
  const distortions = sizes.map(([width, height]) => {
    const [across, down] = [width * photo.height, height * photo.width];
    return Math.max(across, down) / Math.min(across, down);
  });
  const [width, height] = sizes[distortions.indexOf(Math.min(...distortions))];
  return { width, height };
}

/** @type {(photo: Size, seenAt: Size) => boolean} */
export const hasMoreToShow = (photo, seenAt) => photo.width * photo.height >= 2 * seenAt.width * seenAt.height;

/**
 * With the antialiased bilinear filter that the model file asks for. A canvas has another filter in each browser.
 * @param {ImageData} image
 * @param {Size} size
 * @returns {Pixels} RGB: the whole frame
 */
export function resized(image, { width, height }) {
  const turned = resizeRowsAndTurn(image.data, image.width, image.height, 4, width);
  return { width, height, data: resizeRowsAndTurn(turned, image.height, width, 3, height) };
}

/**
 * Each row becomes a column of `side` pixels, so doing this twice resizes both ways.
 * @param {Uint8Array | Uint8ClampedArray} pixels
 * @param {number} width
 * @param {number} height
 * @param {number} channels
 * @param {number} side
 */
function resizeRowsAndTurn(pixels, width, height, channels, side) {
  const turned = new Uint8Array(side * height * 3);
  const scale = width / side;
  const reach = Math.max(1, scale);
  for (let column = 0, to = 0; column < side; column++) {
    const centre = (column + 0.5) * scale;
    const first = Math.max(0, Math.round(centre - reach));
    const length = Math.min(width, Math.round(centre + reach)) - first;
    const weights = Float64Array.from({ length }, (_, tap) => 1 - Math.abs(first + tap + 0.5 - centre) / reach);
    const total = weights.reduce((sum, weight) => sum + weight);
    for (let row = 0; row < height; row++) {
      let red = 0;
      let green = 0;
      let blue = 0;
      for (let tap = 0, from = (row * width + first) * channels; tap < length; tap++, from += channels) {
        red += weights[tap] * pixels[from];
        green += weights[tap] * pixels[from + 1];
        blue += weights[tap] * pixels[from + 2];
      }
      turned[to++] = red / total + 0.5;
      turned[to++] = green / total + 0.5;
      turned[to++] = blue / total + 0.5;
    }
  }
  return turned;
}
