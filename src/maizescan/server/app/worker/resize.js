// The antialiased bilinear filter that the model file asks for. A canvas has another filter in each browser.

/**
 * @param {ImageData} image
 * @param {number} side
 * @returns {Uint8Array} RGB, side x side: the whole frame, squeezed
 */
export function squeezed({ data, width, height }, side) {
  const turned = resizeRowsAndTurn(data, width, height, 4, side);
  return resizeRowsAndTurn(turned, height, side, 3, side);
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
  const resized = new Uint8Array(side * height * 3);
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
      resized[to++] = red / total + 0.5;
      resized[to++] = green / total + 0.5;
      resized[to++] = blue / total + 0.5;
    }
  }
  return resized;
}
