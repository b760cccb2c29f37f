// The phone's rear camera as a live picture, and stills from it.

// 4:3, which is the whole sensor, and more pixels than the app keeps of any photo.
const WANTED = { facingMode: "environment", width: { ideal: 1600 }, height: { ideal: 1200 }, frameRate: { ideal: 24 } };
const JPEG_QUALITY = 0.97;

export function openCamera() {
  return navigator.mediaDevices.getUserMedia({ video: WANTED });
}

/** @param {MediaStream | null} stream */
export function closeCamera(stream) {
  for (const track of stream?.getTracks() ?? []) track.stop();
}

/** @param {MediaStream | null} stream */
export function hasTorch(stream) {
  const abilities = stream?.getVideoTracks()[0].getCapabilities?.() ?? {};
  return "torch" in abilities && Boolean(abilities.torch);
}

/**
 * @param {MediaStream} stream
 * @param {boolean} torch
 */
export function setTorch(stream, torch) {
  const light = /** @type {MediaTrackConstraintSet} */ ({ torch });
  return stream.getVideoTracks()[0].applyConstraints({ advanced: [light] });
}

/**
 * The frame on the screen now, with all of its pixels.
 * @param {HTMLVideoElement} video
 */
export function stillOf(video) {
  const canvas = new OffscreenCanvas(video.videoWidth, video.videoHeight);
  canvas.getContext("2d", { alpha: false })?.drawImage(video, 0, 0);
  return canvas;
}

/** @param {OffscreenCanvas} still */
export async function fileOf(still) {
  const jpeg = await still.convertToBlob({ type: "image/jpeg", quality: JPEG_QUALITY });
  return new File([jpeg], "camera.jpg", { type: jpeg.type });
}
