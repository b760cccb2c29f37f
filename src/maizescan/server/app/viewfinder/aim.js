// From the model's answers on successive frames to what to tell the user, and when to take the photo.

/** @type {Record<string, TextKey>} */
const HINTS = {
  too_dark: "aimLight",
  no_detail: "aimAtLeaf",
  not_maize: "aimAtLeaf",
  blurred: "aimStill",
  too_far: "aimCloser",
  poor_colour: "aimDaylight",
  washed_out: "aimShade",
};

const HOLD_MS = 1200;
// The camera passes over green leaf on its way to a lesion. A photo taken there would call a sick leaf healthy.
const HEALTHY_HOLD_MS = 3000;
const LEAST_FRAMES = 3;
const MOST_CHANGE = 12; // of 255, between thumbnails: more than a hand's tremor
const LEAST_HINT_MS = 700; // Or the words would flicker too fast to read.

/** @type {Aim} */
export const FIRST_AIM = { hint: "aimAtLeaf", hintSince: -LEAST_HINT_MS, hold: null, progress: 0 };

/**
 * A hold is a run of frames with one diagnosis, taken from one place. The photo is due when `progress` reaches 1.
 * @param {Aim} before
 * @param {Glance} glance
 * @param {number} now in milliseconds
 * @returns {Aim}
 */
export function nextAim(before, glance, now) {
  const { hold } = before;
  if (glance.status !== "diagnosed") {
    return { ...withHint(before, HINTS[glance.reason_code ?? ""] ?? "aimMarks", now), hold: null, progress: 0 };
  }
  if (hold?.first.label !== glance.label || change(hold.first.thumbnail, glance.thumbnail) > MOST_CHANGE) {
    return { ...withHint(before, "aimStill", now), hold: { first: glance, since: now, frames: 1 }, progress: 0 };
  }
  const frames = hold.frames + 1;
  const needed = glance.conditions.length ? HOLD_MS : HEALTHY_HOLD_MS;
  const progress = Math.min(1, (now - hold.since) / needed, frames / LEAST_FRAMES);
  return { ...withHint(before, "aimGood", now), hold: { ...hold, frames }, progress };
}

/**
 * @param {Aim} before
 * @param {TextKey} hint
 * @param {number} now
 */
function withHint(before, hint, now) {
  const stays = hint === before.hint || now - before.hintSince < LEAST_HINT_MS;
  return stays ? before : { ...before, hint, hintSince: now };
}

/** @type {(a: Uint8Array, b: Uint8Array) => number} */
const change = (a, b) => a.reduce((sum, value, at) => sum + Math.abs(value - b[at]), 0) / a.length;
