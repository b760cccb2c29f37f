// From a file to an upright picture of about one megapixel, if possible without ever holding all of its pixels.

import { Problem } from "../problem.js";
import { resized } from "./resize.js";

const KEPT_PIXELS = 1280 * 960;
const MOST_ENLARGEMENT = 1.3; // As in photos/frame.py.

/** @param {Photo} photo */
export async function decode(photo) {
  const scale = Math.min(1, Math.sqrt(KEPT_PIXELS / (photo.width * photo.height)));
  const [width, height] = [photo.width, photo.height].map((side) => Math.max(1, Math.round(side * scale)));
  const frame = scale < 1 ? await reducedJpeg(photo.file, { width, height }) : null;
  const image = frame ?? (await bitmap(photo.file, { width, height }));
  const context = newContext(
    Math.min(width, frame?.displayWidth ?? width),
    Math.min(height, frame?.displayHeight ?? height),
  );
  if (frame) {
    context.globalCompositeOperation = "copy";
  } else {
    context.fillStyle = "white"; // What shows through a transparent photo, as in Python.
    context.fillRect(0, 0, width, height);
  }
  if (frame?.displayWidth !== context.canvas.width) context.imageSmoothingQuality = "high";
  context.drawImage(image, 0, 0, context.canvas.width, context.canvas.height);
  image.close();
  return context;
}

/**
 * One photo at any size. As in Python, the pixels behind the `first` size serve a later one, unless they are too few.
 * @param {OffscreenCanvasRenderingContext2D} decoded
 * @param {Photo} photo
 * @param {Size} first
 * @returns {(size: Size) => Pixels}
 */
export function frameOf(decoded, photo, first) {
  const coarse = pixelsFor(decoded, photo, first);
  return (size) => {
    const detail = Math.min(coarse.width / size.width, coarse.height / size.height);
    return resized(detail * MOST_ENLARGEMENT < 1 ? pixelsFor(decoded, photo, size) : coarse, size);
  };
}

/**
 * Python decodes a JPEG at the smallest scale that still covers `size`. The same pixels get the same answer.
 * @param {OffscreenCanvasRenderingContext2D} decoded
 * @param {Photo} photo
 * @param {Size} size
 */
function pixelsFor(decoded, photo, size) {
  const { canvas } = decoded;
  const scale = [8, 4, 2].find((each) => each <= Math.min(photo.width / size.width, photo.height / size.height)) ?? 1;
  const [width, height] = [photo.width, photo.height].map((length) => Math.ceil(length / scale));
  if (photo.file.type !== "image/jpeg" || width >= canvas.width) {
    return decoded.getImageData(0, 0, canvas.width, canvas.height);
  }
  const reduced = newContext(width, height);
  reduced.imageSmoothingQuality = "medium"; // Plain means of blocks, as a JPEG decoder takes.
  reduced.drawImage(canvas, 0, 0, width, height);
  return reduced.getImageData(0, 0, width, height);
}

/**
 * @param {number} width
 * @param {number} height
 */
export function newContext(width, height) {
  const context = new OffscreenCanvas(width, height).getContext("2d", { willReadFrequently: true });
  if (!context) throw new Error("The browser gives no canvas.");
  return context;
}

/**
 * A JPEG can be decoded at a fraction of its size, in a fraction of the time and memory. Null where it cannot.
 * @param {Blob} file
 * @param {Size} size at most
 */
async function reducedJpeg(file, { width, height }) {
  // Frames that know of no rotation might come out on their side.
  if (file.type !== "image/jpeg" || !("ImageDecoder" in self && "rotation" in VideoFrame.prototype)) return null;
  const decoder = new ImageDecoder({
    data: await file.arrayBuffer(),
    type: file.type,
    desiredWidth: width,
    desiredHeight: height,
  });
  try {
    return (await decoder.decode()).image;
  } catch {
    return null;
  } finally {
    decoder.close();
  }
}

/**
 * @param {Blob} file
 * @param {Size} size
 */
async function bitmap(file, { width, height }) {
  try {
    return await createImageBitmap(file, {
      resizeWidth: width,
      resizeHeight: height,
      resizeQuality: "high",
    });
  } catch {
    throw new Problem("unreadable");
  }
}
