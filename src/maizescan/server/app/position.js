// Where the scout stands. Asked for only in a visit for which they have switched it on.

import { Problem } from "./problem.js";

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
