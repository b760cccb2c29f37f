// Where the scout stands. Asked for only in a visit for which they have switched it on.

import { Problem } from "../problem.js";
import { notify, show } from "../state.js";
import { changePhotos } from "../store.js";

/** A position from a mast or from "approximate location" would put the plant in someone else's field. */
const WORST_ACCURACY_METRES = 100;

/** @returns {Promise<Position>} */
export function currentPosition() {
  return new Promise((resolve, reject) => {
    navigator.geolocation.getCurrentPosition(
      ({ coords: { latitude, longitude, accuracy } }) =>
        accuracy <= WORST_ACCURACY_METRES
          ? resolve({ latitude, longitude, accuracy })
          : reject(new Problem("noPosition")),
      ({ code, PERMISSION_DENIED }) =>
        reject(new Problem(code === PERMISSION_DENIED ? "positionDenied" : "noPosition")),
      { enableHighAccuracy: true, maximumAge: 5_000, timeout: 30_000 },
    );
  });
}

/**
 * The positions that have been asked for and are not stored yet.
 * @type {Set<Promise<void>>}
 */
export const pendingPositions = new Set();

/**
 * The position is added when it comes, so that the finding does not wait for satellites.
 * @param {string[]} ids of stored photos
 */
export function locateSoon(ids) {
  const photos = ids.map((id) => ({ id }));
  const pending = currentPosition()
    .then((position) => changePhotos(photos, { position }))
    .then(
      () => show(),
      // It may come long after the photo.
      (error) => notify({ kind: "info", key: Problem.from(error).key }, { interrupt: false }),
    )
    .finally(() => pendingPositions.delete(pending));
  pendingPositions.add(pending);
}
